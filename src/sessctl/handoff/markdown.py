"""Quotations as Markdown, and lists that fit a given number of characters."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from sessctl.base.text import clip, squeeze
from sessctl.export.markdown import prose
from sessctl.handoff.quotes import shortened

T = TypeVar("T")

_LONGEST_LINE = 600
_OPEN_NEGATION = r"(?i)(?:\b(?:\w+n['’]t|dont|not|never|no)\b|[不别別勿])[^.!?。！？]*$"


def block(text: str, length: int) -> str:
    """A quotation whose headings and fences cannot pass for the page's own."""
    return "\n".join(f"> {line}".rstrip() for line in prose(shortened(text, length)).split("\n"))


def item(n: int, text: str, length: int, remark: str = "") -> str:
    """A list item: one line, unless there is room for a long text to keep its own lines."""
    if min(length, len(text)) > _LONGEST_LINE and "\n" in text:
        body = prose(f"[{n}]{remark}") + "\n" + block(text, length * 9 // 10)
    else:
        body = prose(f"[{n}] {line(text, length)}{remark}")
    return "- " + body.replace("\n", "\n  ")


def line(text: str, length: int) -> str:
    """One line of the start and the end: after pasted text, the end holds the request."""
    if len(text) > 4 * length:
        text = f"{text[: 2 * length]} … {text[-2 * length :]}"
    text = re.sub(r"(?m)^#{1,6} |^ *```\w*$|^[-|: ]{3,}$", "", text)
    text = squeeze(re.sub(r"(`[^`\n]*`)|(?<![\w/])\*\*(\w[^*\n]*)\*\*", r"\1\2", text))
    if len(text) <= length or length < 120:
        return clip(text, length)
    tail = text[-(length // 3) :]
    if negation := re.search(_OPEN_NEGATION, text[-(length * 2 // 3) : -len(tail)]):  # without it, the sense turns
        tail = f" {negation[0]}{tail}"
    return f"{clip(text, length - len(tail) - 1)} {tail[tail.find(' ', 0, 15) + 1 :]}"


def code(text: str, length: int = 1000) -> str:
    text = clip(squeeze(text), length)
    ticks = "`" * (max([0, *map(len, re.findall("`+", text))]) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def fitted_list(
    by_importance: Sequence[T],
    room: int,
    render: Callable[[T, int], str],
    order: Callable[[T], int],
    shortest: int = 110,
) -> str:
    """Shortens the entries down to `shortest`, then leaves out the least important. The first always stays.

    `render` gives an entry's Markdown with its quotation cut to a length.
    """
    length = max(room // max(len(by_importance), 1), min(shortest, max(room, 100)))
    kept = _as_many_as_fit(by_importance, room, render, length)
    while len(kept) == len(by_importance) and length < room:  # short entries leave room to the long ones
        length = length * 5 // 4
        longer = _as_many_as_fit(by_importance, room, render, length)
        if len(longer) < len(kept):
            break
        kept = longer
    lines = [text for _, text in sorted(kept, key=lambda pair: order(pair[0]))]
    if left_out := len(by_importance) - len(kept):
        lines.insert(0, f"- ({left_out:,} of {len(by_importance):,} left out)")
    return "\n".join(lines)


def _as_many_as_fit(
    entries: Sequence[T], room: int, render: Callable[[T, int], str], length: int
) -> list[tuple[T, str]]:
    kept: list[tuple[T, str]] = []
    for entry in entries:
        text = render(entry, length)
        room -= len(text) + 1
        if room < 0 and kept:
            break
        kept.append((entry, text))
    return kept
