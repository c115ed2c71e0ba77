"""From one set of type names to another."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Self

import attrs

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.corpus.corpus import Corpus
from voteens.corpus.spans import OUTSIDE, Spans


@attrs.frozen
class TypeMap:
    """New names for the types of a corpus or of a tagger. A type that goes to `O` is dropped."""

    renames: Mapping[str, str] = attrs.field(factory=dict)
    """The user's renamings. A key is an original type, which then bypasses the tagset, or one of the tagset's."""
    tagset: Mapping[str, str] | None = None
    """A language's tagset, or a mapping that was learned for a tagger."""
    others: str = OUTSIDE
    """What becomes of a type that the tagset leaves out."""

    def new_type(self, name: str) -> str:
        """What a type is called after the mapping."""
        if name not in self.renames and self.tagset is not None:
            name = self.tagset.get(name, self.others)
        return self.renames.get(name, name)

    def keeping(self, types: Iterable[str]) -> Self:
        """The same map, but these types keep their names where the tagset leaves them out."""
        if self.tagset is None:
            return self
        return attrs.evolve(self, tagset={name: name for name in types} | dict(self.tagset))

    def rename(self, entities: Spans) -> Spans:
        """The entities under their new types, without those that are dropped."""
        renamed = {name: self.new_type(name) for name in entities.types}
        # In the tokens task, O may be a label like any other.
        types = sorted({new for old, new in renamed.items() if new != OUTSIDE or old == OUTSIDE})
        return entities.with_types(types, renamed)

    def apply(self, corpus: Corpus) -> Corpus:
        """The corpus with its entities renamed, and with no type that none of them has."""
        occurring = corpus.entities.with_types(list(corpus.entities.type_counts()))
        return attrs.evolve(corpus, entities=self.rename(occurring))


def parse_type_maps(typed: Mapping[str, str] | Sequence[str], names: Collection[str]) -> dict[str, TypeMap]:
    """A map for each named output. Each entry is `FROM=TO` or `NAME:FROM=TO`, or the same as a key and its value."""
    if isinstance(typed, Mapping):
        typed = [f"{old}={new}" for old, new in typed.items()]
    for_all: dict[str, str] = {}
    for_one: dict[str, dict[str, str]] = {name: {} for name in names}
    for each in [typed] if isinstance(typed, str) else typed:
        source, _, new = (part.strip() for part in each.rpartition("="))
        name, colon, old = source.partition(":")
        if not (source and new) or "=" in source or (colon and not old):
            raise VoteensError(f"--map {each}: write FROM=TO or NAME:FROM=TO, and repeat --map for each type.")
        if not colon:
            for_all[source] = new
        elif name in names:
            for_one[name][old] = new
        else:
            raise VoteensError(f"--map {each}: no output is named '{name}'. {nearest_hint(name, names)}")
    return {name: TypeMap(for_all | renames) for name, renames in for_one.items()}


def unused_renames(maps: Mapping[str, TypeMap], outputs: Mapping[str, Corpus]) -> Iterator[Notice]:
    """A notice for each type that is to be renamed, but that none of the outputs concerned has."""
    for old in dict.fromkeys(old for each in maps.values() for old in each.renames):
        owners = [name for name, each in maps.items() if old in each.renames]
        if old not in (types := {kind for name in owners for kind in outputs[name].entities.types}):
            whose = "any output" if len(owners) == len(maps) else " or ".join(owners)
            yield Notice(f"--map names '{old}', which is no type of {whose}. {nearest_hint(old, types)}")
