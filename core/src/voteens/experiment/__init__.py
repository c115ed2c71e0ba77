"""The experiment file: reading it, and checking all of it before any work starts."""
