"""What the cache's files have in common: a version, shards, and a checksum at the end.

Each is only ever replaced whole. So damage reads as absence, and no lock is needed.
"""

import mmap
import struct
import zlib
from collections.abc import Iterable

from sessctl.base.files import replacing
from sessctl.base.version import __version__

CACHE_VERSION = 60
"""Raise it when a cache file's format, or what a reader makes of a transcript, changes between releases."""
SHARDS = 24
"""The summaries, the sieve and the word index spread their sessions alike, over this many parts."""
TRAILER = struct.Struct("<IIQ")
"""Follows checksummed data: its CRC-32, the cache version and its length."""

MAKER = f"sessctl {__version__}"
_FIRST_CRC = zlib.crc32(MAKER.encode())

Text = bytes | mmap.mmap


def shard_of(revision_or_key: str) -> int:
    return int(revision_or_key[:8], 16) % SHARDS


def trailer_of(data: bytes | memoryview) -> bytes:
    return TRAILER.pack(zlib.crc32(data, _FIRST_CRC), CACHE_VERSION, len(data))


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
    write_in_pieces(path, [data])


def write_in_pieces(path: str, pieces: Iterable[bytes | memoryview]) -> None:
    """The same for data that is too large to join."""
    crc = _FIRST_CRC
    with replacing(path) as file:
        for piece in pieces:
            file.write(piece)
            crc = zlib.crc32(piece, crc)
        file.write(TRAILER.pack(crc, CACHE_VERSION, file.tell()))


def mapped(path: str) -> Text:
    """A cache file's content, or nothing. Since it is never changed in place, a mapping stays whole."""
    try:
        with open(path, "rb", buffering=0) as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return b""
