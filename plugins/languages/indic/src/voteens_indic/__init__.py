"""The SSF format, and what the South Asian languages of voteens share."""

VOTEENS_INTERFACE = 1
