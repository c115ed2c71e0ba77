"""The selected system on its own: saved, loaded and put to work."""
