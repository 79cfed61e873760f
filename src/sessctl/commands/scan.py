"""Bring the index and the search data up to date, and report what was found.

Every command does this by itself as far as it needs to. Run scan to get it over with, or to see
where sessctl looks and what it cannot read. It warns where an agent seems to have changed its
format. Ctrl-C keeps the work done so far. It also looks at every file of the archive, and waits until
the archive is up to date, however much is to be copied.

Examples:
  sessctl scan
  sessctl scan --full --json
  sessctl scan --watch
"""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

from sessctl.archive.sync import copy_stale
from sessctl.base.errors import SessctlError, warn
from sessctl.base.paths import cache_path
from sessctl.base.polling import changes
from sessctl.commands.options import Common, JsonOutput
from sessctl.commands.printing import tell_where_it_looked
from sessctl.history import History
from sessctl.index.drift.check import notices
from sessctl.index.index import Index, RefreshOptions
from sessctl.index.report import Notice, store_reports
from sessctl.index.snapshot import Snapshot
from sessctl.views.json import as_lines, dumps, write_json
from sessctl.views.output import Output
from sessctl.views.scan import change_line, notice_line, report_lines

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


_WATCH_PAUSE_SECONDS = 1


class Options(JsonOutput, Common):
    full: Annotated[bool, Option("--full", help="Start over, trusting nothing in the cache.")] = False
    watch: Annotated[bool, Option("--watch", help="Keep scanning as sessions change, until Ctrl-C.")] = False

    def copies_nothing(self) -> bool:
        """Each scan has caught up by itself."""
        return True


def run(options: Options, history: History) -> None:
    index, seconds = _scan(history, full=options.full)
    _report(index, notices(index), seconds, options)
    if index.report.save_error:
        raise SessctlError(
            f"cannot write to {cache_path()}: {index.report.save_error}; until it can be, commands are slow"
        )
    if index.is_empty:
        tell_where_it_looked(index)
    if options.watch:
        _watch(history, index, options)


def _scan(history: History, *, full: bool = False) -> tuple[Index, float]:
    start = time.monotonic()
    index = history.index(
        RefreshOptions(need_sieve="whole", sieve_all_roles=True, with_words=True, check_all=True, discard_cache=full)
    )
    if index.stale_archives:
        copy_stale(history)
        history.index()  # so that the next command finds the index current
    if index.settings.sieve and not index.report.save_error:
        history.finder(index)
    return index, round(time.monotonic() - start, 3)


def _watch(history: History, index: Index, options: Options) -> None:
    if sys.stderr.isatty():
        warn("watching for changes; Ctrl-C stops")
    for _ in changes(lambda: Snapshot().fingerprint, _WATCH_PAUSE_SECONDS):
        before = index.data.body
        index, seconds = _scan(history)
        if index.data.body == before:
            continue
        if options.json or options.jsonl:
            _report(index, notices(index) if options.json else [], seconds, options)
        else:
            print(change_line(store_reports(index), seconds), flush=True)


def _report(index: Index, found: list[Notice], seconds: float, options: Options) -> None:
    reports = store_reports(index)
    with Output(options.color, page=False) as output:
        if options.jsonl:
            write_json(output, as_lines(map(dumps, reports)))
            for notice in found:
                warn(notice_line(notice))
        elif options.json:
            write_json(output, [dumps({"providers": reports, "warnings": found, "seconds": seconds}), b"\n"])
        else:
            for line in report_lines(reports, found, seconds, is_terminal=output.is_terminal):
                output.line(line)
