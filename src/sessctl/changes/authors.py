"""The sessions that may have written a repository's code, with their fingerprints."""

import os
from functools import cache
from typing import Literal

from msgspec import Struct

from sessctl.base.console import Reporter
from sessctl.base.errors import SessctlError
from sessctl.base.path_names import comparable, is_same_path, lies_in, part_below, with_tilde
from sessctl.base.repositories import checkout_root, remotes
from sessctl.base.times import to_seconds
from sessctl.changes.fingerprints import Fingerprints, Written, fingerprints_of, seconds, unpacked
from sessctl.changes.git import Commit
from sessctl.changes.project import Project
from sessctl.index.index import Index
from sessctl.index.session import Session

CLOCK_SLACK = 5
"""Seconds by which an edit may seem later than its commit, whose time has no fraction."""
COMMAND_SLACK = 60
"""Seconds by which a commit may lie outside the command that made it."""
_RECENT_SECONDS = 24 * 3600


class Author(Struct, eq=False):
    """A session or a subagent."""

    session: Session
    root: Session
    """The session itself, or the one that the subagent worked for."""
    fingerprints: Fingerprints


class Authors:
    def __init__(self, authors: list[Author], project: Project) -> None:
        self.all, self._project = authors, project
        self._edits = [(author, written) for author in authors for written in author.fingerprints.written]
        self._commands = sorted((e for e in self._edits if e[1].words or e[1].is_generated), key=lambda e: e[1].time)

    def edits(self, lines: set[int]) -> list[tuple[Author, Written]]:
        """Those that added or removed a line with one of these checksums."""
        return [edit for edit in self._edits if not lines.isdisjoint(unpacked(edit[1].added + edit[1].removed))]

    def may_be_in(self, written: Written, commit: Commit, path: str, *, is_new_file: bool) -> bool:
        """Whether an edit can have reached that file of a commit. It may have been moved or renamed on the way."""
        if written.time > commit.committed + CLOCK_SLACK:
            return False
        is_named_alike = written.is_of(os.path.basename(path))
        if not written.path or not (is_named_alike or (is_new_file and _is_recent(written, commit))):
            return is_named_alike
        own = self._project.relative(written.path)
        if own is None:
            return comparable(written.path).endswith(comparable(f"/{path}"))
        return is_same_path(own, path) or not os.path.lexists(os.path.join(self._project.root, own))

    def rewriting_commands(self, commit: Commit, path: str) -> list[tuple[Author, Written]]:
        """Those that may have replaced or generated text in that file of a commit, the latest last.

        One that does not name the file counts only if its session was still going at the commit.
        """

        def applies(author: Author, written: Written) -> bool:
            is_going = commit.authored <= seconds(author.root.updated) + COMMAND_SLACK
            if written.is_of(os.path.basename(path)):
                return is_going or not written.is_generated
            return is_going and written.is_of("*")

        return [edit for edit in self._commands if _is_recent(edit[1], commit) and applies(*edit)]


def _is_recent(written: Written, commit: Commit) -> bool:
    return any(-CLOCK_SLACK <= time - written.time <= _RECENT_SECONDS for time in (commit.authored, commit.committed))


def precedence(author: Author, written: Written, commit: Commit) -> tuple[bool, float, bool]:
    """Of edits that added the same line, the last before the author's date wins, and a session over its fork."""
    return written.time <= commit.authored + CLOCK_SLACK, written.time, author.root.kind != "fork"


def project_at(folder: str) -> Project:
    if not (root := checkout_root(folder)):
        raise SessctlError(f"{with_tilde(folder)} is in no git repository; ls --file PATH needs none")
    return Project(root)


def find_authors(
    index: Index, project: Project, commits: list[Commit], paths: set[str], reporter: Reporter, *, save: bool
) -> Authors:
    """Of sessions begun before the commits, which changed these paths. Those of other projects are not read."""
    latest = to_seconds(max(commit.committed for commit in commits) + CLOCK_SLACK) or "9999"
    sessions = list(index.sessions())
    rows = [row for row, session in enumerate(sessions) if session.created <= latest and session.kind != "note"]
    project.learn_folders(index, (sessions[row] for row in rows))
    spans = {
        (to_seconds(time - _RECENT_SECONDS) or "", to_seconds(time + CLOCK_SLACK) or "")
        for commit in commits
        for time in (commit.authored, commit.committed)
    }
    relation = cache(lambda cwd: _relation(cwd, project))

    def is_worth_reading(session: Session) -> bool:
        if relation(session.cwd) == "unknown":
            return any(session.updated >= start and session.created <= end for start, end in spans)
        return relation(session.cwd) != "other"

    rows = [row for row in rows if is_worth_reading(sessions[row])]
    transcripts = [index.transcript(sessions[row]) for row in rows]
    found = fingerprints_of(transcripts, reporter, save=save and index.settings.sieve)
    authors = []
    for row, transcript, fingerprints in zip(rows, transcripts, found, strict=True):
        project.learn_worktree(index, transcript.session, transcript.summary.hints)
        for written in fingerprints.written:
            written.path = index.relocated(written.path, transcript.session)
        cwd = sessions[row].cwd
        if relation(cwd) != "own" and not _fits(fingerprints, cwd, project, paths):
            fingerprints.written = [written for written in fingerprints.written if project.holds(written.path)]
        authors.append(Author(sessions[row], sessions[index.root_rows[row]], fingerprints))
    return Authors(authors, project)


def _relation(cwd: str | None, project: Project) -> Literal["own", "likely", "unknown", "other"]:
    """Another clone is its own. A folder above the repository is likely, and so is one of its name that is gone."""
    if not cwd:
        return "unknown"
    if project.holds(cwd):
        return "own"
    if not os.path.isdir(cwd):
        return "likely" if project.name in cwd.split("/") else "unknown"
    if lies_in(project.root, cwd):
        return "likely"
    top = checkout_root(cwd)
    return "own" if top and not project.remotes.isdisjoint(remotes(top)) else "other"


def _fits(fingerprints: Fingerprints, cwd: str | None, project: Project, known: set[str]) -> bool:
    """Whether a folder that is gone was this repository: half the files edited in it have their like here."""
    if not cwd or os.path.isdir(cwd):
        return False
    top = project.top_of_deleted(cwd)
    paths = {path for written in fingerprints.written if (path := part_below(written.path, top))}
    return 2 * sum(path in known or os.path.lexists(f"{project.root}/{path}") for path in paths) >= max(len(paths), 1)
