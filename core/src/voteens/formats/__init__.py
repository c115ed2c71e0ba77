"""The formats that core ships, and what they share."""
