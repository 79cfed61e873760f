"""The exact places and numbers of a skimmed session's prompts and replies.

A skim does not learn them. They are found when a passage is first shown, and kept here for the next time.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from sessctl.base.files import remove, sweep_drafts
from sessctl.index.storage import read_checksummed, write_checksummed


def read_places(folder: str, key: str) -> bytes:
    """As `place_of` packs them, from the first on; perhaps not to the last."""
    return bytes(read_checksummed(f"{folder}/places/{key}") or b"")


def write_places(folder: str, key: str, places: bytes) -> None:
    with suppress(OSError):
        write_checksummed(f"{folder}/places/{key}", places)


def erase_places(folder: str, keep: Callable[[str], bool]) -> None:
    with suppress(OSError):
        names = os.listdir(f"{folder}/places")
        for key in names:
            if not (key.startswith(".") or keep(key)):
                remove(f"{folder}/places/{key}")
        if any(name.startswith(".") for name in names):
            sweep_drafts(f"{folder}/places")
