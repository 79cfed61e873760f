"""Getting an `Index` that is current: from memory or from disk if nothing has changed, and otherwise by a refresh."""

import os
from _thread import allocate_lock  # `threading.Lock` is this function, and its module is slow to import

from msgspec import structs

from sessctl.base.console import Reporter
from sessctl.index.data import IndexData, load_index_data
from sessctl.index.index import Index, RefreshOptions
from sessctl.index.prefetch import Prefetch
from sessctl.index.snapshot import Snapshot


class IndexLoader:
    def __init__(self, reporter: Reporter, prefetch: Prefetch | None = None) -> None:
        self.reporter, self._prefetch = reporter, prefetch
        self.read_only = False
        """Write nothing, not even the cache."""
        self.latest: Index | None = None
        self._lock = allocate_lock()

    def load(self, options: RefreshOptions | None = None) -> Index:
        with self._lock:
            snapshot, data = self._prefetched() or self._present()
            options = self._allowed(options or RefreshOptions(), snapshot)
            data = None if options.discard_cache else data
            if data and _suffices(data, snapshot, options):
                index = Index(snapshot, data)
            else:
                from sessctl.index.refresh import Refresh

                index = Refresh(snapshot, data, options, self.reporter).run()
            self.latest = index
        for warning in index.data_warnings():
            self.reporter.warn(warning)
        return index

    def _allowed(self, options: RefreshOptions, snapshot: Snapshot) -> RefreshOptions:
        has_enough = options.need_sieve == "if missing" and os.path.isdir(f"{snapshot.cache_folder}/sieve")
        if self.read_only or has_enough or not snapshot.settings.sieve:
            save = options.save and not self.read_only
            return structs.replace(options, need_sieve="", with_words=False, save=save)
        return options

    def _prefetched(self) -> tuple[Snapshot, IndexData | None] | None:
        """For a command's first call, unless the child has failed."""
        prefetch, self._prefetch = self._prefetch, None
        if not (prefetch and (folder := prefetch.cache_folder())):
            return None
        saved = load_index_data(folder)
        return Snapshot(prefetch.result()), saved

    def _present(self) -> tuple[Snapshot, IndexData | None]:
        snapshot = Snapshot()
        return snapshot, self._last_data(snapshot)

    def _last_data(self, snapshot: Snapshot) -> IndexData | None:
        """What is in memory, unless the saved cache is current or has more sessions, as after another's scan."""
        latest = self.latest
        kept = latest.data if latest and latest.snapshot.cache_folder == snapshot.cache_folder else None
        if kept and _is_current(kept, snapshot):
            return kept
        saved = load_index_data(snapshot.cache_folder)
        if kept and saved:
            return saved if _is_current(saved, snapshot) or _source_count(saved) > _source_count(kept) else kept
        return kept or saved


def _is_current(data: IndexData, snapshot: Snapshot) -> bool:
    return data.cache.header.sources == snapshot.fingerprint


def _source_count(data: IndexData) -> int:
    return sum(len(store.summaries) for store in data.cache.stores.values())


def _suffices(data: IndexData, snapshot: Snapshot, options: RefreshOptions) -> bool:
    lacks_files = options.need_edited_files and any(store.has_skimmed for store in data.cache.stores.values())
    return _is_current(data, snapshot) and not (lacks_files or options.need_sieve or options.check_all)
