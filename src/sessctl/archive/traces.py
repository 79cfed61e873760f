"""Where the text of deleted sessions may stay: in files that are not theirs alone, which sessctl does not change."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterator

from sessctl.archive.delete import Deletion, entry_of
from sessctl.archive.inventory import Inventory, Key, closure
from sessctl.base.paths import all_folders, data_path
from sessctl.index.archive_format.manifest import folder_of
from sessctl.index.snapshot import Store
from sessctl.stores.extra_files import can_name_files

Trace = tuple[str, str]
"""A path, and what it is."""

_LINKED = "a link among its files leads here"
_CHUNK_BYTES = 4 << 20
_NAMED_DEPTH = 2  # further down, a store may hold whole checkouts and plugins


def traces(deletion: Deletion) -> dict[str, str]:
    """By path, what it is. Ask before the files go."""
    inventory, keys = deletion.inventory, list(deletion.files)
    found = [*_in_relatives(inventory, keys), *_in_other_data_folders(keys), *_behind_links(deletion)]
    for provider in dict.fromkeys(provider for provider, _ in keys):
        store, ids = inventory.stores[provider], [id for name, id in keys if name == provider]
        found += [*_in_shared_files(inventory, store, ids), *_named_after(store, ids)]
    going = {entry_of(path) for files in deletion.files.values() for path, *_ in files}
    staying: dict[str, str] = {}
    for path, what in found:
        if entry_of(path) not in going:
            staying.setdefault(path, what)
    return staying


def _in_relatives(inventory: Inventory, keys: list[Key]) -> Iterator[Trace]:
    """Forks, imports and notes repeat some of a session, and so do theirs."""
    related: dict[str, set[str]] = defaultdict(set)
    for key, session in inventory.sessions.items():
        others = [session.parent if session.kind != "subagent" else None]
        if link := inventory.index.cached[key[0]].links.get(key[1]):
            others += [link.copy_of, link.repeated.of if link.repeated else None]
        for other in filter(None, others):
            related[key[1]].add(other)
            related[other].add(key[1])
    ids = set(closure((id for _, id in keys), related.__getitem__))
    titles, going = {inventory.sessions[key].title for key in keys}, set(keys)
    for key, session in inventory.sessions.items():
        copies = inventory.copies.get(key, [])
        has_title = any(not titles.isdisjoint(copy.titles_for_others.values()) for copy in copies)
        if key not in going and (key[1] in ids or has_title):
            what = f"the related {'note' if session.kind == 'note' else 'session'} {session.short}"
            for source in (copy.source for copy in copies):
                yield from ((path, what) for path in (source.path, *(file[0] for file in source.files)))
            if inventory.has_copy(key):
                yield folder_of(*key), f"the archive's copy of {what}"


def _in_other_data_folders(keys: list[Key]) -> Iterator[Trace]:
    for folder in all_folders("data")[1:]:
        for key in keys:
            if os.path.exists(path := folder + folder_of(*key).removeprefix(data_path().rstrip("/"))):
                yield path, "a copy in an earlier data folder"


def _behind_links(deletion: Deletion) -> Iterator[Trace]:
    names: dict[tuple[int, int], list[str]] = defaultdict(list)
    for path in (path for files in deletion.files.values() for path, *_ in files):
        if os.path.islink(path):
            yield os.path.realpath(path), _LINKED
        elif (status := os.stat(path)).st_nlink > 1:
            names[status.st_dev, status.st_ino].append(path)
    for paths in names.values():
        if os.stat(paths[0]).st_nlink > len(paths):
            yield f"another name of {paths[0]}", "a hard link, which find -samefile finds"


def _in_shared_files(inventory: Inventory, store: Store, ids: list[str]) -> Iterator[Trace]:
    """A log with one fixed name may not say whose each prompt is, so it is named unread."""
    what = f"{store.agent.label}'s own record of prompts or titles"
    candidates = [path for path, *_ in store.files if len(inventory.holders.get(path, ())) != 1]
    for root in store.roots:
        for pattern in store.agent.prompt_logs:
            paths = [f"{root}/{name}" for name in sorted(glob.glob(pattern, root_dir=root))]
            if "*" in pattern:
                candidates += paths
            else:
                yield from ((path, what) for path in paths)
    needles = [id.encode() for id in ids]
    yield from ((path, what) for path in dict.fromkeys(candidates) if os.path.isfile(path) and _holds(path, needles))


def _holds(path: str, needles: list[bytes]) -> bool:
    """A doubt counts as yes."""
    overlap, data = max(map(len, needles)), b""
    try:
        with open(path, "rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                data = data[-overlap:] + chunk
                if any(needle in data for needle in needles):
                    return True
    except OSError:
        return True
    return False


def _named_after(store: Store, ids: list[str]) -> Iterator[Trace]:
    """Such as a backup that the person made, or a link in the session's folder. No file is opened."""
    ids = list(filter(can_name_files, ids))
    for root in store.roots if ids and not store.agent.in_projects else ():
        for folder, folders, files in os.walk(root):
            below = folder.removeprefix(root)
            is_named = any(id in below for id in ids)
            for name in (*files, *(name for name in folders if os.path.islink(f"{folder}/{name}"))):
                if (is_named or any(id in name for id in ids)) and not name.endswith(".lock"):
                    path = f"{folder}/{name}"
                    yield (os.path.realpath(path), _LINKED) if os.path.islink(path) else (path, "named after it")
            if below.count("/") >= _NAMED_DEPTH and not is_named:
                folders[:] = [name for name in folders if any(id in name for id in ids)]
