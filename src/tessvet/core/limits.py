"""Sizes beyond which an input is refused. Each is several times the largest real one."""

MIB = 1024**2

# A 20-second light curve of a 55-day sector is 25 MB, and 40 sectors in one file are 80 MB.
MAX_LIGHT_CURVE_BYTES = 256 * MIB
# A DV file of 40 sectors and 6 TCEs is 330 MB.
MAX_FITS_BYTES = 1024 * MIB
# lightkurve's CSV export of such a light curve is 70 MB; the largest TCE table is about 40 MB.
MAX_TABLE_BYTES = 256 * MIB
MAX_TABLE_ROWS = 2_000_000
MAX_TABLE_CELLS = 20_000_000
# The DV XML of a star with 40 sectors and 6 TCEs is about 15 MB.
MAX_XML_BYTES = 64 * MIB
# Tags and attributes, which cost far more memory than their bytes. That file has about half a million.
MAX_XML_ITEMS = 2_000_000
# A period of 15 minutes is under any orbit that a transit search reports.
MIN_PERIOD_DAYS = 0.01
MAX_PERIOD_DAYS = 100_000.0
# Larger numbers come only from damage, and would overflow in the stored views. They count as missing.
MAX_VALUE = 1e30
MAX_COUNT = 1e9
MAX_RELATIVE_FLUX = 1e6
MAX_CENTROID_PIX = 1e6
# From before the launch to 2036. Any later, and BJD - 2450000 would pass for BTJD.
FIRST_BTJD, LAST_BTJD = 1000.0, 8000.0
# Planets found from the ground, and old binaries, have epochs from long before the launch.
EARLIEST_EPOCH_BTJD = -50_000.0

# A shard's file has three digits in its name.
MAX_SHARDS = 999
# A pipeline gives each shard a pod, and Argo stalls on longer loops.
MAX_PODS_IN_A_LOOP = 64
