"""The form in which texts are compared: case and Unicode normal form make no difference."""

import unicodedata
from functools import cache

_ASCII = bytes(range(128))
_known_as_folded: set[str] = set()


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", text).casefold())


def fold_to_bytes(text: str) -> bytes:
    """`fold(text).encode()`, several times faster on the mostly ASCII text of transcripts."""
    return fold_beyond_ascii(text).lower()


def fold_beyond_ascii(text: str) -> bytes:
    """The same, but that ASCII capitals may be left."""
    folded = text.encode(errors="replace")
    if len(folded) == len(text):
        return folded
    for character in set(folded.translate(None, _ASCII).decode()) - _known_as_folded:
        replacement = _fold_alone(character)
        if replacement is None:
            return fold(text).encode(errors="replace")
        if replacement == character:
            _known_as_folded.add(character)
        else:
            folded = folded.replace(character.encode(), replacement.encode())
    return folded


@cache
def _fold_alone(character: str) -> str | None:
    """A character's folded form, or None if that depends on the character before it."""
    first = unicodedata.normalize("NFKD", character)[0]
    is_mark = unicodedata.category(first)[0] == "M" and first != "\ufe0f"  # emoji style joins nothing
    is_hangul_tail = "\u1160" <= first <= "\u11ff"
    return None if is_mark or is_hangul_tail else fold(character)
