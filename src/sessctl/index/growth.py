"""The usual change, an agent adding to a session, taken in without going through all the others.

Whatever could touch another line (a new file, a new name, a fork that borrows) is left to `Refresh`.
"""

from __future__ import annotations

import time
from bisect import bisect_left
from contextlib import suppress
from typing import cast

from msgspec import Raw, json, msgpack

from sessctl.index.changes import grown_sessions
from sessctl.index.erasure import erase_outdated
from sessctl.index.index_file import Text, header, write_index
from sessctl.index.ledger import Ledger, decode_reading, write_ledger
from sessctl.index.listing import Listing, order_of, reach_of
from sessctl.index.plan import Plan
from sessctl.index.reading import Reading, identity_of
from sessctl.index.saved import Saved
from sessctl.index.summary import summarise
from sessctl.index.survey import Store, Survey
from sessctl.index.warming import is_news_for_warming
from sessctl.stores.finding import File

_SETTLED_SECONDS = 60


class _NotJustGrowthError(Exception):
    pass


def take_in_growth(survey: Survey, saved: Saved, plan: Plan) -> tuple[Text, Ledger] | None:
    """The index and its ledger brought up to date, or None if more has happened than that."""
    ledger = saved.ledger
    if ledger is None or not survey.surroundings or ledger.surroundings != survey.surroundings:
        return None
    grown = {store: grown_sessions(store, ledger, ledger.lines_in(saved.text)) for store in survey.stores.values()}
    if None in grown.values():
        return None
    growth = _Growth(survey, ledger, saved.text, plan)
    try:
        for store, sessions in grown.items():
            growth.take_in(store, sessions or [])
    except Exception:  # a refresh meets the same fault, if it is one, and reports it
        return None
    return growth.finish()


class _Growth:
    def __init__(self, survey: Survey, ledger: Ledger, text: Text, plan: Plan) -> None:
        self._survey, self._ledger, self._plan = survey, ledger, plan
        self._lines, self._readings, self._columns = ledger.lines_in(text), ledger.readings, ledger.columns
        self._changes: list[tuple[Reading, Reading]] = []

    def take_in(self, store: Store, grown: list[tuple[Reading, File]]) -> None:
        for old, now in grown:
            self._replace_line(store, old, now)
        shelf = self._ledger.shelves[store.agent.name]
        shelf.fingerprint, shelf.packed_files = store.fingerprint, store.packed_files

    def _replace_line(self, store: Store, old: Reading, now: File) -> None:
        line = self._columns.keys.index(old.key)
        [source] = [source for source in store.provider.sources() if now in source.files]
        _require(not store.archive_stamp or not self._is_archived(old))
        new, parts = summarise(store, source, save=self._plan.save, skim=not self._plan.edits)
        _require(not parts and not store.provider.faults and not new.problem)
        _require(_seen_by_others(new) == _seen_by_others(old) and reach_of(new) >= reach_of(old))
        links = {new.provider: self._ledger.shelves[new.provider].links}
        listing = Listing([new], links, self._survey, {}, shorts=[json.decode(self._lines[line])["short"]])
        place = bisect_left(
            range(line), True, key=lambda n: order_of(decode_reading(self._readings[n])) < order_of(new)
        )
        self._lines = self._lines.moved_up(line, place, listing.body)
        self._readings = self._readings.moved_up(line, place, msgpack.encode(new))
        columns = self._columns
        del columns.keys[line], columns.labels[line]
        columns.keys.insert(place, new.key)
        columns.labels.insert(place, listing.labels[0])
        columns.owners.insert(place, columns.owners.pop(line))
        columns.owners = [place if n == line else n + (place <= n < line) for n in columns.owners]
        self._changes.append((old, new))

    def _is_archived(self, reading: Reading) -> bool:
        """Its copy, or its parent's, would have to follow."""
        from sessctl.index.copies.roster import read_roster

        copies = read_roster(self._survey, save=self._plan.save).get(reading.provider, {})
        return reading.id in copies or reading.parent in copies

    def finish(self) -> tuple[Text, Ledger]:
        ledger = self._ledger
        ledger.line_starts, ledger.reading_starts = self._lines.packed_starts, self._readings.packed_starts
        ledger.packed_readings = memoryview(self._readings.data)
        ledger.packed_columns = Raw(msgpack.encode(self._columns))
        text = cast("Text", self._lines.whole)  # under the old header, which counts only on disk
        if self._plan.save:
            with suppress(OSError):
                for old, new in self._changes:
                    erase_outdated(old, new)
                if self._is_worth_saving():
                    ledger.index_header = header(self._survey.fingerprint, self._lines.data)
                    text = ledger.index_header + self._lines.data
                    write_ledger(ledger)
                    write_index(text)
        return text, ledger

    def _is_worth_saving(self) -> bool:
        """Sessions that are still growing, and smaller than the cache, are sooner read again than it is written."""
        sources = [new.source for _, new in self._changes]
        has_settled = any(abs(time.time() - source.last_change) > _SETTLED_SECONDS for source in sources)
        is_outdated = any(
            _texts(old) - _texts(new) or is_news_for_warming(old.updated, new.updated) for old, new in self._changes
        )
        return has_settled or is_outdated or sum(source.size for source in sources) > len(self._lines.data)


def _texts(reading: Reading) -> set[object]:
    """What may not stay in the cache once it has left the file."""
    detail = reading.detail
    named = reading.title, reading.name, reading.model, *(quarter.model for quarter in detail.activity)
    return {*named, *reading.branches, *reading.tags, *detail.files, *detail.pull_requests}


def _seen_by_others(reading: Reading) -> tuple[object, ...]:
    """All that short ids, links and subagents of other lines depend on."""
    relations = reading.kind, reading.parent, reading.borrowed, reading.hints, reading.titles_for_others
    return identity_of(reading.revision), reading.id, reading.created, reading.cwd, *relations


def _require(condition: object) -> None:
    if not condition:
        raise _NotJustGrowthError
