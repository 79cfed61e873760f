"""Bringing the cache in step with the stores: discover, read, publish, erase."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing

from msgspec import Raw, msgpack

from sessctl.base.errors import reason
from sessctl.base.log import log
from sessctl.base.progress import Progress
from sessctl.base.text import plural
from sessctl.base.times import to_seconds
from sessctl.index.copies.rivalry import note_outgrown, unshadowed
from sessctl.index.copies.roster import read_roster
from sessctl.index.discovery import Item, Stock, current_item, known_readings
from sessctl.index.due import QUICK_BYTES, due, lenders
from sessctl.index.erasure import erase_doubtful_checkpoints, erase_folder, erase_strays
from sessctl.index.index_file import header, write_index
from sessctl.index.jobs import Job, decode_outcomes, index_jobs, sieve_jobs
from sessctl.index.ledger import Columns, Ledger, Shelf, read_ledger, write_ledger
from sessctl.index.listing import Listing
from sessctl.index.plan import Plan
from sessctl.index.slices import joined, pack_starts
from sessctl.index.survey import Survey
from sessctl.index.tally import as_title
from sessctl.index.workers import run_jobs
from sessctl.providers.model import Link


class Refresh:
    """`run` it once. It leaves the index's `text`, and `ledger`."""

    def __init__(self, survey: Survey, plan: Plan) -> None:
        self._survey, self._plan = survey, plan
        previous = None if plan.full else read_ledger()
        if previous is None and plan.save:  # they may be of another version
            erase_folder("sieve")
            erase_folder("checkpoints")
        previous = previous or Ledger()
        known, self._known_copies = known_readings(previous, survey)
        self._stocks = {
            name: Stock(store, known[name], previous.shelves.get(name)) for name, store in survey.stores.items()
        }
        self._roster = read_roster(survey, trust_cache=not plan.full, save=plan.save)
        self._copies: dict[str, Item] = {}
        self.changed: dict[str, int] = defaultdict(int)
        """How many sources were read, by provider."""
        self.seconds: dict[str, float] = defaultdict(float)
        """The time spent on them, by provider, over all cores."""
        self.horizon: str | None = None
        """If some sources were left unread: the time after which none of them was active."""
        self.busy: dict[str, str] = {}
        self.unsaved: str | None = None
        """Why the cache could not be written. That makes commands slower, not wrong."""

    def run(self) -> None:
        plan = self._plan
        originals = [item for stock in self._stocks.values() for item in stock.items]
        items = originals + self._further_copies(self._stocks)
        if plan.save:
            erase_doubtful_checkpoints(items)
        for item in items if plan.edits else ():
            item.outdate_if_skimmed()
        try:
            self._read(sieve_jobs(items, plan) if plan.sieve else index_jobs(due(items, plan), plan))
            self._read(index_jobs(lenders(originals, plan), plan))
            if behind := self._further_copies(self.changed):  # originals that proved shorter than their copies
                self._read(index_jobs(due(behind, plan), plan))
        finally:  # also on Ctrl-C, to keep what is done
            self._publish(originals + list(self._copies.values()))

    def _further_copies(self, providers: Iterable[str]) -> list[Item]:
        """The archived copies, not yet taken up, that go further than any original."""
        items = []
        for name in self._roster.keys() & providers:
            stock = self._stocks[name]
            for copy in unshadowed(self._roster[name], stock.items):
                source = copy.source(stock.store.archive_folder)
                if source.path not in self._copies:
                    item = self._copies[source.path] = current_item(stock.store.archive, source, self._known_copies)
                    item.outdated = []
                    items.append(item)
        return items

    def _read(self, planned: Iterable[Job]) -> None:
        start, jobs = time.monotonic(), list(planned)
        costs = [sum(item.cost for item in job.items) for job in jobs]
        progress = Progress(f"reading {plural(sum(len(job.items) for job in jobs), 'session')}", sum(costs))
        with closing(progress), closing(run_jobs(jobs, parallel=sum(costs) > QUICK_BYTES)) as results:
            for number, packed in results:
                self._take(jobs[number], packed)
                progress.advance(costs[number])
        if self._plan.save and sum(costs) > QUICK_BYTES:
            log("scan", sessions=sum(self.changed.values()), seconds=time.monotonic() - start)

    def _take(self, job: Job, packed: bytes) -> None:
        for item, (outcome, seconds) in zip(job.items, decode_outcomes(packed), strict=True):
            name = item.store.agent.name
            self.seconds[name] += seconds
            if isinstance(outcome, str):
                self._stocks[name].faults[item.source.path] = outcome
                self._stocks[name].is_unfinished = True
                item.readings = item.readings or item.outdated
                if not item.readings:
                    self.busy[item.source.path] = outcome
                continue
            self.changed[name] += item.readings is None
            item.readings = outcome
            if outcome[0].problem and self._plan.save:
                log("unreadable", provider=name, path=item.source.path)

    def _publish(self, items: list[Item]) -> None:
        unread = [item for item in items if item.readings is None]
        for item in unread:
            self._stocks[item.store.agent.name].is_unfinished = True
        if unread:
            self.horizon = to_seconds(max(item.source.last_change for item in unread) + 1) or "1970"
        readings = [reading for item in items for reading in item.readings or ()]
        shelves = {name: _shelf(stock) for name, stock in self._stocks.items()}
        links = {name: shelf.links for name, shelf in shelves.items()}
        listing = Listing(readings, links, self._survey, self._roster)
        listed = set(map(id, listing.readings))
        unlisted = [r for r in readings if id(r) not in listed] + [r for i in unread for r in i.kept_while_unread]
        is_unfinished = any(stock.is_unfinished for stock in self._stocks.values())
        first = header("unfinished" if is_unfinished else self._survey.fingerprint, listing.body)
        packed, starts = joined(map(msgpack.encode, listing.readings + unlisted))
        columns = Columns([reading.key for reading in listing.readings], listing.labels, listing.owners)
        self.text = first + listing.body
        self.ledger = Ledger(
            index_header=first,
            surroundings="" if is_unfinished else self._survey.surroundings,
            shelves=shelves,
            line_starts=pack_starts(listing.line_lengths),
            packed_readings=memoryview(packed),
            reading_starts=starts,
            packed_columns=Raw(msgpack.encode(columns)),
        )
        if self._plan.save:
            note_outgrown(self._roster, listing.readings, links, self._survey)
            self._save()
            erase_strays(items, keep_sieve=self._survey.settings.sieve)

    def _save(self) -> None:
        try:
            write_ledger(self.ledger)
            write_index(self.text)
        except OSError as error:
            self.unsaved = reason(error)


def _shelf(stock: Stock) -> Shelf:
    packed_links = stock.unchanged.packed_links if stock.unchanged else Raw(msgpack.encode(_links(stock)))
    faults = {path.encode(errors="replace").decode(): why for path, why in stock.faults.items()}
    borrowed = {file[0] for item in stock.items for reading in item.readings or () for file in reading.borrowed}
    store = stock.store
    fingerprint = "" if stock.is_unfinished else store.fingerprint
    return Shelf(fingerprint, faults, packed_links, store.packed_files, borrowed)


def _links(stock: Stock) -> dict[str, Link]:
    readings = [reading for item in stock.items for reading in item.readings or ()]
    if not readings:
        return {}
    try:
        links = stock.store.provider.link(readings)
        stock.faults |= stock.store.provider.faults
        return {id: Link(as_title(k.name), as_title(k.title), k.cwd, k.parent) for id, k in links.items()}
    except Exception as error:
        stock.note_failure(error)
        return {}
