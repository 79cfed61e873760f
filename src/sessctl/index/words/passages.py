"""A document's passages: for each stretch of a few lines, a Bloom filter of its terms and where its message lies."""

import struct
from collections.abc import Iterable

from msgspec import Struct

from sessctl.index.words.hashes import FILTER_BYTES, filter_bits
from sessctl.providers.model import Message

ROLE_WEIGHTS = {"user": 3, "assistant": 1}
"""The roles that are indexed, and what a word counts in each. People remember their own words best."""

_PLACE = struct.Struct("<?iIHQI")
_ROW_BYTES = FILTER_BYTES + _PLACE.size


class Place(Struct, frozen=True):
    is_prompt: bool
    number: int
    """The message's. If that is not known, -1 for the first prompt or reply, -2 for the second, and so on."""
    text_length: int
    file: int
    offset: int
    record_length: int
    """Zero if the message cannot be reached without reading those before it."""

    def fits(self, message: Message) -> bool:
        return message.role == ("user" if self.is_prompt else "assistant") and len(message.text) == self.text_length


def place_of(message: Message, number: int) -> bytes:
    return _PLACE.pack(message.role == "user", number, len(message.text), *(message.place or (0, 0, 0)))


def place_among(places: bytes, index: int) -> Place | None:
    start = index * _PLACE.size
    return Place(*_PLACE.unpack_from(places, start)) if start < len(places) else None


class Passages:
    """Sets of passages are integers with a byte for each, so that one operation tests or adds up all of them."""

    def __init__(self, rows: bytes) -> None:
        self._rows, self.count = rows, len(rows) // _ROW_BYTES
        self.all = int.from_bytes(b"\x01" * self.count, "little")

    def holding(self, hashes: Iterable[int]) -> int:
        """Those that may hold one of the terms. A few in a hundred do not."""
        found = 0
        for term_hash in hashes:
            left = self.all
            for bit in filter_bits(term_hash):
                left &= self._column(bit >> 3) >> (bit & 7)
            found |= left
        return found

    def prompts(self) -> int:
        return self._column(FILTER_BYTES)

    def values(self, passages: int) -> bytes:
        """The byte of each."""
        return passages.to_bytes(self.count, "little")

    def place(self, number: int) -> Place:
        return Place(*_PLACE.unpack_from(self._rows, number * _ROW_BYTES + FILTER_BYTES))

    def _column(self, byte: int) -> int:
        return int.from_bytes(self._rows[byte::_ROW_BYTES], "little")
