"""Finding the sessions that hold the terms, newest first."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct

from sessctl.base.errors import tell
from sessctl.base.folding import fold_to_bytes
from sessctl.index.catalog import Catalog
from sessctl.index.plan import Plan
from sessctl.index.sieve.sieve import Sieve, sieve_exists
from sessctl.index.transcript import UnreadableError
from sessctl.providers.model import Message
from sessctl.search.terms import Term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.index.session import Session
    from sessctl.settings.settings import Settings

_SETTLED_SECONDS = 600
_MOST_SETTLED_BYTES = 4 << 20
_MOST_UNSIEVED_BYTES = 64 << 20


class Query(Struct):
    terms: list[Term]
    roles: frozenset[str]
    any_term: bool = False
    in_labels: bool = True
    """Titles and directories count too."""
    most_hits: int = 3
    count_all: bool = False
    subagents_apart: bool = False


class Hit(Struct):
    message: Message
    terms: list[Term]
    subagent: Session | None


class Result(Struct):
    session: Session
    hits: list[Hit]
    counts: list[int]
    """By term, in messages. Complete only with `Query.count_all`."""
    in_label: list[bool]


class Search:
    def __init__(self, settings: Settings, *, save: bool = True) -> None:
        may_build = settings.sieve and save
        self._open(settings, Plan(sieve=may_build and not sieve_exists(), save=save))
        if may_build and not self.catalog.unsaved and self._is_worth_sieving():
            self._open(settings, Plan(sieve=True))

    def _open(self, settings: Settings, plan: Plan) -> None:
        early = None if plan.sieve else Sieve(enabled=settings.sieve)  # while the stores are still being looked at
        self.catalog = Catalog(settings, plan)
        self._columns = self.catalog.ledger.columns
        self._sieve = early or Sieve(enabled=settings.sieve)
        self._unsieved = [line for line, key in enumerate(self._columns.keys) if key not in self._sieve.keys]

    def _is_worth_sieving(self) -> bool:
        """A session that is still growing is cheaper to read than to sieve again for every search."""
        readings = [r for r in map(self.catalog.reading_at, self._unsieved) if not self._sieve.covers(r)]
        settled = [r for r in readings if r.source.last_change < time.time() - _SETTLED_SECONDS]
        return (
            sum(r.source.size for r in settled) > _MOST_SETTLED_BYTES
            or sum(r.source.size for r in readings) > _MOST_UNSIEVED_BYTES
            or len(readings) > 100
        )

    def results(self, query: Query, keep: Callable[[Session], bool]) -> Iterator[Result]:
        columns = self._columns
        owners = range(len(columns.owners)) if query.subagents_apart else columns.owners
        line_of = {key: line for line, key in enumerate(columns.keys)}
        found = [self._sieve.lookup(term.needles, query.roles) for term in query.terms]
        to_read: dict[int, set[int]] = defaultdict(set)
        candidates = []
        for term, blocks in zip(query.terms, found, strict=True):
            lines = [*self._unsieved, *(line_of[key] for key in blocks if key in line_of)]
            for line in lines:
                to_read[owners[line]].add(line)
            for literal in term.literals if query.in_labels else ():
                lines += [line for line, label in enumerate(columns.labels) if literal in label]
            candidates.append({owners[line] for line in lines})
        for owner in sorted(set.union(*candidates) if query.any_term else set.intersection(*candidates)):
            session = self.catalog.session_at(owner)
            if not keep(session):
                continue
            collector = _Collector(query, session)
            for line in sorted(to_read[owner], key=lambda line: (line != owner, -line)):
                if collector.is_complete():
                    break
                member = session if line == owner else self.catalog.session_at(line)
                try:
                    collector.take(self._sieve.messages(self.catalog.transcript(member), found, query.roles), member)
                except UnreadableError as error:
                    tell(str(error))
            if collector.matches():
                yield collector.result


class _Collector:
    """The hits of one session and its subagents."""

    def __init__(self, query: Query, session: Session) -> None:
        self._query = query
        labels = [session["title"] or "", session["cwd"] or ""] if query.in_labels else []
        in_label = [any(map(term.occurs_in, filter(None, labels))) for term in query.terms]
        self.result = Result(session, [], [0] * len(query.terms), in_label)

    def matches(self) -> bool:
        seen = map(max, self.result.counts, self.result.in_label)
        return any(seen) if self._query.any_term else all(seen)

    def is_complete(self) -> bool:
        return not self._query.count_all and len(self.result.hits) >= self._query.most_hits and self.matches()

    def take(self, messages: Iterator[Message], member: Session) -> None:
        query, result = self._query, self.result
        most = None if query.count_all else 1
        for message in messages:
            folded = fold_to_bytes(message.text)
            counts = [term.count(message.text, folded, most) for term in query.terms]
            if not any(counts):
                continue
            has_new_term = any(count and not before for count, before in zip(counts, result.counts, strict=True))
            result.counts = list(map(int.__add__, result.counts, counts))
            if has_new_term and len(result.hits) >= query.most_hits:
                self._drop_a_repeat()
            if len(result.hits) < query.most_hits:
                terms = [term for term, count in zip(query.terms, counts, strict=True) if count]
                result.hits.append(Hit(message, terms, None if member is result.session else member))
            if self.is_complete():
                return

    def _drop_a_repeat(self) -> None:
        """Make room, so that the hits show every term."""
        hits = self.result.hits
        for index in range(len(hits) - 1, 0, -1):
            if set(hits[index].terms) <= {term for hit in hits[:index] for term in hit.terms}:
                del hits[index]
                return
