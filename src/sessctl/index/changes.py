"""Telling the usual change, agents adding to their sessions, from all others."""

from __future__ import annotations

import marshal

from sessctl.index.index_file import as_field
from sessctl.index.ledger import Ledger, decode_reading
from sessctl.index.reading import Reading
from sessctl.index.slices import Slices
from sessctl.index.survey import Store
from sessctl.stores.finding import File

_MOST_FILES = 8


def grown_sessions(store: Store, ledger: Ledger, lines: Slices) -> list[tuple[Reading, File]] | None:
    """The earlier reading of each session that has grown, and its file now. None if more has happened than that."""
    shelf = ledger.shelves[store.agent.name]
    if shelf.fingerprint == store.fingerprint:
        return []
    earlier = marshal.loads(shelf.packed_files)
    if shelf.faults or len(earlier) != len(store.files):
        return None
    changed = [(before, now) for before, now in zip(earlier, store.files, strict=True) if before != now]
    if not 0 < len(changed) <= _MOST_FILES:
        return None
    grown = []
    for before, now in changed:
        if now[0] != before[0] or now[1] <= before[1] or now[0] in shelf.borrowed:
            return None
        readings = [decode_reading(ledger.readings[line]) for line in lines.holding(as_field("path", now[0]))]
        if len(readings) != 1 or before not in readings[0].source.files:
            return None
        grown.append((readings[0], now))
    return grown
