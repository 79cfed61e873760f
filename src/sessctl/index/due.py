"""Which of the unread sources a plan calls for."""

from __future__ import annotations

from functools import cache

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
        return [item for item in unread if _is_wanted(item, plan)]
    spent = 0
    for count, item in enumerate(unread, 1):
        spent += item.cost
        if plan.budget and spent >= plan.budget:
            return unread[:count]
    return unread


def lenders(items: list[Item], plan: Plan) -> list[Item]:
    """Once the due ones are read: the unread ones that may hold a wanted session's title, or a missing directory."""
    borrowers = (
        (item.store, item.readings[0])
        for item in (items if plan.wanted or plan.budget else ())
        if item.readings and (not item.readings[0].cwd or (plan.wanted and _is_wanted(item, plan)))
    )
    folders = {(store, folder) for store, reading in borrowers if (folder := store.provider.lenders_folder(reading))}
    return [
        item
        for item in (items if folders else ())
        if item.readings is None
        and any(item.store is store and is_within(item.source.path, folder) for store, folder in folders)
    ]


def _is_wanted(item: Item, plan: Plan) -> bool:
    """So is one with the same short id, since the older of the two keeps it."""
    return short_id(item.source.id) in _shorts(plan.wanted)


@cache
def _shorts(ids_or_shorts: tuple[str, ...]) -> set[str]:
    return {*ids_or_shorts, *map(short_id, ids_or_shorts)}
