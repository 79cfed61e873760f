"""Finding the sessions that hold the terms, newest first."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from itertools import tee

from msgspec import structs

from sessctl.base.cancelling import Cancelled, never, until
from sessctl.base.roles import DEFAULT_ROLES
from sessctl.base.workers import parallel_map
from sessctl.index.index import RefreshOptions
from sessctl.index.loader import IndexLoader
from sessctl.index.session import Session
from sessctl.index.sieve.query import Found, Sieve
from sessctl.index.transcript import UnreadableError
from sessctl.search.hits import Collector, Hit, Query, Result, Timeout

_SETTLED_SECONDS = 600  # a session that has not changed for this long is taken to have ended
_MOST_SETTLED_BYTES = 4 << 20
_MOST_UNSIEVED_BYTES = 64 << 20
_MOST_UNSIEVED_SESSIONS = 100

_Outcome = tuple[tuple[list[Hit], list[int], list[bool]] | None, list[Timeout], list[str]]
"""A session's `Result` if it matches, and what could not be searched. The session is left out, being slow to pickle."""


class Search:
    """The index with its sieve, which is brought up to date first if too much is missing from it."""

    def __init__(self, loader: IndexLoader, roles: frozenset[str], *, need_edited_files: bool = False) -> None:
        """Its queries may search only these roles."""
        self._loader, self._roles = loader, roles
        options = RefreshOptions(need_edited_files=need_edited_files, sieve_all_roles=not roles <= DEFAULT_ROLES)
        # Without a sieve, one reading of the history serves both it and the index.
        self._open(structs.replace(options, need_sieve="if missing"))
        if not (loader.read_only or self.index.report.save_error) and self.is_worth_sieving():
            self._open(structs.replace(options, need_sieve="whole"))

    def _open(self, options: RefreshOptions) -> None:
        self.index = self._loader.load(options)
        folder = self.index.snapshot.cache_folder
        self._sieve = Sieve(folder, all_roles=options.sieve_all_roles, enabled=self.index.settings.sieve)
        self._row_of = {info.key: row for row, info in enumerate(self.index.data.row_infos)}
        self._unsieved = [self._row_of[key] for key in self._row_of.keys() - self._sieve.keys]

    def is_worth_sieving(self) -> bool:
        """A session that is still growing is cheaper to read than to sieve again for every search."""
        if not self.index.settings.sieve:
            return False
        summaries = map(self.index.summary_at, self._unsieved)
        sources = [s.source for s in summaries if not (s.copies or self._sieve.covers(s))]  # a merge has no filters
        settled = [source for source in sources if source.last_change < time.time() - _SETTLED_SECONDS]
        return (
            sum(source.size for source in settled) > _MOST_SETTLED_BYTES
            or sum(source.size for source in sources) > _MOST_UNSIEVED_BYTES
            or len(sources) > _MOST_UNSIEVED_SESSIONS
        )

    def results(
        self,
        query: Query,
        keep: Callable[[Session], bool],
        on_timeout: Callable[[Timeout], None] | None = None,
        first: Sequence[int] = (),
        cancelled: Cancelled = never,
    ) -> Generator[Result, None, None]:
        """Closing it ends the workers of a long search. A timeout is a warning, which `on_timeout` hears of too.

        The rows in `first` come before the others, in that order.
        """
        assert query.roles <= self._roles
        found = [self._sieve.lookup(term.needles, query.roles) for term in query.terms]
        to_read, labelled = self._candidates(query, found)
        ordered = [*filter(to_read.__contains__, first), *sorted(to_read.keys() - first)]
        passing, sessions = tee((root, session) for root in ordered if keep(session := self.index.session_at(root)))
        # A message may then be met twice, which would double a count, or the wait for a pattern that times out.
        any_hit_will_do = not (query.most_hits or query.count_all or any(term.is_pattern for term in query.terms))
        needles = [needle for term in query.terms for needle in term.needles]

        def search(candidate: tuple[int, Session]) -> _Outcome:
            """Read a session and its subagents until the result is complete."""
            root, session = candidate
            collector, faults = Collector(query, session, with_labels=root in labelled), []
            for row in until(cancelled, sorted(to_read[root], key=lambda row: (row != root, -row))):
                if collector.is_complete():
                    break
                member = session if row == root else self.index.session_at(row)
                transcript = self.index.transcript(member)
                try:
                    if any_hit_will_do:
                        collector.take(self._sieve.likely_messages(transcript, found, query.roles, needles), member)
                    if not collector.is_complete():
                        collector.take(self._sieve.messages(transcript, found, query.roles), member)
                except UnreadableError as error:
                    faults.append(str(error))
            result = collector.result
            match = (result.hits, result.counts, result.in_label) if collector.matches() else None
            return match, collector.timeouts, faults

        with closing(parallel_map(search, passing)) as outcomes:
            for (match, timeouts, faults), (_, session) in zip(outcomes, sessions, strict=True):
                for fault in faults:
                    self._loader.reporter.warn(fault)
                for timeout in timeouts:
                    self._loader.reporter.warn(str(timeout))
                    if on_timeout:
                        on_timeout(timeout)
                if match:
                    yield Result(session, *match)

    def _candidates(self, query: Query, found: list[Found]) -> tuple[dict[int, set[int]], set[int]]:
        """By the row of each session that may match, the rows to read: its own and its subagents'.

        Also returns the rows whose title or directory may hold a term.
        """
        infos = self.index.data.row_infos
        roots = range(len(infos)) if query.subagents_apart else self.index.root_rows
        to_read: dict[int, set[int]] = defaultdict(set)
        labelled: set[int] = set()
        by_term = []
        for term, blocks in zip(query.terms, found, strict=True):
            by_text = [*self._unsieved, *(self._row_of[key] for key in blocks if key in self._row_of)]
            literals = term.literals if query.in_labels else ()
            by_label = [row for text in literals for row, info in enumerate(infos) if text in info.title_text]
            for row in by_text:
                to_read[roots[row]].add(row)
            labelled.update(by_label)
            by_term.append({roots[row] for row in by_text + by_label})
        possible = set.union(*by_term) if query.any_term else set.intersection(*by_term)
        return {root: to_read[root] for root in possible}, labelled
