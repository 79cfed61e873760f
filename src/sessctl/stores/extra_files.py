"""A session's extra files: those that are named after it, or that lie in a folder named after it."""

import os
from collections import defaultdict
from collections.abc import Iterator

from sessctl.base.files import DRAFT
from sessctl.base.path_names import is_within

_LEAST_ID_LENGTH = 12  # a shorter id, or one without a digit, could be any folder's name


def can_name_files(id: str) -> bool:
    return len(id) >= _LEAST_ID_LENGTH and any(map(str.isdigit, id)) and "/" not in id


class ExtraFiles:
    def __init__(self) -> None:
        self._by_stem: dict[str, dict[str, list[str]]] = {}

    def of(self, id: str, path: str, root: str) -> Iterator[str]:
        """Regular files only: a link may lead anywhere."""
        if not can_name_files(id):
            return
        is_found = False
        while path != root and is_within(path, root):
            folder, name = os.path.split(path)
            stem = name.partition(".")[0]
            # Above that, a name that only ends in the id is a project's, whose directory was named after the session.
            if stem == id or (stem.endswith(id) and not is_found):
                is_found = True
                for sibling in self._listing(folder).get(stem, ()):
                    yield from (file for file in regular_files(f"{folder}/{sibling}") if not _is_lock(file, id))
            path = folder

    def _listing(self, folder: str) -> dict[str, list[str]]:
        """The names in a folder by their stems. They are cached, since thousands of sessions may share a folder."""
        if folder not in self._by_stem:
            names = defaultdict(list)
            for name in sorted(os.listdir(folder)):
                names[name.partition(".")[0]].append(name)
            self._by_stem[folder] = names
        return self._by_stem[folder]


def _is_lock(path: str, id: str) -> bool:
    """A client's lock is left out: once restored, it would claim a session that nobody has open."""
    return path.endswith(".lock") and os.path.basename(path).startswith((f"{id}.", "inuse."))


def regular_files(path: str) -> Iterator[str]:
    if os.path.islink(path):
        return
    if os.path.isfile(path):
        yield path
    elif os.path.isdir(path):
        for name in sorted(os.listdir(path)):
            if not name.endswith(DRAFT):
                yield from regular_files(f"{path}/{name}")
