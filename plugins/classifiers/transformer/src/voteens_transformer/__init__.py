"""Pretrained transformer classifiers for voteens."""

VOTEENS_INTERFACE = 1
