"""Folding text, so that it can be compared whatever its case and Unicode normal form."""

import unicodedata
from functools import lru_cache

_ASCII = bytes(range(128))


def fold(text: str) -> str:
    """The form in which texts are compared, so that case and Unicode normal form make no difference."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", text).casefold())


def fold_to_bytes(text: str) -> bytes:
    """`fold(text).encode()`, several times faster on the mostly ASCII text of transcripts."""
    return fold_beyond_ascii(text).lower()


def fold_beyond_ascii(text: str) -> bytes:
    """Like `fold_to_bytes`, except that ASCII capitals may stay as they are."""
    folded = text.encode(errors="replace")
    if len(folded) == len(text):
        return folded
    for character in filter(_may_change, set(folded.translate(None, _ASCII).decode())):
        if _joins_previous(character):
            return fold(text).encode(errors="replace")
        folded = folded.replace(character.encode(), fold(character).encode())
    return folded


@lru_cache(maxsize=1 << 14)
def _may_change(character: str) -> bool:
    return _joins_previous(character) or fold(character) != character


def _joins_previous(character: str) -> bool:
    """Whether its folded form depends on the character before it."""
    first = unicodedata.normalize("NFKD", character)[0]
    is_mark = unicodedata.category(first)[0] == "M" and first != "\ufe0f"  # the emoji selector combines with nothing
    is_hangul_tail = "\u1160" <= first <= "\u11ff"
    return is_mark or is_hangul_tail
