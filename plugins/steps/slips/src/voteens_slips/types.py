"""Entity types that are misspelt, too rare to learn, or far commoner in one split than in another."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from string import digits

from rapidfuzz.distance import OSA

from voteens import Corpus, Notice, Task

_RARE_BELOW = 5
_MISSPELLING_RATIO = 10
_LETTERS_FOR_A_SLIP, _MOST_SLIPS = 5, 3
_LOOKALIKES = str.maketrans("01l", "oii", "-_ .")
# Entities come in bursts, so parts of one corpus differ by more than sampling alone would make them.
_SHIFT_RATIO = 4
_SHIFT_EVIDENCE = 25
_MOST_LISTED = 12


def misspelt_type_notices(splits: Mapping[str, Corpus], known: Collection[str], task: Task) -> Iterator[Notice]:
    """Types that look like a commoner one. Those that are `known` are taken to be spelt right."""
    counts: Counter[str] = Counter()
    for corpus in splits.values():
        counts.update(corpus.entities.type_counts())
    usual: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (name not in known, -counts[name])):
        twin = usual.setdefault(name.casefold().translate(_LOOKALIKES), name)
        # Parts of speech are short and alike by design: NN, NNS, NNP.
        meant = [twin] if twin != name else _likely_meant(name, counts) if task == "entities" else []
        if meant and name not in known:
            options = " or ".join(f"'{other}' ({counts[other]:,})" for other in meant)
            yield Notice(
                f"the type '{name}' ({counts[name]:,}) may be a misspelling of {options}. "
                f'If so, correct the file, or map it under [data], as in map = {{ "{name}" = "{meant[0]}" }}.',
                _first_place(splits.values(), name),
            )


def rare_type_notices(splits: Mapping[str, Corpus]) -> Iterator[Notice]:
    name, corpus = next(iter(splits.items()))
    if rare := {kind: count for kind, count in corpus.entities.type_counts().items() if count < _RARE_BELOW}:
        yield Notice(
            f"rare types, with too few examples in {name} to learn from: {_listed(rare)}. "
            "Label more of them, or merge or drop them with map under [data].",
            _first_place([corpus], next(iter(rare))),
        )


def shift_notices(splits: Mapping[str, Corpus]) -> Iterator[Notice]:
    (first, reference), *others = splits.items()
    learnt = reference.entities.outermost().type_counts()
    for name, corpus in others:
        found = corpus.entities.outermost().type_counts()
        sizes = len(corpus.text), len(reference.text)
        shifts = []
        for kind in learnt:
            rates = found.get(kind, 0) / sizes[0], learnt[kind] / sizes[1]
            if max(rates) >= _SHIFT_RATIO * min(rates) and max(rates) * min(sizes) >= _SHIFT_EVIDENCE:
                shifts.append((abs(rates[0] - rates[1]), f"{kind} {1000 * rates[0]:.1f} against {1000 * rates[1]:.1f}"))
        if shifts:
            worst_first = [words for _, words in sorted(shifts, reverse=True)]
            yield Notice(
                f"a shift: the rate of some types differs sharply between {name} and {first}. Per 1,000 tokens: "
                f"{_joined(worst_first)}. They are different kinds of text, or were labelled by different rules, so "
                f"expect low scores on {name}. Add text like it to {first}, or score a held-out share of {first} too.",
                corpus.files[0],
            )


def _likely_meant(name: str, counts: Counter[str]) -> list[str]:
    """The far commoner types of which this one may be a slip, the commonest first."""
    commoner = (other for other, count in counts.most_common() if count >= _MISSPELLING_RATIO * counts[name])
    return [other for other in commoner if _is_slip(name.casefold(), other.casefold())][:3]


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one is the other cut short, or they are one keystroke apart. Sharing letters is not enough."""
    short, long = sorted((typed, meant), key=len)
    if long.startswith(short) and len(long) <= 2 * len(short):
        return True
    # Types that differ in their first letter or in a number are siblings: DNA and RNA, ARG1 and ARG2.
    are_siblings = typed[1:] == meant[1:] or typed.rstrip(digits) == meant.rstrip(digits)
    return not are_siblings and OSA.distance(typed, meant) <= min(
        max(1, len(short) // _LETTERS_FOR_A_SLIP), _MOST_SLIPS
    )


def _first_place(corpora: Iterable[Corpus], kind: str) -> str:
    return next(corpus.place(start) for corpus in corpora for name, start, _ in corpus.entities if name == kind)


def _listed(counts: Mapping[str, int]) -> str:
    return _joined([f"{name} ({count:,})" for name, count in counts.items()])


def _joined(items: list[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more
