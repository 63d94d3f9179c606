"""Fetch the real files that the published figures use, and label their TCEs. Run it again to resume."""

import argparse
import os
import sys
from pathlib import Path

from benchmarks.real_data.build import LISTS, build
from tessvet.archive.settings import ArchiveSettings
from tessvet.errors import TessvetError


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_data", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--archive", default=os.environ.get("TESSVET_ARCHIVE"), help="a mirror of MAST and ExoFOP")
    parser.add_argument("--lists", type=Path, default=LISTS, help="a folder with other lists of stars")
    arguments = parser.parse_args()
    try:
        gaps = build(arguments.folder, arguments.lists, ArchiveSettings(url=arguments.archive or None))
    except TessvetError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    for name in gaps.not_listed:
        print(f"Not in the archive: {name}")
    for name, cause in gaps.failed.items():
        print(f"Not fetched, so run this again: {name}: {cause}", file=sys.stderr)
    return 1 if gaps.failed else 0


if __name__ == "__main__":
    sys.exit(main())
