"""Many byte strings kept as one, so that reaching a few costs nothing for the rest."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from operator import sub
from struct import pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessctl.index.index_file import Text


class Slices:
    def __init__(self, whole: Text | memoryview, packed_starts: bytes, *, skip: int = 0, gap: int = 0) -> None:
        """`skip` is the length of what precedes the first, and `gap` that of the separator after each."""
        self.whole, self._skip, self._gap = whole, skip, gap
        self.data, self.packed_starts = memoryview(whole)[skip:], packed_starts
        self._starts = memoryview(packed_starts).cast("Q")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> bytes:
        return bytes(self.data[self._starts[number] : self._starts[number + 1] - self._gap])

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def holding(self, needle: bytes) -> list[int]:
        assert not isinstance(self.whole, memoryview)
        numbers, position = [], self._skip
        while (found := self.whole.find(needle, position)) >= 0:
            numbers.append(bisect_right(self._starts, found - self._skip) - 1)
            position = found + 1
        return numbers

    def moved_up(self, number: int, place: int, replacement: bytes | bytearray) -> Slices:
        """With one replaced, separator included, and put at an earlier place or the same."""
        data, starts = self.data, self._starts.tolist()
        before = memoryview(self.whole)[: self._skip + starts[place]]
        pieces = before, replacement, data[starts[place] : starts[number]], data[starts[number + 1] :]
        lengths = list(map(sub, starts[1:], starts))
        del lengths[number]
        lengths.insert(place, len(replacement))
        return Slices(b"".join(pieces), pack_starts(lengths), skip=self._skip, gap=self._gap)


def joined(pieces: Iterable[bytes]) -> tuple[bytearray, bytes]:
    """The pieces as one, and their packed starts, without holding them twice."""
    whole, lengths = bytearray(), []
    for piece in pieces:
        whole += piece
        lengths.append(len(piece))
    return whole, pack_starts(lengths)


def pack_starts(lengths: Iterable[int]) -> bytes:
    starts = list(accumulate(lengths, initial=0))
    return pack(f"{len(starts)}Q", *starts)
