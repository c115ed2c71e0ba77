"""The stages of a run. `pipeline.py` has their order."""
