"""Which sessions are added up, and which part of their use."""

from collections.abc import Callable, Iterator
from copy import copy
from datetime import date
from typing import NamedTuple

from sessctl.base.times import to_local
from sessctl.index.index import Index
from sessctl.index.session import HIDDEN_KINDS, Session
from sessctl.index.summary import Activity
from sessctl.selection.filters import Filters, narrows, session_test
from sessctl.selection.when import parse_when


class Member(NamedTuple):
    """A session to add up."""

    row: int | None
    """The row of the index that it counts under. None if it adds to no count of sessions."""
    owner: Session
    """Its topmost parent, or itself."""
    session: Session
    uses: list[Activity]


def members(index: Index, filters: Filters) -> Iterator[Member]:
    sessions = list(index.sessions())
    chosen, within = _chosen(index, filters), _window(filters)
    for row, (session, root) in enumerate(zip(sessions, index.root_rows, strict=True)):
        if chosen is None or row in chosen or root in chosen:
            owner, uses = sessions[root], index.activity(session)
            if within and uses:
                uses = [use for use in uses if within(use.start)]
                if not uses:  # it was used before and after, but not in between
                    continue
            counted_row = row if filters.hidden else None if owner.kind in HIDDEN_KINDS else root
            yield Member(counted_row, owner, session, dated(uses, session))


def dated(uses: list[Activity], session: Session) -> list[Activity]:
    """Where a store has no times, all use counts when the session was last active."""
    for use in uses:
        use.start = use.start or session.updated[:16]
    return uses


def _chosen(index: Index, filters: Filters) -> set[int] | None:
    if not narrows(filters):
        return None
    with_hidden = copy(filters)
    with_hidden.hidden = True  # what lists leave out still costs tokens and disk
    passes = session_test(with_hidden, index)
    return {row for row, session in enumerate(index.sessions()) if passes(session)}


def _window(filters: Filters) -> Callable[[str], bool] | None:
    """A test of whether a quarter of an hour overlaps --since and --until. None if neither is given."""
    if filters.since is None and filters.until is None:
        return None
    since = "" if filters.since is None else parse_when(filters.since, end_of_day=False)
    since = since and f"{since[:14]}{int(since[14:16]) // 15 * 15:02}"
    until = "9999" if filters.until is None else parse_when(filters.until, end_of_day=True)
    return lambda start: not start or since <= start <= until


def days_asked_for(filters: Filters) -> tuple[date | None, date | None]:
    """The local days of --since and --until."""
    since, until = (
        None if text is None else to_local(parse_when(text, end_of_day=is_end)).date()
        for text, is_end in ((filters.since, False), (filters.until, True))
    )
    return since, until
