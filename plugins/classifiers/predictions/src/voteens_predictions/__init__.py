"""Other taggers' output files as members of a voteens experiment."""

VOTEENS_INTERFACE = 1
