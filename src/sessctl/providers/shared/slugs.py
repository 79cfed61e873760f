"""From the dashed name under which an agent files a folder back to the folder.

Dashes stand for slashes and other characters alike, so a slug is only matched against folders
that are known or exist, and never turned into a path.
"""

import os
import re
from collections.abc import Iterable

from sessctl.base.path_names import composed, with_slashes
from sessctl.base.systems import is_guarded

_MOST_FOLDERS_LISTED = 200
_LONGEST_FOLDER = 1024  # well above what a slug can stand for, since it is a file's name


def folder_among(slug: str, folders: Iterable[str]) -> str | None:
    """The one folder that fits the slug."""
    fitting = {folder for folder in folders if _loose(folder) == _loose(slug)}
    if len(fitting) > 1:
        fitting = {folder for folder in fitting if _dashed(folder) == _dashed(slug)}
    return fitting.pop() if len(fitting) == 1 else None


def folder_on_disk(slug: str) -> str | None:
    wanted, waiting = _loose(slug), ["/"]
    found: list[str] = []
    for _ in range(_MOST_FOLDERS_LISTED if wanted else 0):
        if not waiting:
            return folder_among(slug, found)
        if is_guarded(folder := waiting.pop()):
            continue
        try:
            with os.scandir(folder) as entries:
                below = [e.path for e in entries if f"{wanted}-".startswith(f"{_loose(e.path)}-") and e.is_dir()]
        except OSError:
            continue
        found += below
        waiting += below
    return None


def ancestors(path: str) -> list[str]:
    """A path and the folders above it, as far as a slug could name them."""
    path = with_slashes(path)
    return [path[: match.end()] for match in re.finditer("/[^/]+", path) if match.end() <= _LONGEST_FOLDER]


def _dashed(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", composed(path)).lstrip("-")


def _loose(path: str) -> str:
    return re.sub("[^a-z0-9]+", "-", composed(path).lower()).strip("-")
