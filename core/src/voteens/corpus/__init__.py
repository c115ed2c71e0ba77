"""Text and its entities as values, and what is computed from them alone."""
