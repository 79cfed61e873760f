"""Search results: grouped by session on a terminal, or one line for each hit in a pipe."""

from collections.abc import Callable, Iterator, Sequence

from sessctl.base.text import one_line
from sessctl.providers.model import Message
from sessctl.search.hits import Hit, Result
from sessctl.search.snippets import Findable, snippet
from sessctl.views.format import (
    BLUE,
    BOLD,
    DIM,
    GREEN,
    YELLOW,
    Painter,
    agent_colour,
    cut,
    cut_start,
    local_time,
    relative_time,
    width_of,
)
from sessctl.views.markdown import MarkdownText
from sessctl.views.sessions import directory_of, piped_line, title_of


class ResultLines:
    def __init__(
        self, terms: Sequence[Findable], width: int | None, paint: Painter, mask: Callable[[Message], str]
    ) -> None:
        self._terms, self._width, self._paint, self._mask = terms, width, paint, mask
        self._prose = MarkdownText(None, paint, terms)

    def hits(self, result: Result) -> Iterator[str]:
        session, paint = result.session, self._paint
        if self._width:
            yield self._heading(result, self._width)
            for hit in result.hits:
                place = f"  {_place(hit):>5} {hit.message.role:<9} "
                room = max(self._width - len(place), 10)
                before = room if width_of(hit.message.text[: room + 1]) <= room else room // 4
                yield paint(place, DIM) + self._lit(cut(self._snippet(hit, before), room))
            return
        start = [
            paint(session.short, YELLOW),
            session.provider,
            local_time(session.updated),
            directory_of(session),
        ]
        for hit in result.hits:
            yield "\t".join([*start, _place(hit), hit.message.role, self._lit(self._snippet(hit, 60))])
        if not result.hits:
            yield "\t".join([*start, "-", "title", self._lit(title_of(session))])

    def counts(self, result: Result) -> Iterator[str]:
        counts = [f"{one_line(term.text)}={count}" for term, count in zip(self._terms, result.counts, strict=True)]
        if self._width:
            yield self._heading(result, self._width)
            yield "  " + self._paint("  ".join(counts), GREEN)
        else:
            short, _, rest = piped_line(result.session, self._paint).partition("\t")
            yield "\t".join([short, *counts, rest])

    def _heading(self, result: Result, width: int) -> str:
        session, paint = result.session, self._paint
        cells = [
            (session.short, YELLOW),
            (session.provider, agent_colour(session.provider)),
            (relative_time(session.updated), DIM),
            (cut_start(directory_of(session), width // 4), BLUE),
        ]
        room = max(width - sum(width_of(text) + 2 for text, _ in cells), 4)
        return "  ".join([*(paint(*cell) for cell in cells), self._lit(cut(title_of(session), room), BOLD)])

    def _snippet(self, hit: Hit, before: int) -> str:
        return snippet(self._mask(hit.message), hit.terms, before)

    def _lit(self, text: str, colour: str = "") -> str:
        return self._prose.styled_alone(self._prose.mark(text), colour)


def _place(hit: Hit) -> str:
    """The message's number, after the subagent's short id if it is a subagent's."""
    return f"{hit.subagent.short if hit.subagent else ''}#{hit.message.n}"
