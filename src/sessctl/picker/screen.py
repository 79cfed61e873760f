"""What the user has switched on. Each kind of request from fzf goes to the method of that name."""

import subprocess
import threading
from collections.abc import Callable
from importlib import import_module

from sessctl.base.errors import SessctlError
from sessctl.base.text import squeeze
from sessctl.index.session import Session
from sessctl.picker.catalog import PYTHON, Catalog
from sessctl.picker.fzf import Fzf
from sessctl.picker.keys import help_lines, hints
from sessctl.picker.lists import Lists, View
from sessctl.picker.previews import Previews
from sessctl.picker.server import Handler, Request
from sessctl.providers.model import Message
from sessctl.selection.filters import Filters
from sessctl.views.format import YELLOW, Painter


class Screen:
    def __init__(
        self,
        catalog: Catalog,
        filters: Filters,
        fzf: Fzf,
        paint: Painter,
        text_of: Callable[[Message], str],
        *,
        enter: str,
        can_launch: bool,
        exact: bool,
    ) -> None:
        self._catalog, self._fzf, self._paint, self._enter, self._can_launch = catalog, fzf, paint, enter, can_launch
        self._lists = Lists(catalog, filters, fzf, paint, text_of)
        self._previews = Previews(catalog, self._lists, paint, text_of)
        self._exact, self._here = exact, filters.here
        self._notice = ""
        """Shown in place of the keys until the query changes."""
        self._query: str | None = None
        self._beginning, self._starting = "", threading.Lock()

    @property
    def handlers(self) -> dict[str, Handler]:
        methods = self.rows, self.preview, self.show, self.pin, self.mode, self.project, self.question, self.keys
        return {method.__name__: method for method in methods}

    @property
    def prompt(self) -> str:
        return ("exact" if self._exact else "search") + " in this project" * self._here + "> "

    def begin(self, query: str) -> None:
        """While fzf starts, make the first rows. It shows a list soonest once that has ended, and then asks again."""
        with self._starting:
            if self._query is None and not (query or self._exact or self._catalog.needs_long()):
                self._beginning = self._lists.beginning(self._view(""), self._heading())

    def chosen(self, query: str, field: str) -> Session | None:
        row = self._lists.meant(field, self._view(query))
        return row.session if row else None

    def try_exact(self, query: str) -> None:
        """After Enter on an empty list."""
        if query.strip() and not (self._exact or self._catalog.status):
            self._exact, self._query = True, query
            self._notice = "nothing matched, so this is exact search, which covers tool calls too"

    def rows(self, request: Request) -> None:
        self._previews.stop()
        with self._starting:
            if self._query not in (None, request.argument):
                self._notice = ""
            self._query, beginning, self._beginning = request.argument, self._beginning, ""
        if request.argument or not beginning:
            return self._lists.send(self._view(request.argument), self._heading(), request)
        request.write(beginning)
        request.close()
        import_module("sessctl.picker.overview")  # while there is nothing else to do
        return None

    def preview(self, request: Request) -> None:
        self._previews.send(self._lists.successor(*self._target(request), request), request)

    def show(self, request: Request) -> None:
        """The line at which the pager opens, then the text."""
        from sessctl.picker.whole import WholeSession

        if not (row := self._lists.meant(*self._target(request))):
            return
        (session, listing, _), redact = row, row.listing.index.settings.redact
        try:
            hit = next(iter(listing.hits(session, request.is_cancelled, numbered=True)), None)
            transcript = listing.index.transcript((hit and hit.subagent) or session)
            whole = WholeSession(transcript, self._fzf.screen_width(), self._paint, listing.terms, redact=redact)
            request.write(f"{whole.line_of(hit.message.n) if hit else 1}\n")
        except (SessctlError, OSError):
            request.write("1\n")
            raise
        for _number, lines in whole.parts(hit.message.n if hit else None):
            request.write("".join(f"{line}\n" for line in lines))

    def pin(self, request: Request) -> None:
        if row := self._lists.meant(*self._target(request)):
            short = row.session.short
            is_pinned = self._lists.pins.get(short, row.session.pinned)
            argv = [*PYTHON, "sessctl", "pin", *["--remove"] * is_pinned, "--", short]
            done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
            if not done.returncode:
                self._lists.pins[short] = not is_pinned
            self._notice = squeeze(done.stderr) if done.returncode else f"{'un' * is_pinned}pinned {short}"

    def mode(self, request: Request) -> None:
        self._exact, self._notice = not self._exact, ""
        request.write(self.prompt)

    def project(self, request: Request) -> None:
        self._here, self._notice = not self._here, ""
        request.write(self.prompt)

    def question(self, request: Request) -> None:
        """The query after `?` was pressed. Only exact search has a use for the character."""
        request.write(request.argument + "?" * bool(self._exact and request.argument))

    def keys(self, request: Request) -> None:
        request.write("\n".join(help_lines(self._enter, request.pane[0], self._paint, can_launch=self._can_launch)))

    def _target(self, request: Request) -> tuple[str, View]:
        """From `keys.ROW`."""
        field, _, query = request.argument.partition("/")
        return field, self._view(query)

    def _view(self, query: str) -> View:
        return View(query, self._exact, self._here)

    def _heading(self) -> str:
        if self._notice:
            return self._paint(self._notice, YELLOW)
        mode, project = "ranked" if self._exact else "exact", "all projects" if self._here else "this project"
        pairs = {"enter": self._enter, "tab": mode, "ctrl-x": project, "ctrl-s": "show", "ctrl-t": "pin", "?": "keys"}
        return hints(pairs, self._paint)
