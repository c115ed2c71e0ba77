"""A corpus's conventions, from its tokens alone. Where they show nothing, the default holds."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import pairwise

import attrs
import regex

from voteens import TokenConventions, token_pattern
from voteens_cutting.token_counts import TokenCounts

_DEFAULT = TokenConventions()
_LETTER = r"[\p{L}\p{M}]"
_ONE_CHARACTER = regex.compile(r"\X")
_ABBREVIATION = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d.]*(?<!\.)\.")
_BY_SHAPE = regex.compile(_DEFAULT.DOTTED_OR_INITIAL, regex.V1)
_MOST_EXCEPTIONS = 100


def observe_conventions(counts: TokenCounts) -> TokenConventions:
    singly = _singly(counts.tokens)
    if "letters" in singly:
        lone_marks = sum(count for word, count in counts.tokens.items() if regex.match(r"\p{M}", word))
        with_marks = sum(count for word, count in counts.tokens.items() if regex.match(r".\p{M}", word))
        return TokenConventions([], clitics=[], in_runs="", singly=singly, by_code_point=lone_marks > with_marks)
    conventions = TokenConventions(
        abbreviations=[*_seen_abbreviations(counts), *_unrefuted_abbreviations(counts)],
        dots_apart=_has_dots_apart(counts),
        ordinals=counts.inside(r"^\d{1,2}\.$") > counts.between(r"^\d{1,2}$", ".", ""),
        clitics=_clitics(counts),
        elisions=_elisions(counts),
        in_words=_in_words(counts),
        in_numbers=_joining(counts, ".,:/-\u066b\u066c", r"\d", r"\d", _DEFAULT.in_numbers),
        before_words=_joining(counts, "#@", "^", r"\w", ""),
        in_runs=_in_runs(counts),
        singly=singly,
        unspaced_words=[] if singly else _unspaced_words(counts.tokens),
    )
    return attrs.evolve(conventions, exceptions=_exceptions(counts, conventions))


def _seen_abbreviations(counts: TokenCounts) -> list[str]:
    """Words that often have a dot inside a sentence, on them or after them, and seldom one that ends it."""
    inner, final = _before_dots(counts)
    dotted = Counter({w[:-1]: n - counts.last[w] for w, n in counts.marked.items() if _ABBREVIATION.fullmatch(w)})
    # A stop that is a token also stands between the sentences of a longer passage, so it takes more to be believed.
    apart = {w: n for w, n in inner.items() if 3 <= n >= 0.75 * counts.tokens[w] and regex.fullmatch(_LETTER + "+", w)}
    attached = {w: n for w, n in dotted.items() if n > final[w] and 3 * n >= counts.tokens[w] and (n > 1 or len(w) < 5)}
    return _commonest(apart | attached)


def _unrefuted_abbreviations(counts: TokenCounts) -> list[str]:
    inner, final = _before_dots(counts)
    return [word for word in _DEFAULT.abbreviations if final[word] <= inner[word] + counts.tokens[word + "."]]


def _before_dots(counts: TokenCounts) -> tuple[Counter[str], Counter[str]]:
    """How often each word stands before a dot that is inside a sentence, and before one that ends it."""
    inner: Counter[str] = Counter()
    final: Counter[str] = Counter()
    for (word, following), count in counts.around.get(".", {}).items():
        (inner if following[:1].isalnum() else final)[word] += count
    return inner, final


def _has_dots_apart(counts: TokenCounts) -> bool:
    def is_known(word: str) -> bool:
        return word[:-1] in _DEFAULT.abbreviations or bool(_BY_SHAPE.fullmatch(word))

    apart = sum(count for word, count in _before_dots(counts)[0].items() if is_known(word + "."))
    return apart > sum(count for word, count in counts.marked.items() if word.endswith(".") and is_known(word))


def _singly(tokens: Mapping[str, int]) -> list[str]:
    """None, unless most tokens are one character. A corpus of those may still keep numbers or Latin words whole."""
    longer = {word: count for word, count in tokens.items() if not _ONE_CHARACTER.fullmatch(word)}
    if sum(longer.values()) > 0.2 * sum(tokens.values()):
        return []
    return [
        kind
        for kind, chars in _DEFAULT.SPACED.items()
        if _characters(longer, chars) <= 0.1 * _characters(tokens, chars)
    ]


def _characters(tokens: Mapping[str, int], pattern: str) -> int:
    find = regex.compile(pattern, regex.V1).findall
    return sum(count * len(find(word)) for word, count in tokens.items())


def _unspaced_words(tokens: Mapping[str, int]) -> list[str]:
    is_unspaced = regex.compile(_DEFAULT.NO_SPACES + "{2,}", regex.V1).fullmatch
    return _commonest(
        {word: count for word, count in tokens.items() if is_unspaced(word)}, _DEFAULT.MOST_UNSPACED_WORDS
    )


def _joining(counts: TokenCounts, marks: str, left: str, right: str, default: str) -> str:
    def joins(mark: str) -> bool:
        inside = counts.inside(left + regex.escape(mark) + right)
        apart = counts.between(left.strip("^") + "$", mark, "^" + right)
        # A mark that stands apart may have had spaces round it, as a dash does, so it counts for half.
        return 2 * inside > apart if inside or apart else mark in default

    return "".join(filter(joins, marks))


def _in_words(counts: TokenCounts) -> str:
    # Most apostrophes that stand apart are quotation marks. Those beside one letter were cut from a word.
    cut = counts.between(_LETTER, "'", r"^\p{Ll}$") + counts.between(r"^[ldLDO]$", "'", _LETTER)
    apostrophes = "'’" if counts.inside(rf"{_LETTER}'\p{{L}}") - counts.tokens["n't"] > cut else ""
    return _joining(counts, "-\u2010/&·.", _LETTER, r"\p{L}", "") + apostrophes


def _in_runs(counts: TokenCounts) -> str:
    def runs(mark: str) -> bool:
        escaped = regex.escape(mark)
        inside, apart = counts.inside(f"^{escaped}{{2,}}$"), counts.between("", mark, f"^{escaped}$")
        return inside > apart if inside or apart else mark in _DEFAULT.in_runs

    return "".join(filter(runs, _DEFAULT.in_runs + "!?,+'`<>$#।"))


def _clitics(counts: TokenCounts) -> list[str]:
    apart = _pieces(counts, regex.compile(r"'\p{L}{1,3}|n't").fullmatch)
    attached = _pieces(counts, regex.compile(r"(?<=\w)(?:n't|(?<!^n(?='t))'\p{L}{1,3})$").search)
    for (_, following), count in counts.around.get("'", {}).items():
        if (clitic := "n't" if following == "t" else f"'{following}") in _DEFAULT.clitics:
            attached[clitic] += count
    unseen = [each for each in _DEFAULT.clitics if not attached[each]] if apart.total() >= attached.total() else []
    # One that is seen once may be a quoted word.
    seen = {each: n for each, n in apart.items() if n > attached[each] and (n > 1 or each in _DEFAULT.clitics)}
    return [*unseen, *_commonest(seen)]


def _elisions(counts: TokenCounts) -> list[str]:
    apart = _pieces(counts, regex.compile(r"\p{L}{1,6}'").fullmatch)
    attached = _pieces(counts, regex.compile(r"\p{L}{1,6}'(?=\w)").match)
    return _commonest({each: n for each, n in apart.items() if n > attached[each] and (n > 1 or len(each) == 2)})


def _pieces(counts: TokenCounts, find: Callable[[str], regex.Match[str] | None]) -> Counter[str]:
    pieces: Counter[str] = Counter()
    for word, count in counts.marked.items():
        if "'" in word and (found := find(word.lower())):
            pieces[found[0]] += count
    return pieces


def _exceptions(counts: TokenCounts, conventions: TokenConventions) -> list[str]:
    pattern = token_pattern(conventions)

    def is_exception(word: str, count: int) -> bool:
        if word.split() != [word] or word.lower() in conventions.clitics:
            return False
        if word.endswith("."):
            return (
                conventions.dots_apart and bool(_ABBREVIATION.fullmatch(word)) and count > counts.beside[word[:-1], "."]
            )
        # A word that was left with its comma or its stop now and then is no convention.
        if count - counts.last[word] * word[0].isalnum() < 2 or count < counts.tokens[word[:-1]] * word[0].isalnum():
            return False
        pieces = [piece[0] for piece in pattern.finditer(word)]
        return len(pieces) > 1 and count > min(counts.beside[pair] for pair in pairwise(pieces))

    return _commonest({word: n for word, n in counts.marked.items() if is_exception(word, n)}, _MOST_EXCEPTIONS)


def _commonest(counts: Mapping[str, int], most: int = _DEFAULT.MOST_LISTED) -> list[str]:
    return sorted((word for word in counts if len(word) <= _DEFAULT.LONGEST_LISTED), key=lambda w: (-counts[w], w))[
        :most
    ]
