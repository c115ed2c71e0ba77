"""What each kind of plugin provides, and the values that pass between it and core."""
