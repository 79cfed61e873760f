"""Quick commands have a child process look at the stores while they import."""

from __future__ import annotations

from sessctl.base.ahead import run_ahead
from sessctl.base.lean_imports import import_msgspec
from sessctl.base.processes import usable_cores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def get_ahead(command: str, values: dict[str, Any]) -> None:
    if not _reads_the_index_at_once(command, values):
        return
    if has_second_core := usable_cores() > 1:
        from sessctl.index.looking import look_ahead

        run_ahead(look_ahead)
    if has_second_core or command != "ls":  # which needs it only if something has changed
        import_msgspec()


def _reads_the_index_at_once(command: str, values: dict[str, Any]) -> bool:
    """Such a command waits for nobody first, so that an early look stays true."""
    if command in ("show", "cd"):
        return bool(values.get("id", "-") != "-")
    return command in ("ls", "grep", "stats", "__picker") or values.get("placeholder") == "ID"
