"""The JSON value that stands for one entity, in the shapes that annotation tools and scripts give it."""

from typing import Any, Self

import attrs

_OFFSET_KEYS = (("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"))
TOKEN_KEYS = ("token_start", "token_end")
_TYPE_KEYS = ("labels", "label", "type", "entity_group", "entity", "tag")
_WORDS_KEYS = ("text", "word")
_SHARED_KEYS = ("id", "from_name", "to_name", "type", "value", *TOKEN_KEYS, *_WORDS_KEYS)
"""What a new item takes over from another. Scores and notes are that other's own."""


@attrs.frozen(eq=False)
class Item:
    """Changes to it are made in the value itself."""

    value: Any
    body: Any
    """The list or object that has the offsets and the type. Label Studio has it inside the value."""
    offset_keys: tuple[Any, Any]
    type_key: Any
    """None for a note or a choice on a region, which has the region's offsets and no type."""

    @classmethod
    def of(cls, value: Any, *, by_tokens: bool) -> Self | None:
        """None if it is no entity. `by_tokens` prefers offsets that count tokens, where it has both kinds."""
        match value:
            case [_, _, str()] | [int(), int(), str(), str()]:
                return cls(value, value, (0, 1), 2)
            case {"value": dict(body)} | dict(body):
                pairs = (TOKEN_KEYS, *_OFFSET_KEYS) if by_tokens else _OFFSET_KEYS
                offset_keys = next((keys for keys in pairs if body.keys() >= {*keys}), None)
                type_key = next((key for key in _TYPE_KEYS if isinstance(body.get(key), str | list)), None)
                return cls(value, body, offset_keys, type_key) if offset_keys and type_key else None
        return None

    @property
    def offsets(self) -> tuple[Any, Any]:
        return self.body[self.offset_keys[0]], self.body[self.offset_keys[1]]

    @property
    def types(self) -> list[str]:
        """A region of Label Studio may have several."""
        given = [] if self.type_key is None else self.body[self.type_key]
        return given if isinstance(given, list) else [given]

    @property
    def id(self) -> Any:
        return self.value.get("id") if isinstance(self.value, dict) else None

    def set_types(self, types: list[str]) -> None:
        self.body[self.type_key] = types if isinstance(self.body[self.type_key], list) else types[0]

    def move(self, offsets: tuple[int, int], words: str) -> None:
        self.body[self.offset_keys[0]], self.body[self.offset_keys[1]] = offsets
        if isinstance(self.body, list):
            self.body[3:] = [words] * len(self.body[3:])
        else:
            self.body.update({key: words for key in _WORDS_KEYS if isinstance(self.body.get(key), str)})

    def blank_copy(self) -> Self:
        """Another of this shape, which still has this one's id, offsets and type."""
        if isinstance(self.value, list):
            return attrs.evolve(self, value=(copy := list(self.value)), body=copy)
        kept = {*_SHARED_KEYS, *(key for keys in _OFFSET_KEYS for key in keys), self.type_key}
        value, body = ({key: x for key, x in each.items() if key in kept} for each in (self.value, self.body))
        return attrs.evolve(self, value=body if self.body is self.value else value | {"value": body}, body=body)
