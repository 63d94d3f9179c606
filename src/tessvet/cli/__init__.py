"""The `tessvet` command. Each command parses, calls a stage and prints; stages are imported only when called."""

import logging
import os
import sys

import typer

from tessvet.cli import archive, report, simulate
from tessvet.errors import TessvetError, UsageError

app = typer.Typer(
    help="Sort TESS transit signals into planets, binaries and noise.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(simulate.simulate)
for command in (archive.fetch, archive.update, archive.check_archive):
    app.command()(command)
for report_command in (report.plot, report.targets, report.cumulative):
    app.command()(report_command)


def main() -> None:
    handler = logging.StreamHandler()
    logging.getLogger("tessvet").addHandler(handler)
    logging.getLogger("tessvet").setLevel(logging.INFO)
    try:
        app()
    except (TessvetError, OSError) as error:
        if os.environ.get("TESSVET_DEBUG"):
            raise
        print(f"tessvet: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
