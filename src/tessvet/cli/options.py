"""Options that several commands share."""

from typing import Annotated

import typer

EXIT_SOME_UNREADABLE = 3
DEFAULT_STORE = "tessvet-store"

Store = Annotated[str, typer.Option(envvar="TESSVET_STORE", help="Folder or s3:// prefix for data and catalogues.")]
Archive = Annotated[
    str | None,
    typer.Option(envvar="TESSVET_ARCHIVE", help="URL that replaces the host of every outside service; paths stay."),
]
Model = Annotated[str, typer.Option(envvar="TESSVET_MODEL", help="A models:/ URI, a folder, or 'bundled'.")]
Known = Annotated[list[str] | None, typer.Option(help="A TOI, community-candidate or binary list. Repeatable.")]
