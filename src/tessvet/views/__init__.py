"""From a light curve and an ephemeris to the arrays and scalars that a network sees."""
