"""From light curves to a catalogue, with no ephemeris given."""
