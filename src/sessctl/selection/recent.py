"""The newest sessions, found by reading no more of an unindexed history than they need."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import json

from sessctl.index.data import Row
from sessctl.index.index import Index, RefreshOptions, parse_row
from sessctl.index.loader import IndexLoader
from sessctl.selection.filters import Filters, hides, narrows, session_test, with_words

FIRST_BUDGET_BYTES = 96 << 20


def newest(loader: IndexLoader, filters: Filters, words: list[str], limit: int | None) -> list[Row]:
    """The rows of the newest `limit` sessions that pass; with `--commit`, of the best."""
    if filters.commit is not None:
        return _of_commit(loader, filters, words)[:limit]
    budget = FIRST_BUDGET_BYTES if limit and filters.parent is None and filters.file is None else 0
    for index in growing_indexes(loader, budget, need_edited_files=filters.file is not None):
        rows = list(islice(_passing(index, filters, words), limit))
        if len(rows) == limit and index.is_complete_at(parse_row(rows[-1]).updated):
            break
    return rows


def growing_indexes(loader: IndexLoader, budget: int, *, need_edited_files: bool = False) -> Iterator[Index]:
    """Each reaches further back than the one before, and the last is complete."""
    while True:
        yield (index := loader.load(RefreshOptions(budget=budget, need_edited_files=need_edited_files)))
        if index.report.complete_after is None:
            return
        budget *= 4


def _of_commit(loader: IndexLoader, filters: Filters, words: list[str]) -> list[Row]:
    from copy import copy

    from sessctl.changes.commits import sessions_of_commit

    index, others = loader.load(RefreshOptions(need_edited_files=filters.file is not None)), copy(filters)
    others.commit = None
    passes, has_words = session_test(others, index), with_words(words)
    found = sessions_of_commit(index, filters.commit or "", loader.reporter, save=not loader.read_only)
    return [json.encode(session) for session in found if passes(session) and has_words(session)]


def _passing(index: Index, filters: Filters, words: list[str]) -> Iterable[Row]:
    if words or narrows(filters) or hides(filters, index):
        passes, has_words = session_test(filters, index), with_words(words)
        return (row for row in index.data.rows() if passes(s := parse_row(row)) and (not words or has_words(s)))
    return index.data.rows(with_hidden=filters.hidden)
