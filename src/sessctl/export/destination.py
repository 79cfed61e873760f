"""Writing a document to a path that the user named."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from sessctl.base.errors import SessctlError
from sessctl.base.files import replacing
from sessctl.base.path_names import with_tilde
from sessctl.base.paths import data_path
from sessctl.providers.registry import all_agents
from sessctl.settings.settings import load_settings

_WORK_FOLDER = "worktrees"
"""Agents keep checkouts here, below their own folder. These are the user's to write in."""


def require_free(*paths: str, force: bool, sources: Iterable[str] = ()) -> None:
    """Raise unless every path may be written. `sources` are the transcripts being read, which may lie anywhere."""
    being_read = set(map(_identity, sources))
    stores = {_identity(folder): f"{with_tilde(folder)}, {whose}" for folder, whose in _store_folders()}
    for path in paths:
        if os.path.isfile(path) and _identity(path) in being_read:
            raise SessctlError(f"{path} is the agent's own file, which sessctl never changes")
        _require_outside(stores, path)
        if os.path.isfile(path) and not force:
            raise SessctlError(f"{path} exists; add --force to overwrite it")


def write_document(path: str, chunks: Iterable[bytes]) -> int:
    """Returns its size. A file is replaced only once the document is complete."""
    is_device = os.path.exists(path) and not os.path.isfile(path)
    with open(path, "wb") if is_device else replacing(os.path.realpath(path)) as file:
        return sum(map(file.write, chunks))


def _require_outside(stores: dict[object, str], path: str) -> None:
    if os.path.isfile(path) and (store := stores.get(_identity(path))):
        raise SessctlError(f"{path} is {store}; write somewhere else")
    for spelling in Path(os.path.abspath(path)), Path(os.path.realpath(path)):
        for below, folder in zip((spelling, *spelling.parents), spelling.parents, strict=False):
            store = stores.get(_identity(str(folder)))
            if store and below.name != _WORK_FOLDER:
                raise SessctlError(f"{path} lies in {store}; write somewhere else")


def _store_folders() -> Iterator[tuple[str, str]]:
    """Each folder with its owner. Agents that are turned off count, and so do their default folders."""
    settings = load_settings()
    for agent in all_agents():
        whose = f"the store of {agent.label}"
        for root in {*agent.default_roots(), *settings.roots(agent)}:
            if agent.in_projects:  # the folder is the user's, and only these files are the agent's
                yield from ((os.path.join(root, name), whose) for name in agent.watch)
                continue
            yield root, whose
            parts = (os.path.join(root, pattern.partition("/")[0]) for pattern in agent.watch)
            yield from ((part, whose) for part in parts if os.path.islink(part))  # moved to another disk
    yield data_path(), "sessctl's own data"


def _identity(path: str) -> object:
    """The same for every spelling, even on a file system that ignores case."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
