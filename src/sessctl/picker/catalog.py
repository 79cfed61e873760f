"""The sessions that the picker offers, and its two searches, which get ready in the background."""

from __future__ import annotations

import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from sessctl.base.cancelling import CancelledError
from sessctl.history import History
from sessctl.index.index import Index, RefreshOptions
from sessctl.picker.indexer import SAVED
from sessctl.picker.watchdog import Watchdog
from sessctl.selection.filters import Filters

if TYPE_CHECKING:
    from sessctl.search.engine import Search
    from sessctl.search.ranked.finder import Finder

PYTHON = (sys.executable, "-P", "-m")
"""With -P the current directory cannot supply modules."""

_MOST_INDEXED_HERE = 40  # more sessions are worth a child process
_SECONDS_TO_SAVE = 2


class Catalog:
    """Its parts are replaced and never changed, so any thread may read them."""

    def __init__(self, index: Index, filters: Filters, watchdog: Watchdog) -> None:
        """The index may lack the older sessions."""
        self.index, self._watchdog = index, watchdog
        self.ranked: tuple[Index, Finder] | None = None
        """Until it is ready it finds some sessions by their titles only."""
        self.exact: Search | None = None
        self.status = ""
        """How far the indexing is, if it takes long."""
        self.warnings: list[str] = []
        self._apart, self._needs_files = filters.subagents_apart, filters.file is not None
        self._history = History(on_warning=self.warnings.append)
        self._ready: dict[bool, threading.Event] = {}
        self._turn, self._is_closed = threading.Lock(), False
        self._indexer: subprocess.Popen[bytes] | None = None
        self._fault: Exception | None = None

    def prepare(self, *, exact: bool) -> threading.Event:
        """Start to get a search ready, unless that has been done. The event is set once it is."""
        new = threading.Event()
        if (ready := self._ready.setdefault(exact, new)) is new:
            work = self._open_exact if exact else self._open_ranked
            threading.Thread(target=self._in_turn, args=(work, ready), daemon=True).start()
        return ready

    def needs_long(self) -> bool:
        """Whether ranked search has much to index before it is ready."""
        if self.index.report.complete_after:
            return True
        return self._history.unindexed_count(self.index) > _MOST_INDEXED_HERE

    def check(self) -> None:
        """Raise what kept a search from getting ready."""
        if self._fault:
            raise self._fault

    def close(self) -> None:
        self._is_closed = True
        if indexer := self._indexer:
            indexer.terminate()
            with suppress(subprocess.TimeoutExpired):
                indexer.wait(_SECONDS_TO_SAVE)
            indexer.kill()

    def _in_turn(self, work: Callable[[], None], ready: threading.Event) -> None:
        with self._turn:
            try:
                work()
            except CancelledError:
                pass
            except Exception as error:  # for `check`
                self._fault = error
            self.status = ""
            ready.set()

    def _open_ranked(self) -> None:
        finder = self._use(self.index)
        is_long = not finder.is_complete and self.index.settings.sieve and self.needs_long()
        if is_long or self.index.report.complete_after:
            self._run_indexer("words")
            finder = self._use(self._saved(RefreshOptions(need_edited_files=self._needs_files)))
        self._complete(finder)

    def _open_exact(self) -> None:
        if self.index.report.complete_after or (search := self._read_only_search()).is_worth_sieving():
            self._run_indexer("sieve")
            search = self._read_only_search()
        self.index, self.exact = search.index, search

    def _take_saved(self) -> None:
        """Take the sessions that the cache has by now, and leave the others to the indexer."""
        self._use(self._saved(RefreshOptions(budget=1, need_edited_files=self._needs_files, save=False)))

    def _saved(self, options: RefreshOptions) -> Index:
        """With a new `History`, since ours would build on its index in memory and not on what the indexer saved."""
        return History(on_warning=self.warnings.append).index(options)

    def _use(self, index: Index) -> Finder:
        finder = self._history.finder(index, subagents_apart=self._apart, complete=False)
        self.ranked = index, finder
        self.index = index
        return finder

    def _complete(self, finder: Finder) -> None:
        """Here, with what the indexer left: sessions at work, or all of them if no index may be kept."""
        from sessctl.search.ranked.query import Query

        def show(done: int, total: int) -> None:
            if is_long:
                self.status = f"{done / total:.0%} indexing words"

        is_long = not finder.is_complete and self.needs_long()
        show(0, 1)
        finder.complete(show, lambda: self._is_closed)
        finder.rank(Query("first query", half_typed=True), bool, 1)  # which builds tables that the later ones share

    def _read_only_search(self) -> Search:
        """One that leaves the sieve as it is, since building it is the indexer's work."""
        history = History(on_warning=self.warnings.append)
        history.make_read_only()
        return history.exact_search(need_edited_files=self._needs_files)

    def _run_indexer(self, job: str) -> None:
        if not self._is_closed:
            self.status = "0% reading sessions"
            argv = [*PYTHON, "sessctl.picker.indexer", job, *["files"] * self._needs_files]
            nothing = subprocess.DEVNULL
            self._indexer = indexer = subprocess.Popen(
                argv, stdin=nothing, stdout=subprocess.PIPE, stderr=nothing, start_new_session=True
            )
            with self._watchdog.watching(indexer), indexer:
                for line in (line.decode().strip() for line in indexer.stdout or ()):
                    if line != SAVED:
                        self.status = line
                    elif self.index.report.complete_after and not self._is_closed:
                        self._take_saved()
        if self._is_closed:
            raise CancelledError
