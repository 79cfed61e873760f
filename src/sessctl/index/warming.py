"""Using the wait for a child's look at the stores to import what is likely to be needed next."""

from __future__ import annotations

import time
from contextlib import suppress

from sessctl.base.ahead import is_still_ahead
from sessctl.index.index_file import as_field, word_in
from sessctl.providers.agent import load
from sessctl.providers.registry import find_agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessctl.index.plan import Plan
    from sessctl.index.saved import Saved
    from sessctl.index.slices import Slices
    from sessctl.providers.agent import Reference

_RECENT_BYTES = 16 << 10
_AT_WORK_SECONDS = 20 * 60


def prepare(saved: Saved, plan: Plan) -> None:
    """Load the ledger and the likeliest readers, if they are needed or an agent seems to be at work."""
    recent = saved.text[:_RECENT_BYTES].split(b"\n")[1:]
    lately = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - _AT_WORK_SECONDS))
    at_work = [line for line in recent[:1] if word_in(line, "updated") > lately]
    if not ((plan.ledger or at_work) and is_still_ahead() and saved.ledger):
        return
    likely = _named(saved.ledger.lines_in(saved.text), plan.wanted[0]) + at_work if plan.wanted else recent
    agents = map(find_agent, dict.fromkeys(word_in(line, "provider") for line in likely))
    readers = [agent.provider for agent in agents if agent]
    _load_while_waiting([*readers, "sessctl.index.growth:take_in_growth"] if at_work else readers)


def is_news_for_warming(saved_time: str, new_time: str) -> bool:
    """Whether a session's last activity has moved to another ten minutes, which keeps it seeming at work."""
    return saved_time[:15] != new_time[:15]


def _named(lines: Slices, id_or_short: str) -> list[bytes]:
    found = lines.holding(as_field("short", id_or_short)) or lines.holding(as_field("id", id_or_short))
    return [lines[line] for line in found]


def _load_while_waiting(references: Iterable[Reference]) -> None:
    for reference in references:
        if is_still_ahead():
            with suppress(Exception):  # it is reported if it turns out to be needed
                load(reference)
