"""Quick commands have a child process look at the stores while they import."""

from __future__ import annotations

import sys

from sessctl.base.ahead import run_ahead
from sessctl.base.processes import usable_cores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def get_ahead(command: str, values: dict[str, Any]) -> None:
    """Only for a command that waits for nobody, so that an early look stays true."""
    named = values.get("id") or values.get("preview")
    is_about_one = command in ("show", "cd") and named not in (None, "-")
    is_about_all = command in ("ls", "grep", "stats", "__picker") or values.get("placeholder") == "ID"
    if not (is_about_one or is_about_all):
        return
    if has_second_core := usable_cores() > 1:
        from sessctl.index.looking import look_ahead

        run_ahead(lambda: look_ahead(named))
    if has_second_core or command != "ls":  # which needs it only if something has changed
        _import_msgspec_alone()


def _import_msgspec_alone() -> None:
    """Without `typing_extensions`, which it can use but does not need, and which doubles its import time."""
    if sys.modules.setdefault("typing_extensions", None) is None:  # type: ignore[arg-type]
        import msgspec  # noqa: F401

        del sys.modules["typing_extensions"]
