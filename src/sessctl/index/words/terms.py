"""From text to terms: stems, the parts of identifiers, and pairs of characters where a script has no spaces."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import groupby

from Stemmer import Stemmer

_LONGEST_RUN = 100  # anything longer is encoded data
_CAMEL_PART = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
_MOST_NUMBERS = 2  # a run with more is a hash, whose parts mean nothing
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"-_" else 32 for byte in range(256))
_OTHER, _SPACED, _UNSPACED = range(3)


def is_unspaced(character: str) -> bool:
    """Whether it is a letter of Chinese, Japanese, Korean, Thai or Lao, where spaces do not set words apart."""
    if character < "\u0e00":
        return False
    return character < "\u0f00" or (character.isalnum() and unicodedata.east_asian_width(character) == "W")


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U0003ffff"


class Folding(dict[int, str]):
    """Takes away accents, widths and traditional forms. It keeps case, and every character's place."""

    def __init__(self, *, simplify: bool = True) -> None:
        self._simplify = simplify
        self._translated = lru_cache(1)(lambda text: text.translate(self))  # each word of a query folds the same text

    def __call__(self, composed: str) -> str:
        return composed if composed.isascii() else self._translated(composed)

    def __missing__(self, code: int) -> str:
        character = chr(code)
        plain = unicodedata.normalize("NFKC", character)
        base = unicodedata.normalize("NFKD", character)[0]
        if len(plain) == 1 and base.isascii():
            plain = base
        elif self._simplify and len(plain) == 1 and is_han(plain):
            plain = self._to_simplified(plain)
        self[code] = plain if len(plain) == 1 else character
        return self[code]

    @cached_property
    def _to_simplified(self) -> Callable[[str], str]:
        from opencc import OpenCC  # it takes some milliseconds, so only Chinese text pays

        return OpenCC("tw2s").convert


class Analyzer:
    """For one thread at a time, as its stemmer is."""

    def __init__(self) -> None:
        self.fold = Folding()
        self._stem_word = Stemmer("english", 0).stemWord

    def stem(self, word: str) -> str:
        stem: str = self._stem_word(word.casefold())
        return stem

    def tokens(self, text: str) -> Iterator[str]:
        """The words and identifiers, and the stretches of unspaced script, folded."""
        if text.isascii() and text.isalnum():
            yield text
            return
        for kind, characters in groupby(self.fold(unicodedata.normalize("NFC", text)), _kind_of):
            if kind != _OTHER and (token := "".join(characters).strip("-_")):
                yield token

    def terms(self, text: str) -> list[str]:
        """All that the text can be found by. `HTTPServer_v2` is found whole, by `httpserver` and by `server`."""
        terms: list[str] = []
        for token in self.tokens(text):
            if is_unspaced(token[0]):
                terms += [*token, *pairs_of(token)]
            else:
                runs = runs_of(token)
                forms = {"".join(runs), *runs, *(part for run in runs for part in parts_of(run))}
                terms += {self.stem(form) for form in forms if 0 < len(form) <= _LONGEST_RUN}
        return terms


def spaced(text: str) -> bytes:
    """The text with spaces for its ASCII punctuation: a first, quick cut that parts no token."""
    return text.encode(errors="replace").translate(_SEPARATORS)


def pairs_of(token: str) -> list[str]:
    return list(map(str.__add__, token, token[1:]))


def runs_of(token: str) -> list[str]:
    """What hyphens and underscores join."""
    return [run for run in token.replace("_", "-").split("-") if 0 < len(run) <= _LONGEST_RUN]


def without_joints(text: str) -> str:
    return text.replace("-", "").replace("_", "")


def parts_of(run: str) -> list[str]:
    """What changes of case and digits join."""
    if not run.isascii() or (run.isalpha() and (run.islower() or run.istitle())):
        return [run]
    parts = re.findall(_CAMEL_PART, run)
    if sum(map(str.isdigit, parts)) > _MOST_NUMBERS:
        return [run]
    return [part for part in parts if len(part) > 1] or [run]


def _kind_of(character: str) -> int:
    if character.isascii():
        return _SPACED if character.isalnum() or character in "-_" else _OTHER
    if is_unspaced(character):
        return _UNSPACED
    is_mark = unicodedata.category(character)[0] == "M" and character != "\ufe0f"  # that one belongs to emoji
    return _SPACED if character.isalnum() or is_mark else _OTHER
