"""A thread's files in the order to read them.

A paginated rollout copies nothing: after a fork or a rewind, its header points into an earlier file.
"""

from collections.abc import Callable
from typing import NamedTuple

from sessctl.providers.codex.records import DECODER, HistoryBase, Record
from sessctl.providers.model import Facts
from sessctl.stores.finding import File
from sessctl.stores.lines import Lines
from sessctl.stores.opening import SMALL_BUFFER_BYTES, StoreError, open_bytes


class Segment(NamedTuple):
    path: str
    end: int | None = None
    """The ordinal from which the conversation goes on in another file."""
    borrowed: bool = False
    """It belongs to a thread that this one was forked from."""


def first_record(path: str) -> Record:
    try:
        with open_bytes(path, 4 * SMALL_BUFFER_BYTES) as file:
            return next(iter(Lines(file, DECODER.decode)), Record())
    except (OSError, StoreError):
        return Record()  # reading it in earnest reports the fault


def segments(own: list[str], header: Record, find: Callable[[str], File | None], facts: Facts) -> list[Segment]:
    """`own` is the thread's files, oldest first, and `header` is the first record of the last."""
    ends: dict[str, int | None] = {own[-1]: None}
    base = _base(header)
    while base:
        file = find(base.thread_id)
        if file is None or file[0] in ends:
            facts.lacks_files = file is None
            break
        ends[file[0]] = base.end_ordinal_exclusive
        if file[0] not in own:
            facts.borrowed.append(file)
        base = _base(first_record(file[0]))
    inherited = [Segment(path, end, borrowed=True) for path, end in reversed(ends.items()) if path not in own]
    return inherited + [Segment(path, ends.get(path, 0)) for path in own]


def _base(header: Record) -> HistoryBase | None:
    return header.payload.history_base if header.payload else None
