"""What the `cleanup` function of an agent is told of one root, and what it answers."""

import re
import time
from typing import Any, NamedTuple

from sessctl.stores.jsonl import decode_object

_DAY_SECONDS = 24 * 3600
_NOTICE_DAYS = 7


class Stored(NamedTuple):
    """A session in the agent's store."""

    path: str
    cwd: str | None
    modified: float
    """Of its file, in seconds."""
    updated: float
    """By the times inside."""


class Expiry(NamedTuple):
    days: float | None
    """The shortest time after which the agent deletes a session; None if age does not count."""
    fix: str
    """How to have it keep them."""
    due: set[str]
    """The paths of the sessions that go within a week."""


def is_due(last_use: float, days: float | None) -> bool:
    return days is not None and (time.time() - last_use) / _DAY_SECONDS + _NOTICE_DAYS > days


def read_settings(path: str, *, comments: bool = False) -> dict[str, Any]:
    """Empty if the agent could not use the file either."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(1 << 22)
        if comments:
            text = re.sub(r'("(?>[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', r"\1", text, flags=re.DOTALL)
        return decode_object(text)
    except (OSError, ValueError, RecursionError):
        return {}
