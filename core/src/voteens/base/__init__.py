"""What every layer uses: errors, arrays, files, limits, names and seeds."""
