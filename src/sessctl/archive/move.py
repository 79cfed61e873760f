"""Freeing disk: archiving sessions, then removing their originals."""

import os
import shutil
from contextlib import closing

from sessctl.archive import blobs
from sessctl.archive.add import add
from sessctl.archive.inventory import Inventory, Key
from sessctl.archive.removal import Removal, remove_empty_folders
from sessctl.archive.results import Outcome, RefusalError
from sessctl.base.files import drafting, flush_drive, publish
from sessctl.base.text import plural
from sessctl.index.archive_format.manifest import Blob, folder_of
from sessctl.stores.scan import FileStat, stamp


def dry_run_move(inventory: Inventory, keys: list[Key]) -> list[Outcome]:
    removal = Removal(inventory)

    def measure(family: list[Key]) -> list[Outcome]:
        removal.in_use.refuse_if_open(path for key in family for path in _removable(inventory, key))
        return [_measure(inventory, key) for key in family]

    return removal.by_family(keys, measure)


def move(inventory: Inventory, keys: list[Key]) -> list[Outcome]:
    planned = Removal(inventory).by_family(keys, lambda family: [_measure(inventory, k) for k in family])
    movable = [outcome.key for outcome in planned if outcome.status == "moved"]
    kept = {outcome.key: outcome for outcome in add(inventory, movable)}
    removal = Removal(inventory)  # a session may have been opened while they were copied
    progress = inventory.reporter.progress(f"removing {plural(len(movable), 'original')}", len(movable))

    def remove_family(family: list[Key]) -> list[Outcome]:
        for key in inventory.with_all_they_need(family, inventory.needs):
            if key in inventory.originals and (key not in kept or kept[key].is_failure):
                raise RefusalError(kept[key].reason if key in kept else "it changed just now")
        outcomes = [_measure(inventory, key) for key in family]
        verified = {file[0]: file for key in reversed(family) for file in _verified_files(inventory, key)}
        removal.in_use.refuse_if_open(verified)
        for file in verified.values():
            _remove(file)
        remove_empty_folders(inventory, family, map(os.path.dirname, verified))
        progress.advance(len(family))
        return outcomes

    with closing(progress):
        return removal.by_family(keys, remove_family)


def _removable(inventory: Inventory, key: Key) -> list[str]:
    files = inventory.files_of(key) if key in inventory.originals else {}
    return [path for path, role in files.items() if role != "shared"]


def _measure(inventory: Inventory, key: Key) -> Outcome:
    manifest, size = inventory.manifest(key), sum(map(os.path.getsize, _removable(inventory, key)))
    return Outcome(
        *key, "moved" if key in inventory.originals else "unchanged", size, manifest.stored if manifest else 0
    )


def _verified_files(inventory: Inventory, key: Key) -> list[FileStat]:
    """The stamps of the files, once each is known to be byte for byte what the disk gives back of its copy."""
    paths, manifest, folder = _removable(inventory, key), inventory.manifest(key), folder_of(*key)
    if not paths:
        return []
    flush_drive(folder + ".json")
    kept = [file for version in manifest.versions for file in version.files] if manifest else []
    root, verified = inventory.root_of(key), []
    for path in paths:
        file, relative = stamp(path), os.path.relpath(path, root)
        if not (file and any(_is_copied(path, folder, k.blob) for k in kept if k.exact_path == relative)):
            raise RefusalError(f"{path} changed while it was archived")
        verified.append(file)
    return verified


def _is_copied(path: str, folder: str, blob: Blob) -> bool:
    with open(path, "rb", buffering=0) as original:
        if not blobs.equals(original, blob):
            return False
    if hasattr(os, "posix_fadvise"):  # read it from the disk, not from memory
        with open(f"{folder}/{blob.file}", "rb") as copy:
            os.posix_fadvise(copy.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    blobs.verify(folder, blob)
    return True


def _remove(verified: FileStat) -> None:
    path = verified[0]
    with open(path, "rb") as file:
        if stamp(path) == verified:
            os.unlink(path)
            status = os.fstat(file.fileno())
            if (status.st_size, status.st_mtime_ns) == verified[1:3]:
                return
            with drafting(os.path.dirname(path)) as draft:  # it was written to in that very instant
                shutil.copyfileobj(file, draft)
                publish(draft, path, durable=True, overwrite=False)
    raise RefusalError(f"{path} changed while it was archived")
