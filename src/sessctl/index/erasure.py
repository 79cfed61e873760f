"""Taking out of the cache what has left the stores."""

import os
from contextlib import suppress

from sessctl.base.files import sweep_drafts
from sessctl.base.folders import cache_path
from sessctl.index.checkpoints import Checkpoint
from sessctl.index.discovery import Item
from sessctl.index.reading import Reading, identity_of, revision_in
from sessctl.index.sieve.shard import SHARDS, Shard, shard_of, sieve_folder


def erase_folder(name: str) -> None:
    import shutil

    shutil.rmtree(cache_path(name), ignore_errors=True)


def erase_doubtful_checkpoints(items: list[Item]) -> None:
    """A file that has changed without growing was rewritten, whatever samples of it say."""
    for item in items:
        if item.readings is None and item.is_resumable and item.source.size <= item.outdated[0].source.size:
            with suppress(OSError):
                Checkpoint(identity_of(item.revision)).erase()


def erase_strays(items: list[Item], *, keep_sieve: bool) -> None:
    """Every filter, checkpoint and draft that describes nothing in the stores as they are now."""
    resumable = [r for item in items for r in item.readings or item.outdated if r.checkpoint]
    with suppress(OSError):
        for name in set(os.listdir(cache_path("checkpoints"))) - {identity_of(r.revision) for r in resumable}:
            if not name.startswith("."):
                Checkpoint(name).erase()
    if not keep_sieve:
        erase_folder("sieve")
    elif os.path.isdir(cache_path("sieve")):
        with suppress(OSError):
            _erase_filters({item.revision for item in items}, {reading.checkpoint for reading in resumable})
    for folder in "", "sieve", "checkpoints":
        sweep_drafts(cache_path(folder))


def erase_outdated(old: Reading, new: Reading) -> None:
    """The filters of one session that has grown, unless its checkpoint still vouches for them."""
    if not (old.checkpoint and old.checkpoint == new.checkpoint):
        shard = Shard(sieve_folder(), shard_of(old.key))
        _keep_only(shard, {slot for slot, key in enumerate(shard.keys) if identity_of(key) != identity_of(old.key)})


def _erase_filters(revisions: set[str], checkpoints: set[str]) -> None:
    for number in range(SHARDS):
        shard = Shard(sieve_folder(), number)
        kept = {slot for slot, key in enumerate(shard.keys) if revision_in(key) in revisions}
        _keep_only(shard, kept | {slot for id, slot in shard.directory.checkpoints.items() if id in checkpoints})


def _keep_only(shard: Shard, slots: set[int]) -> None:
    if len(slots) < len(shard.keys):
        from sessctl.index.sieve.writer import ShardWriter

        writer = ShardWriter(shard)
        for slot in sorted(slots):
            writer.keep_slot(slot)
        writer.commit()
