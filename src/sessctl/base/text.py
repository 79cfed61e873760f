"""Making text safe and short enough to print."""

import re
from collections.abc import Iterable

# Patterns are compiled on first use: most commands never meet a control character.
_ESCAPES = (
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"  # window titles, links, the clipboard
)
_ESCAPED_SURROGATE = r"(?i)\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>ud[89a-f][0-9a-f]{2})|\\)"
_UNSAFE = _ESCAPES + r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Drop escape sequences, control characters and direction overrides; keep newlines and tabs."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_UNSAFE, "", re.sub("\r\n?|[\u2028\u2029]", "\n", text))


def without_escapes(text: str) -> str:
    return re.sub(_ESCAPES, "", text) if "\x1b" in text else text


def without_lone_surrogates(json_text: str) -> str:
    """Clipped text in JSON may end in half an emoji, which strict parsers refuse. It becomes U+FFFD."""
    if "\\ud" not in json_text and "\\uD" not in json_text:
        return json_text
    return re.sub(_ESCAPED_SURROGATE, lambda escape: "\ufffd" if escape["lone"] else escape[0], json_text)


def one_line(text: str) -> str:
    """Printable text with no newline or tab."""
    return text if text.isprintable() else " ".join(printable(text).split())


def squeeze(text: str) -> str:
    """One printable line with single spaces."""
    return one_line(" ".join(text.split()))


def clip(text: str, length: int) -> str:
    """At most `length` characters, ending in an ellipsis if any were cut."""
    return text if len(text) <= length else text[: max(length - 1, 0)] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def split_at_commas(values: Iterable[str]) -> list[str]:
    """The items of a repeatable flag, since `-p a,b` means `-p a -p b`."""
    return [item for value in values for item in value.split(",")]


def as_utf8(path: str) -> str:
    """A file's name as JSON can hold it: bytes that are not UTF-8 become U+FFFD."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="replace")
