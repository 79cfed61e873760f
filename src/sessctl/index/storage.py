"""The index's two files: `index.jsonl`, a session a line, and `summaries`, from which its lines are made.

Every cache file has a checksum and is only ever replaced whole. So damage reads as absence, and no lock is needed.
"""

import mmap
import struct
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from msgspec import DecodeError, Raw, Struct, json, msgpack

from sessctl.base.files import replacing
from sessctl.base.version import __version__
from sessctl.index.summary import Summary, unpack_summary
from sessctl.providers.model import Link

CACHE_VERSION = 49
"""Raise it when a cache file's format, or what a reader makes of a transcript, changes between releases."""
SHARDS = 24
"""The sieve and the word index spread their sessions alike, so that one job can write a shard of each."""
TRAILER = struct.Struct("<IIQ")
"""Follows checksummed data: its CRC-32, the cache version and its length."""

_MAKER = f"sessctl {__version__}"
_EMPTY_MAP, _EMPTY_LIST = Raw(b"\x80"), Raw(b"\x90")

Text = bytes | mmap.mmap


def shard_of(revision_or_key: str) -> int:
    return int(revision_or_key[:8], 16) % SHARDS


class Header(Struct, frozen=True):
    """The first line of `index.jsonl`."""

    version: int = CACHE_VERSION
    by: str = _MAKER
    sources: str = ""
    """The fingerprint of the snapshot that the rows describe; empty if some source has yet to be read."""
    crc: int = 0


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


class CachedStore(Struct, dict=True):
    """All that is known of one agent's sessions. The large fields are decoded when they are first used."""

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
    packed_summaries: Raw = _EMPTY_MAP
    packed_listed: Raw = _EMPTY_MAP
    packed_links: Raw = _EMPTY_MAP
    packed_archive: Raw = _EMPTY_MAP
    packed_comparisons: Raw = _EMPTY_MAP

    @cached_property
    def summaries(self) -> dict[str, Raw]:
        """By key, that of every source, listed or not."""
        return msgpack.decode(self.packed_summaries, type=dict[str, Raw])

    @cached_property
    def listed(self) -> dict[str, str]:
        """By session id, the key of the summary that its row was made from."""
        return msgpack.decode(self.packed_listed, type=dict[str, str])

    @cached_property
    def links(self) -> dict[str, Link]:
        return msgpack.decode(self.packed_links, type=dict[str, Link])

    def summary(self, id: str) -> Summary:
        return unpack_summary(self.summaries[self.listed[id]])


class SummaryCache(Struct):
    """The file `summaries`."""

    header: Header = Header()
    """That of the `index.jsonl` which was written with it."""
    stores: dict[str, CachedStore] = {}
    marks_fault: str | None = None
    packed_row_infos: Raw = _EMPTY_LIST
    row_starts: bytes = b""
    """Where each row begins, and where the last ends, as 8-byte numbers."""


class IndexData:
    """The content of both files, as it was read from them or is about to be written."""

    def __init__(self, cache: SummaryCache, text: Text = b"", start: int = 0, *, is_saved: bool = False) -> None:
        """The rows are the lines of `text` from `start` on."""
        self.cache, self._text, self._start, self.is_saved = cache, text, start, is_saved

    @property
    def body(self) -> memoryview:
        return memoryview(self._text)[self._start :]

    def rows(self) -> list[bytes]:
        """A JSON object for each session, newest first."""
        return self._text[self._start :].split(b"\n")[:-1]

    def row(self, number: int) -> memoryview:
        start, end = struct.unpack_from("2Q", self.cache.row_starts, 8 * number)
        return self.body[start:end]

    @cached_property
    def row_infos(self) -> list[RowInfo]:
        return msgpack.decode(self.cache.packed_row_infos, type=list[RowInfo])

    def rows_with(self, needle: bytes = b"{") -> Iterator[bytes]:
        """The rows that hold these bytes. The rest of the text is neither split nor copied."""
        text, end = self._text, self._start
        while (found := text.find(needle, end)) >= 0:
            start, end = text.rfind(b"\n", 0, found) + 1, text.find(b"\n", found)
            yield text[start:end]

    def save(self, folder: str) -> None:
        write_checksummed(f"{folder}/summaries", msgpack.encode(self.cache))
        with replacing(f"{folder}/index.jsonl") as file:
            file.writelines((json.encode(self.cache.header), b"\n", self.body))
        self.is_saved = True


def new_index_data(
    fingerprint: str, stores: dict[str, CachedStore], marks_fault: str | None, rows: list[bytes], infos: list[RowInfo]
) -> IndexData:
    body = b"\n".join([*rows, b""])
    starts = struct.pack(f"{len(rows) + 1}Q", *accumulate((len(row) + 1 for row in rows), initial=0))
    header = Header(sources=fingerprint, crc=zlib.crc32(body))
    data = IndexData(SummaryCache(header, stores, marks_fault, Raw(msgpack.encode(infos)), starts), body)
    data.row_infos = infos
    return data


def load_index_data(folder: str) -> IndexData | None:
    """None if there are no usable summaries. If they do not fit `index.jsonl`, the rows are left to be made anew."""
    try:
        cache = msgpack.decode(read_checksummed(f"{folder}/summaries") or b"", type=SummaryCache)
    except DecodeError:
        return None
    text, first = mapped(f"{folder}/index.jsonl"), json.encode(cache.header) + b"\n"
    if text[: len(first)] == first and zlib.crc32(memoryview(text)[len(first) :]) == cache.header.crc:
        return IndexData(cache, text, len(first), is_saved=True)
    for store in cache.stores.values():
        store.context_hash = ""
    return IndexData(SummaryCache(stores=cache.stores))


def trailer_of(data: bytes | memoryview) -> bytes:
    return TRAILER.pack(zlib.crc32(data, zlib.crc32(_MAKER.encode())), CACHE_VERSION, len(data))


def verified(content: memoryview) -> memoryview | None:
    """The data before a trailer at the end of `content`, if the two agree."""
    if len(content) < TRAILER.size:
        return None
    trailer = content[-TRAILER.size :]
    data = content[max(len(content) - TRAILER.size - TRAILER.unpack(trailer)[2], 0) : -TRAILER.size]
    return data if trailer_of(data) == trailer else None


def read_checksummed(path: str) -> memoryview | None:
    return verified(memoryview(mapped(path)))


def write_checksummed(path: str, data: bytes) -> None:
    with replacing(path) as file:
        file.writelines((data, trailer_of(data)))


def mapped(path: str) -> Text:
    """A cache file's content, or nothing. Since it is never changed in place, a mapping stays whole."""
    try:
        with open(path, "rb", buffering=0) as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return b""
