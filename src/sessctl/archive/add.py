"""Copying sessions into the archive.

Files are written and read back first, and then the manifest is replaced. So a kill at any moment leaves the old
copy or the new one. An older version is dropped only if the new one holds all that it did.
"""

import os
import time
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import structs

from sessctl.archive import blobs
from sessctl.archive.inventory import Inventory, Key
from sessctl.archive.results import Outcome, RefusalError, in_batches
from sessctl.base.files import remove, replacing, sweep_drafts
from sessctl.base.text import as_utf8
from sessctl.base.times import to_seconds, to_utc
from sessctl.base.versioned import encode_document
from sessctl.index.archive_format import conversation
from sessctl.index.archive_format.manifest import (
    FORMAT,
    Blob,
    FileRole,
    KeptFile,
    Manifest,
    Version,
    folder_of,
    forgotten_marker,
    plain_name,
)
from sessctl.index.archived import state_of
from sessctl.index.merge import holds_all
from sessctl.index.rows import as_session
from sessctl.index.summary import Summary
from sessctl.index.summary_builder import summarise
from sessctl.providers.model import Link, Message
from sessctl.providers.registry import NOTES
from sessctl.stores.files import StoreError, is_compressed
from sessctl.stores.scan import stamp


def add(inventory: Inventory, keys: Iterable[Key], *, dry_run: bool = False) -> list[Outcome]:
    """Archive the sessions, their subagents, and the sessions whose files they point to."""
    every = inventory.with_all_they_need(keys, inventory.needs)
    for key in () if dry_run else every:
        remove(forgotten_marker(*key))
    return add_only(inventory, every, dry_run=dry_run)


def add_only(inventory: Inventory, keys: list[Key], *, dry_run: bool = False) -> list[Outcome]:
    outcomes = in_batches(inventory, keys, "archiving", partial(_dry_run if dry_run else _add, inventory))
    for provider in () if dry_run else {provider for provider, _ in keys}:
        sweep_drafts(inventory.stores[provider].archive_folder)
    return outcomes


def _dry_run(inventory: Inventory, key: Key) -> Outcome:
    manifest = inventory.manifest(key)
    if key not in inventory.originals:
        return Outcome(*key, "unchanged")
    size = sum(map(os.path.getsize, inventory.files_of(key)))
    is_kept = manifest and key not in inventory.index.stale_archives
    return Outcome(*key, "unchanged" if is_kept else "archived", size, manifest.stored if manifest else 0)


def _add(inventory: Inventory, key: Key) -> Outcome:
    outcomes = [_add_version(inventory, key, original) for original in inventory.originals_to_copy(key)]
    manifest = inventory.manifest(key)
    if manifest is None:
        raise RefusalError("it no longer exists")
    if not outcomes or inventory.is_altered(key):
        _verify(manifest)
    outcomes.sort(key=lambda outcome: outcome.status == "archived")
    return outcomes[-1] if outcomes else Outcome(*key, "unchanged", 0, manifest.stored)


def _verify(manifest: Manifest) -> None:
    """Read every file back. The manifest's new time then tells later commands that they are as it says."""
    folder = folder_of(manifest.provider, manifest.id)
    for blob in {blob.file: blob for version in manifest.versions for blob in version.blobs}.values():
        blobs.verify(folder, blob)
    os.utime(folder + ".json")


def _add_version(inventory: Inventory, key: Key, original: Summary) -> Outcome:
    folder, before = folder_of(*key), inventory.manifest(key)
    earlier = before.versions if before else []
    sweep_drafts(folder)
    root, paths = inventory.root_of(key, original), inventory.files_of(key, original)
    stamps = list(map(stamp, paths))
    written: list[KeptFile] = []
    files = [_add_file(path, role, root, folder, earlier, written) for path, role in paths.items()]
    size = sum(file.blob.bytes for file in files)
    files[:0] = _lost_extras(earlier, files) if files else ()
    link = inventory.index.cached[key[0]].links.get(key[1], Link())
    link = structs.replace(link, name=link.name or original.name or (earlier[-1].name if earlier else None))
    state = state_of(original.source)
    same = [old for old in earlier if (old.state, old.name, old.files) == (state, link.name, files)]
    if before and same and not written and blobs.is_intact(folder, same[0].conversation):
        return Outcome(*key, "unchanged", size, before.stored)

    conversation_blob, read = _add_conversation(inventory, original, link, folder)
    new = Version(
        saved=to_seconds(time.time()) or "",
        updated=read.updated,
        messages=read.messages,
        name=link.name,
        root=as_utf8(root),
        source_bytes=read.source.size,
        conversation=conversation_blob,
        files=files,
        modified=_file_time(inventory, original),
        state=state,
    )
    is_steady = stamps == list(map(stamp, paths))
    kept = [old for old in earlier if not _supersedes(new, old, read, folder, is_steady=is_steady)]
    needs = sorted({*inventory.needs(key), *(before.needs if before else ())})
    within = read.source.id if read.source.part else None
    manifest = Manifest(FORMAT.format, FORMAT.version, *key, within, needs, [*kept, new])
    _commit(manifest, folder, earlier)
    is_same = not written and any(old.blobs == new.blobs for old in earlier)
    note = "the original no longer has all that was archived, so the earlier copy is kept too"
    is_first_time_kept = bool(kept) and kept[-1] is earlier[-1] and kept[-1].root == new.root
    return Outcome(
        *key, "unchanged" if is_same else "archived", size, manifest.stored, note if is_first_time_kept else None
    )


