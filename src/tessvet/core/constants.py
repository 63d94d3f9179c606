"""Physical constants, and the facts of the mission that several packages need."""

MINUTES_PER_DAY = 1440
YEAR_DAYS = 365.25
BJD_MINUS_BTJD = 2_457_000.0

EARTH_RADII_PER_SOLAR = 109.076
SOLAR_RADII_PER_AU = 215.032
SOLAR_LOGG = 4.438
SOLAR_TEFF_K = 5772.0
# The temperature that DV assumes for a star with none in the TESS Input Catalog.
DV_SOLAR_TEFF_K = 5780.0

TESS_WAVELENGTH_M = 7.9e-7
PIXEL_ARCSEC = 21.0
TWO_MINUTES_DAYS = 2 / MINUTES_PER_DAY
# A sector is two orbits of the spacecraft.
SECTOR_DAYS = 27.4
SPACECRAFT_ORBIT_DAYS = SECTOR_DAYS / 2
# The multiple-event statistic from which SPOC's search reports a TCE.
THRESHOLD_MES = 7.1
# A TCE table writes six digits, which leaves an epoch up to this far off.
TABLE_ROUNDING_DAYS = 0.005
