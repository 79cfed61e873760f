"""Taking out of the cache the filters, words, fingerprints and checkpoints of what has left the stores."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress

from sessctl.base.files import remove, sweep_drafts
from sessctl.index.checkpoints import Checkpoint
from sessctl.index.data import IndexData
from sessctl.index.sieve.shard import Shard
from sessctl.index.snapshot import Snapshot
from sessctl.index.sources import SourceState
from sessctl.index.storage import SHARDS, shard_of
from sessctl.index.summary import identity_of
from sessctl.index.words import shard as words

_SEARCH_FOLDERS = "sieve", "words", "fingerprints"
"""With `search.sieve = false`, the cache has none of these."""
_FOLDERS = *_SEARCH_FOLDERS, "checkpoints"


def fingerprints_path(cache_folder: str, key: str) -> str:
    """Where `blame` keeps the checksums of a session's edits."""
    return f"{cache_folder}/fingerprints/{key}"


def erase_all(cache_folder: str) -> None:
    for name in _FOLDERS:
        _erase_folder(f"{cache_folder}/{name}")


def erase_doubtful_checkpoints(states: list[SourceState]) -> None:
    """A file that has changed without growing was rewritten, whatever samples of it say."""
    for state in states:
        if state.summaries is None and state.has_checkpoint and state.source.size <= state.outdated[0].source.size:
            with suppress(OSError):
                Checkpoint(state.store.cache_folder, identity_of(state.revision)).erase()


def erase_outdated(snapshot: Snapshot, data: IndexData, changed: list[SourceState]) -> None:
    """The filters and words that these sources had before they changed."""
    _erase_filters(snapshot, data, {shard_of(state.revision) for state in changed if state.outdated})
    _erase_words(snapshot, data, {shard_of(state.revision) for state in changed})
    _erase_fingerprints(snapshot, data)


def erase_strays(snapshot: Snapshot, data: IndexData) -> None:
    """Every filter, checkpoint and draft that describes nothing in the stores as they are now."""
    folder = snapshot.cache_folder
    with suppress(OSError):
        for name in set(os.listdir(f"{folder}/checkpoints")).difference(
            *(s.checkpoints for s in data.cache.stores.values())
        ):
            if not name.startswith("."):
                Checkpoint(folder, name).erase()
    if snapshot.settings.sieve:
        _erase_filters(snapshot, data, range(SHARDS))
        _erase_words(snapshot, data, range(SHARDS))
        _erase_fingerprints(snapshot, data)
    else:
        for name in _SEARCH_FOLDERS:
            _erase_folder(f"{folder}/{name}")
    for name in "", *_FOLDERS:
        sweep_drafts(f"{folder}/{name}")


def _erase_filters(snapshot: Snapshot, data: IndexData, numbers: Collection[int]) -> None:
    """A large file that has grown keeps its filters for as long as its checkpoint holds."""
    if not (numbers and os.path.isdir(f"{snapshot.cache_folder}/sieve")):
        return
    is_cached = _key_test(data)
    checkpoints = {id for store in data.cache.stores.values() for id in store.checkpoints.values()}
    for shard in (Shard(snapshot.cache_folder, number) for number in numbers):
        kept = {slot for slot, key in enumerate(shard.keys) if is_cached(key)}
        kept |= {slot for id, slot in shard.directory.checkpoints.items() if id in checkpoints}
        if len(kept) < len(shard.keys):
            from sessctl.index.sieve.writer import keep_only

            with suppress(OSError):
                keep_only(shard, sorted(kept))


def _erase_words(snapshot: Snapshot, data: IndexData, numbers: Collection[int]) -> None:
    if os.path.isdir(folder := words.words_folder(snapshot.cache_folder)):
        is_cached, stores = _key_test(data), data.cache.stores.values()
        checkpoints = {words.checkpoint_key(*pair) for store in stores for pair in store.checkpoints.items()}
        words.erase(folder, lambda key: key in checkpoints or is_cached(key), numbers)


def _erase_fingerprints(snapshot: Snapshot, data: IndexData) -> None:
    is_cached = _key_test(data)
    with suppress(OSError):
        for key in os.listdir(fingerprints_path(snapshot.cache_folder, "")):
            if not (key.startswith(".") or is_cached(key)):
                remove(fingerprints_path(snapshot.cache_folder, key))


def _key_test(data: IndexData) -> Callable[[str], bool]:
    """Whether any store has a summary with that key. Only the shards that are asked about get decoded."""
    stores = [store for store in data.cache.stores.values() if store.packed_summaries]
    return lambda key: any(store.has_summary(key) for store in stores)


def _erase_folder(path: str) -> None:
    if os.path.isdir(path):
        import shutil

        shutil.rmtree(path, ignore_errors=True)
