"""Which folders and sessions belong to a repository, going by git's files and by what transcripts recorded."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

from sessctl.base.errors import SessctlError
from sessctl.base.path_names import composed, lies_in, part_below
from sessctl.base.repositories import AGENTS_WORKTREES, checkout_root, checkouts, remotes
from sessctl.index.index import Index
from sessctl.index.session import Session

_AGENTS_WORKTREE = f"^{AGENTS_WORKTREES}[^/]+(?:/|$)"


class Project:
    """A repository with all its worktrees."""

    def __init__(self, root: str) -> None:
        folders = checkouts(root)
        self.root, self.name = root, os.path.basename(folders[0])
        self.folders = {*folders, *map(os.path.realpath, folders)}
        """The top of each."""

    @cached_property
    def remotes(self) -> set[str]:
        return remotes(self.root)

    def holds(self, path: str) -> bool:
        return any(lies_in(path, folder) for folder in self.folders)

    def relative(self, path: str) -> str | None:
        """From the top of whichever worktree holds it, even a deleted one in a folder such as `.claude/worktrees`."""
        top = max((folder for folder in self.folders if lies_in(path, folder)), key=len, default=None)
        return None if top is None else re.sub(_AGENTS_WORKTREE, "", composed(part_below(path, top) or ""))

    def learn_folders(self, index: Index, sessions: Iterable[Session]) -> None:
        """Add the worktrees that sessions reached through a link, and deleted ones whose transcripts name this."""
        by_commit: dict[str, set[str]] = {}
        for (cwd, _), session in {(s.cwd or "", s.provider): s for s in sessions}.items():
            if not cwd.startswith("/") or "\0" in cwd or self.holds(cwd):
                continue
            if os.path.isdir(cwd):
                if (top := checkout_root(cwd)) and os.path.realpath(top) in self.folders:
                    self.folders.add(top)
                continue
            hints = index.summary(session).hints
            if hints.get("remote") in self.remotes:
                self.folders.add(self.top_of_deleted(cwd))
            elif hints.get("commit") and not hints.get("remote"):
                by_commit.setdefault(hints["commit"], set()).add(cwd)
            self.learn_worktree(index, session, hints)
        for commit in self._own_commits(list(by_commit)):
            self.folders.update(map(self.top_of_deleted, by_commit[commit]))

    def learn_worktree(self, index: Index, session: Session, hints: dict[str, str]) -> None:
        if hints.get("worktree") and self.holds(index.relocated(hints.get("checkout", ""), session)):
            self.folders.add(index.relocated(hints["worktree"], session))

    def _own_commits(self, commits: list[str]) -> list[str]:
        if not commits:
            return []
        from sessctl.changes.git import Git

        try:
            return Git(self.root).existing(commits)
        except SessctlError:  # without git, these worktrees stay unknown
            return []

    def top_of_deleted(self, cwd: str) -> str:
        """A session may have run in a subfolder, which is known by having its like in this checkout."""
        parts = cwd.split("/")
        for count in range(2, len(parts)):
            top = "/".join(parts[:count])
            is_named_alike = parts[count:] == [self.name]  # as a Python project's package is
            if not (os.path.exists(top) or is_named_alike) and os.path.isdir("/".join([self.root, *parts[count:]])):
                return top
        return cwd
