"""From the bytes of a table, in any of the formats that are read, to its cells."""
