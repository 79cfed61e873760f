"""Text: making it safe to print, folding it for comparison, and guessing what a mistyped word meant."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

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


_ASCII = bytes(range(128))


def fold(text: str) -> str:
    """The form in which texts are compared, so that case and Unicode normal form make no difference."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", text).casefold())


def fold_to_bytes(text: str) -> bytes:
    """`fold(text).encode()`, several times faster on the mostly ASCII text of transcripts."""
    return fold_beyond_ascii(text).lower()


def fold_beyond_ascii(text: str) -> bytes:
    """Like `fold_to_bytes`, except that ASCII capitals may stay as they are."""
    folded = text.encode(errors="replace")
    if len(folded) == len(text):
        return folded
    for character in filter(_may_change, set(folded.translate(None, _ASCII).decode())):
        if _joins_previous(character):
            return fold(text).encode(errors="replace")
        folded = folded.replace(character.encode(), fold(character).encode())
    return folded


@lru_cache(maxsize=1 << 14)
def _may_change(character: str) -> bool:
    return _joins_previous(character) or fold(character) != character


def _joins_previous(character: str) -> bool:
    """Whether its folded form depends on the character before it."""
    first = unicodedata.normalize("NFKD", character)[0]
    is_mark = unicodedata.category(first)[0] == "M" and first != "\ufe0f"  # the emoji selector combines with nothing
    is_hangul_tail = "\u1160" <= first <= "\u11ff"
    return is_mark or is_hangul_tail


def nearest(word: str, valid: Iterable[str]) -> str | None:
    """One that is a slip of the fingers away, or else the only one that the word begins."""
    word, valid = word.strip().lower(), list(valid)
    letters = len(word.lstrip("-").rpartition(".")[2])
    allowed = 0 if letters < 2 else 1 if letters < 7 else 2
    slips = {other: _slips(word, other) for other in valid if abs(len(other) - len(word)) <= allowed}
    if near := [other for other in slips if slips[other] <= allowed and (letters > 2 or set(word) == set(other))]:
        return min(near, key=slips.__getitem__)
    begun = [other for other in valid if letters > 2 and other.startswith(word)]
    return begun[0] if len(begun) == 1 else None


def _slips(word: str, other: str) -> int:
    """How many letters have to be added, dropped, changed or swapped with a neighbour."""
    rows = [list(range(len(other) + 1))]
    for i, letter in enumerate(word, 1):
        row = [i]
        for j, wanted in enumerate(other, 1):
            row.append(min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != wanted)))
            if i > 1 and j > 1 and (word[i - 2], letter) == (wanted, other[j - 2]):
                row[j] = min(row[j], rows[-2][j - 2] + 1)
        rows.append(row)
    return rows[-1][-1]


def suggest(word: str, valid: Iterable[str]) -> str:
    """The end of an error message: the nearest valid word, or else all of them."""
    valid = list(valid)
    meant = nearest(word, valid)
    return f"did you mean {meant}?" if meant else f"choose from {', '.join(valid)}"
