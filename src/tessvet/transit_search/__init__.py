"""Find transit signals in a light curve, with no ephemeris given."""
