"""Stars, signals and the blind search that turns them into TCEs."""
