"""One file of the sieve: tables of messages, filters, and a sealed directory at the end.

Sessions are spread over the shards by identity, and a shard is only ever replaced whole.
"""

from __future__ import annotations

import os
import struct
import zlib
from array import array
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct, msgpack

from sessctl.base.folders import cache_path
from sessctl.index.reading import Reading
from sessctl.index.sealed import SEAL, unseal
from sessctl.index.sieve.grams import row_bytes

SHARDS = 24
_WORD = 8
BLOCK = struct.Struct("<III")
"""For each filter: the session's slot, and the numbers of the first and last message in the block."""
TABLE = struct.Struct("<QQI")
"""For each slot: the offset, length and CRC-32 of its table of messages."""
PLACE = struct.Struct("<QII")
"""For each message: `record's offset << 16 | file << 4 | role`, the record's length, the text's length."""


class Region(Struct, array_like=True):
    """Filters of one scope and width, stored by column: the first word of each, then the second, and so on."""

    scope: int
    width: int
    offset: int
    blocks: bytes


class Directory(Struct, array_like=True):
    keys: list[str] = []
    checkpoints: dict[str, int] = {}
    tables: bytes = b""
    regions: list[Region] = []


_decode_directory = msgpack.Decoder(Directory).decode


def shard_of(revision_or_key: str) -> int:
    return int(revision_or_key[:8], 16) % SHARDS


def sieve_folder() -> str:
    return cache_path("sieve")


def columns_of(rows: bytes, row_length: int) -> Iterator[bytes]:
    """The first word of each row, then the second. Of columns, it gives the rows again."""
    words, step = array("Q", rows), row_length // _WORD
    return (words[column::step].tobytes() for column in range(step))


class Shard:
    """One that is missing or damaged holds nothing."""

    def __init__(self, folder: str, number: int) -> None:
        self.path = f"{folder}/{number}"
        self.directory = Directory()
        with suppress(OSError, ValueError, struct.error):
            self._file = open(self.path, "rb", buffering=0)  # noqa: SIM115 - held, so that a replacement changes nothing
            size = os.fstat(self._file.fileno()).st_size
            length = min(SEAL.unpack(self._read(size - SEAL.size, SEAL.size))[2] + SEAL.size, size)
            self.directory = _decode_directory(unseal(memoryview(self._read(size - length, length))) or b"")
        self.keys = self.directory.keys

    def _read(self, offset: int, length: int) -> bytes:
        return os.pread(self._file.fileno(), length, offset)

    def slot_of(self, reading: Reading) -> int | None:
        """Where the reading's messages are: all of them, or those before its checkpoint."""
        try:
            return self.keys.index(reading.key)
        except ValueError:
            return self.directory.checkpoints.get(reading.checkpoint)

    def covers(self, reading: Reading) -> bool:
        return self.slot_of(reading) is not None

    def table(self, slot: int) -> bytes | None:
        offset, length, crc = TABLE.unpack_from(self.directory.tables, slot * TABLE.size)
        table = self._read(offset, length)
        return table if zlib.crc32(table) == crc else None

    def filters(self, region: Region) -> Iterator[bytes]:
        count = len(region.blocks) // BLOCK.size
        columns = self._read(region.offset, count * row_bytes(region.scope, region.width))
        return columns_of(columns, count * _WORD)

    def blocks_with(self, region: Region, bits: list[int]) -> Iterator[tuple[int, int, int]]:
        """The blocks whose filters have all the bits cleared. One read and one integer test a bit."""
        count, descriptor = len(region.blocks) // BLOCK.size, self._file.fileno()
        left = int.from_bytes(b"\x01" * count, "little")
        for bit in bits:
            word, byte = divmod(bit >> 3, _WORD)
            column = os.pread(descriptor, count * _WORD, region.offset + word * count * _WORD)[byte::_WORD]
            left &= ~(int.from_bytes(column, "little") >> (bit & 7))
            if not left:
                return
        flags, row = left.to_bytes(count, "little"), -1
        while (row := flags.find(1, row + 1)) >= 0:
            yield BLOCK.unpack_from(region.blocks, row * BLOCK.size)
