"""Values, physics and small tools that every other package uses."""
