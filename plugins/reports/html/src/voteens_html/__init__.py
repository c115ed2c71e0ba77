"""A self-contained HTML report for voteens runs."""

VOTEENS_INTERFACE = 1
