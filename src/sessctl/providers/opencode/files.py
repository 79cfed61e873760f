"""The JSON files of versions up to 1.1, turned into rows so that one reader serves every generation.

There are too many of them to stamp on every command. But a session's own file is rewritten after each step, and the
folder of its messages changes with each new one.
"""

import os
from collections.abc import Iterator

from sessctl.providers.shared.lookups import object_at, text_at
from sessctl.providers.shared.records import read_optional
from sessctl.stores.files import StoreError
from sessctl.stores.jsonl import Json, read_json
from sessctl.stores.scan import FileStat, Finder


def sessions_in_files(files: list[FileStat]) -> Iterator[tuple[str, str, tuple[int, ...]]]:
    """For each: its file, its id, and its state, which starts with the file's mtime."""
    stamps = {path: (mtime, size, ctime) for path, size, mtime, ctime in files}
    for path, stamp in stamps.items():
        root, found, _ = path.rpartition("/storage/session/")
        if found and path.endswith(".json"):
            id = os.path.basename(path).removesuffix(".json")
            yield path, id, stamp + stamps.get(f"{root}/storage/message/{id}", ())


def records_in_files(path: str) -> Iterator[Json]:
    """The files in the shape of the rows that later versions made of them."""
    storage, id = path.rpartition("/session/")[0], os.path.basename(path).removesuffix(".json")
    session = object_at(read_json(path))
    project = f"{storage}/project/{os.path.basename(os.path.dirname(path))}.json"
    directory = session.get("directory") or text_at(read_optional(project), "worktree")
    yield session | {
        "table": "session",
        "directory": directory if session.get("directory") or directory != "/" else None,  # the global project's
        "parent_id": session.get("parentID"),
        **{f"time_{name}": time for name, time in object_at(session, "time").items()},
    }
    messages = list(_documents(f"{storage}/message/{id}", "message"))
    for message in sorted(messages, key=_created):
        yield message
        yield from _documents(f"{storage}/part/{message['id']}", "part")


def _documents(folder: str, table: str) -> Iterator[Json]:
    finder = Finder()
    finder.find(folder, "*.json")
    for path, *_ in sorted(finder.files):
        try:
            data = read_json(path)
        except (OSError, StoreError):
            data = None  # which the reader counts as skipped
        yield {"table": table, "id": os.path.basename(path).removesuffix(".json"), "data": data}


def _created(message: Json) -> float:
    try:
        return float(message["data"]["time"]["created"])
    except (TypeError, LookupError, ValueError):
        return 0
