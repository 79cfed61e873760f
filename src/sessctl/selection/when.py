"""The times that a person types, such as `7d`, `monday` or `2026-12-01`."""

import re
from datetime import UTC, date, datetime, time, timedelta

from sessctl.base.errors import SessctlError

_UNIT_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "mo": 30 * 86400, "y": 365 * 86400}
_DAYS_AGO = {"today": 0, "yesterday": 1, "今天": 0, "昨天": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def parse_when(text: str, *, end_of_day: bool) -> str:
    """The moment in the form that the index has. A day means its first or its last second, in local time."""
    try:
        return _moment(text.strip().lower(), end_of_day).astimezone(UTC).isoformat()[:19] + "Z"
    except (ValueError, OverflowError, OSError) as error:
        raise SessctlError(
            f"{text!r} is no time; write 90m, 7d, 2w, today, yesterday, monday, 2026-12-01 or an ISO time"
        ) from error


def _moment(text: str, end_of_day: bool) -> datetime:
    if text == "now":
        return datetime.now(UTC)
    if (ago := re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]+)", text)) and ago[2] in _UNIT_SECONDS:
        return datetime.now(UTC) - timedelta(seconds=float(ago[1]) * _UNIT_SECONDS[ago[2]])
    if text in _DAYS_AGO:
        day = date.today() - timedelta(days=_DAYS_AGO[text])
    elif weekdays := [number for number, name in enumerate(_WEEKDAYS) if text in (name, name[:3])]:
        day = date.today() - timedelta(days=(date.today().weekday() - weekdays[0]) % 7)
    elif numbers := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
        day = date(*map(int, numbers.groups()))
    else:
        return datetime.fromisoformat(text.upper())
    return datetime.combine(day, time.max if end_of_day else time.min)
