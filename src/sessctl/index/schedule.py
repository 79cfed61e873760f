"""Which of the changed sources a refresh reads."""

import os
import re
from contextlib import suppress
from datetime import datetime

from sessctl.base.files import read_at
from sessctl.base.path_names import is_within
from sessctl.index.index import RefreshOptions
from sessctl.index.session import short_id
from sessctl.index.sources import SourceState
from sessctl.providers.model import Source

QUICK_BYTES = 24 << 20
"""Less than this is read sooner than workers start."""

_FIRST_TAIL_BYTES, _MOST_TAIL_BYTES, _TAIL_OVERLAP = 8 << 10, 2 << 20, 64
_RECORD_TIME = rb'"timestamp": ?"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)[.\d]*Z"'
_END_OF_TIME = 2.0**35


def sources_to_read(states: list[SourceState], options: RefreshOptions) -> tuple[list[SourceState], float]:
    """The unread sources that the options call for, and a time after which none of the others was active."""
    unread = [state for state in states if state.summaries is None]
    unread.sort(key=lambda state: state.source.last_change, reverse=True)
    total = sum(state.cost for state in unread)
    if options.only_ids and total > QUICK_BYTES:
        wanted = _wanted_shorts(options)
        chosen, active_until = [state for state in unread if short_id(state.source.id) in wanted], _END_OF_TIME
    elif options.budget and total > options.budget:
        chosen, active_until = _latest(unread, options.budget)
    else:
        return unread, 0
    taken = set(map(id, chosen))
    # No checkpoint is left unchecked, since it holds a title that may have left the file.
    return chosen + [s for s in unread if options.save and s.has_checkpoint and id(s) not in taken], active_until


def related_sources(states: list[SourceState], options: RefreshOptions) -> list[SourceState]:
    """Unread sources that bear on those read: other copies, and those that may hold a title or a missing directory."""
    unread = [state for state in states if state.summaries is None]
    if not unread:
        return []
    wanted = _wanted_shorts(options)
    read = [(state.store, state.summaries[0]) for state in states if state.summaries]
    ids = {(store, summary.id) for store, summary in read}
    folders = {
        (store, folder)
        for store, summary in read
        if (not summary.cwd or (wanted and short_id(summary.id) in wanted)) and not store.is_archived(summary.source)
        if (folder := store.provider.lenders_folder(summary))
    }
    return [
        state
        for state in unread
        if (state.store, state.source.id) in ids
        or any(state.store is store and is_within(state.source.path, folder) for store, folder in folders)
    ]


def _wanted_shorts(options: RefreshOptions) -> set[str]:
    """Every session with such a short id is wanted, since the oldest of them keeps it."""
    return {*options.only_ids, *map(short_id, options.only_ids)}


def _latest(unread: list[SourceState], budget: int) -> tuple[list[SourceState], float]:
    timed = sorted(((_active_until(state.source), state) for state in unread), key=lambda pair: -pair[0])
    for count, (active_until, state) in enumerate(timed):
        if budget <= 0 and active_until < _END_OF_TIME:
            return [state for _, state in timed[:count]], active_until
        budget -= state.cost if active_until < _END_OF_TIME else 0
    return unread, 0


def _active_until(source: Source) -> float:
    """A time after which a source has no message. A file's own time may be off, so its last records have to tell."""
    if source.modified:
        return source.modified
    with suppress(OSError, ValueError):
        if source.path.endswith(".jsonl") and (latest := _last_record_time(source.path)):
            return max(datetime.fromisoformat(f"{latest.decode()}Z").timestamp(), source.last_change)
    return _END_OF_TIME


def _last_record_time(path: str) -> bytes:
    """The latest time near the end of a file. It reads back until it has seen a whole line that has one."""
    latest, length = b"", _FIRST_TAIL_BYTES
    with open(path, "rb", buffering=0) as file:
        end = os.fstat(file.fileno()).st_size
        while end:
            start = max(end - length, 0)
            chunk = read_at(file.fileno(), end - start + _TAIL_OVERLAP, start)
            cut_line, newline, whole_lines = chunk.partition(b"\n")
            latest = max([latest, *re.findall(_RECORD_TIME, whole_lines)])
            if latest and newline:
                break
            latest = max([latest, *re.findall(_RECORD_TIME, cut_line)])
            end, length = start, min(length * 16, _MOST_TAIL_BYTES)
    return latest
