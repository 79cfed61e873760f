"""The filters that several commands share: their flags, and what each keeps."""

from __future__ import annotations

import os

from sessctl.base.errors import SessctlError
from sessctl.base.folders import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Annotated

    from typer import Option

    from sessctl.index.catalog import Catalog
    from sessctl.index.session import Session

    Test = Callable[[Session], bool]

HIDDEN_KINDS = ("subagent", "empty")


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
        Option("--since", metavar="WHEN", help="Active since 90m, 7d, 2w, today, 2026-12-01 or an ISO time."),
    ] = None
    until: Annotated[str | None, Option("--until", metavar="WHEN", help="Begun by then; a day counts whole.")] = None
    branch: Annotated[str | None, Option("-b", "--branch", metavar="GLOB", help="That were on this branch.")] = None
    file: Annotated[
        str | None, Option("--file", metavar="PATH", help="That changed this file: a path or its tail.")
    ] = None
    tag: Annotated[list[str], Option("-t", "--tag", metavar="TAG", help="With this tag; repeatable.")] = []
    pinned: Annotated[bool, Option("--pinned", help="That are pinned.")] = False
    archived: Annotated[bool, Option("--archived", help="Archived by sessctl or by the agent.")] = False
    live: Annotated[bool, Option("--live", help="That an agent has open now.")] = False
    parent: Annotated[str | None, Option("--parent", metavar="ID", help="The forks and subagents of a session.")] = None
    pr: Annotated[int | None, Option("--pr", metavar="N", help="Linked to this pull request.")] = None
    hidden: Annotated[bool, Option("--hidden", help="Add subagents and sessions with no prompt.")] = False


def narrows(filters: Filters) -> bool:
    """Whether any filter is given that leaves sessions out."""
    names = Filters.__annotations__.keys() - {"hidden"}
    return any(getattr(filters, name) is not False and getattr(filters, name) not in (None, []) for name in names)


def needs_ledger(filters: Filters) -> bool:
    return filters.file is not None or filters.pr is not None


def session_test(filters: Filters, catalog: Catalog) -> Test:
    tests = list(_tests(filters, catalog))
    return lambda session: all(test(session) for test in tests)


def _tests(filters: Filters, catalog: Catalog) -> Iterator[Test]:
    if filters.parent is not None:
        from sessctl.selection.naming import find_session

        parent = find_session(catalog, filters.parent)
        yield lambda s: s["parent"] == parent["id"] and s["provider"] == parent["provider"]
    elif not filters.hidden:
        yield lambda s: s["kind"] not in HIDDEN_KINDS
    if filters.provider:
        from sessctl.providers.registry import agent_named

        providers = {agent_named(name).name for names in filters.provider for name in names.split(",")}
        yield lambda s: s["provider"] in providers
    yield from _place_tests(filters)
    yield from _time_tests(filters)
    yield from _state_tests(filters)
    if filters.pr is not None:
        yield lambda s: filters.pr in catalog.reading(s).detail.pull_requests
    if filters.file is not None:
        is_the_file = _file_test(filters.file)
        yield lambda s: any(map(is_the_file, catalog.edited_files(s)))


def _place_tests(filters: Filters) -> Iterator[Test]:
    if filters.dir == "":  # an unset variable must not choose every session, least of all for archive --move
        raise SessctlError("--dir is empty; give a directory, or a part of its path")
    if filters.has_dir and filters.no_dir:
        raise SessctlError("--has-dir does not go with --no-dir")
    if filters.here:
        yield in_this_project()
    if filters.dir is not None and filters.dir.startswith(("/", ".", "~")):
        folders = _spellings(filters.dir)
        yield lambda s: _is_in(s, folders)
    elif filters.dir is not None:
        from sessctl.base.folding import fold

        part = fold(filters.dir.rstrip("/"))
        yield lambda s: part in fold(s["cwd"] or "")
    if filters.has_dir:
        yield lambda s: s["cwd"] is not None
    if filters.no_dir:
        yield lambda s: s["cwd"] is None
    if (glob := filters.branch) is not None:
        from fnmatch import fnmatchcase

        yield lambda s: any(fnmatchcase(branch, glob) for branch in s["branches"])


def _time_tests(filters: Filters) -> Iterator[Test]:
    if filters.since is None and filters.until is None:
        return
    from sessctl.selection.when import parse_when

    since = "" if filters.since is None else parse_when(filters.since, end_of_day=False)
    until = "9999" if filters.until is None else parse_when(filters.until, end_of_day=True)
    if since > until:
        raise SessctlError(f"--since {filters.since} is later than --until {filters.until}; swap them")
    yield lambda s: s["updated"] >= since and s["created"] <= until


def _state_tests(filters: Filters) -> Iterator[Test]:
    if filters.tag:
        yield lambda s: set(filters.tag) <= set(s["tags"])
    if filters.pinned:
        yield lambda s: s["pinned"]
    if filters.archived:
        yield lambda s: s["archived"]
    if filters.live:
        yield lambda s: s["live"]


def in_this_project() -> Test:
    from sessctl.base.repositories import checkout_root, checkouts, working_directory

    here = working_directory()
    root = checkout_root(here)
    if root == os.path.realpath(os.path.expanduser("~")):  # a repository of dotfiles is no project
        root = None
    folders = set(checkouts(root)) if root else {here}
    logical = os.environ.get("PWD", here)
    if logical != here and os.path.realpath(logical) == here:  # reached through a symbolic link
        folders.add((checkout_root(logical) or logical) if root else logical)
    return lambda session: _is_in(session, folders)


def with_words(words: list[str]) -> Test:
    from sessctl.base.folding import fold

    folded = list(map(fold, words))

    def test(session: Session) -> bool:
        text = fold("\n".join([session["title"] or "", session["cwd"] or "", *session["branches"], *session["tags"]]))
        return all(word in text for word in folded)

    return test


def _file_test(name: str) -> Callable[[str], bool]:
    exact = _spellings(name)
    tail = None if name.startswith(("/", "./", "../", "~")) else "/" + os.path.normpath(name)
    return lambda path: path in exact or (tail is not None and f"/{path}".endswith(tail))


def _spellings(path: str) -> set[str]:
    path = os.path.expanduser(path)
    return {os.path.abspath(path), os.path.realpath(path)}


def _is_in(session: Session, folders: set[str]) -> bool:
    cwd = session["cwd"]
    return cwd is not None and any(is_within(cwd, folder) for folder in folders)
