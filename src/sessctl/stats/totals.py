"""Adding up what each session used itself, so that forks and subagents count once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, cached_property, partial

from sessctl.base.path_names import comparable, with_tilde
from sessctl.base.repositories import project_of
from sessctl.base.text import one_line
from sessctl.index.session import Session
from sessctl.index.summary import Activity
from sessctl.stats.members import Member
from sessctl.stats.prices import Cost, Prices, added

_PERIODS = ("day", "week", "month")
_TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")


class Total:
    def __init__(self, prices: Prices) -> None:
        self._prices = prices
        self.rows: set[int | None] = set()
        self.uses: list[Activity] = []
        self.bytes = 0
        self.parts: list[Total] = []
        """Totals that together hold each of its uses once. If there are any, it adds up these instead of its uses."""

    @property
    def sessions(self) -> int:
        return len(self.rows) - (None in self.rows)

    @cached_property
    def messages(self) -> int:
        return sum([part.messages for part in self.parts or self.uses])

    @cached_property
    def tokens(self) -> list[int]:
        """In the order of `_TOKEN_KINDS`."""
        return list(map(sum, zip((0, 0, 0, 0), *[part.tokens for part in self.parts or self.uses], strict=False)))

    @cached_property
    def cost(self) -> Cost:
        return added(part.cost for part in self.parts) if self.parts else self._prices.cost(self.uses)

    def add(self, row: int | None, uses: list[Activity], size: int) -> None:
        self.rows.add(row)
        self.uses += uses
        self.bytes += size

    def as_object(self) -> dict[str, object]:
        tokens = dict(zip(_TOKEN_KINDS, self.tokens, strict=True))
        counts = {"sessions": self.sessions, "messages": self.messages, "tokens": tokens, "bytes": self.bytes}
        return counts | {"cost": self.cost.dollars, "unpriced": self.cost.unpriced}


class Stats:
    """`groups` is in the order to show; its key is None where the directory, model, branch or tag is not known."""

    def __init__(self, members: Iterable[Member], by: str, prices: Prices, *, subagents_apart: bool) -> None:
        self.by, self.total, self._subagents_apart = by, Total(prices), subagents_apart
        self.sessions: dict[str | None, Session] = {}
        """With `--by session`, the one of each key, which is its short id."""
        self._groups: dict[str | None, Total] = defaultdict(lambda: Total(prices))
        self._project_of, self._midnight_within = cache(partial(_project, {})), cache(_midnight_within)
        for row, owner, session, uses in members:
            self.total.add(row, uses, session.bytes)
            if by in (*_PERIODS, "model", "branch"):
                self._share_out(row, owner, session, uses)
            else:
                for key in self._keys(owner, session):
                    self._groups[key].add(row, uses, session.bytes)
        self.total.parts = [] if by == "tag" else list(self._groups.values())
        groups = sorted(self._groups.items(), key=lambda group: group[0] or "")
        if by not in _PERIODS:
            groups.sort(key=lambda group: (sum(group[1].tokens), group[1].messages), reverse=True)
        if by == "session":
            groups = [group for group in groups if group[1].sessions or any(group[1].tokens)]
            groups.sort(key=lambda group: group[1].cost.dollars or 0, reverse=True)
        self.groups = dict(groups)

    def group_objects(self) -> Iterator[dict[str, object]]:
        for key, total in self.groups.items():
            s = self.sessions.get(key)
            about = {"key": s.id, "short": s.short, "provider": s.provider, "title": s.title} if s else {"key": key}
            yield {**about, **total.as_object()}

    def piped_lines(self) -> Iterator[str]:
        for key, total in self.groups.items():
            numbers = total.sessions, total.messages, *total.tokens, total.bytes
            yield "\t".join([one_line(with_tilde(key or "-")), *map(str, numbers)])

    def messages_by_day(self) -> dict[str, int]:
        days: dict[str, int] = defaultdict(int)
        for use in self.total.uses:
            days[self._day_of(use.start)] += use.messages
        return days

    def _keys(self, owner: Session, session: Session) -> list[str | None]:
        if self.by == "project":
            return [owner.cwd and self._project_of(owner.cwd)]
        if self.by == "provider":
            return [session.provider]
        if self.by == "session":
            named = session if self._subagents_apart else owner
            self.sessions[named.short] = named
            return [named.short]
        return [*dict.fromkeys(owner.tags + session.tags)] or [None]

    def _share_out(self, row: int | None, owner: Session, session: Session, uses: list[Activity]) -> None:
        """A session counts wherever it was used. Its disk counts with its last use."""
        last_branch = ["", *owner.branches, *session.branches][-1]
        latest, last = "", None
        for use in uses:
            group = self._groups[self._key_of(use.start, use.model, use.branch or last_branch)]
            group.rows.add(row)
            group.uses.append(use)
            if use.start >= latest:
                latest, last = use.start, group
        last = last or self._groups[self._key_of(session.updated, session.model, last_branch)]
        last.add(row, [], session.bytes)

    def _key_of(self, moment: str, model: str | None, branch: str) -> str | None:
        if self.by == "model":
            return model or None
        if self.by == "branch":
            return None if branch in ("", "HEAD") else branch
        day = self._day_of(moment)
        return day if self.by == "day" else day[:7] if self.by == "month" else _monday_of(day)

    def _day_of(self, moment: str) -> str:
        """The local date of a time in UTC."""
        midnight, before, after = self._midnight_within(moment[:10])
        return before if moment < midnight else after


def _monday_of(day: str) -> str:
    parsed = date.fromisoformat(day)
    return str(parsed - timedelta(days=parsed.weekday()))


def _project(spellings: dict[str, str], directory: str) -> str:
    """A project that was recorded in several spellings goes by the first."""
    project = project_of(directory)
    return spellings.setdefault(comparable(project), project)


def _midnight_within(utc_day: str) -> tuple[str, str, str]:
    """The UTC time of the local midnight within that day, and the local dates before and after it."""
    try:
        before = datetime.fromisoformat(f"{utc_day}T00:00Z").astimezone().date()
        after = before + timedelta(days=1)
        return datetime.combine(after, time()).astimezone(UTC).isoformat()[:16], str(before), str(after)
    except (ValueError, OverflowError):
        return "", "1970-01-01", "1970-01-01"
