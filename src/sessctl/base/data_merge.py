"""Taking the marks, notes and archives of a second data folder into the one in use. The second is left as it is."""

import filecmp
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import json

from sessctl.base.files import DRAFT, exclusively, make_private_folder, replacing


def merge(other: str, folder: str, receipt: str) -> None:
    """It is safe to repeat after a kill. The receipt stops further merges, so what the user removes stays removed."""
    with exclusively(f"{folder}/archive.lock"), exclusively(f"{folder}/marks.lock"):
        if os.path.exists(receipt):
            return
        for name in _files(other):
            _take(Path(other, name), Path(folder, name), name)
        with replacing(receipt, durable=True) as file:
            file.write(os.fsencode(other) + b"\n")


def _files(folder: str) -> Iterator[str]:
    """Each manifest comes after the files that it names."""

    def fail(error: OSError) -> None:
        raise error

    if os.path.lexists(f"{folder}/marks.json"):
        yield "marks.json"
    for part in filter(os.path.lexists, (f"{folder}/notes", f"{folder}/archive")):
        for top, _, names in os.walk(part, topdown=False, onerror=fail, followlinks=True):
            yield from (os.path.relpath(f"{top}/{name}", folder) for name in names if not name.endswith(DRAFT))


def _take(theirs: Path, ours: Path, name: str) -> None:
    if not ours.exists():
        _copy(theirs, ours)
    elif ours.suffix == ".zst" or filecmp.cmp(theirs, ours, shallow=False):  # a blob is named after its content
        return
    elif name.startswith("notes/"):
        _copy(theirs, ours.with_stem(f"{ours.stem}-{zlib.crc32(theirs.read_bytes()):08x}"))
    elif ours.suffix == ".json":
        _join(theirs, ours)


def _copy(theirs: Path, ours: Path) -> None:
    make_private_folder(str(ours.parent))
    if ours.suffix == ".zst":  # never changed in place, so a second name will do
        with suppress(OSError):
            os.link(theirs, ours)
            return
    with theirs.open("rb") as source, replacing(str(ours), durable=True) as file:
        shutil.copyfileobj(source, file)
    shutil.copystat(theirs, ours)  # a note may be dated by its file


def _join(theirs: Path, ours: Path) -> None:
    try:
        new, own = json.decode(theirs.read_bytes()), json.decode(ours.read_bytes())
        if (new["format"], new["version"], own["version"]) != (own["format"], 1, 1):
            raise ValueError
        if "snapshots" in own:
            own["needs"] = sorted({*own["needs"], *new["needs"]})
            snapshots = own["snapshots"] + [s for s in new["snapshots"] if s not in own["snapshots"]]
            own["snapshots"] = sorted(snapshots, key=lambda snapshot: snapshot["saved"])
        else:
            _join_marks(new.get("sessions", {}), own.setdefault("sessions", {}))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise OSError(0, f"it or {ours} is damaged, or of a newer version", str(theirs)) from error
    with replacing(os.path.realpath(ours), durable=True) as file:
        file.write(json.format(json.encode(own)) + b"\n")


def _join_marks(new: dict[str, Any], own: dict[str, Any]) -> None:
    """A name belongs to one session, and a session has one name. A name that cannot be kept becomes a tag."""
    names = {marks.get("name") for marks in own.values()}
    for key, marks in new.items():
        joined, name = own.setdefault(key, {}), marks.get("name")
        if name and name not in names and not joined.get("name"):
            joined["name"] = name
        lost = [name] if name and name != joined.get("name") else []
        joined["tags"] = list(dict.fromkeys([*joined.get("tags", ()), *marks.get("tags", ()), *lost]))
        joined["pinned"] = bool(joined.get("pinned") or marks.get("pinned"))
