"""From the columns of any light curve to good cadences of relative flux."""
