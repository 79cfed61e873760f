"""Totals for a terminal: a table with bars, and an activity calendar."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import date, timedelta

from sessctl.base.path_names import with_tilde
from sessctl.base.text import one_line, plural
from sessctl.stats.prices import Cost, in_dollars
from sessctl.stats.totals import Stats, Total
from sessctl.views.format import (
    BOLD,
    CYAN,
    DIM,
    GREEN,
    Painter,
    cut,
    cut_start,
    in_bytes,
    in_thousands,
    pad,
    width_of,
    wrap,
)
from sessctl.views.sessions import title_of

_HEADINGS = ("SESSIONS", "MESSAGES", "COST", "INPUT", "OUTPUT", "CACHED", "DISK")
_LEAST_LABEL, _LEAST_BAR, _MOST_BAR = 10, 10, 30
_EIGHTHS = " ▏▎▍▌▋▊▉"


def table(stats: Stats, width: int, paint: Painter) -> list[str]:
    """Where it is too wide, labels are shortened, and then columns are dropped from the right."""
    labels = [_label(stats, key) for key in stats.groups]
    rows = [_HEADINGS, *map(_cells, [*stats.groups.values(), stats.total])]
    least_label = _LEAST_LABEL
    if stats.by == "session":  # the titles need the room, and a column of ones says nothing
        rows, least_label = [row[1:] for row in rows], width // 2
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    while len(widths) > 1 and width - sum(w + 2 for w in widths) < least_label:
        widths.pop()
    room = width - sum(w + 2 for w in widths)
    label_width = min(max(map(width_of, [stats.by, "total", *labels])), max(room - _LEAST_BAR - 2, least_label))
    bar_width = min(room - label_width - 2, _MOST_BAR)
    shorten = cut_start if stats.by == "project" else cut
    heading, sizes = _measure(stats)
    most = max(sizes, default=0)
    bars = [heading, *(paint(_bar(size / most, bar_width), CYAN) if size > 0 else "" for size in sizes), ""]
    if bar_width < len(heading):
        bars = [""] * len(bars)
    first, *groups, last = (
        "  ".join([pad(shorten(label, label_width), label_width), *map(str.rjust, row, widths), bar]).rstrip()
        for label, row, bar in zip([stats.by.upper(), *labels, "total"], rows, bars, strict=True)
    )
    return [paint(first, DIM), *groups, paint(last, BOLD)]


def _label(stats: Stats, key: str | None) -> str:
    if session := stats.sessions.get(key):
        return f"{session.short} {title_of(session)}"
    return one_line(with_tilde(key)) if key else "(none)"


def _measure(stats: Stats) -> tuple[str, list[float]]:
    """What the bars show."""
    totals = stats.groups.values()
    if stats.by == "session" and stats.total.cost.dollars:
        return "COST", [total.cost.dollars or 0 for total in totals]
    if any(stats.total.tokens):
        return "TOKENS", [sum(total.tokens) for total in totals]
    return "MESSAGES", [total.messages for total in totals]


def cost_note(cost: Cost, width: int, paint: Painter) -> Iterator[str]:
    lines = [] if cost.dollars is None else ["Cost is an estimate at API prices, not what a subscription bills."]
    if cost.unpriced:
        lines.append(f"No price is known for {one_line(', '.join(cost.unpriced))}; the setting prices.MODEL gives one.")
    return (paint(part, DIM) for line in lines for part in wrap(line, width))


def _cells(total: Total) -> tuple[str, ...]:
    tokens = map(in_thousands, (*total.tokens[:2], sum(total.tokens[2:])))
    return f"{total.sessions:,}", f"{total.messages:,}", in_dollars(total.cost), *tokens, in_bytes(total.bytes)


def _bar(share: float, width: int) -> str:
    full, eighths = divmod(max(round(share * width * 8), 1), 8)
    return ("█" * full + _EIGHTHS[eighths]).rstrip()


_SHADES = "░▒▓█"
_WEEKDAYS = ("Mon", "", "Wed", "", "Fri", "", "Sun")
_MARGIN, _MOST_WEEKS = 4, 53


def calendar(
    messages_by_day: dict[str, int], since: date | None, until: date | None, width: int, paint: Painter
) -> Iterator[str]:
    """A column for each week that was asked for, shaded by the number of messages.

    If they do not all fit, it ends with the last active day.
    """
    counts = {date.fromisoformat(day): count for day, count in messages_by_day.items() if count}
    if not counts:
        return
    weeks, today = min((width - _MARGIN) // 2, _MOST_WEEKS), date.today()
    latest = max((day for day in counts if day <= today), default=min(counts))
    first, last = min(since or date.min, latest), max(min(until or today, today), latest)
    if (last - first).days + first.weekday() >= 7 * weeks:
        last = latest
    mondays = [last - timedelta(days=last.weekday(), weeks=back) for back in reversed(range(weeks))]
    mondays = [monday for monday in mondays if monday + timedelta(days=6) >= first]
    shown = sorted(count for day, count in counts.items() if max(first, mondays[0]) <= day <= last)

    def cell(day: date) -> str:
        if not first <= day <= last:
            return " "
        if day not in counts:
            return paint("·", DIM)
        rank = len(shown) - 1 if counts[day] == shown[-1] else bisect_left(shown, counts[day])
        return paint(_SHADES[((rank + 1) * len(_SHADES) - 1) // len(shown)], GREEN)

    yield ""
    yield paint(cut(" " * _MARGIN + _months(mondays), width), DIM)
    for weekday, label in enumerate(_WEEKDAYS):
        yield (paint(label.ljust(_MARGIN), DIM) + " ".join(cell(m + timedelta(weekday)) for m in mondays)).rstrip()
    legend = f"{plural(len(shown), 'active day')} up to {last}; {_SHADES} from {shown[0]:,} to {shown[-1]:,} messages"
    yield paint(cut(" " * _MARGIN + legend, width), DIM)


def _months(mondays: list[date]) -> str:
    line = ""
    for week, monday in enumerate(mondays[:-1]):
        if monday.day <= 7:
            line = f"{line:{2 * week}}{monday:%b}"
    return line or f"{mondays[0]:%b}"
