"""Using the wait for a child's look at the stores to import what is likely to be needed next."""

from __future__ import annotations

import time
from contextlib import suppress

from sessctl.base.ahead import is_still_ahead
from sessctl.index.index_file import word_in
from sessctl.providers.agent import load
from sessctl.providers.registry import find_agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessctl.index.plan import Plan
    from sessctl.index.saved import Saved
    from sessctl.providers.agent import Reference

_RECENT_BYTES = 16 << 10
_AT_WORK_SECONDS = 20 * 60


def prepare(saved: Saved, plan: Plan) -> None:
    """Load the ledger and the likeliest readers, if they are needed or an agent seems to be at work."""
    recent = saved.text[:_RECENT_BYTES].split(b"\n")[1:]
    lately = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - _AT_WORK_SECONDS))
    is_at_work = bool(recent) and word_in(recent[0], "updated") > lately
    if not ((plan.ledger or is_at_work) and is_still_ahead() and saved.ledger):
        return
    if plan.wanted:
        lines = saved.ledger.lines_in(saved.text)
        named = lines.holding(b'":"%s"' % plan.wanted[0].encode(errors="replace"))
        recent = [*(lines[line] for line in named[:1]), *recent[:is_at_work]]
    agents = map(find_agent, dict.fromkeys(word_in(line, "provider") for line in recent))
    readers = [agent.provider for agent in agents if agent]
    _load_while_waiting([*readers, "sessctl.index.growth:take_in_growth"] if is_at_work else readers)


def _load_while_waiting(references: Iterable[Reference]) -> None:
    for reference in references:
        if is_still_ahead():
            with suppress(Exception):  # it is reported if it turns out to be needed
                load(reference)
