"""Writing a shard anew, from the sessions that it keeps and those that are added."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, BinaryIO

from msgspec import msgpack

from sessctl.base.files import replacing
from sessctl.base.folders import cache_path
from sessctl.index.reading import Reading
from sessctl.index.sealed import seal_of
from sessctl.index.sieve.grams import row_bytes
from sessctl.index.sieve.shard import BLOCK, TABLE, Directory, Region, Shard, columns_of

if TYPE_CHECKING:
    from sessctl.index.sieve.sketch import Sketch

_IN_MEMORY_BYTES = 8 << 20
_REGION_ROWS = 2048


class _Spool:
    """Bytes that go to an unnamed file once they are many. A failure shows when they are read back."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=cache_path())  # noqa: SIM115
        self._error: OSError | None = None
        self.size = 0

    def write(self, data: bytes | bytearray) -> None:
        self.size += len(data)
        try:
            self._file.write(data)
        except OSError as error:
            self._error = error

    def chunks(self, size: int) -> Iterator[bytes]:
        if self._error:
            raise self._error
        self._file.seek(0)
        return iter(lambda: self._file.read(size), b"")


class ShardWriter:
    def __init__(self, old: Shard) -> None:
        self.old = old
        self._directory = Directory()
        self._kept: dict[int, int] = {}
        self._tables, self._table_places = _Spool(), bytearray()
        self._filters: dict[tuple[int, int], _Spool] = defaultdict(_Spool)
        self._blocks: dict[tuple[int, int], bytearray] = defaultdict(bytearray)

    def sketch(self) -> Sketch:
        """Start on a session. It gets a slot at once, which stays nameless unless `add` follows."""
        from sessctl.index.sieve.sketch import Sketch

        slot = self._new_slot("")
        return Sketch(lambda scope, width, row, first, last: self._emit(scope, width, row, slot, first, last))

    def add(self, reading: Reading, sketch: Sketch) -> None:
        slot = len(self._directory.keys) - 1
        self._directory.keys[slot] = reading.key
        if reading.checkpoint:
            self._directory.checkpoints[reading.checkpoint] = slot
        self._set_table(slot, sketch.table if sketch.is_seekable else b"")

    def keep(self, reading: Reading) -> None:
        slot = self.old.slot_of(reading)
        if slot is not None:
            self.keep_slot(slot)

    def keep_slot(self, old_slot: int) -> None:
        slot = self._kept[old_slot] = self._new_slot(self.old.keys[old_slot])
        self._set_table(slot, self.old.table(old_slot) or b"")

    def commit(self) -> None:
        self._copy_kept_filters()
        directory = self._directory
        directory.tables = bytes(self._table_places)
        with replacing(self.old.path) as file:
            file.writelines(self._tables.chunks(_IN_MEMORY_BYTES))
            for scope, width in self._filters:
                self._write_regions(file, scope, width)
            packed = msgpack.encode(directory)
            file.writelines((packed, seal_of(packed)))

    def _new_slot(self, key: str) -> int:
        self._directory.keys.append(key)
        self._table_places += TABLE.pack(0, 0, 0)
        return len(self._directory.keys) - 1

    def _set_table(self, slot: int, table: bytes | bytearray) -> None:
        TABLE.pack_into(self._table_places, slot * TABLE.size, self._tables.size, len(table), zlib.crc32(table))
        self._tables.write(table)

    def _emit(self, scope: int, width: int, row: bytes, slot: int, first: int, last: int) -> None:
        self._filters[scope, width].write(row)
        self._blocks[scope, width] += BLOCK.pack(slot, first, last)

    def _copy_kept_filters(self) -> None:
        for checkpoint, old_slot in self.old.directory.checkpoints.items():
            if old_slot in self._kept:
                self._directory.checkpoints[checkpoint] = self._kept[old_slot]
        for region in self.old.directory.regions if self._kept else ():
            for row, (old_slot, first, last) in zip(
                self.old.filters(region), BLOCK.iter_unpack(region.blocks), strict=True
            ):
                if old_slot in self._kept:
                    self._emit(region.scope, region.width, row, self._kept[old_slot], first, last)

    def _write_regions(self, file: BinaryIO, scope: int, width: int) -> None:
        stride, blocks = row_bytes(scope, width), self._blocks[scope, width]
        for number, rows in enumerate(self._filters[scope, width].chunks(_REGION_ROWS * stride)):
            own_blocks = blocks[number * _REGION_ROWS * BLOCK.size :][: _REGION_ROWS * BLOCK.size]
            self._directory.regions.append(Region(scope, width, file.tell(), bytes(own_blocks)))
            file.writelines(columns_of(rows, stride))
