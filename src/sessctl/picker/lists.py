"""Answering fzf's requests for a list, and remembering what each row stands for."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from functools import lru_cache
from itertools import count, islice
from typing import NamedTuple

from sessctl.base.cancelling import Cancelled, never
from sessctl.base.errors import SessctlError
from sessctl.base.text import one_line
from sessctl.index.session import Session
from sessctl.picker.catalog import Catalog
from sessctl.picker.fzf import Fzf
from sessctl.picker.listing import ExactListing, Listing, RankedListing, Scope
from sessctl.picker.rows import Rows, columns_for
from sessctl.picker.server import Request
from sessctl.providers.model import Message
from sessctl.selection.filters import Filters
from sessctl.views.format import DIM, YELLOW, Painter

_LEAST_PASSAGES = 20
_MOST_REMEMBERED = 16
_POLL_SECONDS, _PATIENCE_SECONDS = 0.005, 1


class View(NamedTuple):
    """All that the user has chosen, which decides what is listed."""

    query: str
    exact: bool
    here: bool


class Row(NamedTuple):
    session: Session
    listing: Listing
    view: View


class _Sent(NamedTuple):
    """A list as fzf got it. A row's hidden field is the list's number and the row's position, as in `3:0`."""

    number: int
    view: View
    rows: list[Row]


class Lists:
    def __init__(
        self, catalog: Catalog, filters: Filters, fzf: Fzf, paint: Painter, text_of: Callable[[Message], str]
    ) -> None:
        self._catalog, self._filters, self._fzf, self._paint, self._text_of = catalog, filters, fzf, paint, text_of
        self.pins: dict[str, bool] = {}
        """By short id, the changes since the index was read."""
        self.preview_done = threading.Event()
        """Cleared while a preview is being made, which is more urgent than rows that are out of sight."""
        self.preview_done.set()
        self._sent: dict[int, _Sent] = {}
        self._numbers, self._ranking_lock = count(), threading.Lock()
        self._columns = lru_cache(maxsize=1)(lambda width: columns_for(catalog.index, width))
        self._shown: _Sent | None = None
        """The latest list whose first rows, or whose end, fzf has been sent."""
        self._last_reply: tuple[object, _Sent, list[str]] | None = None

    def row(self, field: str) -> Row | None:
        with suppress(ValueError, LookupError):
            number, position = map(int, field.split(":"))
            return self._sent[number].rows[position]
        return None

    def successor(self, field: str, view: View, request: Request) -> str:
        """The field of the row that will take this one's place, once the list for that view has come.

        fzf asks for a preview as soon as the query changes, and 0.38 may not ask again when the list does.
        """
        if (row := self.row(field)) and row.view == view:
            return field
        before, deadline = self._shown, time.monotonic() + _PATIENCE_SECONDS
        while not ((shown := self._shown) and (shown.view == view or shown is not before)):
            if time.monotonic() > deadline:
                return field
            request.pause(_POLL_SECONDS)
        return f"{shown.number}:{min(int(field.partition(':')[2] or 0), max(len(shown.rows) - 1, 0))}"

    def meant(self, field: str, view: View) -> Row | None:
        """A key may come before the list for what was typed. It then means the first row of that list."""
        if (row := self.row(field)) and row.view == view:
            return row
        with suppress(SessctlError):
            self._wait_for_search(view, threading.Event().wait)
            if listing := self._listing(view, never):
                return next((Row(session, listing, view) for session, _ in listing.rows(never)), None)
        return None

    def beginning(self, view: View, heading: str) -> str:
        return "".join(islice(self._text(_Sent(next(self._numbers), view, []), heading, never), 2))

    def send(self, view: View, heading: str, request: Request) -> None:
        """Until its search is ready the list stays open, and grows with the index."""
        is_ready = self._wait_for_search(view, request.pause)
        index, sent = self._catalog.index, _Sent(next(self._numbers), view, [])
        state = view, heading, is_ready, index, dict(self.pins), self._fzf.list_width()
        if (last := self._last_reply) and last[0] == state:  # fzf asks twice for its first list
            _, sent, texts = last
            request.write("".join(texts))
        else:
            texts = []
            for text in self._text(sent, heading, request.is_cancelled):
                request.write(text)
                texts.append(text)
                self._shown = sent if sent.rows else self._shown
            self._last_reply = state, sent, texts
        self._shown = sent
        ready = self._catalog.prepare(exact=view.exact)
        while not ready.wait(_POLL_SECONDS):
            request.pause(0)
            if index is not (index := self._catalog.index):
                with suppress(SessctlError):
                    for text in self._new_rows(sent, self._listing(view, request.is_cancelled), request.is_cancelled):
                        request.write(text)

    def _wait_for_search(self, view: View, pause: Callable[[float], object]) -> bool:
        """Until it is ready, which is returned, or known to take long. An empty box needs none."""
        if not view.query.strip():
            return True
        ready = self._catalog.prepare(exact=view.exact)
        while not (ready.wait(_POLL_SECONDS) or self._catalog.status):
            pause(0)
        return ready.is_set()

    def _listing(self, view: View, cancelled: Cancelled) -> Listing | None:
        """None if its search cannot answer yet."""
        catalog, scope = self._catalog, Scope(copy(self._filters), dict(self.pins))
        scope.filters.here = view.here
        if not view.query.strip():
            return Listing(catalog.index, scope)
        catalog.check()
        if view.exact:
            return ExactListing(catalog.exact, scope, view.query) if catalog.exact else None
        if not (ranked := catalog.ranked):
            return None
        passages = max(self._fzf.list_height(), _LEAST_PASSAGES)
        with self._ranking_lock:
            return RankedListing(ranked[0], scope, ranked[1], view.query, passages, cancelled)

    def _text(self, sent: _Sent, heading: str, cancelled: Cancelled) -> Iterator[str]:
        """The heading, or what is wrong with the query; the names of the columns; the rows."""
        listing, is_indexing = None, bool(self._catalog.status)
        try:
            listing = self._listing(sent.view, cancelled)
        except SessctlError as error:
            heading, is_indexing = self._paint(one_line(str(error)), YELLOW), False
        yield f"\t{heading}\n\t{self._layout(listing).headings()}\n"
        yield from self._new_rows(sent, listing, cancelled)
        if is_indexing and not sent.rows:  # without a row, fzf would go on showing the list before
            yield f"\t{self._paint('still reading the sessions…', DIM)}\n"

    def _new_rows(self, sent: _Sent, listing: Listing | None, cancelled: Cancelled) -> Iterator[str]:
        if not listing:
            return
        layout, known = self._layout(listing), {row.session.short for row in sent.rows}
        found = (row for row in listing.rows(cancelled) if row[0].short not in known)
        while batch := list(islice(found, listing.batch)):
            start = len(sent.rows)
            sent.rows.extend(Row(session, listing, sent.view) for session, _ in batch)
            if not start:
                self._sent = dict([*self._sent.items(), (sent.number, sent)][-_MOST_REMEMBERED:])
            yield "".join(
                f"{sent.number}:{place}\t{layout.line(session, hit, highlight=bool(hit) or place < _LEAST_PASSAGES)}\n"
                for place, (session, hit) in enumerate(batch, start)
            )
            self.preview_done.wait(_POLL_SECONDS)

    def _layout(self, listing: Listing | None) -> Rows:
        width = self._fzf.list_width()
        return Rows(self._columns(width), width, self._paint, listing.terms if listing else (), self._text_of)
