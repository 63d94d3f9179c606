"""What the archive has released, and getting it."""
