"""Removing copies from the archive."""

import os
import shutil
from collections import defaultdict
from contextlib import suppress
from functools import partial

from sessctl.archive.inventory import Inventory, Key
from sessctl.archive.results import Outcome, RefusalError, attempt
from sessctl.base.files import make_private_folder, private_opener, remove, sweep_drafts
from sessctl.base.versioned import FormatError
from sessctl.index.archive_format.manifest import folder_of, forgotten_marker


def forget(inventory: Inventory, keys: list[Key], *, dry_run: bool = False) -> list[Outcome]:
    """Their subagents' copies go too. A copy stays while one that stays points to it, or is its parent."""
    users_of = needed_by(inventory)
    heads = set(keys)
    while True:
        leaving = set(inventory.with_subagents(heads))
        held = {key for key in heads if any(users_of[k] - leaving for k in inventory.with_subagents([key]))}
        if not held:
            break
        heads -= held

    def drop(key: Key) -> Outcome:
        if key not in leaving:
            users = {user for k in inventory.with_subagents([key]) for user in users_of[k]} - leaving - {key}
            raise RefusalError(f"the copy of {inventory.sessions[min(users or {key})].short} needs it; forget both")
        manifest = inventory.manifest(key)
        if manifest is None:
            return Outcome(*key, "unchanged", reason="it is not in the archive" if key in heads else None)
        if not dry_run:
            remove_copy(key)
        return Outcome(*key, "forgotten", stored=manifest.stored)

    return [attempt(key, partial(drop, key)) for key in dict.fromkeys([*keys, *sorted(leaving)])]


def remove_copy(key: Key) -> None:
    """It leaves a marker, so that the copy is not made again unasked."""
    marker, folder = forgotten_marker(*key), folder_of(*key)
    make_private_folder(os.path.dirname(marker))
    open(marker, "ab", opener=private_opener).close()
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)  # first, so that a kill leaves nothing that no list shows
    sweep_drafts(os.path.dirname(folder))
    remove(folder + ".json")


def needed_by(inventory: Inventory) -> dict[Key, set[Key]]:
    """For each session, those whose copies point to it."""
    users = defaultdict(set)
    for key, session in inventory.sessions.items():
        with suppress(FormatError):
            manifest = inventory.manifest(key) if session.archived else None
            for id in manifest.needs if manifest else ():
                users[key[0], id].add(key)
            if manifest and (parent := inventory.parent_of(key)) and inventory.has_copy(parent):
                users[key].add(parent)
    return users
