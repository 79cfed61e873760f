"""From what the user calls a session to the session."""

import os
import re
from collections.abc import Callable, Iterator

from sessctl.base.errors import NotFoundError, SessctlError
from sessctl.base.path_names import lies_in, with_tilde
from sessctl.base.text import clip, one_line
from sessctl.index.index import Index
from sessctl.index.session import HIDDEN_KINDS, Session
from sessctl.providers.registry import all_agents, find_agent

POSITIONS = ("@last", "@here", "@current")
_MOST_CANDIDATES = 20
_LONGEST_PLAIN_ID = 36  # so that a UUID costs no regular expression


def find_session(index: Index, reference: str, *, with_current: bool = False) -> Session:
    if reference in POSITIONS:
        if session := by_position(index, reference, with_current):
            return session
        has_hidden = index.data.cache.hidden_rows or index.settings.hidden_dirs or index.settings.hides_scripted
        command = "sessctl ls --hidden" if has_hidden and not index.is_empty else "sessctl ls"
        raise NotFoundError(f"there is no session for {reference}; see what there is with: {command}")
    provider, key = split_provider(reference)
    for candidates in _candidates(index, key):
        found = [session for session in candidates if provider in (None, session.provider)]
        if len(found) == 1:
            return found[0]
        if found:
            raise _ambiguous(reference, found)
    raise NotFoundError(f"no session is called {clip(reference, 80)!r}; try: sessctl ls WORD, or sessctl grep WORD")


def split_provider(reference: str) -> tuple[str | None, str]:
    name, colon, rest = reference.partition(":")
    agent = find_agent(name) if colon and rest else None
    provider, key = (agent.name, rest) if agent else (None, reference)
    return _copied_from_an_app(key) or (provider, key)


def _copied_from_an_app(key: str) -> tuple[str, str] | None:
    """The agent and session in a longer id that an app puts on the clipboard."""
    if len(key) > _LONGEST_PLAIN_ID and not os.path.exists(key):
        for agent in all_agents():
            if agent.copied_id and (match := re.search(agent.copied_id, key)):
                return agent.name, match[1]
    return None


def current_ids() -> set[tuple[str, str]]:
    """The agent sessions that this command runs in. One agent may have started another."""
    return {(agent.name, os.environ[agent.current]) for agent in all_agents() if os.environ.get(agent.current)}


def _candidates(index: Index, key: str) -> Iterator[list[Session]]:
    """Each way to read a reference, the most exact first."""
    if not key:
        return
    yield index.having("id", key)
    yield index.having("short", key)
    named = index.having("name", key)
    if len(named) > 1:  # the user's own name for one goes before an agent's
        from sessctl.marks.marks import parse_marks

        marks = parse_marks(index.snapshot.marks_content).sessions
        yield [s for s in named if (own := marks.get(f"{s.provider}:{s.id}")) and own.name]
    yield named
    from sessctl.base.folding import fold

    sessions, folded = list(index.sessions()), fold(key)
    yield [s for s in sessions if s.name and fold(s.name) == folded]
    yield [s for s in sessions if s.id.startswith(key) or s.short.startswith(key)]
    yield [s for s in sessions if s.id.lower().startswith(folded) or s.short.lower().startswith(folded)]
    first_word, *rest = key.split() or [""]
    if rest:  # a line copied from a terminal, where spaces stand for the tabs
        yield index.having("short", first_word)


def by_position(index: Index, reference: str, with_current: bool) -> Session | None:
    current = current_ids()
    if reference == "@current":
        if not current:
            raise NotFoundError("@current works only in a command that an agent runs")
        found = (s for s in index.sessions() if (s.provider, s.id) in current)
    else:
        is_here = in_this_project() if reference == "@here" else lambda _: True
        is_hidden = hidden_by(index.settings.hidden_dirs, scripted=index.settings.hides_scripted)
        found = (
            s
            for s in index.sessions()
            if s.kind not in (*HIDDEN_KINDS, "unreadable", "note")
            and (with_current or (s.provider, s.id) not in current)
            and is_here(s)
            and not is_hidden(s)
        )
    return next(found, None)


def hidden_by(dirs: list[str], *, scripted: bool) -> Callable[[Session], bool]:
    """The test that the settings `hide.dirs` and `hide.scripted` stand for. Relocating a session never unhides it."""
    folders = {*dirs, *map(os.path.realpath, dirs)}

    def is_hidden(session: Session) -> bool:
        places = filter(None, (session.cwd, session.relocated_from))
        return (scripted and session.scripted) or any(lies_in(place, folder) for place in places for folder in folders)

    return is_hidden


def in_this_project() -> Callable[[Session], bool]:
    from sessctl.base.repositories import checkout_root, checkouts, working_directory

    here = working_directory()
    root = checkout_root(here)
    if root == os.path.realpath(os.path.expanduser("~")):  # a repository of dotfiles is no project
        root = None
    folders = set(checkouts(root)) if root else {here}
    logical = os.environ.get("PWD", here)
    if logical != here and os.path.realpath(logical) == here:  # reached through a symbolic link
        folders.add((checkout_root(logical) or logical) if root else logical)
    return lambda session: is_in(session, folders)


def is_in(session: Session, folders: set[str]) -> bool:
    return session.cwd is not None and any(lies_in(session.cwd, folder) for folder in folders)


def _ambiguous(reference: str, found: list[Session]) -> SessctlError:
    from tabulate import tabulate

    from sessctl.base.times import to_local

    def row(s: Session) -> list[str]:
        day, directory = str(to_local(s.updated).date()), one_line(with_tilde(s.cwd or "-"))
        return [s.short, s.provider, day, directory, clip(s.title or "", 50)]

    rows = map(row, found[:_MOST_CANDIDATES])
    table = tabulate(rows, tablefmt="plain", disable_numparse=True)
    return SessctlError(f"{reference!r} fits {len(found)} sessions; name one by its short id", details=table)
