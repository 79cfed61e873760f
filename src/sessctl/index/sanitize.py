"""Giving the right types to what readers pass on, since their files may hold anything."""

import re
from datetime import datetime

from sessctl.base.times import to_utc
from sessctl.providers.model import Facts, Message
from sessctl.providers.shared.calls import text_of

_TEXT_FACTS = frozenset(
    {"parent", "cwd", "name", "title", "fallback_title", "model", "branch", "created", "updated", "resume_id"}
)
_OPTIONAL_TEXT = frozenset({str, type(None)})
_MOST_TOKENS_AT_ONCE = 10**12
_parse_time = datetime.fromisoformat


class GuardedFacts(Facts):
    """A fact stays as it was when a reader sets it to anything but text."""

    def __setattr__(self, name: str, value: object) -> None:
        if value is None or name not in _TEXT_FACTS:
            super().__setattr__(name, value)
        elif isinstance(value, str):
            super().__setattr__(name, _encodable(value))


def is_utc(time: object) -> bool:
    """Whether it is in the form that `to_utc` gives, which is much quicker to tell than to make."""
    try:
        return type(time) is str and time[10::13] == "TZ" and len(time) == 24 and 1970 <= _parse_time(time).year < 9999
    except ValueError:
        return False


def sanitize_message(message: Message) -> None:
    """Give each field its type. The message loses its place, since its record does not read this way by itself."""
    message.text = _encodable(text_of(message.text))
    message.time = to_utc(message.time)
    message.call, message.name, message.command = map(_word, (message.call, message.name, message.command))
    message.files = tuple(filter(None, map(_word, message.files)))
    message.failed, message.place = bool(message.failed), None


def is_well_typed(message: Message) -> bool:
    return (
        type(message.text) is str
        and type(message.failed) is bool
        and _OPTIONAL_TEXT.issuperset(map(type, (message.call, message.name, message.command, *message.files)))
    )


def sanitize_facts(facts: Facts) -> None:
    """After the last message: drop what the readers' collections should not hold."""
    facts.cwd, facts.resume_id = _as_argument(facts.cwd), _as_argument(facts.resume_id)
    facts.branches, facts.tags, facts.parts = _words(facts.branches), _words(facts.tags), _words(facts.parts)
    facts.hints = {key: hint for key, hint in facts.hints.items() if isinstance(hint, str)}
    facts.pull_requests = [number for number in facts.pull_requests if 0 < number < 1 << 63]
    for counts in facts.use.values():
        if not (min(counts) >= 0 and type(total := sum(counts)) is int and total < _MOST_TOKENS_AT_ONCE):
            counts[:] = [int(count) if 0 <= count < _MOST_TOKENS_AT_ONCE else 0 for count in counts]


def _as_argument(text: str | None) -> str | None:
    """No path or argument can hold a NUL."""
    return None if text and "\0" in text else text


def _word(value: object) -> str | None:
    return _encodable(str(value)) if isinstance(value, str | int) else None


def _words(values: list[str]) -> list[str]:
    return [_encodable(value) for value in values if isinstance(value, str)]


def _encodable(text: str) -> str:
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
