"""Which of the unread sources a plan calls for."""

from __future__ import annotations

from sessctl.base.folders import is_within
from sessctl.index.discovery import Item
from sessctl.index.plan import Plan
from sessctl.index.short_ids import short_id

QUICK_BYTES = 24 << 20
"""Less than this is read sooner than workers start."""


def due(items: list[Item], plan: Plan) -> list[Item]:
    """The most recently changed first. No checkpoint is left unchecked, since it holds a title."""
    unread = sorted((i for i in items if i.readings is None), key=lambda i: i.source.last_change, reverse=True)
    needed = set(map(id, _needed(unread, plan)))
    return [item for item in unread if id(item) in needed or (plan.save and item.is_resumable)]


def _needed(unread: list[Item], plan: Plan) -> list[Item]:
    if plan.wanted and sum(item.cost for item in unread) > QUICK_BYTES:
        wanted = _wanted_shorts(plan)
        return [item for item in unread if short_id(item.source.id) in wanted]
    spent = 0
    for count, item in enumerate(unread, 1):
        spent += item.cost
        if plan.budget and spent >= plan.budget:
            return unread[:count]
    return unread


def lenders(items: list[Item], plan: Plan) -> list[Item]:
    """Once the due ones are read: the unread ones that may hold a wanted session's title, or a missing directory."""
    unread = [item for item in items if item.readings is None]
    if not (unread and (plan.wanted or plan.budget)):
        return []
    wanted = _wanted_shorts(plan)
    borrowers = (
        (item.store, item.readings[0])
        for item in items
        if item.readings and (not item.readings[0].cwd or (wanted and short_id(item.source.id) in wanted))
    )
    folders = {(store, folder) for store, reading in borrowers if (folder := store.provider.lenders_folder(reading))}
    return [
        item
        for item in (unread if folders else ())
        if any(item.store is store and is_within(item.source.path, folder) for store, folder in folders)
    ]


def _wanted_shorts(plan: Plan) -> set[str]:
    """Every session with such a short id is wanted, since the oldest of them keeps it."""
    return {*plan.wanted, *map(short_id, plan.wanted)}
