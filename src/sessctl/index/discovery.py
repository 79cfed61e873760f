"""Which sources there are now, and which of them the last ledger still describes."""

from __future__ import annotations

from collections import defaultdict

from msgspec import Struct

from sessctl.base.folders import is_within
from sessctl.index.ledger import Ledger, Shelf, decode_reading
from sessctl.index.reading import Reading, identity_of, revision_of
from sessctl.index.survey import Store, Survey
from sessctl.providers.model import Source

_LEAST_BYTES = 32 << 10  # what a session costs however small it is, or when its size is unknown

Known = dict[str, list[Reading]]
"""Earlier readings, by the identity of their source: the session's own, then those of its parts."""


class Item(Struct, gc=False):
    """A source, and its readings if they are up to date."""

    store: Store
    source: Source
    revision: str
    readings: list[Reading] | None
    outdated: list[Reading]
    """Earlier readings, which stand in while the source is busy."""

    @property
    def cost(self) -> int:
        return max(self.source.size, _LEAST_BYTES)

    @property
    def is_resumable(self) -> bool:
        """It has changed, and may be read on from a checkpoint."""
        return bool(self.outdated and self.outdated[0].checkpoint)

    @property
    def kept_while_unread(self) -> list[Reading]:
        """Other earlier readings go, since they may hold text that has left the source."""
        is_unchanged = bool(self.outdated) and self.outdated[0].key == self.revision
        return self.outdated if is_unchanged or self.is_resumable else []

    def outdate_if_skimmed(self) -> None:
        readings = self.readings or []
        if any(reading.is_skimmed for reading in readings):
            self.readings, self.outdated = None, readings


class Stock:
    """One store's items, and what went wrong in finding and reading them."""

    def __init__(self, store: Store, known: Known, shelf: Shelf | None) -> None:
        self.store, self._known = store, known
        self.faults = dict(store.refusals)
        self.is_unfinished = False
        """Something has to be tried again, even if no file changes."""
        self.unchanged = shelf if shelf and shelf.fingerprint == store.fingerprint else None
        if self.unchanged:
            self.faults = dict(self.unchanged.faults)
            self.items = [self._as_before(readings) for readings in known.values()]
        else:
            self.items = self._find_items()
        self.items.sort(key=self._root_rank)

    def note_failure(self, error: Exception) -> None:
        self.faults |= dict.fromkeys(self.store.roots, f"its provider failed: {error!r}")

    def _find_items(self) -> list[Item]:
        items = {}
        for source in self._sources():
            try:
                item = current_item(self.store, source, self._known)
                items[identity_of(item.revision)] = item
            except UnicodeEncodeError:
                self.faults[source.path] = "its name is not valid UTF-8"
            except (TypeError, ValueError, AttributeError) as error:
                self.note_failure(error)
        for identity, readings in self._known.items() if self.faults else ():
            if identity not in items and any(is_within(readings[0].source.path, path) for path in self.faults):
                items[identity] = self._as_before(readings)
        return list(items.values())

    def _sources(self) -> list[Source]:
        sources: list[Source] = []
        try:
            if self.store.files:
                sources += self.store.provider.sources()
                self.faults |= self.store.provider.faults
                self.is_unfinished = self.store.provider.busy
        except Exception as error:
            self.note_failure(error)
            self.is_unfinished = True
        return sources

    def _as_before(self, readings: list[Reading]) -> Item:
        return Item(self.store, readings[0].source, readings[0].revision, readings, [])

    def _root_rank(self, item: Item) -> tuple[int, str]:
        """The order that decides between equal copies of a session."""
        path, roots = item.source.path, self.store.roots
        if len(roots) == 1:
            return 0, path
        return next((rank for rank, root in enumerate(roots) if path.startswith(root)), len(roots)), path


def current_item(store: Store, source: Source, known: Known) -> Item:
    revision = revision_of(store.agent.name, source)
    earlier = known.get(identity_of(revision), [])
    is_current = bool(earlier) and earlier[0].revision == revision and _borrowed_is_unchanged(earlier[0], store)
    return Item(store, source, revision, earlier if is_current else None, earlier)


def _borrowed_is_unchanged(reading: Reading, store: Store) -> bool:
    return not reading.lacks_files and (not reading.borrowed or store.file_set.issuperset(reading.borrowed))


def known_readings(ledger: Ledger, survey: Survey) -> tuple[dict[str, Known], Known]:
    """Those of originals by provider, and those of archived copies."""
    originals: dict[str, Known] = defaultdict(dict)
    copies: Known = {}
    for reading in map(decode_reading, ledger.readings):
        store = survey.stores.get(reading.provider)
        known = (
            copies if store and reading.source.stamp and store.is_copy(reading.source) else originals[reading.provider]
        )
        readings = known.setdefault(identity_of(reading.revision), [])
        readings.insert(len(readings) if reading.source.part else 0, reading)
    return originals, copies
