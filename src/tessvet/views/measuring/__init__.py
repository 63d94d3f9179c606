"""Detrend, fit and measure one signal on its light curve."""
