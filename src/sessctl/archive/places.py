"""Where a file of the archive may be put back."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import takewhile

from sessctl.archive.inventory import Inventory, Key
from sessctl.archive.results import RefusalError
from sessctl.base.path_names import is_within
from sessctl.base.times import to_local, to_utc
from sessctl.index.archive_format.conversation import about
from sessctl.index.archive_format.manifest import Blob, Version, folder_of
from sessctl.index.snapshot import Store
from sessctl.index.summary import Summary


def root_for(store: Store, recorded: str) -> str:
    """Always one of the agent's roots here. For an archive from another machine, the one most like its own."""
    if not store.looked_in:
        raise RefusalError(f"{store.agent.label} has no folder in the settings")
    return max(store.looked_in, key=lambda root: _shared_ending(root.split("/"), recorded.split("/")))


def _shared_ending(parts: list[str], others: list[str]) -> int:
    """How many parts two paths have in common at their ends."""
    return sum(parts[-count:] == others[-count:] for count in range(1, len(parts) + 1))


def missing_places(store: Store, key: Key, version: Version) -> dict[str, Blob]:
    """Where each file goes that is not there. A file that is there needs no check, since it is not touched."""
    root = root_for(store, version.root)
    own = cache(partial(_folder_when_archived, key, version))
    files = [file for file in version.files if not _is_there(store, key[1], root, file.exact_path)]
    return {_place(store, key[1], root, file.exact_path, own): file.blob for file in files}


def require_restorable(inventory: Inventory, key: Key, original: Summary) -> None:
    """Refuses a session with a file that could not be put back where it is."""
    root, session = inventory.root_of(key, original), inventory.sessions[key]
    parent = session.parent if session.kind == "subagent" else None
    own = partial(_own_folder, os.path.relpath(original.source.path, root), parent)
    for path in inventory.files_of(key, original):
        _place(inventory.store_of(key), key[1], root, os.path.relpath(path, root), own)


def _is_there(store: Store, id: str, root: str, relative: str) -> bool:
    return _is_among_sessions(store, id, relative) and os.path.lexists(f"{root}/{relative}")


def _is_among_sessions(store: Store, id: str, relative: str) -> bool:
    parts = relative.split("/")
    if "\0" in relative or {"", ".", ".."}.intersection(parts):
        return False
    patterns = [top.partition("{")[0] + "*" if "*" in top else top for top in _top_names(store)]
    is_flat = any("*" in pattern for pattern in patterns)
    return any(fnmatchcase(parts[0], top) for top in patterns) or (is_flat and parts[0].partition(".")[0].endswith(id))


def _top_names(store: Store) -> set[str]:
    """The folders and files directly below a root that the agent's sessions are in."""
    return {pattern.partition("/")[0] for pattern in store.agent.watch}


def _place(store: Store, id: str, root: str, relative: str, own_folder: Callable[[], list[str]]) -> str:
    """A link may lead out of the store only if it is one of the store's top folders, or one that the session lay in."""
    refusal = f"the path {relative!r} leads out of the sessions in {root}"
    if not _is_among_sessions(store, id, relative):
        raise RefusalError(refusal)
    folders = relative.split("/")[:-1]
    boundary = os.path.realpath(root)
    for depth in range(1, len(folders) + 1):
        folder = os.path.join(root, *folders[:depth])
        if not is_within(real := os.path.realpath(folder), boundary):
            if not ((depth == 1 and folders[0] in _top_names(store)) or folders[:depth] == own_folder()[:depth]):
                raise RefusalError(f"{refusal}; to go on, remove the link {folder}")
            boundary = real
        elif depth == 1 and folders[0] in _top_names(store):
            boundary = real
    return f"{root}/{relative}"


def _own_folder(main_file: str, parent: str | None) -> list[str]:
    """The folders down to a session's main file; for a subagent, only those above its parent's."""
    return list(takewhile(lambda name: not (parent and parent in name), main_file.split("/")[:-1]))


def _folder_when_archived(key: Key, version: Version) -> list[str]:
    """The conversation tells, since it is the manifest's paths that are being checked."""
    session = about(f"{folder_of(*key)}/{version.conversation.file}")
    if session is None:
        return []
    parent = session.parent if session.kind == "subagent" else None
    if session.path:
        return _own_folder(session.path.removeprefix(version.root + "/"), parent)
    # Copies from version 0.1.0 have no path. Most agents name the folder after the directory or the day.
    top, *below = _own_folder(version.files[-1].path, parent) or [""]
    created = to_utc(session.created)
    day = to_local(created).strftime("%Y/%m/%d").split("/") if created else []
    directory = _letters(session.cwd) if session.cwd else None
    return [top, *takewhile(lambda name: name in day or _letters(name) == directory, below)]


def _letters(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)
