"""The rows of the list, and their headings."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from sessctl.base.path_names import with_tilde
from sessctl.base.repositories import project_of
from sessctl.base.text import one_line
from sessctl.index.index import Index
from sessctl.index.session import Session
from sessctl.views.format import BLUE, BOLD, DIM, Painter, agent_colour, cut, pad, relative_time, width_of
from sessctl.views.sessions import live_state, marked_title, root_label, title_of

if TYPE_CHECKING:
    from sessctl.providers.model import Message
    from sessctl.search.hits import Hit
    from sessctl.search.snippets import Findable
    from sessctl.views.markdown import MarkdownText

_AGE_CELLS, _STATE_CELLS = 6, len("● waiting")
_MEASURED_SESSIONS = 200
_LEAST_CELLS_FOR_MATCHES = 68  # for the title and the match together
_PLAIN = Painter(False)


class Column(NamedTuple):
    heading: str
    cells: int
    value: Callable[[Session], tuple[str, str]]
    """The text and its colour."""


def columns_for(index: Index, width: int) -> list[Column]:
    """Those before the title. Beside matches, the last ones give way as needed."""
    newest, project = list(islice(index.sessions(), _MEASURED_SESSIONS)), cache(_project)
    agent_cells = max((len(name) for name, store in index.stores.items() if store.files), default=0)
    project_cells = min(max((width_of(project(session.cwd)) for session in newest), default=0), width // 6)
    active_cells = _STATE_CELLS if any(store.live for store in index.stores.values()) else _AGE_CELLS
    roots = [
        root for store in index.stores.values() if store.roots[1:] for root in index.settings.added_roots(store.agent)
    ]
    root_cells = min(max((width_of(root_label(root)) for root in roots), default=0), width // 8)
    return [
        Column("ACTIVE", active_cells, lambda s: live_state(s) if s.live else (_age(s.updated), DIM)),
        Column("PROJECT", max(project_cells, 7), lambda s: (project(s.cwd), BLUE)),
        Column("AGENT", max(agent_cells, 5), lambda s: (s.provider, agent_colour(s.provider))),
        *([Column("ROOT", max(root_cells, 4), lambda s: (root_label(s.root), DIM))] if roots else []),
    ]


class Rows:
    """The end of a row is left for fzf to cut, so it fills a window that has grown."""

    def __init__(
        self,
        columns: list[Column],
        width: int,
        paint: Painter,
        terms: Sequence[Findable],
        text_of: Callable[[Message], str],
    ) -> None:
        self._columns, self._paint, self._terms, self._text_of = list(columns), paint, terms, text_of
        self._room = width - sum(column.cells + 2 for column in columns)
        while terms and self._room < _LEAST_CELLS_FOR_MATCHES and len(self._columns) > 1:
            self._room += self._columns.pop().cells + 2
        self._title_cells = max(self._room * 2 // 5, 10)
        self._cell = cache(lambda cells, text, colour: paint(pad(cut(text, cells), cells), colour) + "  ")

    def headings(self) -> str:
        last = f"{pad('TITLE', self._title_cells)}  MATCH" if self._terms else "TITLE"
        return self._paint("".join(pad(column.heading, column.cells + 2) for column in self._columns) + last, DIM)

    def line(self, session: Session, hit: Hit | None, *, highlight: bool) -> str:
        start = "".join(self._cell(column.cells, *column.value(session)) for column in self._columns)
        if not (self._terms and highlight):
            return start + marked_title(session, self._paint, self._room, BOLD if session.name else "")
        match = self._match(session, hit) if hit else ""
        title = marked_title(session, _PLAIN, self._title_cells if match else self._room)
        gap = " " * (self._title_cells - width_of(title) + 2) if match else ""
        return start + self._highlighted(title, BOLD if session.name else "") + gap + self._highlighted(match, DIM)

    def _match(self, session: Session, hit: Hit) -> str:
        """Nothing if it would only repeat the title, which is often the first prompt."""
        from sessctl.search.snippets import passage

        cells = self._room - self._title_cells
        match = passage(self._text_of(hit.message), hit.terms, cells // 4, 3 * cells)
        match = match.replace("**", "").replace("`", "")  # Markdown would take room from the words
        title = cut(title_of(session), self._room)
        return "" if cut(match, cells // 2).strip("…") in title else match

    def _highlighted(self, text: str, colour: str) -> str:
        return self._prose.styled_alone(self._prose.mark(text), colour)

    @cached_property
    def _prose(self) -> MarkdownText:
        from sessctl.views.markdown import MarkdownText

        return MarkdownText(None, self._paint, self._terms)


def _project(directory: str | None) -> str:
    """The name of the repository, for a worktree or a folder within it too."""
    return one_line(os.path.basename(with_tilde(project_of(directory)).rstrip("/"))) or "/" if directory else "-"


def _age(time: str) -> str:
    """Like 2h, Mar 10 or Mar'25."""
    age = relative_time(time).removesuffix(" ago")
    return (age if len(age) <= _AGE_CELLS else f"{age[:3]}'{age[-2:]}").rjust(_AGE_CELLS)
