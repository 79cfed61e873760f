"""One file of the sieve: tables of messages, filters, and a checksummed directory at the end.

Sessions are spread over the shards by identity, and a shard is only ever replaced whole.
"""

import os
import struct
import zlib
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec import DecodeError, Struct, msgpack

from sessctl.base.files import read_at
from sessctl.index.sieve.grams import row_bytes
from sessctl.index.storage import TRAILER, verified
from sessctl.index.summary import Summary

_WORD = 8
BLOCK = struct.Struct("<III")
"""For each filter: the session's slot, and the numbers of the first and last message in the block."""
TABLE = struct.Struct("<QQI")
"""For each slot: the offset, length and CRC-32 of its table of messages."""
PLACE = struct.Struct("<QII")
"""For each message: where it lies, the length of its record, and that of its text.

The first number holds the record's offset, then 12 bits for the number of its file, and 4 for the message's role.
"""


class Region(Struct, array_like=True):
    """Filters of one scope and width, stored by column: the first word of each, then the second, and so on."""

    scope: int
    width: int
    offset: int
    blocks: bytes


class Directory(Struct, array_like=True):
    has_all_roles: bool
    """Otherwise the shard has no filters of the scope `OTHER`."""
    keys: list[str] = []
    checkpoints: dict[str, int] = {}
    tables: bytes = b""
    regions: list[Region] = []


_decode_directory = msgpack.Decoder(Directory).decode


def columns_of(rows: bytes, row_length: int) -> Iterator[bytes]:
    """The first word of each row, then the second. Of columns, it gives the rows again."""
    words, step = array("Q", rows), row_length // _WORD
    return (words[column::step].tobytes() for column in range(step))


class Shard:
    """One that is missing or damaged holds nothing. Nor does one that is opened for all roles and lacks some."""

    def __init__(self, cache_folder: str, number: int, *, all_roles: bool = False) -> None:
        self.path = f"{cache_folder}/sieve/{number}"
        self.directory = Directory(all_roles)
        self._descriptor: int | None = None
        with suppress(OSError, ValueError, DecodeError, struct.error):
            self._descriptor = os.open(self.path, os.O_RDONLY)  # held, so that a replacement changes nothing
            size = os.fstat(self._descriptor).st_size
            length = min(TRAILER.unpack(self._read(size - TRAILER.size, TRAILER.size))[2] + TRAILER.size, size)
            directory = _decode_directory(verified(memoryview(self._read(size - length, length))) or b"")
            if directory.has_all_roles or not all_roles:
                self.directory = directory
        self.keys = self.directory.keys

    def __del__(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)

    def _read(self, offset: int, length: int) -> bytes:
        assert self._descriptor is not None
        return read_at(self._descriptor, length, offset)

    def slot_of(self, summary: Summary) -> int | None:
        """Where the summary's messages are: all of them, or those before its checkpoint."""
        return self._slots.get(summary.key, self.directory.checkpoints.get(summary.checkpoint))

    @cached_property
    def _slots(self) -> dict[str, int]:
        return {key: slot for slot, key in enumerate(self.keys)}

    def covers(self, summary: Summary) -> bool:
        return self.slot_of(summary) is not None

    def table(self, slot: int) -> bytes | None:
        offset, length, crc = TABLE.unpack_from(self.directory.tables, slot * TABLE.size)
        table = self._read(offset, length)
        return table if zlib.crc32(table) == crc else None

    def filters(self, region: Region) -> Iterator[bytes]:
        count = len(region.blocks) // BLOCK.size
        columns = self._read(region.offset, count * row_bytes(region.scope, region.width))
        return columns_of(columns, count * _WORD)

    def blocks_with(self, region: Region, bits: list[int]) -> Iterator[tuple[int, int, int]]:
        """The blocks whose filters have all the bits cleared.

        `left` has a byte for each block, so one read and one `&` test a bit in all the filters at once.
        """
        count = len(region.blocks) // BLOCK.size
        left = int.from_bytes(b"\x01" * count, "little")
        for bit in bits:
            word, byte = divmod(bit >> 3, _WORD)
            column = self._read(region.offset + word * count * _WORD, count * _WORD)[byte::_WORD]
            left &= ~(int.from_bytes(column, "little") >> (bit & 7))
            if not left:
                return
        flags, row = left.to_bytes(count, "little"), -1
        while (row := flags.find(1, row + 1)) >= 0:
            yield BLOCK.unpack_from(region.blocks, row * BLOCK.size)
