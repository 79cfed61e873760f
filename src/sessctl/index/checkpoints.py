"""Reading on in a very large file, from the state that its reader had near the end."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress

from sessctl.base.files import read_at, remove
from sessctl.index.storage import read_checksummed, write_checksummed
from sessctl.index.stream import MessageStream
from sessctl.providers.model import Source
from sessctl.stores.files import is_compressed

LARGE_BYTES = 24 << 20
_LAG_BYTES = 2 << 20  # left after the checkpoint, for `show --tail` and for replies that get cut out
_RENEW_BYTES = 12 << 20  # with more than this after the checkpoint, a new one is saved
_WHOLLY_CHECKED_BYTES, _SAMPLE_BYTES = 256 << 20, 64 << 10


def is_large(source: Source) -> bool:
    return _main_size(source) >= LARGE_BYTES and not is_compressed(source.path)


class Checkpoint:
    """The pickled reader of one source, with what its caller had gathered by then."""

    def __init__(self, cache_folder: str, identity: str) -> None:
        self._path = f"{cache_folder}/checkpoints/{identity}"
        self.id = ""
        self.count = 0
        """How many messages precede it."""

    def restore(self, stream: MessageStream, known_id: str | None = None) -> object:
        """Move the stream to the checkpoint and return what was gathered, or None if the file has changed before it.

        `known_id` comes from a current summary, and spares checking the file again.
        """
        import pickle

        content = read_checksummed(self._path)
        if content is None or stream.reader is None:
            return None
        try:
            id, offset, fingerprint, count, reader, gathered = pickle.loads(content)
        except (ImportError, AttributeError, TypeError, ValueError):  # a plugin's reader has changed since
            return None
        same_files = reader.paths == stream.reader.paths and reader.facts.parent_files == stream.facts.parent_files
        if not same_files or (id != known_id if known_id else fingerprint != _fingerprint(reader.paths[-1], offset)):
            return None
        reader.source = stream.source
        stream.reader, stream.facts, stream.count, stream.offset = reader, reader.facts, count, offset
        self.id, self.count = id, count
        return gathered

    def renew(self, stream: MessageStream, gathered: Callable[[], object]) -> None:
        """Have the stream save a checkpoint near its end, unless the present one is near enough."""
        size = _main_size(stream.source)
        if size - stream.offset > _RENEW_BYTES:
            stream.pause = size - _LAG_BYTES, lambda: self._save(stream, gathered())

    def _save(self, stream: MessageStream, gathered: object) -> None:
        import pickle

        assert stream.reader is not None
        id, fingerprint = os.urandom(8).hex(), _fingerprint(stream.reader.paths[-1], stream.offset)
        state = pickle.dumps((id, stream.offset, fingerprint, stream.count, stream.reader, gathered))
        with suppress(OSError):
            write_checksummed(self._path, state)
            self.id, self.count = id, stream.count

    def erase(self) -> None:
        remove(self._path)


def checksum_of_start(path: str, end: int) -> int:
    """Of the bytes up to `end`: all of them, or of a huge file evenly spread samples."""
    last = end - _SAMPLE_BYTES
    starts = range(0, end, _SAMPLE_BYTES) if end <= _WHOLLY_CHECKED_BYTES else [last * n // 256 for n in range(257)]
    crc = 0
    with open(path, "rb", buffering=0) as file:
        for start in starts:
            crc = zlib.crc32(read_at(file.fileno(), min(_SAMPLE_BYTES, end - start), start), crc)
    return crc


def _fingerprint(path: str, end: int) -> tuple[int, int]:
    return os.stat(path).st_ino, checksum_of_start(path, end)


def _main_size(source: Source) -> int:
    return next((file[1] for file in source.files if file[0] == source.path), 0)
