"""The index, as the word index sees it."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import dropwhile, takewhile

from sessctl.base.errors import SessctlError
from sessctl.base.workers import run_jobs
from sessctl.index.index import Index
from sessctl.index.records import Records
from sessctl.index.session import Session
from sessctl.index.stream import MessageStream
from sessctl.index.transcript import Transcript
from sessctl.index.words.corpus import Part
from sessctl.index.words.shard import checkpoint_key, words_folder
from sessctl.providers.model import Message, Source
from sessctl.providers.provider import MALFORMED
from sessctl.stores.files import StoreError


class IndexCorpus:
    """An `Index` as a `words.corpus.Corpus`."""

    def __init__(self, index: Index, *, subagents_apart: bool, may_write: bool) -> None:
        self._index, self.may_write, infos = index, may_write, index.data.row_infos
        self.folder = words_folder(index.snapshot.cache_folder) if index.settings.sieve else None
        self.keys: Sequence[str] = [info.key for info in infos]
        self.labels: Sequence[str] = [info.title_text for info in infos]
        self.owners: Sequence[int] = range(len(infos)) if subagents_apart else index.root_rows

    def session(self, row: int) -> Session:
        return self._index.session_at(row)

    def parts(self, row: int) -> list[Part]:
        transcript = self._index.transcript(self.session(row))
        summary, source = transcript.summary, transcript.summary.source
        is_current = partial(is_unchanged, *(copy.source for copy in summary.copies or [summary]))
        if summary.copies or not summary.checkpoint:
            return [Part(summary.key, source.size, source.last_change, transcript.messages, is_current)]
        count = transcript.detail.checkpoint_count

        def before() -> Iterator[Message]:
            return takewhile(lambda message: message.n <= count, transcript.messages())

        def after() -> Iterator[Message]:
            return dropwhile(lambda message: message.n <= count, transcript.messages(from_checkpoint=True))

        return [
            Part(
                checkpoint_key(summary.key, summary.checkpoint),
                source.size,
                0,
                before,
                partial(os.path.exists, source.path),
            ),
            Part(summary.key, 0, source.last_change, after, is_current),
        ]

    def messages(self, row: int) -> Iterator[Message]:
        transcript = self._index.transcript(self.session(row))
        with suppress(OSError, SessctlError, StoreError, *MALFORMED):
            yield from transcript.messages() if transcript.summary.copies else _stream(transcript)

    def messages_at(self, row: int, place: tuple[int, int, int]) -> list[Message]:
        transcript = self._index.transcript(self.session(row))
        with suppress(OSError, StoreError, *MALFORMED), closing(Records(transcript, skim=True)) as records:
            return records.messages_in(records.lines_at(*place))
        return []

    def run(self, jobs: Sequence[Callable[[], bytes]], size: int) -> Generator[tuple[int, bytes], None, None]:
        from sessctl.index.schedule import QUICK_BYTES

        return run_jobs(jobs, parallel=size > QUICK_BYTES)


def _stream(transcript: Transcript) -> MessageStream:
    source = transcript.summary.source
    return MessageStream(transcript.store.provider_for(source), source)


def is_unchanged(*sources: Source) -> bool:
    """Asked just before saving, since another command may have erased the session in the meantime."""
    try:
        stats = [(os.stat(path), size, mtime) for source in sources for path, size, mtime, _ in source.files]
    except OSError:
        return False
    return all((status.st_size, status.st_mtime_ns) == (size, mtime) for status, size, mtime in stats)
