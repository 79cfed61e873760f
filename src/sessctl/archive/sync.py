"""Catching the archive up unasked: on pins, on `archive.auto`, and on copies whose originals have changed.

What is behind is worked out from the stores and the manifests, so no way of ending a command can forget it.
Run as a program, this module is the detached process that works off a large backlog.
"""

import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from sessctl.archive.add import add_only
from sessctl.archive.inventory import Key, locked_inventory
from sessctl.archive.results import LEAST_BYTES
from sessctl.base.console import Reporter
from sessctl.base.errors import SessctlError, reason
from sessctl.base.files import make_private_folder, private_opener, take_lock
from sessctl.base.paths import state_path
from sessctl.history import History
from sessctl.index.archive_format.manifest import forgotten_marker

_FOREGROUND_BYTES = 16 << 20
_READING_SPEEDUP = 8  # a session is read for the index this many times faster than it is archived
_MOST_ROUNDS = 2  # for one session, which its agent may go on writing for hours
_BACKLOG_FILE = "archive-backlog"
"""The detached process holds a lock on it, and leaves its warnings in it for the next command to show."""
_QUEUE_FILE = "archive-queue"
"""A process that a hook started holds a lock on it, while it waits for the lock on the backlog file."""


def catch_up(history: History) -> None:
    """Copy what the latest index found behind. Only what would keep a person waiting goes to the detached process."""
    index = history.latest_index
    assert index is not None
    costs = {key: max(size, LEAST_BYTES) for key, size in index.stale_archives.items()}
    small = {key for key, cost in costs.items() if cost <= _FOREGROUND_BYTES}
    left = bool(costs.keys() - small)
    try:
        if sum(map(costs.__getitem__, small)) + index.report.unchecked_bytes // _READING_SPEEDUP > _FOREGROUND_BYTES:
            left = True
        elif small or index.report.unchecked_bytes:
            try:
                copy_stale(history, lambda key, size: size <= _FOREGROUND_BYTES, wait=False)
                left = left or bool(index.report.unchecked_bytes and history.index().stale_archives)
            except BlockingIOError:  # another command is writing to the archive
                left = True
        if left:
            _start_detached(history.reporter)
    except (OSError, SessctlError) as error:
        history.reporter.warn(f"cannot bring the archive up to date: {reason(error)}")


def copy_stale(
    history: History, is_due: Callable[[Key, int], bool] = lambda *_: True, *, wait: bool = True
) -> list[Key]:
    """Archive the stale sessions, smallest first, with the subagents and parents that they lack. Returns them."""
    with locked_inventory(history, wait=wait) as inventory:
        stale = inventory.index.stale_archives
        due = sorted((key for key, size in stale.items() if is_due(key, size)), key=stale.__getitem__)
        lacking = [
            key
            for key in inventory.with_all_they_need(due, inventory.needs)[len(due) :]
            if key in inventory.originals and not (inventory.has_copy(key) or os.path.exists(forgotten_marker(*key)))
        ]
        outcomes = add_only(inventory, due + lacking)
    if failures := [outcome for outcome in outcomes if outcome.is_failure]:
        more = f"; {len(failures) - 1} more failed too" if failures[1:] else ""
        history.reporter.warn(f"cannot archive {inventory.sessions[failures[0].key].short}: {failures[0].reason}{more}")
    return due


def catch_up_later() -> None:
    """For an agent's hook, which has no time to look at the stores. The process waits for one that is at work."""
    with _state_file(_QUEUE_FILE) as queue, _state_file(_BACKLOG_FILE) as backlog, suppress(BlockingIOError):
        take_lock(queue.fileno(), wait=False)  # otherwise one is waiting already, and will see this too
        _detach(queue, backlog)


def _start_detached(reporter: Reporter) -> None:
    with _state_file(_BACKLOG_FILE) as backlog, open(os.devnull, "rb") as no_queue, suppress(BlockingIOError):
        take_lock(backlog.fileno(), wait=False)
        backlog.seek(0)
        for warning in backlog.read().decode(errors="replace").splitlines()[-1:]:
            reporter.warn(warning)
        _detach(no_queue, backlog)


def _state_file(name: str) -> BinaryIO:
    make_private_folder(state_path())
    return open(state_path(name), "a+b", opener=private_opener)


def _detach(queue: BinaryIO, backlog: BinaryIO) -> None:
    """The process inherits the files, as its stdin and stdout, and with them their locks."""
    import subprocess

    # The shell ends at once, so the process is no child of ours, or of the agent that takes our place.
    command = ["/bin/sh", "-c", '{ "$@" <&3 3<&- & } 3<&0', "sh", sys.executable, "-P", "-m", "sessctl.archive.sync"]
    subprocess.run(command, stdin=queue, stdout=backlog, stderr=backlog, start_new_session=True, check=False)


def _work_off_backlog() -> None:
    take_lock(sys.stdout.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # leaves the queue
    sys.stdout.truncate(0)
    os.nice(10)
    history = History(on_warning=print)
    rounds: Counter[Key] = Counter()
    try:
        while tried := copy_stale(history, lambda key, _: rounds[key] < _MOST_ROUNDS):
            rounds.update(tried)
    except (OSError, SessctlError) as error:
        print(f"cannot bring the archive up to date: {reason(error)}")


if __name__ == "__main__":
    _work_off_backlog()
