"""The scheduled update, which writes a catalogue for every search run that is due."""
