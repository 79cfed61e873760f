"""What the archive holds, and whether an original still has all of it. No copy is opened to find out."""

import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime

from msgspec import Struct, msgpack

from sessctl.base.times import to_utc
from sessctl.base.versioned import FormatError
from sessctl.index.archive_format.manifest import (
    Blob,
    Manifest,
    Version,
    file_name,
    forgotten_names,
    plain_name,
    read_manifest,
)
from sessctl.index.checkpoints import LARGE_BYTES
from sessctl.index.data import CachedStore
from sessctl.index.snapshot import FileScan, Store, checksum, scan_archive, scans_blobs
from sessctl.index.summary import Extent, Summary
from sessctl.providers.model import Source
from sessctl.providers.registry import NOTES
from sessctl.stores.files import StoreError, open_bytes
from sessctl.stores.scan import FileStat


class ArchivedVersion(Struct, array_like=True, gc=False):
    """What a refresh needs of a `Version`."""

    conversation: str
    extent: Extent
    source_bytes: int
    modified: str | None
    state: str | None
    compared_with: str = ""
    """The keys of the originals for which `is_needed` was worked out."""
    is_needed: bool = True
    """It may hold a message that no original has."""

    def is_of(self, original: Summary) -> bool:
        """Whether it was copied from the original as that is now."""
        source = original.source
        if self.state is not None:
            return self.state == state_of(source)
        # Version 0.1.0 recorded no state.
        is_alike = (self.extent[1], self.source_bytes) == (original.updated, source.size)
        return is_alike and self.modified in (None, to_utc(source.last_change))


class ArchivedSession(Struct, array_like=True, gc=False):
    """What a refresh needs of a `Manifest`. It is cached, so that only the manifests that changed are opened."""

    id: str
    within: str | None
    name: str | None
    folder: str
    """Its name in the agent's part of the archive."""
    manifest_stamp: str
    blobs: dict[str, int]
    """The size of each of its files."""
    versions: list[ArchivedVersion]
    altered: str = ""
    """Set if a file was removed or changed from outside: a checksum of what is there instead."""

    def is_behind(self, original: Summary, name: str | None) -> bool:
        return (name or self.name) != self.name or not any(version.is_of(original) for version in self.versions)

    def sources(self, store: Store, originals: list[Summary]) -> list[Source]:
        """The versions that have to be read beside these originals."""
        if store.agent is NOTES:  # a note is edited, not added to, so it is what was last written
            latest = max(reversed(self.versions), key=lambda version: version.extent[0])
            return [] if any(original.messages for original in originals) else [self._source(store, latest)]
        keys = " ".join(original.key for original in originals)
        for version in self.versions:
            if version.compared_with != keys:
                version.compared_with = keys
                version.is_needed = not any(self._is_within(store, version, original) for original in originals)
        return [self._source(store, version) for version in self.versions if version.is_needed]

    def _source(self, store: Store, version: ArchivedVersion) -> Source:
        path = f"{store.archive_folder}/{self.folder}/{version.conversation}"
        files = [(path, sum(self.blobs.values()), 0, 0)]
        return Source(self.id, path, files, self.manifest_stamp + self.altered, _seconds(version.extent[1]))

    def _is_within(self, store: Store, version: ArchivedVersion, original: Summary) -> bool:
        """Whether the files alone show that the original has all of the version. If not, the messages are compared."""
        is_as_far = original.extent >= version.extent and original.messages >= version.extent[2]
        is_unchanged = version.is_of(original)
        if is_unchanged and (is_as_far or not original.source.files):
            return True
        has_lost_parent = original.lacks_files or (original.parent_files and not is_as_far)
        if has_lost_parent or (original.reads_other_files and not is_unchanged):
            return False
        if is_as_far and version is self.versions[-1] and original.source.size > version.source_bytes > LARGE_BYTES:
            return True  # too slow to check at every command; the archive checks when it catches up
        with suppress(OSError, StoreError, FormatError):
            manifest = read_manifest(f"{store.archive_folder}/{self.folder}")
            kept = manifest and manifest.version_with(version.conversation)
            return bool(kept and _files_go_on(kept, original.source))
        return False


def state_of(source: Source) -> str:
    """Changes with an original's content. Unlike its revision, it is the same after a move or a backup."""
    sizes_and_times = " ".join(sorted(f"{size}@{modified}" for _, size, modified, _ in source.files))
    return f"{zlib.crc32(f'{sizes_and_times} {source.stamp}'.encode()):08x}"


