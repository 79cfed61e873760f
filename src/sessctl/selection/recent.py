"""The sessions that a list shows, reading no more of a new history than that takes."""

from __future__ import annotations

from itertools import islice

from sessctl.index.catalog import Catalog
from sessctl.index.plan import Plan
from sessctl.selection.filters import Filters, narrows, needs_ledger, session_test, with_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sessctl.settings.settings import Settings

_FIRST_BUDGET_BYTES = 96 << 20


def newest(
    settings: Settings, filters: Filters, words: list[str], limit: int | None, *, save: bool = True
) -> tuple[Catalog, list[int]]:
    """The catalog, and the lines of the newest `limit` sessions that pass."""
    budget = _FIRST_BUDGET_BYTES if limit and filters.parent is None else None
    plan = Plan(ledger=needs_ledger(filters), edits=filters.file is not None, budget=budget, save=save)
    for catalog in _ever_fuller(settings, plan):
        lines = list(islice(_passing(catalog, filters, words), limit))
        if catalog.horizon and len(lines) == limit and catalog.session_at(lines[-1])["updated"] > catalog.horizon:
            break
    return catalog, lines


def reaching(settings: Settings, position: str, *, with_current: bool, save: bool) -> Catalog:
    """A catalog that is complete as far back as the session that `@last` or the like stands for."""
    from sessctl.selection.naming import by_position

    for catalog in _ever_fuller(settings, Plan(budget=_FIRST_BUDGET_BYTES // 4, save=save)):
        found = catalog.horizon and by_position(catalog, position, with_current)
        if found and found["updated"] > (catalog.horizon or ""):
            break
    return catalog


def _ever_fuller(settings: Settings, plan: Plan) -> Iterator[Catalog]:
    """A file's mtime bounds its last activity, so no unread session was active after a catalog's horizon."""
    while True:
        yield (catalog := Catalog(settings, plan))
        if catalog.horizon is None:
            return
        plan.budget = (plan.budget or 0) * 4


def _passing(catalog: Catalog, filters: Filters, words: list[str]) -> Iterable[int]:
    if words or narrows(filters):
        passes, has_words = session_test(filters, catalog), with_words(words)
        return (line for line, s in enumerate(catalog.sessions()) if passes(s) and (not words or has_words(s)))
    if filters.hidden:
        return range(len(catalog.lines))
    return (
        n for n, line in enumerate(catalog.lines) if b'"kind":"subagent"' not in line and b'"kind":"empty"' not in line
    )
