"""Finding the installed plugins, and checking their parameters."""
