"""The filters that several commands share: their flags, and what each keeps."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from datetime import date
from typing import TYPE_CHECKING, Annotated, TypedDict

from sessctl.base.console import Reporter
from sessctl.base.errors import SessctlError
from sessctl.base.path_names import is_windows_path
from sessctl.base.systems import local_path
from sessctl.base.text import split_at_commas
from sessctl.index.index import Index
from sessctl.index.session import HIDDEN_KINDS, STATES, Session
from sessctl.providers.registry import agent_named
from sessctl.selection.resolve import find_session, hidden_by, in_this_project, is_in

if TYPE_CHECKING:
    from typer import Option

Test = Callable[[Session], bool]


class Filters:
    provider: Annotated[list[str], Option("-p", "--provider", metavar="NAME", help="Of this agent; repeatable.")] = []
    dir: Annotated[
        str | None,
        Option(
            "-d", "--dir", metavar="PATH", help="In this directory or below; a bare word matches any part of a path."
        ),
    ] = None
    here: Annotated[bool, Option("--here", help="Of this repository, its worktrees included.")] = False
    has_dir: Annotated[bool, Option("--has-dir", help="Whose directory is known.")] = False
    no_dir: Annotated[bool, Option("--no-dir", help="Whose directory is not known.")] = False
    since: Annotated[
        str | None,
        Option("--since", metavar="WHEN", help="Active since 90m, 7d, today, monday, 2026-12-01 or an ISO time."),
    ] = None
    until: Annotated[str | None, Option("--until", metavar="WHEN", help="Begun by then; a day counts whole.")] = None
    branch: Annotated[str | None, Option("-b", "--branch", metavar="GLOB", help="That were on this branch.")] = None
    file: Annotated[
        str | None, Option("--file", metavar="PATH", help="That changed this file, folder or glob, in any worktree.")
    ] = None
    commit: Annotated[
        str | None, Option("--commit", metavar="REV", help="That wrote or made this commit of this repository.")
    ] = None
    tag: Annotated[list[str], Option("-t", "--tag", metavar="TAG", help="With this tag; repeatable.")] = []
    pinned: Annotated[bool, Option("--pinned", help="That are pinned.")] = False
    archived: Annotated[bool, Option("--archived", help="Archived by sessctl or by the agent.")] = False
    live: Annotated[bool, Option("--live", help="That an agent has open now.")] = False
    state: Annotated[
        list[str], Option("--state", metavar="STATE", help="That are working, waiting, idle or unfinished; repeatable.")
    ] = []
    scripted: Annotated[bool, Option("--scripted", help="That a program began with a single prompt.")] = False
    no_scripted: Annotated[bool, Option("--no-scripted", help="All but those.")] = False
    parent: Annotated[str | None, Option("--parent", metavar="ID", help="The forks and subagents of a session.")] = None
    pr: Annotated[int | None, Option("--pr", metavar="N", help="Linked to this pull request.")] = None
    hidden: Annotated[bool, Option("--hidden", help="Add subagents, empty sessions and what the settings hide.")] = (
        False
    )

    obeys_hide_settings = True
    """No flag. A command that must miss no session, as when it archives, clears it."""

    @property
    def subagents_apart(self) -> bool:
        """Whether a search gives subagents as results of their own. Otherwise their matches count for the parent."""
        return self.hidden or self.parent is not None


class FilterArguments(TypedDict, total=False):
    """The same filters as keyword arguments of `History`."""

    provider: str | list[str]
    dir: str | os.PathLike[str] | None
    here: bool
    has_dir: bool
    no_dir: bool
    since: str | date | None
    until: str | date | None
    branch: str | None
    file: str | os.PathLike[str] | None
    commit: str | None
    tag: str | list[str]
    pinned: bool
    archived: bool
    live: bool
    state: str | list[str]
    scripted: bool
    no_scripted: bool
    parent: str | None
    pr: int | None
    hidden: bool


def filters_from(arguments: FilterArguments) -> Filters:
    filters = Filters()
    for name, value in arguments.items():
        if name not in Filters.__annotations__:
            raise TypeError(f"there is no filter {name!r}; choose from {', '.join(Filters.__annotations__)}")
        if isinstance(value, date):
            value = value.isoformat()
        elif isinstance(value, os.PathLike):
            value = os.path.abspath(os.path.expanduser(value))
        if value is not None:
            setattr(filters, name, [value] if isinstance(value, str) and getattr(Filters, name) == [] else value)
    return filters


def narrows(filters: Filters) -> bool:
    """Whether any filter is given that leaves sessions out."""
    names = Filters.__annotations__.keys() - {"hidden"}
    return any(getattr(filters, name) is not False and getattr(filters, name) not in (None, []) for name in names)


def hides(filters: Filters, index: Index) -> bool:
    """Whether the settings leave sessions out."""
    is_set = bool(index.settings.hidden_dirs) or index.settings.hides_scripted
    return is_set and filters.obeys_hide_settings and not filters.hidden and filters.parent is None


def session_test(filters: Filters, index: Index) -> Test:
    tests = list(_tests(filters, index))
    return lambda session: all(test(session) for test in tests)


def _tests(filters: Filters, index: Index) -> Iterator[Test]:
    if filters.parent is not None:
        parent = find_session(index, filters.parent)
        yield lambda s: s.parent == parent.id and s.provider == parent.provider
    elif not filters.hidden:
        yield lambda s: s.kind not in HIDDEN_KINDS
    if hides(filters, index):
        is_hidden = hidden_by(
            index.settings.hidden_dirs, scripted=index.settings.hides_scripted and not filters.scripted
        )
        yield lambda s: not is_hidden(s)
    if filters.provider:
        providers = {agent_named(name).name for name in split_at_commas(filters.provider)}
        yield lambda s: s.provider in providers
    yield from _place_tests(filters)
    yield from _time_tests(filters)
    yield from _state_tests(filters)
    if filters.pr is not None:
        yield lambda s: filters.pr in index.summary(s).detail.pull_requests
    if filters.file is not None:
        yield _file_test(filters.file, index)
    if filters.commit is not None:
        from sessctl.changes.commits import sessions_of_commit

        found = {(s.provider, s.id) for s in sessions_of_commit(index, filters.commit, Reporter())}
        yield lambda s: (s.provider, s.id) in found


def _place_tests(filters: Filters) -> Iterator[Test]:
    if filters.dir == "":  # an unset variable must not choose every session, least of all for archive --move
        raise SessctlError("--dir is empty; give a directory, or a part of its path")
    if filters.has_dir and filters.no_dir:
        raise SessctlError("--has-dir does not go with --no-dir")
    if filters.here:
        yield in_this_project()
    folder = filters.dir and local_path(filters.dir)
    if folder and (folder.startswith(("/", ".", "~")) or is_windows_path(folder)):
        folders = _spellings(folder)
        yield lambda s: is_in(s, folders)
    elif filters.dir is not None:
        from sessctl.base.folding import fold

        part = fold(filters.dir.replace("\\", "/").rstrip("/"))
        yield lambda s: part in fold((s.cwd or "").replace("\\", "/"))
    if filters.has_dir:
        yield lambda s: s.cwd is not None
    if filters.no_dir:
        yield lambda s: s.cwd is None
    if (glob := filters.branch) is not None:
        from fnmatch import fnmatchcase

        yield lambda s: any(fnmatchcase(branch, glob) for branch in s.branches)


def _time_tests(filters: Filters) -> Iterator[Test]:
    if filters.since is None and filters.until is None:
        return
    from sessctl.selection.when import parse_when

    since = "" if filters.since is None else parse_when(filters.since, end_of_day=False)
    until = "9999" if filters.until is None else parse_when(filters.until, end_of_day=True)
    if since > until:
        raise SessctlError(f"--since {filters.since} is later than --until {filters.until}; swap them")
    yield lambda s: s.updated >= since and s.created <= until


def _state_tests(filters: Filters) -> Iterator[Test]:
    if filters.tag:
        tags = set(split_at_commas(filters.tag))
        yield lambda s: tags.issubset(s.tags) or set(filters.tag).issubset(s.tags)  # a note's own tag may hold a comma
    if filters.pinned:
        yield lambda s: s.pinned
    if filters.archived:
        yield lambda s: s.archived
    if filters.live:
        yield lambda s: s.live
    if filters.state:
        states = set(map(_state_named, split_at_commas(filters.state)))
        yield lambda s: s.state in states
    if filters.scripted and filters.no_scripted:
        raise SessctlError("--scripted does not go with --no-scripted")
    if filters.scripted or filters.no_scripted:
        yield lambda s: s.scripted == bool(filters.scripted)


def _state_named(name: str) -> str:
    if name not in STATES:
        from sessctl.base.typos import suggest

        raise SessctlError(f"there is no state {name!r}; {suggest(name, STATES)}")
    return name


def with_words(words: list[str]) -> Test:
    from sessctl.base.folding import fold

    folded = list(map(fold, words))

    def test(session: Session) -> bool:
        text = fold("\n".join([session.title or "", session.cwd or "", *session.branches, *session.tags]))
        return all(word in text for word in folded)

    return test


def _file_test(name: str, index: Index) -> Test:
    """A subagent's edits count for the session that it worked for too."""
    from sessctl.changes.paths import PathPattern

    pattern, sessions = PathPattern(name), list(index.sessions())
    summaries = list(map(index.summary, sessions))
    if pattern.project:
        pattern.project.learn_folders(index, sessions)
        for session, summary in zip(sessions, summaries, strict=True):
            pattern.project.learn_worktree(index, session, summary.hints)
    found = {
        (member.provider, member.id)
        for session, summary, root in zip(sessions, summaries, index.root_rows, strict=True)
        if any(pattern.matches(index.relocated(path, session), session.cwd) for path in summary.detail.files)
        for member in (session, sessions[root])
    }
    return lambda s: (s.provider, s.id) in found


def _spellings(path: str) -> set[str]:
    if is_windows_path(path):
        return {path}
    path = os.path.expanduser(path)
    return {os.path.abspath(path), os.path.realpath(path)}
