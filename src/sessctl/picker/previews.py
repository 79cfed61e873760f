"""Answering fzf's requests for a preview, under a progress bar while sessions are being indexed."""

import os
from collections.abc import Callable

from sessctl.base.cancelling import Cancelled
from sessctl.picker.catalog import Catalog
from sessctl.picker.lists import Lists, Row
from sessctl.picker.server import Request
from sessctl.providers.model import Message
from sessctl.views.format import YELLOW, Painter

_DRAWING_SECONDS, _REDRAW_SECONDS = 0.005, 0.1
_BAR_CELLS = 20
_CLEAR = "\x1b[2J"


class Previews:
    def __init__(self, catalog: Catalog, lists: Lists, paint: Painter, text_of: Callable[[Message], str]) -> None:
        self._catalog, self._lists, self._paint, self._text_of = catalog, lists, paint, text_of
        self._prepared: tuple[object, str] = None, ""
        self._latest: Request | None = None

    def stop(self) -> None:
        """Give up the one that is being prepared."""
        self._latest = None

    def send(self, field: str, request: Request) -> None:
        self._latest, status = request, self._status()
        row, pane = self._lists.row(field), (request.pane[0], request.pane[1] - bool(status))
        self._lists.preview_done.clear()
        try:
            text = self._text(row, pane, request.is_cancelled) if row else ""
        finally:
            self._lists.preview_done.set()
        request.write(self._bar(status) + text)
        # fzf is slow to show and to stop a preview that goes on, so only that of the first row follows the indexing.
        while status and (not row or field.endswith(":0")):
            request.pause(_REDRAW_SECONDS)
            if status != (status := self._status()):
                request.write(_CLEAR + self._bar(status) + text)
        request.close()
        if row and not status:
            self._prepare_next(field, request)

    def _text(self, row: Row, pane: tuple[int, int], cancelled: Cancelled) -> str:
        from sessctl.picker.overview import Overview

        if (prepared := self._prepared)[0] == _key(row, pane):
            return prepared[1]
        session, listing, _ = row
        transcript, redact = listing.index.transcript(session), listing.index.settings.redact
        overview = Overview(transcript, pane, self._paint, listing.terms, self._text_of, redact=redact)
        return "".join(f"{line}\n" for line in overview.lines(listing.hits(session, cancelled), cancelled))

    def _prepare_next(self, field: str, request: Request) -> None:
        """The cursor mostly moves down."""
        number, position = field.split(":")
        if row := self._lists.row(f"{number}:{int(position) + 1}"):
            request.pause(_DRAWING_SECONDS)
            self._prepared = _key(row, request.pane), self._text(row, request.pane, lambda: self._latest != request)

    def _status(self) -> str:
        """The first preview may come before the indexer has started."""
        return self._catalog.status or ("0% reading sessions" if self._catalog.index.report.complete_after else "")

    def _bar(self, status: str) -> str:
        if not status:
            return ""
        filled = int(status.partition("%")[0]) * _BAR_CELLS // 100
        return self._paint(f"indexing {'━' * filled}{'─' * (_BAR_CELLS - filled)} {status}", YELLOW) + "\n"


def _key(row: Row, pane: tuple[int, int]) -> object:
    """It changes when an agent adds to the session."""
    try:
        return row, pane, os.stat(row.session.path).st_mtime_ns
    except OSError:
        return row, pane
