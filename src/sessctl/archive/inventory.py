"""The sessions as the archive has to see them: their originals, their files, and what ties them together."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TypeVar

from sessctl.base.errors import warn
from sessctl.base.files import exclusively
from sessctl.base.path_names import is_within
from sessctl.base.paths import data_path
from sessctl.history import History
from sessctl.index.archive_format.manifest import FileRole, Manifest, folder_of, read_manifest
from sessctl.index.archived import archived_sessions
from sessctl.index.session import Session
from sessctl.index.snapshot import Store
from sessctl.index.summary import Summary
from sessctl.providers.model import Source

T = TypeVar("T")

Key = tuple[str, str]
"""A session's provider and id."""


def key_of(session: Session) -> Key:
    return session.provider, session.id


class Inventory:
    def __init__(self, history: History) -> None:
        self.index, self.reporter = history.index(), history.reporter
        self.stores = self.index.stores
        self.sessions = {key_of(session): session for session in self.index.sessions()}
        self._summaries = list(self.index.originals())
        self.originals: dict[Key, Summary] = {}
        """Of each session that an agent still has: the copy that is listed, or else the one that goes furthest."""
        self.copies: dict[Key, list[Summary]] = {}
        """All copies in the agent's store, with that one last."""
        for original in sorted(self._summaries, key=lambda summary: (self._is_listed(summary), summary.extent)):
            self.originals[original.provider, original.id] = original
            self.copies.setdefault((original.provider, original.id), []).append(original)
        self._subagents: dict[Key, list[Key]] = defaultdict(list)
        for key in self.sessions:
            if parent := self.parent_of(key):
                self._subagents[parent].append(key)

    def _is_listed(self, original: Summary) -> bool:
        return self.index.cached[original.provider].listed.get(original.id) == original.key

    def originals_to_copy(self, key: Key) -> list[Summary]:
        """Several if the session went different ways in different folders."""
        if key not in self.originals:
            return []
        original, copies = self.originals[key], self.index.summary(self.sessions[key]).copies
        others = [c for c in copies if c.key != original.key and not self.store_of(key).is_archived(c.source)]
        return [*others, original]

    def can_restore(self, key: Key) -> bool:
        """Whether the original lies in files that could be put back."""
        return bool(self.originals[key].source.part or self.files_of(key))

    def reads_archive(self, key: Key) -> bool:
        """Whether the archive has more of it than the agent."""
        return key in self.sessions and self.index.transcript(self.sessions[key]).reads_archive

    def is_altered(self, key: Key) -> bool:
        """Whether a file of its copy was removed or changed from outside."""
        return key in self._altered

    @cached_property
    def _altered(self) -> set[Key]:
        archives = {name: archived_sessions(cached) for name, cached in self.index.cached.items()}
        return {(name, id) for name, archive in archives.items() for id, session in archive.items() if session.altered}

    def manifest(self, key: Key) -> Manifest | None:
        return read_manifest(folder_of(*key))

    def has_copy(self, key: Key) -> bool:
        """Unlike a session's `archived`, which its agent can set too."""
        return os.path.exists(folder_of(*key) + ".json")

    def parent_of(self, key: Key) -> Key | None:
        """The listed session that a subagent works for."""
        session = self.sessions[key]
        parent = (key[0], session.parent or "")
        return parent if session.kind == "subagent" and parent in self.sessions else None

    def with_subagents(self, keys: Iterable[Key]) -> list[Key]:
        return closure(keys, lambda key: self._subagents.get(key, ()))

    def with_all_they_need(self, keys: Iterable[Key], needs: Callable[[Key], Iterable[str]]) -> list[Key]:
        return closure(self.with_subagents(keys), lambda key: ((key[0], id) for id in needs(key)))

    def needs(self, key: Key) -> list[str]:
        """The sessions whose files the original points to, or lies in."""
        summary = self.originals.get(key)
        if summary is None:
            return []
        holders = {holder for path, *_ in summary.parent_files for holder in self.holders.get(path, ())}
        if summary.lacks_files and summary.parent and self.has_copy((key[0], summary.parent)):
            holders.add((key[0], summary.parent))
        return sorted(({id for _, id in holders} | {summary.source.id}) - {summary.id})

    @cached_property
    def holders(self) -> dict[str, set[Key]]:
        """By path, the sessions that count a file among their own."""
        holders = defaultdict(set)
        for summary in self._summaries:
            for path, *_ in summary.source.files:
                holders[path].add((summary.provider, summary.source.id))
        return dict(holders)

    @cached_property
    def dependents(self) -> dict[str, set[Key]]:
        """By path, the sessions that point to another's file, or whose own file is a link to it."""
        dependents = defaultdict(set)
        for summary in self._summaries:
            for path, *_ in summary.parent_files:
                dependents[path].add((summary.provider, summary.id))
            if os.path.islink(summary.source.path):
                dependents[os.path.realpath(summary.source.path)].add((summary.provider, summary.id))
        return dict(dependents)

    def root_of(self, key: Key, original: Summary | None = None) -> str:
        return self.stores[key[0]].provider.root_of((original or self.originals[key]).source.path) or ""

    def files_of(self, key: Key, original: Summary | None = None) -> dict[str, FileRole]:
        """What to copy, with the main file last. Nothing for a session in a database, or within another."""
        summary, root = original or self.originals[key], self.root_of(key, original)
        source = summary.source
        own = [path for path, *_ in source.files]
        if source.part or not own or source.path == root or not root or any(map(_is_database, own)):
            return {}
        files: dict[str, FileRole] = {path: "shared" for path, *_ in summary.parent_files if path not in self.holders}
        files = {path: role for path, role in files.items() if not _is_database(path)}
        files |= dict.fromkeys(self._extras(key, source), "extra")
        for path in sorted(own, key=lambda path: path == source.path):
            files[path] = "records" if len(self.holders[path]) == 1 or path == source.path else "shared"
        return {path: role for path, role in files.items() if is_within(path, root)}

    def _extras(self, key: Key, source: Source) -> list[str]:
        """A session's folder may hold its subagents' files, which are theirs."""
        extra_files = self.stores[key[0]].provider.extra_files
        subagents = [self.originals[k].source for k in self.with_subagents([key])[1:] if k in self.originals]
        own = list(extra_files(source))
        theirs = [set(extra_files(other)) for other in subagents if not other.part]
        taken = {path for paths in theirs if source.path not in paths for path in paths}
        return [path for path in own if path not in self.holders and path not in taken]

    def store_of(self, key: Key) -> Store:
        return self.stores[key[0]]


@contextmanager
def locked_inventory(history: History, *, wait: bool = True) -> Iterator[Inventory]:
    """One writer at a time, which looks at the sessions only once it is its turn."""
    lock = data_path("archive.lock")
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusively(lock, wait=False))
        except BlockingIOError:
            if not wait:
                raise
            if os.isatty(2):
                warn("waiting for another sessctl that is writing to the archive")
            stack.enter_context(exclusively(lock))
        yield Inventory(history)


def closure(keys: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """The keys, and all that can be reached from them, the nearest first."""
    found = list(dict.fromkeys(keys))
    seen = set(found)
    for key in found:
        for other in neighbours(key):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def _is_database(path: str) -> bool:
    """A copy of a database that is in use may be torn, and may hold more than the session."""
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read(16) == b"SQLite format 3\0"
    return False
