"""Telling the edited files that a path, a folder or a glob stands for."""

import os
import re
from fnmatch import translate
from functools import lru_cache

from sessctl.base.errors import SessctlError
from sessctl.base.path_names import composed, ignores_case, is_windows_path, is_within, part_below
from sessctl.base.repositories import checkout_root, working_directory
from sessctl.base.systems import local_path
from sessctl.changes.project import Project


class PathPattern:
    """One that starts with `/`, `./`, `../` or `~` names a place. Any other is also the last parts of a path."""

    def __init__(self, text: str) -> None:
        if not text:  # an unset variable must not choose every session
            raise SessctlError("the path is empty; give a file, a folder or a glob")
        text = local_path(text)
        is_place = text.startswith(("/", "./", "../", "~")) or is_windows_path(text) or text in (".", "..")
        self._tail = None if is_place else composed(os.path.normpath(text))
        text = os.path.expanduser(text)
        here = "" if os.path.isabs(text) or is_windows_path(text) else working_directory()
        whole = os.path.normpath(os.path.join(here, text))
        real = whole if is_windows_path(whole) else os.path.realpath(whole)
        self._places = set(map(composed, (whole, real)))
        root = None if is_windows_path(whole) else checkout_root(real)
        self.project = Project(root) if root else None
        self._relative = self.project and self.project.relative(real)
        self._is_glob = bool(re.search(r"[*?\[]", text))

    def matches(self, path: str, cwd: str | None) -> bool:
        """`cwd` is the session's. Folders above it do not count, or `src` would find all of ~/src."""
        path, any_case = composed(path), ignores_case(path)

        def covers(pattern: str, path: str) -> bool:
            """A name such as `[id].tsx` is first taken as it is."""
            if any_case:
                pattern, path = pattern.lower(), path.lower()
            return is_within(path, pattern) or (self._is_glob and bool(_compiled(pattern).match(path)))

        if any(covers(place, path) for place in self._places):
            return True
        relative = self.project and self.project.relative(path)
        if relative and self._relative is not None and covers(f"/{self._relative}", f"/{relative}"):
            return True
        if self._tail is None:
            return False
        parts = path.split("/")
        below = part_below(path, cwd) if cwd else None
        first = 0 if below is None else max(len(parts) - below.count("/") - 2, 0)
        ending = "/".join(parts[-self._tail.count("/") - 1 :])
        if (ending.lower() == self._tail.lower()) if any_case else (ending == self._tail):
            return True
        return any(covers(self._tail, "/".join(parts[start:])) for start in range(first, len(parts)))


@lru_cache
def _compiled(glob: str) -> re.Pattern[str]:
    """As in git, `*` also matches `/`. `**/` may stand for no folder, and a folder that matches counts whole."""
    forms = {glob, glob.replace("**/", "")}
    return re.compile("|".join(translate(form + end) for form in forms for end in ("", "/*")))
