"""Running jobs on other processes, and keeping what they made."""
