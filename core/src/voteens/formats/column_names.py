"""What the name of a column, or a key in JSON, says that it holds."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, TypeAlias

from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions

SKIPPED = "_"
COLUMNS_OPTION = "--columns (data.columns in an experiment)"

Side: TypeAlias = Literal["gold", "predicted"]

# Familiar names, as `plain_name` gives them. Where a table has several of a kind, the earliest here is taken.
TOKEN_NAMES = ("token", "tokens", "word", "words", "form", "wordform", "tok", "text", "term")
TEXT_KEYS = ("text", "sentence", "content", "input", "document")
NUMBER_NAMES = ("", "id", "no", "index", "idx", "tokenid", "wordid")
_ID = "(?:id|idx|index|no|nr|num|number)"
_GROUP_NAME = re.compile(f"(?P<sentence>sent(?:ence)?{_ID}?|s{_ID})|(?P<document>doc(?:ument)?{_ID}?)")
_ENTITY_NAMES = (
    *("ner", "nertag", "nertags", "nerlabel", "nerlabels", "ne", "netag", "netags", "namedentity", "entity"),
    *("entitytag", "entitytype", "entitylabel", "bio", "biotag", "biotags", "iob", "iobtag", "iob2"),
)
_GENERAL_NAMES = ("label", "labels", "tag", "tags", "class", "target", "annotation")
_SPEECH_NAMES = ("upos", "pos", "postag", "postags", "xpos")
_SIDE_WORDS: dict[Side, str] = {
    "gold": r"gold(?:en|standard)?|true|(?:ground)?truths?|gt|ref(?:erences?)?|actual|expected|correct|human|manual",
    "predicted": r"pred(?:s|ict|icted|ictions?)?|guess(?:ed|es)?|sys(?:tem)?|hyp(?:othesis)?|model|outputs?|auto|hat",
}
# Alone, these as often head a column of something else.
_NO_SIDE_ALONE = ("correct", "human", "manual", "model", "auto", "hat", "ref")


def plain_name(name: str) -> str:
    return re.sub(r"[\s_#.:\ufeff-]", "", name).casefold()


def positional_name(position: int) -> str:
    return f"column{position + 1}"


def find_name(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    plain = [plain_name(name) for name in names]
    return next((plain.index(name) for name in wanted if name in plain), None)


def label_names(task: str) -> tuple[str, ...]:
    """The names of labels that do not say whose they are."""
    if task == "tokens":
        return (*_GENERAL_NAMES, *_SPEECH_NAMES, *_ENTITY_NAMES)
    return (*_ENTITY_NAMES, *_GENERAL_NAMES)


@lru_cache(maxsize=1024)
def side_of(name: str, task: str) -> Side | None:
    """Whose labels the name says they are: a word such as `true` or `pred`, alone or with a name for labels."""
    plain = plain_name(name)
    label = f"(?:y|(?:{'|'.join(label_names(task))})(?:s|es|ids?)?|entities)"
    for side, words in _SIDE_WORDS.items():
        if plain not in _NO_SIDE_ALONE and re.fullmatch(f"{label}?(?:{words}){{1,2}}{label}?", plain[:80]):
            return side
    return None


def hinted_side(name: str) -> Side | None:
    """Whether a column of labels is gold or predicted. One word of its name is enough, as in `bert_pred`."""
    words = [word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
    return next((side for side, known in _SIDE_WORDS.items() if any(re.fullmatch(known, x) for x in words)), None)


def names_labels(name: str, task: str) -> bool:
    return plain_name(name) in label_names(task) or side_of(name, task) is not None


def grouped_by(name: str) -> str | None:
    """`sentence` or `document`, for a column that says which of these each row is in."""
    return found.lastgroup if (found := _GROUP_NAME.fullmatch(plain_name(name))) else None


def is_header(cells: Sequence[str], options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether the row names a token or sentence column and a label column, tokens and ids, or what the user named."""
    names = set(map(plain_name, cells))
    if options.columns and names >= set(map(plain_name, options.columns)) - {""}:
        return True
    names_tokens = not names.isdisjoint(TOKEN_NAMES)
    if not names_tokens and "sentence" not in map(grouped_by, names):
        return False
    ids = {name for name in names if grouped_by(name) or name in NUMBER_NAMES[1:]}
    if names_tokens and ids and (not options.needs_labels or names <= {*ids, *TOKEN_NAMES}):
        return True
    return any(names_labels(name, "tokens") for name in names)
