"""The jobs that read sources for a refresh. On the way they can write the sieve and the word index."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from sessctl.base.errors import reason
from sessctl.base.processes import usable_cores
from sessctl.index.checkpoints import LARGE_BYTES, is_large
from sessctl.index.index import RefreshOptions
from sessctl.index.schedule import QUICK_BYTES
from sessctl.index.sieve.shard import Shard
from sessctl.index.snapshot import Store
from sessctl.index.sources import SourceState
from sessctl.index.storage import shard_of
from sessctl.index.summary import Summary
from sessctl.index.summary_builder import summarise
from sessctl.index.words.shard import words_folder
from sessctl.providers.model import Message, Source
from sessctl.stores.files import StoreBusyError, is_compressed

if TYPE_CHECKING:
    from sessctl.index.sieve.writer import ShardWriter
    from sessctl.index.word_writer import WordWriter
    from sessctl.index.words.vocabulary import Vocabulary

_LEAST_JOB_BYTES, _MOST_JOB_BYTES = 4 << 20, 48 << 20
_MOST_SKIMMED_BYTES = 4 << 20
"""For the word index. To show a skimmed message with its number, `search` has to read the file up to it."""

Outcome = list[Summary] | str
"""A source's summaries, or the reason why it is busy."""


class Job:
    """Reads some sources, in this process or a worker."""

    def __init__(
        self,
        states: list[SourceState],
        options: RefreshOptions,
        shard: int | None = None,
        vocabulary: "Vocabulary | None" = None,
    ) -> None:
        """It writes that shard of the sieve if the options need one, and of the word index if it has a vocabulary."""
        self.states, self._options, self._shard, self._vocabulary = states, options, shard, vocabulary
        self.cost = sum(state.cost for state in states)

    def __call__(self) -> list[tuple[Outcome, float]]:
        """For each source, the outcome and the seconds that it took."""
        (sieve, words), outcomes = self._writers(), []
        for state in self.states:
            start = time.monotonic()
            outcome = (sieve and self._keep_filters(state, sieve)) or self._read(state, sieve, words)
            outcomes.append((outcome, time.monotonic() - start))
        for writer in sieve, words:
            if writer:
                with suppress(OSError):  # without the shard, a search reads more and answers the same
                    writer.commit()
        return outcomes

    def _writers(self) -> "tuple[ShardWriter | None, WordWriter | None]":
        folder, sieve, words = self.states[0].store.cache_folder, None, None
        if self._shard is not None and self._options.need_sieve:
            from sessctl.index.sieve.writer import ShardWriter

            sieve = ShardWriter(Shard(folder, self._shard, all_roles=self._options.sieve_all_roles))
        if self._shard is not None and self._vocabulary is not None:
            from sessctl.index.word_writer import WordWriter

            words = WordWriter(folder, self._shard, self._vocabulary)
        return sieve, words

    def _keep_filters(self, state: SourceState, sieve: "ShardWriter") -> list[Summary] | None:
        """The summaries, if the old shard's filters still hold for them. Those of a large file do when it has grown."""
        outcome: Outcome | None = state.summaries
        if outcome is None and is_large(state.source) and any(map(sieve.old.covers, state.outdated)):
            outcome = self._read(state, None, None)
        if not (isinstance(outcome, list) and all(map(sieve.old.covers, outcome))):
            return None
        for summary in outcome:
            sieve.keep(summary)
        return outcome

    def _read(self, state: SourceState, sieve: "ShardWriter | None", words: "WordWriter | None") -> Outcome:
        summaries, sources = [], [state.source]
        words = words if _fits_in_memory(state.source) else None
        try:
            while sources:
                summary, parts = self._summarise(state.store, sources.pop(), sieve, words)
                summaries.append(summary)
                sources += parts
        except StoreBusyError as error:
            return reason(error)
        return summaries

    def _summarise(
        self, store: Store, source: Source, sieve: "ShardWriter | None", words: "WordWriter | None"
    ) -> tuple[Summary, list[Source]]:
        def through_taps(messages: Iterable[Message]) -> Iterable[Message]:
            for tap in taps:
                messages = tap(messages)
            return messages

        taps = [writer.begin() for writer in (sieve, words) if writer]
        skim = not (self._options.need_edited_files or sieve or (words and source.size >= _MOST_SKIMMED_BYTES))
        summary, parts = summarise(
            store, source, tap=through_taps if taps else None, save=self._options.save, skim=skim
        )
        if sieve:
            sieve.add(summary)
        if words:
            words.add(summary, is_numbered=not skim)
        return summary, parts


def read_jobs(states: list[SourceState], options: RefreshOptions) -> Iterator[Job]:
    """Jobs that only read. They shrink towards the end, so that the workers finish together."""
    batch, cost, left, shares = [], 0, sum(state.cost for state in states), 4 * usable_cores()
    for state in states:
        batch.append(state)
        cost += state.cost
        if cost >= min(max(left // shares, _LEAST_JOB_BYTES), _MOST_JOB_BYTES):
            yield Job(batch, options)
            batch, cost, left = [], 0, left - cost
    if batch:
        yield Job(batch, options)


def shard_jobs(states: list[SourceState], options: RefreshOptions) -> list[Job]:
    """A job for each shard of the sieve or the word index that the options want written, the largest first."""
    if not options.need_sieve:
        states = [s for s in states if options.with_words and s.summaries is None and _fits_in_memory(s.source)]
    vocabulary = None
    if options.with_words and _has_many_new_words(states):
        from sessctl.index.words.vocabulary import BulkVocabulary

        vocabulary = BulkVocabulary()
    elif not options.need_sieve:
        return []
    members = defaultdict(list)
    for state in states:
        members[shard_of(state.revision)].append(state)
    jobs = [
        Job(group, options, shard, vocabulary)
        for shard, group in members.items()
        if not _is_sieved(group, shard, options)
    ]
    return sorted(jobs, key=lambda job: -job.cost)


def _has_many_new_words(states: list[SourceState]) -> bool:
    """Otherwise they are left to the word index, which reads for itself whatever it lacks."""
    has_index = bool(states) and os.path.isdir(words_folder(states[0].store.cache_folder))
    return sum(state.cost for state in states if state.summaries is None or not has_index) > QUICK_BYTES


def _is_sieved(group: list[SourceState], number: int, options: RefreshOptions) -> bool:
    """Whether the sources are all read, and that shard of the sieve holds exactly their sessions."""
    if any(state.summaries is None for state in group):
        return False
    shard = Shard(group[0].store.cache_folder, number, all_roles=options.sieve_all_roles)
    summaries = [summary for state in group for summary in state.summaries or ()]
    return len(summaries) == len(shard.keys) and all(map(shard.covers, summaries))


def _fits_in_memory(source: Source) -> bool:
    """A `WordWriter` holds all of a session's prompts and replies at once."""
    return 0 < source.size < LARGE_BYTES and not is_compressed(source.path)
