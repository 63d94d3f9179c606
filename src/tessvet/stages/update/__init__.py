"""The scheduled job: a catalogue for every search run that is due."""
