"""The sizes past which voteens refuses at once, since the work would be very slow or the input is a mistake."""

MAX_SENTENCE_TOKENS = 10_000
"""Real sentences stay under 2,000 tokens. A longer one is a file that has lost its sentence breaks."""

MAX_TYPES = 300
"""Entity types or, in the `tokens` task, labels. Decoding grows with its square, and a wrong column gives thousands."""

MAX_NESTING = 50
"""Entities inside one another."""

MAX_GRID_MEMBERS = 1_000
"""The members that an experiment's grids may expand to."""

MAX_COLUMNS = 1_000
"""The most columns that a column file or a spreadsheet may have."""

MAX_DOCUMENT_CHARACTERS = 20_000_000
"""Several times the longest novel."""

MAX_DOCUMENT_TOKENS = 3_000_000
"""Of a document that comes as tokens, for a model that must have all of it at once."""
