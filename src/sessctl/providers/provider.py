"""The interface between an agent's format and the rest of sessctl."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from sessctl.base.errors import reason
from sessctl.base.path_names import is_within
from sessctl.providers.model import Facts, Link, Message, Role, Source
from sessctl.stores.files import MAX_LINE_BYTES, StoreBusyError, StoreError, open_bytes
from sessctl.stores.jsonl import decode_object
from sessctl.stores.scan import FileStat

if TYPE_CHECKING:
    from sessctl.stores.extra_files import ExtraFiles

R = TypeVar("R")

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
"""What a reader raises on a record of an unforeseen shape. That record is skipped."""


def fault_in(error: Exception) -> str:
    """Why a file could not be read. Python's own messages mean little to people, and may quote the file."""
    if isinstance(error, MALFORMED) and not isinstance(error, StoreError):
        return f"unexpected content ({type(error).__name__})"
    return reason(error)


class LinkInput(Protocol):
    """What `Provider.link` is told of each session."""

    id: str
    source: Source
    kind: str
    parent: str | None
    created: str
    updated: str
    cwd: str | None
    hints: dict[str, str]
    titles_for_others: dict[str, str]


class Provider:
    """Finds an agent's sessions among its watched files, and reads them."""

    is_typed = False
    """True if its decoders check the type of every value. Its messages and facts are then not checked again."""

    known_types = ""
    """The types of its JSON Lines records, read or passed over on purpose, as words that may hold `*`.

    `scan` and `doctor` warn of a session with many others. `doctor --report` shows what the types are called.
    """

    def __init__(self, roots: list[str], files: list[FileStat]) -> None:
        self.roots, self.files = roots, files
        self.faults: dict[str, str] = {}
        self.busy = False
        self.earlier_links: dict[str, Link] = {}
        """What `link` answered last time, so that it need not repeat slow work."""

    def sources(self) -> Iterable[Source]:
        """The sessions in `self.files`. If several have one id, the most recently active is listed."""
        raise NotImplementedError

    def read(self, source: Source, facts: Facts) -> Iterable[Message]:
        """Yield a session's messages in order, and fill in `facts` along the way."""
        raise NotImplementedError

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        """Facts that lie outside a session's own source, by session id."""
        return {}

    def lenders_folder(self, session: LinkInput) -> str | None:
        """The folder whose sessions must be read before `link` can complete this one; None if it needs no others."""
        return "/" if session.hints and not session.cwd else None

    def known_types_of(self, source: Source) -> str:
        return self.known_types

    def adopt(self, file: FileStat) -> Source | None:
        """A source for a transcript file outside any store, if it could be this agent's."""
        return None

    def raw(self, source: Source) -> Iterator[bytes]:
        """The agent's own records, each with its newline."""
        for path, *_ in source.files:
            with open_bytes(path) as file:
                yield from iter(partial(file.readline, MAX_LINE_BYTES), b"")

    def extra_files(self, source: Source) -> Iterable[str]:
        """Further files that an archive should keep, and may remove: by default, those named after the session."""
        return self._extra_files.of(source.id, source.path, self.root_of(source.path) or source.path)

    def replaced_files(self, source: Source) -> Iterable[str]:
        """Earlier forms of the transcript that the agent has left behind, which `rm` deletes too."""
        return ()

    @cached_property
    def file_at(self) -> dict[str, FileStat]:
        """`self.files` by their paths."""
        return {file[0]: file for file in self.files}

    @cached_property
    def _extra_files(self) -> ExtraFiles:
        from sessctl.stores.extra_files import ExtraFiles

        return ExtraFiles()

    def root_of(self, path: str) -> str | None:
        return max((root for root in self.roots if is_within(path, root)), key=len, default=None)

    @contextmanager
    def guard(self, path: str) -> Iterator[None]:
        """Report a failure to read `path` and go on. The sessions last seen in it stay listed."""
        try:
            yield
        except (OSError, StoreError, *MALFORMED) as error:
            self.faults[path] = fault_in(error)
            self.busy |= isinstance(error, StoreBusyError)


class EndOfFile(Exception):  # noqa: N818 - not an error
    """Raised by `LineReader.feed` when the rest of the file is not part of the session."""


class LineReader(Generic[R]):
    """Reads one session from JSON Lines, a record at a time.

    Compared with `Provider.read`, this gains damaged-line recovery, search that decodes single
    records, and checkpoints in very large files. For the last, the reader is pickled.
    """

    decode: Any = staticmethod(decode_object)
    """From a line to a record: a dict, unless a subclass brings a typed decoder."""

    decode_lines: Any = None
    """A typed decoder can also take many lines at once."""

    def __init__(self, source: Source, facts: Facts) -> None:
        self.source, self.facts = source, facts
        self.paths = [source.path]
        self.out: list[Message] = []
        self.time: str | None = None
        self.turn = 0
        self.skimming = False

    def skim(self) -> None:
        """Allows the reader to leave out thinking, calls and outputs.

        One that does so sets `skimming`, and keeps `Facts.last_step` and `Facts.last_call` whether it skims or not.
        It still gives the calls that keep a to-do list.
        """

    def begin(self, path: str) -> None:
        """Called before the records of each of `self.paths`."""

    def feed(self, record: R) -> None:
        """Append the record's messages to `self.out`, and note its facts."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last record, for the facts that depend on the whole session."""

    def holds_text(self) -> bool:
        """Whether conversation text is waiting in the reader, which then must not be pickled."""
        return False

    def say(self, role: Role, text: str | None, images: Sequence[object] = ()) -> None:
        if text and isinstance(text, str) and not text.isspace():
            self.out.append(Message(role, text, self.time, self.turn))
            if images and role == "user":
                self.out[-1].images = images


class LineProvider(Provider):
    """A provider whose sessions are JSON Lines."""

    def reader(self, source: Source, facts: Facts) -> LineReader[Any] | None:
        """A new reader for the source, or None to have it go through `read`."""
        raise NotImplementedError
