"""Which bits of a filter stand for a text. The same functions take integers and numpy arrays.

A filter covers a block of folded UTF-8. Every block has a Bloom filter of its 4-byte grams. A block
of conversation also has a table of 3-byte grams, nearly exact for letters, since people search for `jwt`.
A cleared bit means "occurs", so that a zeroed file makes search slower and never wrong.
"""

from typing import Any

from sessctl.base.roles import DEFAULT_ROLES, ROLES

CONVERSATION, OTHER = 0, 1
"""The scopes of a filter: the roles that are searched by default, and the rest."""
ROLES_OF = {CONVERSATION: DEFAULT_ROLES, OTHER: frozenset(ROLES) - DEFAULT_ROLES}
BLOCK_BYTES = {CONVERSATION: 16 << 10, OTHER: 64 << 10}
CASE_BIT = 0x20
"""It is set in every byte of a gram, which folds ASCII far sooner than `lower` does."""
OVERLAP_BYTES = 48
"""A message longer than a block is cut with this overlap, so only so much of a term is tested."""

_WIDTHS = {CONVERSATION: ((2048, 256), (1 << 30, 2048)), OTHER: ((2048, 256), (12 << 10, 1024), (1 << 30, 4096))}
"""Up to so many bytes of text, so many bytes of filter."""


def _letter_class(byte: int) -> int:
    """Five bits for a byte. Each ASCII letter has its own, digits share five, and punctuation is zero."""
    if 0x30 <= byte <= 0x39:
        return 27 + byte % 5
    return byte & 31 if byte >= 0x80 or 0x61 <= byte | CASE_BIT <= 0x7A else 0


LETTER_CLASSES = bytes(map(_letter_class, range(256)))


def scope_of(role: str) -> int:
    return CONVERSATION if role in DEFAULT_ROLES else OTHER


def width_for(scope: int, text_bytes: int) -> int:
    return next(width for most, width in _WIDTHS[scope] if text_bytes <= most)


def row_bytes(scope: int, width: int) -> int:
    return width * 2 if scope == CONVERSATION else width


def quad_bit(gram: Any, width: int) -> Any:
    """`gram` is four bytes of text, little-endian. An array is changed in place; an integer keeps its overflow."""
    gram *= 0x9E3779B1
    gram >>= 30 - width.bit_length()
    return gram


def triple_bit(first: Any, second: Any, third: Any, width: int) -> Any:
    """The arguments are letter classes. The table follows the Bloom filter in a row."""
    return (first << 10 | second << 5 | third) & (8 * width - 1)


def bits_of(needle: bytes, scope: int, width: int) -> list[int]:
    """The bits that are cleared in every filter whose block holds `needle`."""
    needle = needle[:OVERLAP_BYTES]
    caseless = bytes(byte | CASE_BIT for byte in needle)
    quads = (int.from_bytes(caseless[i : i + 4], "little") for i in range(len(needle) - 3))
    bits = [quad_bit(quad, width) % (8 * width) for quad in quads]
    if scope == CONVERSATION:
        classes = needle.translate(LETTER_CLASSES)
        bits += [8 * width + triple_bit(*classes[i : i + 3], width) for i in range(len(classes) - 2)]  # type: ignore[call-arg]
    return list(dict.fromkeys(bits))


def filter_of(text: bytes, scope: int, width: int) -> bytes:
    import numpy as np  # slow to import, and only building needs it

    present = np.zeros(8 * row_bytes(scope, width), np.uint16)  # numpy scatters single bytes more slowly
    caseless = np.frombuffer(text + b"\0\0\0", np.uint8) | CASE_BIT
    # Four rows of whole words, each starting a byte later, are contiguous and so quick to copy.
    quads = np.ndarray((4, len(text) // 4), "<u4", caseless, strides=(1, 4)).copy().ravel()
    present[quad_bit(quads, width).astype(np.intp)] = 1
    if scope == CONVERSATION and len(text) >= 3:
        classes = np.frombuffer(text.translate(LETTER_CLASSES), np.uint8).astype(np.uint16)
        present[8 * width :][triple_bit(classes[:-2], classes[1:-1], classes[2:], width).astype(np.intp)] = 1
    return np.packbits(present == 0, bitorder="little").tobytes()
