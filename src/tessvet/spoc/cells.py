"""Moved to `spoc.tables.cells`."""

from tessvet.spoc.tables.cells import CellError, list_id, read_degrees, read_number

__all__ = ["CellError", "list_id", "read_degrees", "read_number"]
