"""What is asked for, and the hits of one session."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from sessctl.base.folding import fold_to_bytes
from sessctl.index.session import Session
from sessctl.providers.model import Message
from sessctl.search.snippets import Findable
from sessctl.search.terms import Term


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
    terms: Sequence[Findable]
    subagent: Session | None
    kinds: list[str] | None = None
    """Of the secrets in the message, for `grep --secrets`."""


class Timeout(Struct):
    """A message that a regular expression took too long on, and so was not searched for it."""

    pattern: str
    short_id: str
    n: int

    def __str__(self) -> str:
        return f"{self.short_id} message {self.n} was not searched: {self.pattern!r} ran out of time on it"


class Result(Struct):
    session: Session
    hits: list[Hit]
    counts: list[int]
    """By term, in messages. Complete only with `Query.count_all`."""
    in_label: list[bool]


class Collector:
    """The hits of one session and its subagents."""

    def __init__(self, query: Query, session: Session, *, with_labels: bool) -> None:
        """`with_labels` has it look in the title and the directory too."""
        self._query = query
        labels = [session.title or "", session.cwd or ""] if with_labels else []
        in_label = [any(map(term.occurs_in, filter(None, labels))) for term in query.terms]
        self.timeouts: list[Timeout] = []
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
            counts = [self._count(term, message, folded, most, member) for term in query.terms]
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

    def _count(self, term: Term, message: Message, folded: bytes, most: int | None, member: Session) -> int:
        try:
            return term.count(message.text, folded, most)
        except TimeoutError:
            self.timeouts.append(Timeout(term.text, member.short, message.n))
            return 0

    def _drop_a_repeat(self) -> None:
        """Make room, so that the hits show every term."""
        hits = self.result.hits
        for index in range(len(hits) - 1, 0, -1):
            if set(hits[index].terms) <= {term for hit in hits[:index] for term in hit.terms}:
                del hits[index]
                return
