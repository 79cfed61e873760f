"""Bringing the cache in step with the stores. Only changed sources are read, and only changed rows are made anew."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from sessctl.base.console import Reporter
from sessctl.base.errors import reason
from sessctl.base.text import plural
from sessctl.base.times import to_seconds
from sessctl.base.workers import run_jobs
from sessctl.index import cleanup
from sessctl.index.data import CachedStore, Header, IndexData, SummaryCache, saved_index_data, unsaved_index_data
from sessctl.index.index import Index, RefreshOptions, RefreshReport
from sessctl.index.jobs import Job, read_jobs, shard_jobs
from sessctl.index.rows import update_rows
from sessctl.index.schedule import QUICK_BYTES, related_sources, sources_to_read
from sessctl.index.snapshot import Snapshot
from sessctl.index.sources import SourceState
from sessctl.index.store_refresh import StoreRefresh
from sessctl.index.summary import Summary
from sessctl.marks.marks import Marks, MarksError, parse_marks

T = TypeVar("T")

_SETTLED_SECONDS = 60


class Refresh:
    """`run` it once."""

    def __init__(
        self, snapshot: Snapshot, previous: IndexData | None, options: RefreshOptions, reporter: Reporter
    ) -> None:
        if previous is None and options.save:  # what is left may be of another version
            cleanup.erase_all(snapshot.cache_folder)
        self._snapshot, self._options, self._reporter = snapshot, options, reporter
        self._previous = previous or IndexData(SummaryCache())
        self._previous.release_pages()  # after each pass over the cache; this one was for its checksums
        self._report = RefreshReport()
        self._active_until = float("inf")
        """No source that is left unread was active after this."""
        self._stores: dict[str, StoreRefresh] = {}
        """Only those in which something has changed."""
        for name, store in snapshot.stores.items():
            before, context = self._previous.cache.stores.get(name, CachedStore()), snapshot.context_hashes[name]
            is_same = (before.files_hash, before.live, before.context_hash) == (store.files_hash, store.live, context)
            needs_more = options.need_sieve or options.check_all or (options.need_edited_files and before.has_skimmed)
            if needs_more or not is_same:
                self._stores[name] = StoreRefresh(store, before, context, check_archive=options.check_all)
        self._previous.release_pages()

    def run(self) -> Index:
        try:
            self._read_sources()
            self._compare_copies()
        finally:  # also on Ctrl-C, to keep what is done
            index = self._publish()
        return index

    def _states(self) -> list[SourceState]:
        return [state for store in self._stores.values() for state in store.states]

    def _read_now(self) -> list[SourceState]:
        return [state for store in self._stores.values() for state in store.read_now]

    def _add_archived(self) -> list[SourceState]:
        return [state for store in self._stores.values() for state in store.add_archived()]

    def _read_sources(self) -> None:
        options = self._options
        self._add_archived()
        states = self._states()
        if options.save:
            cleanup.erase_doubtful_checkpoints(states)
        self._outdate_skimmed(states)
        self._read(shard_jobs(states, options))
        chosen, active_until = sources_to_read(states, options)
        self._read(read_jobs(chosen, options))
        self._read(read_jobs(related_sources(states, options), options))
        # Now it is known which originals have less than their copies.
        self._read(read_jobs([state for state in self._add_archived() if state.summaries is None], options))
        self._active_until = active_until

    def _outdate_skimmed(self, states: list[SourceState]) -> None:
        for state in states if self._options.need_edited_files else ():
            if state.summaries and any(summary.is_skimmed for summary in state.summaries):
                state.outdate()

    def _read(self, planned: Iterable[Job]) -> None:
        start, jobs, report = time.monotonic(), list(planned), self._report
        label = f"reading {plural(sum(len(job.states) for job in jobs), 'session')}"
        for number, outcomes in self._run(jobs, [job.cost for job in jobs], label):
            for state, (outcome, seconds) in zip(jobs[number].states, outcomes, strict=True):
                name, path = state.store.agent.name, state.source.path
                report.seconds[name] = report.seconds.get(name, 0) + seconds
                if not isinstance(outcome, str):
                    report.read[name] += state.summaries is None
                    if outcome[0].problem and self._options.save:
                        self._reporter.log("unreadable", provider=name, path=path)
                elif not (state.summaries or state.outdated):
                    report.busy[path] = outcome
                self._stores[name].take(state, outcome)
        if self._options.save and sum(job.cost for job in jobs) > QUICK_BYTES:
            self._reporter.log("scan", sessions=report.read.total(), seconds=time.monotonic() - start)

    def _compare_copies(self) -> None:
        work = [item for store in self._stores.values() for item in store.comparisons()]
        costs = [sum(copy.source.size for copy in copies) for _, copies in work]
        label = f"comparing the copies of {plural(len(work), 'session')}"
        for number, comparison in self._run([job for job, _ in work], costs, label):
            copy = work[number][1][0]
            self._stores[copy.provider].take_comparison(copy.id, comparison)

    def _run(self, jobs: Sequence[Callable[[], T]], costs: list[int], label: str) -> Iterator[tuple[int, T]]:
        if not jobs:
            return
        progress = self._reporter.progress(label, sum(costs))
        with closing(progress), closing(run_jobs(jobs, parallel=sum(costs) > QUICK_BYTES)) as results:
            for number, result in results:
                yield number, result
                progress.advance(costs[number])

    def _publish(self) -> Index:
        snapshot, previous = self._snapshot, self._previous
        marks, marks_fault = _marks(snapshot)
        stores, changed = self._finish_stores(marks)
        can_wait = self._can_wait(stores)
        still_written = self._read_now() if can_wait else []
        self._stores.clear()  # their unpacked summaries make room for the rows
        fingerprint = snapshot.fingerprint if all(store.files_hash for store in stores.values()) else ""
        cache = SummaryCache(Header(sources=fingerprint), stores, marks_fault)
        is_same = (cache.header, stores) == (previous.cache.header, previous.cache.stores)
        if fingerprint and is_same and previous.is_saved:
            data = previous
        else:
            data = self._with_rows(cache, changed, marks, save=self._options.save and not can_wait)
        if self._options.save and can_wait:
            cleanup.erase_outdated(snapshot, data, still_written)
        elif self._options.save:
            cleanup.erase_strays(snapshot, data)
        return Index(snapshot, data, self._report)

    def _finish_stores(self, marks: dict[str, Marks]) -> tuple[dict[str, CachedStore], set[tuple[str, str]]]:
        """What to cache of each agent, and the provider and id of each session whose row has to be made anew."""
        earlier = self._previous.cache.stores
        stores = {name: earlier.get(name, CachedStore()) for name in self._snapshot.stores}
        changed = {(name, id) for name in earlier.keys() - stores.keys() for id in earlier[name].listed}
        for name, store in self._stores.items():
            stores[name], ids = store.finish()
            stores[name].stale_archives = self._stale_archives(store, stores[name], ids, marks)
            changed.update((name, id) for id in ids)
        if any(state.summaries is None for state in self._states()):
            self._report.complete_after = to_seconds(self._active_until + 1) or "9999"
        return stores, changed

    def _stale_archives(
        self, store: StoreRefresh, cached: CachedStore, changed: set[str], marks: dict[str, Marks]
    ) -> dict[str, int]:
        auto, name = self._snapshot.settings.archive_auto, store.store.agent.name
        pinned = {
            key.removeprefix(f"{name}:") for key, own in marks.items() if own.pinned and key.startswith(f"{name}:")
        }
        if self._snapshot.warnings or not (store.states and (auto or pinned or store.store.archive_scan.files)):
            return {}
        from sessctl.index.archived import stale_archives

        self._report.unchecked_bytes += sum(state.cost for state in store.originals if state.summaries is None)

        def is_wanted(summary: Summary) -> bool:
            return summary.id in pinned or (auto and summary.kind != "empty")

        ids = cached.listed.keys() if self._options.check_all else changed | store.before.stale_archives.keys()
        return stale_archives(store.store, cached, ids, is_wanted)

    def _with_rows(
        self, cache: SummaryCache, changed: set[tuple[str, str]], marks: dict[str, Marks], *, save: bool
    ) -> IndexData:
        rows = partial(update_rows, self._previous, changed, self._snapshot, cache.stores, marks)
        if save:
            try:
                return saved_index_data(self._snapshot.cache_folder, cache, rows())
            except OSError as error:
                self._report.save_error = reason(error)
        return unsaved_index_data(cache, rows())

    def _can_wait(self, stores: dict[str, CachedStore]) -> bool:
        """A small session that is still being written is sooner read again than the whole cache is saved.

        That is never so if the saved cache holds a text that has left the stores.
        """
        previous, changed = self._previous, self._read_now()
        return (
            0 < sum(state.cost for state in changed) < len(previous.body)
            and previous.is_saved
            and not (self._options.need_sieve or self._options.check_all)
            and previous.cache.stores.keys() == stores.keys()
            and all(store.files_hash for store in stores.values())
            and all(map(_is_being_written, changed))
            and not any(store.has_new_context for store in self._stores.values())
            and not any(store.has_lost_text(stores[name]) for name, store in self._stores.items())
        )


def _marks(snapshot: Snapshot) -> tuple[dict[str, Marks], str | None]:
    """The marks by `provider:id`, and why there are none if they cannot be used."""
    try:
        return parse_marks(snapshot.marks_content).sessions, None
    except MarksError as error:
        return {}, str(error)


def _is_being_written(state: SourceState) -> bool:
    last_write = state.source.modified or max((file[3] for file in state.source.files), default=0) / 1e9
    return abs(time.time() - last_write) < _SETTLED_SECONDS