def archived_sessions(cached: CachedStore) -> dict[str, ArchivedSession]:
    return msgpack.decode(cached.packed_archive, type=dict[str, ArchivedSession])


def stale_archives(
    store: Store, cached: CachedStore, ids: Iterable[str], is_wanted: Callable[[Summary], bool]
) -> dict[str, int]:
    """Those of the sessions whose copy is behind or altered, or is wanted and missing, each with its size."""
    archive, forgotten = archived_sessions(cached), forgotten_names(store.agent.name)
    stale = {}
    for summary in map(cached.summary, cached.listed.keys() & ids):
        originals = [copy for copy in summary.copies or [summary] if not store.is_archived(copy.source)]
        link = cached.links.get(summary.id)
        if session := archive.get(summary.id):
            name = (link and link.name) or summary.name
            is_stale = bool(session.altered) or any(session.is_behind(original, name) for original in originals)
        else:
            parent = ((link and link.parent) or summary.parent) if summary.kind == "subagent" else None
            names = {file_name(id) for id in (summary.id, parent) if id}
            is_barred = not names.isdisjoint(forgotten) or file_name(summary.id) in cached.archive_faults
            is_stale = (parent in archive or is_wanted(summary)) and not is_barred
        if is_stale:
            stale[summary.id] = sum(copy.source.size for copy in originals or [summary])
    return stale


def read_archive(
    store: Store, before: dict[str, ArchivedSession], *, thorough: bool
) -> tuple[dict[str, ArchivedSession], dict[str, str]]:
    """An agent's archived sessions by id, and by the name of its folder why any other cannot be used."""
    scan = FileScan(*scan_archive(store.archive_folder, thorough=True)) if thorough else store.archive_scan
    files = {file[0]: file for file in scan.files}
    manifests = [file for path, file in files.items() if path.endswith(".json")]
    known = {session.manifest_stamp: session for session in before.values()}
    sessions, faults = {}, {path: f"cannot look in {path}: {why}" for path, why in scan.unreadable_dirs.items()}
    for file in manifests:
        folder, stamp = file[0].removesuffix(".json"), checksum(file) + str(file[3])
        try:
            session = known.get(stamp) or _described(read_manifest(folder), folder, stamp)
        except FormatError as error:
            faults[os.path.basename(folder)] = str(error)
            continue
        if session:
            sessions[session.id] = session
            if scans_blobs(len(manifests), thorough=thorough):
                session.altered = _alteration(session, file, files)
    return sessions, faults


def _described(manifest: Manifest | None, folder: str, stamp: str) -> ArchivedSession | None:
    if manifest is None:
        return None
    if not all(to_utc(version.updated) for version in manifest.versions):
        raise FormatError(f"cannot use {folder}.json: it is damaged (a snapshot has no time)")
    return ArchivedSession(
        id=manifest.id,
        within=manifest.within,
        name=manifest.versions[-1].name,
        folder=os.path.basename(folder),
        manifest_stamp=stamp,
        blobs={blob.file: blob.stored for version in manifest.versions for blob in version.blobs},
        versions=[
            ArchivedVersion(v.conversation.file, v.extent, v.source_bytes, v.modified, v.state)
            for v in manifest.versions
        ],
    )


def _alteration(session: ArchivedSession, manifest: FileStat, files: dict[str, FileStat]) -> str:
    """sessctl writes a manifest after its blobs, and never changes a blob."""
    found = {name: files.get(f"{manifest[0].removesuffix('.json')}/{name}") for name in session.blobs}
    is_whole = all(file and file[1] == session.blobs[name] and file[3] <= manifest[3] for name, file in found.items())
    return "" if is_whole else checksum(found)


def _files_go_on(version: Version, source: Source) -> bool:
    paths = {plain_name(file[0]): file[0] for file in source.files}
    records = [file for file in version.files if file.role == "records"]
    return bool(records) and all(_begins_with(paths.get(plain_name(file.exact_path)), file.blob) for file in records)


def _begins_with(path: str | None, blob: Blob) -> bool:
    from hashlib import sha256

    if path is None:
        return False
    digest, left = sha256(), blob.bytes
    with open_bytes(path) as file:
        while left and (chunk := file.read(min(left, 1 << 20))):
            digest.update(chunk)
            left -= len(chunk)
    return digest.hexdigest() == blob.sha256


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()
