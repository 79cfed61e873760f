"""Stores with one transcript file for each session, and perhaps small files beside it."""

import os
import re
from collections.abc import Iterator
from typing import Any, ClassVar

from msgspec import structs

from sessctl.providers.model import Facts, Source
from sessctl.providers.provider import LineProvider, LineReader
from sessctl.providers.shared.records import read_rewritten
from sessctl.stores.files import StoreBusyError, StoreError, open_bytes
from sessctl.stores.jsonl import Json
from sessctl.stores.scan import FileStat

_HEAD_BYTES = 16 << 10


class FilePerSession(LineProvider):
    transcript: ClassVar[str]
    """A regular expression for the end of a transcript's path. Its groups, joined by `-`, are the id."""
    beside: ClassVar[tuple[str, ...]] = ()
    """The session's other files, relative to the transcript's folder. `{id}` is filled in."""
    signature: ClassVar[bytes] = rb"(?!)"
    """A regular expression that tells this format by the start of a file outside any store."""
    lines: ClassVar[type[LineReader[Any]] | None] = None
    """The reader, unless `read` is overridden."""

    def sources(self) -> Iterator[Source]:
        pattern = re.compile(self.transcript + "$")
        for path, file in self.file_at.items():
            if match := pattern.search(path):
                id, folder = "-".join(filter(None, match.groups())), os.path.dirname(path)
                others = (os.path.normpath(f"{folder}/{name.format(id=id)}") for name in self.beside)
                yield Source(id, path, [file, *filter(None, map(self.file_at.get, others))])

    def reader(self, source: Source, facts: Facts) -> LineReader[Any] | None:
        return self.lines(source, facts) if self.lines else None

    def adopt(self, file: FileStat) -> Source | None:
        if not re.search(self.signature, head_of(file[0])):
            return None
        return Source(os.path.basename(file[0]).partition(".")[0] or "file", file[0], [file])

    def raw(self, source: Source) -> Iterator[bytes]:
        """The transcript alone: the files beside it may hold the agent's settings."""
        return super().raw(structs.replace(source, files=source.files[:1]))


class SidecarReader(LineReader[Json]):
    """For JSON Lines whose title, folder and the like are in a JSON file beside them."""

    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.describe(sidecar(source))

    def describe(self, about: Any) -> None:
        """Note the facts in the sidecar."""
        raise NotImplementedError

    def total(self, about: Any) -> None:
        """Charge the tokens that the sidecar has summed up."""

    def finish(self) -> None:
        about = sidecar(self.source)  # a reader restored from a checkpoint has seen an older one
        self.describe(about)
        self.total(about)


def sidecar(source: Source, name: str = ".json") -> Any:
    """The JSON in the file beside a transcript whose name ends so. None if it is missing or damaged for good."""
    path = next((file[0] for file in source.files[1:] if file[0].endswith(name)), None)
    try:
        return read_rewritten(path) if path else None
    except StoreBusyError:
        raise
    except (OSError, StoreError):
        return None


def head_of(path: str) -> bytes:
    with open_bytes(path) as file:
        return file.read(_HEAD_BYTES)
