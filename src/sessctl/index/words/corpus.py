"""What ranked search needs to know of the sessions, whoever keeps the list of them."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from sessctl.index.session import Session
from sessctl.providers.model import Message


class Part(Struct, frozen=True):
    """Messages that are indexed together: a whole session, or what lies before or after its checkpoint."""

    key: str
    """Changes with the content. It begins with eight hex digits that stay with the session."""
    size: int
    """The bytes that `messages` reads."""
    changed: float
    """When it last changed, in epoch seconds."""
    messages: Callable[[], Iterator[Message]]
    """May raise `SessctlError`."""
    is_current: Callable[[], bool]
    """Whether the source is still as `key` says."""


class Corpus(Protocol):
    """The sessions at one moment. A row is a place in their list, which has the newest first."""

    folder: str | None
    """Where the word index is kept; None if it may not be."""
    may_write: bool
    keys: Sequence[str]
    """By row, the key of the session's last part."""
    labels: Sequence[str]
    """By row, the title, a newline and the directory, in lower case."""
    owners: Sequence[int]
    """By row, the row under which it is reported: its own, or for a subagent its parent's."""

    def session(self, row: int) -> Session: ...

    def parts(self, row: int) -> list[Part]: ...

    def messages(self, row: int) -> Iterator[Message]:
        """As far as they can be read. Whoever stops early has paid for no more than that."""

    def messages_at(self, row: int, place: tuple[int, int, int]) -> list[Message]:
        """What the lines at a `Message.place` give when they are decoded alone; nothing if that fails."""

    def run(self, jobs: Sequence[Callable[[], bytes]], size: int) -> Generator[tuple[int, bytes], None, None]:
        """Each job's number and result, on all cores if `size` bytes are worth it. Closing it stops the jobs."""
