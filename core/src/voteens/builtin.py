"""What core ships, offered through the same hooks as any other plugin."""

VOTEENS_INTERFACE = 1
