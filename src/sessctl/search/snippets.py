"""The piece of a message that shows a hit."""

from collections.abc import Sequence
from typing import Protocol

from sessctl.base.text import squeeze
from sessctl.search.terms import Span, compose

_AFTER = 180
_LONGEST_WORD = 8


class Findable(Protocol):
    """A term of `grep`, or a word of `search`."""

    text: str

    def spans(self, composed: str, most: int | None = None) -> list[Span]: ...


def snippet(text: str, terms: Sequence[Findable], before: int = 60) -> str:
    """One line around the first hit."""
    text = compose(text)
    start, end = min((span for term in terms for span in term.spans(text, 1)), default=(0, 0))
    left, right = max(start - before, 0), min(end, start + _AFTER) + _AFTER
    if left and (space := text.find(" ", left, start - before // 2)) >= 0:
        left = space + 1
    return ("…" if left else "") + squeeze(text[left:right]) + ("…" if right < len(text) else "")


def passage(text: str, terms: Sequence[Findable], before: int, length: int) -> str:
    """One line of at most `length` characters, from the start of a word about `before` cells ahead of the match."""
    text = compose(text)
    match = min((span[0] for term in terms for span in term.spans(text, 1)), default=0)
    start = max(match - (before if text[max(match - before, 0) : match].isascii() else before // 2), 0)
    nearby = [*range(start, min(start + _LONGEST_WORD, match) + 1), *range(start, start - _LONGEST_WORD, -1)]
    start = next((place for place in nearby if place <= 0 or text[place - 1].isspace()), start)
    return "…" * bool(start) + squeeze(text[start : start + length])
