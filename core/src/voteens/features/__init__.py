"""From text to numbered features."""
