"""The convolutional networks that score light curves."""
