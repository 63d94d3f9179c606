"""The parts of reading a user's table: its format, its cells, their units, and the columns about stars."""
