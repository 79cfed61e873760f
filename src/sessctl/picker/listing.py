"""The sessions for what is in the box: the newest, a ranking, or those that hold exact text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from sessctl.base.cancelling import Cancelled
from sessctl.base.roles import DEFAULT_ROLES
from sessctl.index.index import Index, parse_row
from sessctl.index.session import Session
from sessctl.selection.filters import Filters, session_test

if TYPE_CHECKING:
    from sessctl.search.engine import Search
    from sessctl.search.hits import Hit, Result
    from sessctl.search.ranked.finder import Finder
    from sessctl.search.snippets import Findable
    from sessctl.search.terms import Term

_PINNED = b'"pinned":true'
_MOST_RANKED = 200
_MOST_HITS, _HITS_FOR_A_ROW = 20, 3


class Scope(NamedTuple):
    filters: Filters
    pins: dict[str, bool]
    """By short id, the changes since the index was read."""

    def updated(self, session: Session) -> Session:
        session.pinned = self.pins.get(session.short, session.pinned)
        return session


class Listing:
    """Pinned sessions, then the newest. The other kinds of list build on this one."""

    terms: Sequence[Findable] = ()
    """What to highlight."""
    batch = 60
    """How many rows are sent together."""

    def __init__(self, index: Index, scope: Scope) -> None:
        self.index, self._scope, test = index, scope, session_test(scope.filters, index)
        self._passes: Callable[[Session], bool] = lambda session: test(scope.updated(session))

    def rows(self, cancelled: Cancelled) -> Iterator[tuple[Session, Hit | None]]:
        """As they are found."""
        marked = self.index.sessions() if self._scope.pins else map(parse_row, self.index.data.rows_with(_PINNED))
        pinned = (session for session in filter(self._passes, marked) if session.pinned)
        others = (session for session in filter(self._passes, self.index.sessions()) if not session.pinned)
        return ((session, None) for session in chain(pinned, others))

    def hits(self, session: Session, cancelled: Cancelled, *, numbered: bool = False) -> list[Hit]:
        """The messages of a listed session that match. Only `numbered` makes sure of their numbers."""
        return []


class RankedListing(Listing):
    batch = _MOST_RANKED

    def __init__(
        self, index: Index, scope: Scope, finder: Finder, text: str, passages: int, cancelled: Cancelled
    ) -> None:
        """Only so many rows get their passage, since reading those takes most of a keystroke's time."""
        from sessctl.search.ranked.query import Query

        super().__init__(index, scope)
        query, self._finder, self._passages = Query(text, half_typed=True), finder, passages
        self._ranking = finder.rank(query, self._passes, _MOST_RANKED if query.words else 0, cancelled)
        self.terms = self._ranking.terms

    def rows(self, cancelled: Cancelled) -> Iterator[tuple[Session, Hit | None]]:
        for position, session in enumerate(self._ranking.sessions):
            hits = self._hits_at(position, cancelled, numbered=False) if position < self._passages else []
            yield session, next(iter(hits), None)

    def hits(self, session: Session, cancelled: Cancelled, *, numbered: bool = False) -> list[Hit]:
        return self._hits_at(self._ranking.sessions.index(session), cancelled, numbered=numbered)

    def _hits_at(self, position: int, cancelled: Cancelled, *, numbered: bool) -> list[Hit]:
        return self._finder.result(self._ranking, position, cancelled, numbered=numbered).hits if self.terms else []


class ExactListing(Listing):
    """The search of `grep`, with the filters, phrases and !words of the ranked one."""

    batch = 1  # the next may be long in coming

    def __init__(self, search: Search, scope: Scope, text: str) -> None:
        from sessctl.search.ranked.query import Query
        from sessctl.search.terms import Term

        super().__init__(search.index, scope)
        query = Query(text + '"' * (text.count('"') % 2))  # the closing quote may not have been typed yet
        words = [word for word in query.words if not any(word in phrase for phrase in query.phrases)]
        self.terms = self._wanted = list(map(Term, dict.fromkeys([*query.phrases, *words])))
        self._unwanted = list(map(Term, filter(str.strip, query.excluded)))
        self._search, self._apart = search, scope.filters.subagents_apart
        if query.filters:
            given, typed = self._passes, session_test(query.filters, self.index)
            self._passes = lambda session: given(session) and typed(session)

    def rows(self, cancelled: Cancelled) -> Iterator[tuple[Session, Hit | None]]:
        left_out = {
            result.session.short
            for term in self._unwanted
            for result in self._results([term], self._passes, cancelled, 1)
        }
        if not self._wanted:
            yield from (row for row in super().rows(cancelled) if row[0].short not in left_out)
            return
        for result in chain(
            self._results(self._wanted, lambda session: self._passes(session) and session.pinned, cancelled),
            self._results(self._wanted, lambda session: self._passes(session) and not session.pinned, cancelled),
        ):
            if result.session.short not in left_out:
                yield self._scope.updated(result.session), next(iter(result.hits), None)

    def hits(self, session: Session, cancelled: Cancelled, *, numbered: bool = False) -> list[Hit]:
        if not self._wanted:
            return []
        results = self._results(self._wanted, lambda other: other.short == session.short, cancelled, _MOST_HITS)
        return [hit for result in results for hit in result.hits]

    def _results(
        self, terms: list[Term], keep: Callable[[Session], bool], cancelled: Cancelled, most_hits: int = _HITS_FOR_A_ROW
    ) -> Iterator[Result]:
        from sessctl.search.hits import Query

        query = Query(terms, DEFAULT_ROLES, most_hits=most_hits, subagents_apart=self._apart)
        with closing(self._search.results(query, keep, cancelled=cancelled)) as results:
            for result in results:
                result.hits.sort(key=lambda hit: -len(hit.terms))
                yield result
