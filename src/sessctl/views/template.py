"""`ls --template`: a line of the user's own for each session."""

import re
from typing import Any

from msgspec import structs

from sessctl.base.errors import SessctlError
from sessctl.base.text import one_line
from sessctl.index.session import Session, Tokens

_FIELDS = [*Session.__annotations__, *(f"tokens.{name}" for name in Tokens.__annotations__)]
_PIECE = r"\{\{|\}\}|\\[tn\\]|\{([^{}:]*)(?::([^{}]*))?\}"
_ESCAPES = {"{{": "{", "}}": "}", r"\t": "\t", r"\n": "\n", "\\\\": "\\"}


def check_template(template: str) -> None:
    for piece in re.finditer(_PIECE, template):
        if piece[1] is not None and piece[1] not in _FIELDS:
            raise SessctlError(f"a template has no field {{{piece[1]}}}; choose from {', '.join(_FIELDS)}")


def fill_template(template: str, session: Session) -> str:
    def replacement(piece: re.Match[str]) -> str:
        if piece[1] is None:
            return _ESCAPES[piece[0]]
        value: Any = session
        for key in piece[1].split("."):
            value = value and getattr(value, key)
        try:
            return format(value if type(value) is int else _as_text(piece[1], value), piece[2] or "")
        except ValueError as error:
            if value is None:
                return ""
            raise SessctlError(f"{piece[0]} in the template: {error}") from error

    return re.sub(_PIECE, replacement, template)


def _as_text(field: str, value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return one_line((" " if field == "resume" else ",").join(value))
    return str(sum(structs.astuple(value))) if isinstance(value, Tokens) else one_line(value or "")
