"""One session, ready to be read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from sessctl.base.errors import SessctlError, reason
from sessctl.index.failures import with_failures_marked
from sessctl.index.reading import Detail, Reading, identity_of
from sessctl.index.stream import MessageStream
from sessctl.index.survey import Store
from sessctl.providers.model import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.index.session import Session


class UnreadableError(SessctlError):
    pass


class Transcript:
    def __init__(self, session: Session, reading: Reading, store: Store, *, is_loose: bool = False) -> None:
        self.is_copy = store.is_copy(reading.source)
        """It is read from the archive."""
        self.session, self.reading, self.store = session, reading, store.archive if self.is_copy else store
        self.agent = store.agent
        self.is_loose = is_loose
        """It is a file outside the stores, so the index does not know it."""

    @cached_property
    def detail(self) -> Detail:
        return self.reading.detail

    def require_readable(self) -> None:
        if self.session["kind"] == "unreadable":
            raise self._failure(self.reading.problem)

    def messages(self, *, from_checkpoint: bool = False) -> Iterator[Message]:
        """All messages. `from_checkpoint` may leave out the first `detail.checkpoint_count`."""
        rewound = self.detail.rewound
        try:
            stream = MessageStream(self.store.provider, self.reading.source)
            if from_checkpoint and self.reading.checkpoint:
                from sessctl.index.checkpoints import Checkpoint

                Checkpoint(identity_of(self.reading.revision)).restore(stream, self.reading.checkpoint)
            for message in with_failures_marked(stream):
                message.abandoned = message.turn in rewound
                yield message
            # A skim does not meet the faults that lie in tool traffic.
            self.detail.skipped_lines = max(self.detail.skipped_lines, stream.facts.skipped_lines)
        except Exception as error:
            if not self.reading.problem:  # otherwise this is as far as it has ever been read
                raise self._failure(reason(error)) from error

    def _failure(self, why: str | None) -> UnreadableError:
        return UnreadableError(f"cannot read {self.session['path']}: {why}")
