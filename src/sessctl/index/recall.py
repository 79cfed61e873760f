"""One session from the saved index, for the price of looking at its own agent's files.

A `Catalog` would look at every store, and catch up with every running agent first.
"""

from __future__ import annotations

from msgspec import json

from sessctl.base.ahead import stop_ahead
from sessctl.base.folders import is_within
from sessctl.index.changes import grown_sessions
from sessctl.index.index_file import as_value
from sessctl.index.ledger import Ledger, decode_reading
from sessctl.index.reading import Reading
from sessctl.index.saved import Saved
from sessctl.index.slices import Slices
from sessctl.index.survey import Store, Survey
from sessctl.index.transcript import Transcript
from sessctl.index.warming import warm_up
from sessctl.providers.registry import find_agent
from sessctl.stores.finding import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.settings.settings import Settings


def recall(settings: Settings, saved: Saved, id_or_short: str, *, header_may_lag: bool = False) -> Transcript | None:
    """None unless a refresh would leave the session as it is; with `header_may_lag`, its messages."""
    if (ledger := saved.ledger) is None:
        return None
    lines = ledger.lines_in(saved.text)
    candidates = ((line, json.decode(lines[line])) for line in lines.holding(as_value(id_or_short)))
    named = [(line, session) for line, session in candidates if id_or_short in (session["id"], session["short"])]
    if len(named) != 1:
        return None
    [(line, session)] = named
    reading, agent = decode_reading(ledger.readings[line]), find_agent(session["provider"])
    if not (agent and settings.is_enabled(agent)) or any(stamp(file[0]) != file for file in reading.source.files):
        return None
    warm_up([agent.provider])
    store = Survey(settings, only=agent).stores[agent.name]
    has_own_files = bool(reading.source.files) and not store.is_copy(reading.source)
    if not ((header_may_lag and has_own_files) or _is_unaffected(reading, store, ledger, lines)):
        return None
    stop_ahead()
    return Transcript(session, reading, store)


def _is_unaffected(reading: Reading, store: Store, ledger: Ledger, lines: Slices) -> bool:
    """Its own files are known to be unchanged."""
    shelf = ledger.shelves.get(store.agent.name)
    if not (ledger.surroundings and shelf and shelf.surroundings == store.surroundings):
        return False
    grown = grown_sessions(store, ledger, lines)
    if not grown:
        return grown is not None
    lenders = store.provider.lenders_folder(reading)
    return bool(reading.source.files) and not any(lenders and is_within(file[0], lenders) for _, file in grown)
