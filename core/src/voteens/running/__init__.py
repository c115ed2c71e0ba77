"""From an experiment, or from other taggers' outputs, to a run folder."""
