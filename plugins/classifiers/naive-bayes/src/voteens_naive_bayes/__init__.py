"""Naive Bayes classifier for voteens."""

VOTEENS_INTERFACE = 1
