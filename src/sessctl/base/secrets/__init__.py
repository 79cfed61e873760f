"""Finding and masking secrets in text that is stored or passed on."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from sessctl.base.secrets.places import placed_secrets
from sessctl.base.secrets.shapes import shaped_secrets
from sessctl.base.secrets.syntax import named_secrets
from sessctl.base.secrets.values import MASK, Secret
from sessctl.base.text import without_escapes

__all__ = ["MASK", "Masker", "Secret", "find_secrets", "kinds_in_words", "merged"]

_SHORTEST_TEXT = len("pw=1234")
_LONGEST_CACHED_TEXT = 200


def find_secrets(text: str) -> list[Secret]:
    """Where each stands and what kind it is, in the order of the text."""
    if len(text) < _SHORTEST_TEXT:
        return []
    return list(_in_short_text(text)) if len(text) <= _LONGEST_CACHED_TEXT else _in_text(text)


@lru_cache(maxsize=128)
def _in_short_text(text: str) -> tuple[Secret, ...]:
    """The same paths, commands and other short arguments come in call after call."""
    return tuple(_in_text(text))


def _in_text(text: str) -> list[Secret]:
    is_diff = "@@" in text or "*** Begin Patch" in text
    return merged([*shaped_secrets(text), *(_in_diff(text) if is_diff else _by_context(text))])


def _by_context(text: str) -> list[Secret]:
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    return [*placed_secrets(text, lowered), *named_secrets(text, lowered)]


def _in_diff(text: str) -> list[Secret]:
    """It is read without its column of signs, which would hide what spans several lines."""
    parts = re.split(r"\n(?:[+ ]|-(?!-))", text)
    secrets = _by_context("\n".join(parts))
    cuts = list(accumulate(len(part) + 1 for part in parts[:-1])) if secrets else []
    return [
        s._replace(start=s.start + bisect_right(cuts, s.start), end=s.end + bisect_left(cuts, s.end)) for s in secrets
    ]


def merged(secrets: Iterable[Secret]) -> list[Secret]:
    """What several rules find is one secret."""
    result: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if result and secret.start <= result[-1].end:
            result[-1] = result[-1]._replace(end=max(secret.end, result[-1].end))
        else:
            result.append(secret)
    return result


def kinds_in_words(kinds: Iterable[str]) -> str:
    return ", ".join(kind if count == 1 else f"{kind} ({count:,})" for kind, count in Counter(kinds).items())


class Masker:
    """Replaces secrets, and notes the kind of each."""

    def __init__(self) -> None:
        self.kinds: list[str] = []

    def __call__(self, text: str) -> str:
        text = without_escapes(text)  # a colour code before or inside a token would hide it
        return self.replace(text, find_secrets(text))

    def replace(self, text: str, secrets: Iterable[Secret]) -> str:
        pieces: list[str] = []
        position = 0
        for secret in secrets:
            pieces += text[position : secret.start], MASK
            position = secret.end
            self.kinds.append(secret.kind)
        return "".join([*pieces, text[position:]])
