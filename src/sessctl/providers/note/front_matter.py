"""Splitting a note into its fields and its body. People type these by hand, so little is required."""

import re
from collections.abc import Iterable
from typing import Any

from sessctl.base.text import printable
from sessctl.providers.note.dates import read_date, why_no_date
from sessctl.stores.yaml import yaml_fields

MAX_NOTE_BYTES = 16 << 20
_MOST_HEADER_CHARACTERS = 64 << 10
_FENCED = re.compile(r"\s*---+[ \t]*\n(?P<header>(?:.*\n)*?)(?:---+|\.\.\.)[ \t]*(?:\n|\Z)")
_UNCLOSED = re.compile(r"\s*---+[ \t]*\n(?P<header>(?:(?:id|title): .*\n)(?:.+\n?)*)")
_FIELD = re.compile(r"^[ \t]*([A-Za-z_][\w -]{0,60}?)[ \t]*[:：](.*(?:\n[ \t]*- .*)*)", re.MULTILINE)
_NOTHING = ("", "~", "null", "Null", "NULL")
_CREATED, _UPDATED = ("created_at", "created", "date"), ("updated_at", "updated")


class Note:
    def __init__(self, text: str) -> None:
        self.header, self.body = _split(text)
        strict = yaml_fields(self.header) if self.header.strip() else {}
        self.is_well_formed = strict is not None
        self.fields: dict[str, Any] = strict or {}
        """As YAML reads them, every scalar as text."""
        lines = _line_by_line(self.header)
        self._values = lines | {_key(k): v for k, v in self.fields.items() if not _is_cut(v, lines.get(_key(k), ""))}
        if self.is_well_formed:  # a line inside another field's value is no field
            self._values = {key: self._values[key] for key in map(_key, self.fields) if key in self._values}

    def text(self, *keys: str) -> str | None:
        """The first of these fields that holds a single value."""
        values = (self._values.get(_key(key)) for key in keys)
        return next((v.strip() for v in values if isinstance(v, str) and v.strip() not in _NOTHING), None)

    def words(self, *keys: str) -> list[str]:
        return next(filter(None, (as_words(self._values.get(_key(key))) for key in keys)), [])

    def fields_besides(self, keys: Iterable[str]) -> dict[str, Any]:
        """Those that are none of `keys`, in any spelling."""
        taken = set(map(_key, keys))
        return {key: value for key, value in self.fields.items() if _key(key) not in taken}

    @property
    def created(self) -> str | None:
        return self._date(_CREATED)

    @property
    def updated(self) -> str | None:
        return self._date(_UPDATED)

    @property
    def date_problem(self) -> str | None:
        texts = filter(None, map(self.text, _CREATED + _UPDATED))
        return next((why_no_date(text) for text in texts if not read_date(text)), None)

    def _date(self, keys: tuple[str, ...]) -> str | None:
        return next(filter(None, (read_date(self.text(key) or "") for key in keys)), None)

    @property
    def title(self) -> str | None:
        """The field, else the heading or line that the body starts with."""
        first = re.search(r"^[#\s>*-]*+(\w.*|[^\w\s`~].*\w.*)", self.body[:_MOST_HEADER_CHARACTERS], re.MULTILINE)
        return self.text("title") or (first[1].strip(" \t#*") if first else None)


def declared_id(text: str) -> str | None:
    """Without a YAML parser, since it is asked of every note whenever one changes."""
    found = re.search(r"""(?im)^id[ \t]*[:：][ \t]*["']?([^\s"'#][^\n"'#]*)""", _split(text)[0])
    return found[1].strip() if found and found[1].strip() not in _NOTHING else None


def as_words(value: object) -> list[str]:
    """Tags or ids, from a list or from a string such as `a, b`, `a b` or `#a #b`."""
    if isinstance(value, str):
        separators = r"[,;，；、\n]"
        value = re.split(separators if re.search(separators, value.strip()) else r"\s", value)
    items = [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
    words = (" ".join(item.split()).removeprefix("- ").strip("[]\"'“”‘’# ") for item in items)
    return list(dict.fromkeys(word for word in words if word not in _NOTHING))


def _split(text: str) -> tuple[str, str]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    start = text[:_MOST_HEADER_CHARACTERS]
    found = _FENCED.match(start) or _UNCLOSED.match(start)
    # Between two horizontal rules there is prose, which does not start with a field.
    if found and re.match(
        r"(?>[ \t]*(?:#.*)?\n)*+(?:[ \t]*[\"']?[A-Za-z_][\w-]*[\"']?[ \t]*[:：]|\s*\Z)", found["header"]
    ):
        return printable(found["header"]), text[found.end() :].lstrip("\n")
    return "", text


def _line_by_line(header: str) -> dict[str, Any]:
    """What can be read where YAML gives up, or takes `#tag` for a comment."""
    fields: dict[str, Any] = {}
    for key, value in _FIELD.findall(header):
        fields.setdefault(_key(key), re.sub(r"""^(["'])(.*?)\1?$""", r"\2", value.strip()))
    return fields


def _is_cut(value: object, line: str) -> bool:
    """Whether YAML gave nothing, or took the end of a line such as `Fix #42` for a comment."""
    return isinstance(value, str) and (not value or re.match(rf"{re.escape(value)} +#\S", line) is not None)


def _key(name: str) -> str:
    """`created_at`, `createdAt` and `Created At` are one key."""
    return re.sub("[^a-z]", "", name.lower())
