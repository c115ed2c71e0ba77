"""What is done to a corpus between reading it and using it."""

from collections.abc import Mapping

import attrs

from voteens.corpus.corpus import Corpus
from voteens.corpus.serials import drop_serial_numbers
from voteens.corpus.spans import OUTSIDE


@attrs.frozen
class Preparation:
    """A model keeps this, so that other taggers' outputs are prepared later as they were in the run."""

    tagset: Mapping[str, str] | None = None
    """A type that it leaves out goes to `O`."""
    own_map: Mapping[str, str] = attrs.field(factory=dict)
    """It may name a corpus's types, which then bypass the tagset, or the tagset's."""
    drops_serial_numbers: bool = False

    def new_type(self, name: str) -> str:
        if name not in self.own_map and self.tagset is not None:
            name = self.tagset.get(name, OUTSIDE)
        return self.own_map.get(name, name)

    def apply_to_output(self, output: Corpus) -> Corpus:
        """Another tagger's names that the tagset lacks are kept, for the vote to learn what they stand for."""
        if self.tagset is None:
            return self.apply(output)
        return attrs.evolve(self, tagset={name: name for name in output.entities.types} | dict(self.tagset)).apply(
            output
        )

    def apply(self, corpus: Corpus) -> Corpus:
        if self.drops_serial_numbers:
            corpus = drop_serial_numbers(corpus)
        renamed = {name: self.new_type(name) for name in corpus.entities.type_counts()}
        # In the tokens task, O may be a label like any other.
        types = sorted({new for old, new in renamed.items() if new != OUTSIDE or old == OUTSIDE})
        return attrs.evolve(corpus, entities=corpus.entities.with_types(types, renamed))
