"""Adding a relocation to the settings file, and taking one out."""

import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from sessctl.base.errors import NotFoundError, SessctlError, warn
from sessctl.base.path_names import is_windows_path, lies_in, with_slashes, with_tilde
from sessctl.settings.editing import add_to_setting, as_written, rewrite_setting
from sessctl.settings.file import checked_relocations
from sessctl.settings.relocations import Relocation
from sessctl.settings.settings import load_settings


def folder_named(word: str) -> str:
    """The full path that a word of the command line stands for."""
    if not word:  # an unset variable must not stand for the current directory
        raise SessctlError("a folder's name is empty")
    return with_slashes(word) if is_windows_path(word) else os.path.abspath(os.path.expanduser(word))


def is_relocated(moves: list[Relocation], old: str, new: str) -> bool:
    """Whether the last move of the folder says so already, and no later one has brought it back."""
    last = _last_move(moves, old)
    if last is None or last.new != os.path.realpath(new):
        return False
    return not any(lies_in(old, move.new) for move in moves[last.number + 1 :])


def move_to_keep(moves: list[Relocation], old: str, new: str, starts: Iterable[tuple[str, str]]) -> Relocation | None:
    """The last move of the folder, if this one is of a second project at that path and so is no correction.

    `starts` has where and when each session began.
    """
    last = _last_move(moves, old)
    if last is None or last.new == os.path.realpath(new) or not os.path.isdir(last.new):
        return None
    return last if any(time > last.at and lies_in(with_slashes(cwd), old) for cwd, time in starts) else None


def _last_move(moves: list[Relocation], old: str) -> Relocation | None:
    return next((move for move in reversed(moves) if move.old == old), None)


def add_relocation(old: str, new: str, at: datetime | None = None, *, keep_earlier: bool = False) -> None:
    """It takes the place of the last move of the same folder, unless that is to be kept."""
    rule = {"from": as_written(old), "to": as_written(new), "at": (at or datetime.now(UTC)).replace(microsecond=0)}
    _keep_hidden(Relocation(0, checked_relocations([rule])[0]))

    def added(rules: list[Any], moves_of_old: list[int]) -> list[Any]:
        replaced = [] if keep_earlier else moves_of_old[-1:]
        return [*(other for number, other in enumerate(rules) if number not in replaced), rule]

    _change(old, added)


def _keep_hidden(move: Relocation) -> None:
    """Hide the new place of each hidden folder that moves, or the sessions begun there from now on would show."""
    hidden = load_settings().hidden_dirs
    for folder in hidden:
        new = move.moved(folder) or move.moved(os.path.realpath(folder))
        if new and not any(lies_in(new, other) for other in hidden):
            add_to_setting("hide.dirs", [as_written(new)])
            warn(f"{with_tilde(new)} is added to hide.dirs, since {with_tilde(folder)} is in it")


def remove_relocation(old: str) -> None:
    def removed(rules: list[Any], moves_of_old: list[int]) -> list[Any]:
        if not moves_of_old:
            raise NotFoundError(f"{with_tilde(old)} is not relocated; sessctl relocate lists what is")
        return [rule for number, rule in enumerate(rules) if number not in moves_of_old]

    _change(old, removed)


def _change(old: str, change: Callable[[list[Any], list[int]], list[Any]]) -> None:
    def changed(written: Any) -> list[Any] | None:
        meant = checked_relocations(written or [])
        return change(written or [], [number for number, rule in enumerate(meant) if rule["from"] == old]) or None

    rewrite_setting("relocations", changed)
