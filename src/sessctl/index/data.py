"""The index's two files: `index.jsonl`, a session a line, and `summaries`, from which its lines are made."""

import mmap
import struct
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from io import BytesIO
from itertools import pairwise
from typing import BinaryIO

from msgspec import DecodeError, Raw, Struct, json, msgpack, structs

from sessctl.base.files import replacing
from sessctl.index.storage import CACHE_VERSION, MAKER, Text, mapped, shard_of, verified, write_in_pieces
from sessctl.index.summary import Summary, pack_summaries, unpack_summary
from sessctl.providers.model import Link

Row = bytes | memoryview
"""A session as a JSON object, without a newline."""

_EMPTY_MAP, _EMPTY_LIST = Raw(b"\x80"), Raw(b"\x90")
_MAP_MARK = b"\xdf"  # in MessagePack, before a map's 4-byte number of items
_decode_summaries = msgpack.Decoder(dict[str, Raw]).decode


class Header(Struct, frozen=True):
    """The first line of `index.jsonl`."""

    version: int = CACHE_VERSION
    by: str = MAKER
    sources: str = ""
    """The fingerprint of the snapshot that the rows describe; empty if some source has yet to be read."""


class RowInfo(Struct, array_like=True, order=True, gc=False):
    """What sorting and searching need of a row, without parsing it. The index has the greatest first."""

    updated: str
    id: str
    provider: str
    short: str
    """Before it is made longer to tell it from another session's."""
    key: str
    """`Summary.key`."""
    title_text: str
    """The title and the directory, folded for search."""
    parent: str | None
    """For a subagent, the id of the session that it works for."""
    is_hidden: bool
    """It is of one of the `HIDDEN_KINDS`."""


class CachedStore(Struct, dict=True):
    """All that is known of one agent's sessions. The packed fields are decoded when they are first used."""

    files_hash: str = ""
    """`Store.files_hash` when it was last read whole; empty while something in it has to be read."""
    context_hash: str = ""
    live: dict[str, tuple[str, float]] = {}
    faults: dict[str, str] = {}
    """By path, why it could not be read."""
    archive_faults: dict[str, str] = {}
    """By the name of its folder, why an archived session cannot be used."""
    stale_archives: dict[str, int] = {}
    """By id, the size of each session whose copy in the archive is missing or behind."""
    checkpoints: dict[str, str] = {}
    """By the identity of its source, the id of each checkpoint."""
    has_skimmed: bool = False
    packed_summaries: dict[int, memoryview] = {}
    """By shard, so that finding or changing one summary costs a small part of them."""
    damaged: set[str] = set()
    """The keys of those with a problem or with skipped lines, which spares `scan` from unpacking the others."""
    packed_listed: Raw = _EMPTY_MAP
    packed_links: Raw = _EMPTY_MAP
    packed_archive: Raw = _EMPTY_MAP
    packed_comparisons: Raw = _EMPTY_MAP

    @cached_property
    def summaries(self) -> dict[str, Raw]:
        """By key, that of every source, listed or not."""
        found: dict[str, Raw] = {}
        for number in self.packed_summaries:
            found |= self._shard(number)
        return found

    @cached_property
    def _opened_shards(self) -> dict[int, dict[str, Raw]]:
        return {}

    @cached_property
    def listed(self) -> dict[str, str]:
        """By session id, the key of the summary that its row was made from."""
        return msgpack.decode(self.packed_listed, type=dict[str, str])

    @cached_property
    def links(self) -> dict[str, Link]:
        return msgpack.decode(self.packed_links, type=dict[str, Link])

    def summary(self, id: str) -> Summary:
        return unpack_summary(self._shard(shard_of(key := self.listed[id]))[key])

    def has_summary(self, key: str) -> bool:
        try:
            return key in self._shard(shard_of(key))
        except (ValueError, KeyError):  # it is no key at all, or that shard has nothing
            return False

    def repacked(self, summaries: Sequence[Summary], changed: set[str]) -> dict[int, memoryview]:
        """`packed_summaries` for exactly these. `changed` has the keys that are new, were read again, or are gone."""
        shards: dict[int, dict[str, Summary | Raw]] = {number: {} for number in sorted(map(shard_of, changed))}
        for summary in summaries if shards else ():
            if (shard := shards.get(shard_of(key := summary.key))) is not None:
                shard[key] = summary if key in changed else self.summaries[key]
        return self.packed_summaries | {number: memoryview(pack_summaries(shard)) for number, shard in shards.items()}

    def _shard(self, number: int) -> dict[str, Raw]:
        if number not in self._opened_shards:
            self._opened_shards[number] = _decode_summaries(self.packed_summaries[number])
        return self._opened_shards[number]


class SummaryCache(Struct):
    """The file `summaries`."""

    header: Header = Header()
    """That of the `index.jsonl` which was written with it."""
    stores: dict[str, CachedStore] = {}
    marks_fault: str | None = None
    packed_row_infos: Raw = _EMPTY_LIST
    rows_crc: int = 0
    row_starts: bytes = b""
    """Where each row begins, and where the last ends, as 8-byte numbers."""
    hidden_rows: set[int] = set()
    """As in their `RowInfo`, which a plain `ls` has no other reason to decode."""


