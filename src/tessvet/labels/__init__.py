"""Ephemeris matching, simulated truth and lists of known objects."""
