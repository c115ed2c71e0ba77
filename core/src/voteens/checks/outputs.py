"""What is suspect about a system's output, given the gold labels."""

from voteens.base.errors import Notice
from voteens.corpus.spans import Spans


def same_as_gold_notices(gold: Spans, output: Spans, name: str) -> list[Notice]:
    """A warning if the output, laid over the gold text, would score 100. `name` is its name or its file."""
    gold, output = gold.outermost(), output.claims(gold)
    if not len(gold) or len(output) != len(gold) or not output.found_in(gold).all():
        return []
    message = (
        f"this output has exactly the gold entities, all {len(gold):,} of them. Check that it is not the gold file, "
        "or a file whose gold labels were read in place of its predictions."
    )
    return [Notice(message, name)]