class IndexData:
    """The content of both files, mapped from them or only in memory."""

    def __init__(self, cache: SummaryCache, text: Text = b"", summaries_file: Text = b"") -> None:
        """`text` is the content of `index.jsonl`. `summaries_file` is what the cache was decoded from, if anything."""
        self.cache, self._text, self._summaries_file = cache, text, summaries_file
        self._start = text.find(b"\n") + 1

    @property
    def is_saved(self) -> bool:
        return isinstance(self._text, mmap.mmap)

    def release_pages(self) -> None:
        """Give back the memory that reading through the mapped files took. They stay readable."""
        for file in self._text, self._summaries_file:
            if isinstance(file, mmap.mmap):
                file.madvise(mmap.MADV_DONTNEED)

    @property
    def body(self) -> memoryview:
        return memoryview(self._text)[self._start :]

    def rows(self, *, with_hidden: bool = True) -> Iterator[memoryview]:
        """Newest first. Nothing is copied."""
        body, left_out = self.body, () if with_hidden else self.cache.hidden_rows
        spans = enumerate(pairwise(memoryview(self.cache.row_starts).cast("Q")))
        return (body[start : end - 1] for number, (start, end) in spans if number not in left_out)

    def row(self, number: int) -> memoryview:
        start, end = struct.unpack_from("2Q", self.cache.row_starts, 8 * number)
        return self.body[start : end - 1]

    @cached_property
    def row_infos(self) -> list[RowInfo]:
        return msgpack.decode(self.cache.packed_row_infos, type=list[RowInfo])

    def rows_with(self, needle: bytes) -> Iterator[bytes]:
        """The rows that hold these bytes. The rest of the text is neither split nor copied."""
        text, end = self._text, self._start
        while (found := text.find(needle, end)) >= 0:
            start, end = text.rfind(b"\n", 0, found) + 1, text.find(b"\n", found)
            yield text[start:end]


def load_index_data(folder: str) -> IndexData | None:
    """None if there are no usable summaries. If they do not fit `index.jsonl`, the rows are left to be made anew."""
    packed = mapped(f"{folder}/summaries")
    try:
        cache = msgpack.decode(verified(memoryview(packed)) or b"", type=SummaryCache)
    except DecodeError:
        return None
    text, first = mapped(f"{folder}/index.jsonl"), _first_line(cache.header)
    if text[: len(first)] == first and zlib.crc32(memoryview(text)[len(first) :]) == cache.rows_crc:
        return IndexData(cache, text, packed)
    for store in cache.stores.values():
        store.context_hash = ""
    return IndexData(SummaryCache(stores=cache.stores), summaries_file=packed)


def saved_index_data(folder: str, cache: SummaryCache, rows: Iterable[tuple[RowInfo, Row]]) -> IndexData:
    """Replace both files. The rows go straight to theirs, and what `cache` says of rows is filled in."""
    with replacing(f"{folder}/index.jsonl") as file:
        _write_rows(file, cache, rows)
        write_in_pieces(f"{folder}/summaries", _msgpack_pieces(cache))
        file.flush()
        with open(file.name, "rb") as written:  # before it is published, when another process may replace it
            return IndexData(cache, mmap.mmap(written.fileno(), 0, access=mmap.ACCESS_READ))


def unsaved_index_data(cache: SummaryCache, rows: Iterable[tuple[RowInfo, Row]]) -> IndexData:
    text = BytesIO()
    _write_rows(text, cache, rows)
    return IndexData(cache, text.getvalue())


def _write_rows(file: BinaryIO, cache: SummaryCache, rows: Iterable[tuple[RowInfo, Row]]) -> None:
    file.write(_first_line(cache.header))
    infos, starts, crc = [], array("Q", [0]), 0
    for info, row in rows:
        line = b"".join((row, b"\n"))
        infos.append(info)
        starts.append(starts[-1] + file.write(line))
        crc = zlib.crc32(line, crc)
    cache.packed_row_infos, cache.row_starts, cache.rows_crc = Raw(msgpack.encode(infos)), starts.tobytes(), crc
    cache.hidden_rows = {number for number, info in enumerate(infos) if info.is_hidden}


def _first_line(header: Header) -> bytes:
    return json.encode(header) + b"\n"


def _msgpack_pieces(value: object) -> Iterator[bytes | memoryview]:
    """The same as `msgpack.encode(value)` once they are joined, which would hold the whole cache a second time."""
    if isinstance(value, SummaryCache | CachedStore):
        value = structs.asdict(value)
    if isinstance(value, dict):
        yield _MAP_MARK + len(value).to_bytes(4)
        for key, item in value.items():
            yield msgpack.encode(key)
            yield from _msgpack_pieces(item)
    else:
        yield memoryview(value) if isinstance(value, Raw) else msgpack.encode(value)
