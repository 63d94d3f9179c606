"""The `tessvet` command. Each command parses, calls a stage and prints; stages are imported only when called."""

import atexit
import gc
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from tessvet import __version__
from tessvet.cli import archive, classify, report, search, simulate, targets, train
from tessvet.errors import TessvetError, UsageError, message_of

app = typer.Typer(
    help="Sort TESS transit signals into planets, binaries and noise.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(classify.classify, search.search, archive.update, report.plot, targets.targets, report.cumulative),
    *(archive.fetch, classify.preprocess, simulate.simulate, train.train, train.evaluate, train.ablate),
    archive.check_archive,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _skip_last_collection() -> None:
    """Spare Python a third of a second on numba's objects at exit."""
    if "triton" not in sys.modules:  # it comes with torch, and would print pages about objects that were not freed
        gc.freeze()


def main() -> None:
    gc.set_threshold(50_000)  # the collector's passes over imported modules and rows took a sixth of a run
    atexit.register(_skip_last_collection)
    handler = logging.StreamHandler()
    logging.getLogger("tessvet").addHandler(handler)
    logging.getLogger("tessvet").setLevel(logging.INFO)
    try:
        app()
    except SystemExit as stop:
        if stop.code == 128 + signal.SIGINT:
            print("tessvet: interrupted; run the command again to finish", file=sys.stderr)
        raise
    except (TessvetError, OSError) as error:
        if os.environ.get("TESSVET_DEBUG"):
            raise
        print(f"tessvet: {message_of(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
