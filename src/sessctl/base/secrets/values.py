"""Telling a secret value from the words, code and stand-ins that appear in the same places."""

import re
from functools import lru_cache
from typing import NamedTuple

MASK = "[REDACTED]"
JUDGED_LENGTH = 200
"""So much of a value decides whether it is a secret."""

# Each letter, and those that commonly follow it in English and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwy b:aeilorsuy c:aehiklorstuy d:aeilorsu e:abcdfgilmnopqrstvwxy f:aeilorstuy g:aehilnorsu "
    "h:aeiortu i:abcdefglmnoprstvxz j:es k:eipst l:adeiopstuvy m:abdeiopsu n:acdefgiklostuvy o:abcdfgiklmnprstuvw "
    "p:adehilorstu q:u r:acdefgiklmnopstuvy s:acehiklmnoptuwy t:acefhiloprsuy u:abcdegilmnprst v:aeio w:aehinors "
    "x:ceipt y:einopst z:ae "
)
_COMMON_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:])

_REFERENCE = (
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-zA-Z_]+\d?|\d)(?:[^\w!@#%^&*].*)?|.*(?:\$[{(]|\{\{|#\{|\[REDACTED).*|\$env:.*"
    r"|(?:%[(a-z]|%\w+%|\{[\w.]*\}|<[^\W\d]|!\w+ |\\\(|@\w+@$|ENC\[).*"
    r"|.*(?:\(\?[:=!i]|\[\^?(?:a-z|A-Z|0-9|\\)|\\[dws][+*{]).*"  # a regular expression
)
_LOCATION = (
    r"(?:\.\.?/|~/|[A-Za-z]:\\|[a-z][a-z0-9+]*://|urn:|arn:|/(?:Users|[a-z_.-]{3,})/).*|/[a-z_.-]+|0x[0-9a-fA-F]{40}"
    r"|[\w./-]+\.(?:jsonl?|ya?ml|toml|txt|pem|key|pub|env|go|py|[jt]sx?|rs|md|sh|com|io|org)(?::[\d:-]+)?"
)
_STAND_IN = (
    r"(?i)(.)\1+|.*(?:\.\.\.|…|\*\*\*|xxxx|your[_ -]|example|placeholder|redacted).*"
    r"|(?:.*[_. -])?(?:fake|dummy|mock|stub|test|sample|invalid|wrong|here)(?:[_. -].*)?"
)
_KEYWORDS = re.compile(
    r"(?i)str(?:ing)?|text|bytes|bool(?:ean)?|number|integer|object|unknown|none|null|true|false|undefined|empty|unset"
    r"|required|optional|hidden|masked|missing|enabled|disabled|default|value|input|await|async|function|inherit"
    r"|hashed|encrypted|plain(?:text)?|data|result|response|payload|config|args|params"
    r"|include|omit|same-origin|bearer|basic|read|write|always|never|prompt|u?int\d+\w*|u?varchar.*"
)
_CODE = (
    r"[(\[{<*&!=>|?~\\-].*|[A-Za-z_$@][\w.:?!$>-]*[(\[<{](?!\d+[A-Za-z]).*|[$@]?[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+\W*"
    r"|[A-Za-z_]+(?:[)\]}].*|[^\w!]*)"
)
_LETTERS_AND_SIGNS = r"(?=.*[A-Za-z])(?=.*(?:[0-9]|\w[!@#$%^&*]\w))[!-~]{6,}"
_VERSION_OR_STANDARD = (
    r"(?i)v?[\d.:/-]+[a-z-]{0,12}|(?:sha|md|aes|[hre]s|base|utf|argon|pbkdf|oauth|ed|x|ipv|http)-?\d+[\w-]*\W*"
)


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    """Such as "GitHub token", "private key" or "password"."""


def looks_random(value: str, shortest: int = 16) -> bool:
    """Neighbouring characters are at odds more often than in any word or name."""
    value = value[:JUDGED_LENGTH]
    if len(value) < shortest or not value.isascii() or " " in value:
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{2})", " ", value)
    pairs = list(map(_is_odd_pair, words, words[1:]))
    odd = pairs.count(True)
    return odd >= max(0.36 * (odd + pairs.count(False)), 0.14 * len(value), 4)


@lru_cache(maxsize=128 * 128)
def _is_odd_pair(first: str, second: str) -> bool | None:
    """None for two ASCII characters that say nothing either way, such as two digits."""
    pair = first + second
    if first == second or pair.isdigit() or not pair.isalnum():
        return None
    return pair.lower() not in _COMMON_PAIRS or (first.islower() and second.isupper())


def is_stand_in(value: str) -> bool:
    """A variable, a template, a path or a made-up example: it says where the secret is, or what it would be."""
    value = value[:JUDGED_LENGTH]
    if re.fullmatch(_REFERENCE, value) or re.fullmatch(_LOCATION, value):
        return True
    is_example = _KEYWORDS.fullmatch(value) or re.fullmatch(_STAND_IN, value)
    return bool(is_example) and (value.endswith(("...", "…")) or not looks_random(value))


def looks_like_code(value: str) -> bool:
    """Without quotes around it, it would be a name, a call or another expression."""
    return re.fullmatch(_CODE, value[:JUDGED_LENGTH]) is not None


def looks_chosen(value: str) -> bool:
    """Letters with digits or signs, as people make up passwords, and no word, version or size."""
    is_mixed = re.fullmatch(_LETTERS_AND_SIGNS, value[:JUDGED_LENGTH]) is not None
    return is_mixed and not re.fullmatch(_VERSION_OR_STANDARD, value)
