"""Writing a shard of the sieve anew, from new filters and those that are kept of the old one."""

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

from msgspec import msgpack

from sessctl.base.files import replacing
from sessctl.index.sieve import grams
from sessctl.index.sieve.blocks import BlockCutter
from sessctl.index.sieve.shard import BLOCK, TABLE, Directory, Region, Shard, columns_of
from sessctl.index.storage import trailer_of
from sessctl.index.summary import Summary
from sessctl.providers.model import Message

_IN_MEMORY_BYTES = 8 << 20
_REGION_ROWS = 2048
_MOST_WAITING_BYTES = 1 << 20  # making many filters in a row is twice as fast as making them between reads


class _Spool:
    """Bytes that go to an unnamed file once they are many. A failure shows when they are read back."""

    def __init__(self, folder: str) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=folder)  # noqa: SIM115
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
        with self._file:
            self._file.seek(0)
            yield from iter(lambda: self._file.read(size), b"")


class ShardWriter:
    """For each session, either `keep` its filters, or call `begin`, read it through the tap, and call `add`."""

    def __init__(self, old: Shard) -> None:
        self.old = old
        folder = os.path.dirname(os.path.dirname(old.path))
        self._directory = Directory(old.directory.has_all_roles)
        self._cutter: BlockCutter | None = None
        self._kept: dict[int, int] = {}
        """By each kept session's slot in the old shard, its slot in this one."""
        self._tables, self._table_places = _Spool(folder), bytearray()
        self._filters: dict[tuple[int, int], _Spool] = defaultdict(lambda: _Spool(folder))
        self._blocks: dict[tuple[int, int], bytearray] = defaultdict(bytearray)
        self._waiting: list[tuple[int, int, bytes, int, int]] = []
        self._waiting_bytes = 0

    def begin(self) -> Callable[[Iterable[Message]], Iterator[Message]]:
        """The session gets a slot at once, which stays nameless unless `add` follows."""
        emit = partial(self._add_block, self._new_slot(""))
        self._cutter = BlockCutter(emit, all_roles=self._directory.has_all_roles)
        return self._cutter.tap

    def add(self, summary: Summary) -> None:
        assert self._cutter is not None
        slot = len(self._directory.keys) - 1
        self._directory.keys[slot] = summary.key
        if summary.checkpoint:
            self._directory.checkpoints[summary.checkpoint] = slot
        self._set_table(slot, self._cutter.table if self._cutter.is_seekable else b"")

    def keep(self, summary: Summary) -> None:
        slot = self.old.slot_of(summary)
        if slot is not None:
            self.keep_slot(slot)

    def keep_slot(self, old_slot: int) -> None:
        slot = self._kept[old_slot] = self._new_slot(self.old.keys[old_slot])
        self._set_table(slot, self.old.table(old_slot) or b"")

    def commit(self) -> None:
        self._filter_waiting()
        self._copy_kept_filters()
        directory = self._directory
        directory.tables = bytes(self._table_places)
        with replacing(self.old.path) as file:
            file.writelines(self._tables.chunks(_IN_MEMORY_BYTES))
            for scope, width in self._filters:
                self._write_regions(file, scope, width)
            packed = msgpack.encode(directory)
            file.writelines((packed, trailer_of(packed)))

    def _new_slot(self, key: str) -> int:
        self._directory.keys.append(key)
        self._table_places += TABLE.pack(0, 0, 0)
        return len(self._directory.keys) - 1

    def _set_table(self, slot: int, table: bytes | bytearray) -> None:
        TABLE.pack_into(self._table_places, slot * TABLE.size, self._tables.size, len(table), zlib.crc32(table))
        self._tables.write(table)

    def _add_block(self, slot: int, scope: int, text: bytes, first: int, last: int) -> None:
        self._waiting.append((slot, scope, text, first, last))
        self._waiting_bytes += len(text)
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._filter_waiting()

    def _filter_waiting(self) -> None:
        for slot, scope, text, first, last in self._waiting:
            width = grams.width_for(scope, len(text))
            self._add_filter(slot, scope, width, grams.filter_of(text, scope, width), first, last)
        self._waiting, self._waiting_bytes = [], 0

    def _add_filter(self, slot: int, scope: int, width: int, row: bytes, first: int, last: int) -> None:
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
                    self._add_filter(self._kept[old_slot], region.scope, region.width, row, first, last)

    def _write_regions(self, file: BinaryIO, scope: int, width: int) -> None:
        stride, blocks = grams.row_bytes(scope, width), self._blocks[scope, width]
        for number, rows in enumerate(self._filters[scope, width].chunks(_REGION_ROWS * stride)):
            own_blocks = blocks[number * _REGION_ROWS * BLOCK.size :][: _REGION_ROWS * BLOCK.size]
            self._directory.regions.append(Region(scope, width, file.tell(), bytes(own_blocks)))
            file.writelines(columns_of(rows, stride))


def keep_only(shard: Shard, slots: Iterable[int]) -> None:
    writer = ShardWriter(shard)
    for slot in slots:
        writer.keep_slot(slot)
    writer.commit()
