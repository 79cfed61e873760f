"""index.jsonl: a header, then one session a line, newest first."""

import mmap
import zlib

from sessctl import __version__
from sessctl.base.files import replacing
from sessctl.base.folders import cache_path

CACHE_VERSION = 5
"""Raise it when a cache file's format, or what a reader makes of a transcript, changes between releases."""
MAKER = f"sessctl {__version__}".encode()

Text = bytes | mmap.mmap


def header(fingerprint: str, body: bytes | bytearray | memoryview) -> bytes:
    fields = CACHE_VERSION, MAKER, fingerprint.encode(), zlib.crc32(body)
    return b'{"version":%d,"by":"%s","sources":"%s","crc":%d}\n' % fields


def mapped(path: str) -> Text:
    """A cache file's content, or nothing. They are only ever replaced, so a mapping stays whole."""
    try:
        with open(path, "rb", buffering=0) as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return b""


def read_index(fingerprint: str) -> tuple[bytes, Text] | None:
    """The header and the whole text, if that is undamaged and describes the stores as they are."""
    text = mapped(cache_path("index.jsonl"))
    first = text[: text.find(b"\n", 0, 256) + 1]
    is_current = fingerprint.encode() in first and first == header(fingerprint, memoryview(text)[len(first) :])
    return (first, text) if is_current else None


def write_index(text: bytes) -> None:
    with replacing(cache_path("index.jsonl")) as file:
        file.write(text)
