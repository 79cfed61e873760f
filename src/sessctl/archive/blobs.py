"""The compressed files of an archived session. Each is named after its content, so none changes once written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from io import BufferedWriter
from typing import BinaryIO

from sessctl.base.files import drafting, publish
from sessctl.index.archive_format.manifest import Blob
from sessctl.stores.compression import zstd
from sessctl.stores.files import StoreError

_CHUNK_BYTES = 1 << 20
_LEVEL, _WINDOW_LOG = 6, 24  # transcripts repeat whole files, far apart


class DamageError(StoreError):
    pass


class Packer:
    def __init__(self, file: BufferedWriter) -> None:
        setting = zstd.CompressionParameter
        options: dict[int, int] = {
            setting.compression_level: _LEVEL,
            setting.window_log: _WINDOW_LOG,
            setting.checksum_flag: 1,
        }
        self._file, self._compressor = file, zstd.ZstdCompressor(options=options)
        self._digest, self._size = sha256(), 0

    def write(self, data: bytes) -> None:
        self._digest.update(data)
        self._size += len(data)
        self._file.write(self._compressor.compress(data))

    def finish(self, name: str) -> Blob:
        """Put it on disk, and read it back."""
        self._file.write(self._compressor.flush())
        folder, digest = os.path.dirname(self._file.name), self._digest.hexdigest()
        label = re.sub("[^A-Za-z0-9_.-]", "_", name)[-100:]
        blob = Blob(f"{digest[:16]}-{label}.zst", self._size, digest, self._file.tell())
        if not is_intact(folder, blob):
            publish(self._file, f"{folder}/{blob.file}", durable=True)
            verify(folder, blob)
        return blob


@contextmanager
def packing(folder: str) -> Iterator[Packer]:
    with drafting(folder, durable=True) as file:
        yield Packer(file)


def pack_file(path: str, folder: str) -> Blob:
    with open(path, "rb", buffering=0) as file, packing(folder) as packer:
        for chunk in chunks(file, os.fstat(file.fileno()).st_size):
            packer.write(chunk)
        return packer.finish(os.path.basename(path))


def unpacked(folder: str, blob: Blob) -> Iterator[bytes]:
    """The content. Raises `DamageError`, at the latest after the last chunk, unless it is what was packed."""
    path, digest = f"{folder}/{blob.file}", sha256()
    try:
        with zstd.open(path) as file:  # the manifest bounds it, however well it was compressed
            for chunk in chunks(file, blob.bytes + 1):
                digest.update(chunk)
                yield chunk
    except (FileNotFoundError, zstd.ZstdError, EOFError) as error:
        raise DamageError(f"{path} is {'missing' if isinstance(error, OSError) else 'damaged'}") from error
    if digest.hexdigest() != blob.sha256:
        raise DamageError(f"{path} is damaged")


def verify(folder: str, blob: Blob) -> None:
    for _ in unpacked(folder, blob):
        pass


def is_intact(folder: str, blob: Blob) -> bool:
    try:
        verify(folder, blob)
    except DamageError:
        return False
    return True


def equals(file: BinaryIO, blob: Blob) -> bool:
    return os.fstat(file.fileno()).st_size == blob.bytes and _digest(chunks(file, blob.bytes + 1)) == blob.sha256


def begins_with(folder: str, blob: Blob, start: Blob, *, unpack_twice: bool = False) -> bool:
    if blob.bytes <= start.bytes and not unpack_twice:
        return blob.sha256 == start.sha256
    with suppress(zstd.ZstdError, EOFError), zstd.open(f"{folder}/{blob.file}") as file:
        return _digest(chunks(zstd.open(file) if unpack_twice else file, start.bytes)) == start.sha256
    return False


def chunks(file: BinaryIO | zstd.ZstdFile, limit: int) -> Iterator[bytes]:
    while limit > 0 and (chunk := file.read(min(limit, _CHUNK_BYTES))):
        limit -= len(chunk)
        yield chunk


def _digest(content: Iterable[bytes]) -> str:
    digest = sha256()
    for chunk in content:
        digest.update(chunk)
    return digest.hexdigest()
