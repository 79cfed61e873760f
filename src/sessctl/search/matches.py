"""Results as programs get them, in JSON and from the Python API: with a snippet in place of each message."""

from collections.abc import Callable

from msgspec import Struct

from sessctl.base.times import to_seconds
from sessctl.index.session import Session
from sessctl.providers.model import Message
from sessctl.search.hits import Hit, Result
from sessctl.search.snippets import snippet


class Match(Struct, omit_defaults=True):
    """A message that holds a term, as in the JSON of `grep`."""

    n: int
    role: str
    time: str | None
    snippet: str
    subagent: str | None = None
    """The id of the subagent in whose conversation it is."""
    kinds: list[str] | None = None


class SearchResult(Struct):
    """A session that was found, as programs get it."""

    session: Session
    matches: list[Match]


class BlameResult(SearchResult):
    """A session that wrote lines of a file. Its matches are the prompts and the edits."""

    lines: list[int]


def search_result(result: Result, text_of: Callable[[Message], str]) -> SearchResult:
    def match(hit: Hit) -> Match:
        message, subagent = hit.message, hit.subagent.id if hit.subagent else None
        return Match(
            message.n, message.role, to_seconds(message.time), snippet(text_of(message), hit.terms), subagent, hit.kinds
        )

    return SearchResult(result.session, list(map(match, result.hits)))
