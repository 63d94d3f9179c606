"""When to observe: the best ephemeris of each signal, and the transits that a site can see."""
