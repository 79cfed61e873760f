"""The size and times of every file that sessions depend on, as they are now. Every command starts here.

The prefetch child imports this module, so it loads neither msgspec nor a reader until one is asked for.
"""

from __future__ import annotations

import marshal
import os
import zlib
from functools import cached_property

from sessctl.base.paths import cache_path, data_faults, data_path, merge_data_folders
from sessctl.marks.file import read_marks_file
from sessctl.providers.agent import Agent, load
from sessctl.providers.registry import all_agents
from sessctl.settings.settings import Settings, load_settings
from sessctl.stores.scan import FileStat, Finder

TYPE_CHECKING = False  # `typing` would add 2 ms to the prefetch, which quick commands wait for
if TYPE_CHECKING:
    from typing import Any

    from sessctl.providers.model import Source
    from sessctl.providers.provider import Provider

_MOST_CHECKED_ARCHIVES = 256


class FileScan:
    """What was found below some folders. The files stay packed, since most commands need only a checksum of them."""

    def __init__(self, packed_files: bytes, unreadable_dirs: dict[str, str]) -> None:
        self.packed_files, self.unreadable_dirs = packed_files, unreadable_dirs

    @property
    def files(self) -> list[FileStat]:
        files: list[FileStat] = marshal.loads(self.packed_files)
        return files

    @property
    def hash(self) -> str:
        return checksum((zlib.crc32(self.packed_files), self.unreadable_dirs))


class Store:
    """One agent's files under all of its roots, and its folder in the archive."""

    def __init__(self, agent: Agent, scan: tuple[Any, ...], cache_folder: str = "", archive: str = "") -> None:
        """`scan` comes from `scan_store`. It is a plain tuple, since a child process may have sent it."""
        self.agent, self.cache_folder = agent, cache_folder
        looked_in, roots, live, files, archived = scan
        self.looked_in: list[str] = looked_in
        self.roots: list[str] = roots
        """Those of `looked_in` that exist."""
        self.live: dict[str, tuple[str, float]] = live
        """The sessions that are open, as `Agent.live_in` gives them."""
        self.scan, self.archive_scan = FileScan(*files), FileScan(*archived)
        self.archive_folder = f"{archive}/{agent.name}" if archive else ""
        self.files_hash = checksum((self.roots, self.scan.hash))

    @cached_property
    def files(self) -> list[FileStat]:
        return self.scan.files

    @cached_property
    def provider(self) -> Provider:
        provider: Provider = load(self.agent.provider)(self.roots, self.files)
        return provider

    def root_order(self, source: Source) -> tuple[int, str]:
        """A key that sorts sources as their roots are listed, and those in the archive last."""
        path = source.path
        return next((n for n, root in enumerate(self.roots) if path.startswith(root)), len(self.roots)), path

    def is_archived(self, source: Source) -> bool:
        """Whether the source is a copy in sessctl's archive."""
        return bool(source.stamp and self.archive_folder) and source.path.startswith(self.archive_folder + "/")

    def provider_for(self, source: Source) -> Provider:
        if not self.is_archived(source):
            return self.provider
        from sessctl.index.archive_format.conversation import Conversations

        return Conversations([], [])


class Snapshot:
    """Every store, the settings and the marks at one moment."""

    def __init__(self, scanned: Any = None) -> None:
        """`scanned` is what `scan_all` has just returned, here or in the prefetch child."""
        values, cache, archive, marks, warnings, scans = scanned or scan_all()
        self.settings = settings = Settings(values)
        self.cache_folder: str = cache
        self.marks_content: bytes | str | None = marks
        self.warnings: list[str] = warnings
        self.stores = {a.name: Store(a, scans[a.name], cache, archive) for a in all_agents() if a.name in scans}
        shared = checksum((marks, warnings, archive, settings.sieve, settings.archive_auto, settings.relocations.state))
        self.context_hashes = {
            name: checksum((shared, store.archive_scan.hash, _settings_of(store, settings)))
            for name, store in self.stores.items()
        }
        """By agent, a checksum of what all its rows depend on besides its files: marks, settings and the archive."""
        self.fingerprint = checksum((self.context_hashes, [(s.files_hash, s.live) for s in self.stores.values()]))
        """Changes whenever any row of the index may."""


def _settings_of(store: Store, settings: Settings) -> tuple[object, ...]:
    agent = store.agent
    added = settings.added_roots(agent)
    return settings.resume_template(agent), settings.fork_template(agent), added, added and store.roots


def scan_all() -> tuple[Any, ...]:
    """Only values that `marshal` takes, so that a child process can send them."""
    merge_data_folders()
    settings, archive = load_settings(), data_path("archive")
    scans = {
        agent.name: scan_store(agent, settings.roots(agent), archive)
        for agent in filter(settings.is_enabled, all_agents())
    }
    return settings.values, cache_path(), archive, read_marks_file(), data_faults(), scans


def scan_store(agent: Agent, looked_in: list[str], archive: str = "") -> tuple[Any, ...]:
    roots, finder = [root for root in looked_in if os.path.exists(root)], Finder()
    for root in roots:
        for pattern in agent.watch:
            finder.find(root, pattern)
    live = agent.live_in(roots)
    archived = scan_archive(f"{archive}/{agent.name}") if archive else _packed(Finder())
    return looked_in, roots, live, _packed(finder), archived


def scan_archive(folder: str, *, thorough: bool = False) -> tuple[bytes, dict[str, str]]:
    """The manifests, and the files that they describe if `scans_blobs` says so."""
    finder = Finder()
    finder.find(folder, "*.json")
    if finder.files and scans_blobs(len(finder.files), thorough=thorough):
        finder.find(folder, "*/*.zst")
    return _packed(finder)


def scans_blobs(manifests: int, *, thorough: bool) -> bool:
    """Looking into thousands of folders would double the time of every command, so that is left to `scan`."""
    return thorough or manifests <= _MOST_CHECKED_ARCHIVES


def checksum(value: Any) -> str:
    return f"{zlib.crc32(_marshalled(value)):08x}"


def _packed(finder: Finder) -> tuple[bytes, dict[str, str]]:
    """The arguments of a `FileScan`."""
    return _marshalled(finder.files), finder.unreadable_dirs


def _marshalled(value: Any) -> bytes:
    return marshal.dumps(value, 2)  # later versions write equal values differently, depending on how they are shared
