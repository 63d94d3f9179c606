"""Catalogue rows, flags, history, exports and the report."""