def _file_time(inventory: Inventory, original: Summary) -> str | None:
    """See `Version.modified`. None for an agent that sweeps by that time, whose files come back as new."""
    modified = to_utc(original.source.last_change)
    matters = original.provider == NOTES.name or modified == original.updated
    is_swept = inventory.stores[original.provider].agent.cleanup
    return modified if matters and original.source.files and not is_swept else None


def _add_file(
    path: str, role: FileRole, root: str, folder: str, earlier: list[Version], written: list[KeptFile]
) -> KeptFile:
    relative = os.path.relpath(path, root)
    for blob in (file.blob for old in earlier for file in old.files if file.exact_path == relative):
        with open(path, "rb", buffering=0) as original:
            if blobs.equals(original, blob) and blobs.is_intact(folder, blob):
                return KeptFile.at(relative, role, blob)
    written.append(KeptFile.at(relative, role, blobs.pack_file(path, folder)))
    return written[-1]


def _lost_extras(earlier: list[Version], files: list[KeptFile]) -> list[KeptFile]:
    """Side files that the original has lost. They hold no messages, so the new version can simply keep them."""
    lost = {file.path: file for old in earlier for file in old.files if file.role != "records"}
    paths = {file.path for file in files}
    return [file for path, file in lost.items() if path not in paths]


def _add_conversation(inventory: Inventory, original: Summary, link: Link, folder: str) -> tuple[Blob, Summary]:
    with blobs.packing(folder) as packer:
        failures: list[Exception] = []

        def record(messages: Iterable[Message]) -> Iterator[Message]:
            for message in messages:
                try:
                    packer.write(conversation.message_line(message))
                except (OSError, UnicodeError) as error:  # raised from here, it would be blamed on the original
                    failures.append(error)
                    return
                yield message

        packer.write(conversation.opening_line())
        read, _ = summarise(inventory.stores[original.provider], original.source, tap=record, save=False)
        if failures:
            raise failures[0]
        if read.problem and not original.problem:
            raise RefusalError(f"it cannot be read just now: {read.problem}")
        packer.write(conversation.closing_line(as_session(read, "", link), read))
        return packer.finish("conversation.jsonl"), read


def _supersedes(new: Version, old: Version, original: Summary, folder: str, *, is_steady: bool) -> bool:
    """Whether nothing is lost with the old version. `is_steady` says that no file changed while it was copied."""
    if new.blobs == old.blobs:
        return True
    own = [file for file in old.files if file.role != "shared"]
    read_new, read_old = (partial(conversation.messages_in, f"{folder}/{v.conversation.file}") for v in (new, old))
    try:
        if own and all(_goes_on_in(new, file, folder) for file in own):
            may_have_lost = original.reads_other_files or (original.parent_files and new.messages < old.messages)
            return not may_have_lost or holds_all(read_new, read_old, timed=True)
        # Some agents rewrite their files or rows, so there the messages have to tell.
        has_every_file = {plain_name(file.path) for file in own} <= {plain_name(file.path) for file in new.files}
        return is_steady and has_every_file and _size(new) >= _size(old) and holds_all(read_new, read_old, timed=True)
    except (OSError, StoreError):
        return False


def _goes_on_in(new: Version, old: KeptFile, folder: str) -> bool:
    """Also where the agent has moved or compressed the file since."""
    return any(
        blobs.begins_with(folder, f.blob, old.blob, unpack_twice=is_compressed(f.path) and not is_compressed(old.path))
        for f in new.files
        if plain_name(f.path) == plain_name(old.path)
    )


def _size(version: Version) -> int:
    return sum(file.blob.bytes for file in version.files if file.role != "shared")


def _commit(manifest: Manifest, folder: str, earlier: list[Version]) -> None:
    with replacing(folder + ".json", durable=True) as file:
        file.write(encode_document(manifest))
    in_use = {blob.file for version in manifest.versions for blob in version.blobs}
    for name in {blob.file for version in earlier for blob in version.blobs} - in_use:
        remove(f"{folder}/{name}")
