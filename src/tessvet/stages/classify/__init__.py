"""From input files to views, scores and a catalogue folder."""
