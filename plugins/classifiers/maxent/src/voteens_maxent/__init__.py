"""Maximum entropy classifier for voteens."""

VOTEENS_INTERFACE = 1
