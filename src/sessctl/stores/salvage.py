"""Getting whole JSON records out of a line that a strict parser refuses."""

import math
import re
from collections.abc import Iterator

import orjson

from sessctl.base.text import without_lone_surrogates

_STRING = r'"(?>[^"\\]++|\\.)*+"'
_OBJECT_START = re.compile(r'\{\s*+["}]')
_UP_TO_BRACE = re.compile(rf'(?>[^{{}}"\\]++|{_STRING})*+([{{}}])?')
_SUSPECT = re.compile(rf"{_STRING}|NaN|-?Infinity|-?[0-9][0-9.eE+-]*+")
_MAX_DEPTH = 1024  # orjson's own limit
_LEAST_WORK = 1000  # however short, a false start takes as long as this many characters
_SPARE_WORK = 5_000_000
"""How many characters may be read in vain, besides twice the line. Each false start may run to its end."""


def salvage(line: bytes) -> Iterator[bytes | None]:
    """Yield each whole object as clean JSON, and None for each stretch that is lost.

    Copes with NUL runs, a byte-order mark, invalid UTF-8, lone surrogates, a record cut short
    and several records on one line.
    """
    for piece in re.split("(?<![\x00\ufeff])[\x00\ufeff]++(?=[{\r\n]|$)", line.decode(errors="replace")):
        yield from _objects(piece.strip())


def _objects(text: str) -> Iterator[bytes | None]:
    position, work_left, lost = 0, _SPARE_WORK + 2 * len(text), False
    while 0 <= position < len(text) and work_left > 0:
        end, depth = _scan(text, position)
        record = _cleaned(text[position:end]) if depth == 0 else None
        if record is None:
            work_left = 0 if depth > _MAX_DEPTH else work_left - max(end - position, _LEAST_WORK)
            end = position + 1
        elif text[end : end + 1] not in ("", "{"):  # it is nested in a cut record, of which more follows
            record = None
        if record or not lost:
            yield record
        lost = record is None
        position = text.find("{", end)


def _scan(text: str, position: int) -> tuple[int, int]:
    """Follow the braces of an object. Returns where that stopped, and how many were still open there."""
    if not _OBJECT_START.match(text, position):
        return position, 1
    depth = 0
    while (step := _UP_TO_BRACE.match(text, position)) and step[1]:
        position, depth = step.end(), depth + (1 if step[1] == "{" else -1)
        if not 0 < depth <= _MAX_DEPTH:
            return position, depth
    return step.end() if step else position, depth


def _cleaned(text: str) -> bytes | None:
    """The object as strict JSON; None if it is damaged beyond that."""
    text = without_lone_surrogates(text)
    return _if_valid(text) or _if_valid(_SUSPECT.sub(_strict_form, text))


def _if_valid(text: str) -> bytes | None:
    try:
        orjson.loads(text)
    except ValueError:
        return None
    return text.encode()


def _strict_form(value: re.Match[str]) -> str:
    """Control characters in a string are escaped, and a number that is not finite becomes null."""
    if value[0][0] == '"':
        return re.sub(r"(\\.)|[\x00-\x1f]", lambda found: found[1] or f"\\u{ord(found[0]):04x}", value[0])
    try:
        return value[0] if math.isfinite(float(value[0])) else "null"
    except ValueError:
        return value[0]
