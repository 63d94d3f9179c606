"""Splits, batches, augmentation and the training loop."""
