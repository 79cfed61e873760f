"""The sessions that a list shows, reading no more of a new history than that takes."""

from __future__ import annotations

from itertools import islice

from sessctl.index.catalog import Catalog
from sessctl.index.plan import Plan
from sessctl.selection.filters import Filters, narrows, needs_ledger, session_test, with_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessctl.settings.settings import Settings

_FIRST_BUDGET_BYTES = 96 << 20


def newest(
    settings: Settings, filters: Filters, words: list[str], limit: int | None, *, save: bool = True
) -> tuple[Catalog, list[int]]:
    """The catalog, and the lines of the newest `limit` sessions that pass."""
    # A file's mtime bounds its last activity, so unread older files cannot enter a full list.
    budget = _FIRST_BUDGET_BYTES if limit and filters.parent is None else None
    while True:
        plan = Plan(ledger=needs_ledger(filters), edits=filters.file is not None, budget=budget, save=save)
        catalog = Catalog(settings, plan)
        lines = list(islice(_passing(catalog, filters, words), limit))
        if catalog.horizon is None or (
            len(lines) == limit and catalog.session_at(lines[-1])["updated"] > catalog.horizon
        ):
            return catalog, lines
        budget = (budget or 0) * 4


def _passing(catalog: Catalog, filters: Filters, words: list[str]) -> Iterable[int]:
    if words or narrows(filters):
        passes, has_words = session_test(filters, catalog), with_words(words)
        return (line for line, s in enumerate(catalog.sessions()) if passes(s) and (not words or has_words(s)))
    if filters.hidden:
        return range(len(catalog.lines))
    return (
        n for n, line in enumerate(catalog.lines) if b'"kind":"subagent"' not in line and b'"kind":"empty"' not in line
    )
