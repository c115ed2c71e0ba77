"""A run may have renamed the corpus's types, and corrections must go back under the corpus's own names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

import attrs

from voteens import Mention, Run, TypeMap


@attrs.frozen
class TypeNames:
    type_map: TypeMap
    """Maps the type names in the files to those of the run."""
    in_files: frozenset[str]
    by_words: dict[str, set[str]]
    """The files' names for the words of each entity."""

    @classmethod
    def of(cls, run: Run, in_files: Iterable[Mention], same: Iterable[tuple[Mention, Mention]]) -> Self:
        """`same` pairs entities of the files with the run's at the same offsets. A tagset is read off those."""
        by_words: dict[str, set[str]] = {}
        for each in in_files:
            by_words.setdefault(each.text.strip(), set()).add(each.type)
        data = run.results.experiment.get("data", {})
        data = {} if data.get("prepared") else data
        renames = dict(data.get("map", {}))
        names = frozenset[str]().union(*by_words.values())
        if data.get("tagset"):
            pairs = Counter((given.type, renamed.type) for given, renamed in same)
            # The commonest pair of a name comes last, and so stands.
            seen = dict(sorted(pairs, key=pairs.__getitem__))
            renames = {name: renames.get(name) or seen.get(name, "O") for name in names}
        return cls(TypeMap(renames), names, by_words)

    def choices(self, kind: str, words: str, replaced: Sequence[Mention]) -> list[str]:
        """The files' names that a new entity of this type may have.

        Where the run reads several as this type, the entities that it replaces decide, or the same words elsewhere.
        """
        names = {name for name in (*self.in_files, *self.type_map.renames) if self.type_map.new_type(name) == kind}
        hints = ({each.type for each in replaced}, self.by_words.get(words, set()), {kind}, self.in_files, names)
        fitting = [names & hint for hint in hints]
        return sorted(next((each for each in fitting if len(each) == 1), names & self.in_files or names)) or [kind]
