"""A search term, and where it occurs in a text."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import islice

from sessctl.base.errors import SessctlError
from sessctl.base.folding import fold, fold_to_bytes

Span = tuple[int, int]


class Term:
    def __init__(self, text: str, *, regex: bool = False, word: bool = False, respect_case: bool = False) -> None:
        if not text:
            raise SessctlError("a search term is empty")
        if text != text.encode(errors="ignore").decode():
            raise SessctlError("a search term is not valid UTF-8; set the terminal to that encoding")
        self.text, self._word, self._respect_case = text, word, respect_case
        self.is_pattern = regex
        self._composed = compose(text)
        self._pattern = None
        literals = [text]
        if regex:
            from sessctl.search.literals import required_literals
            from sessctl.search.patterns import Matcher, compile_pattern

            pattern = compile_pattern(self._composed, respect_case=respect_case, word=word)
            self._pattern, literals = Matcher(pattern), required_literals(pattern)
        self.literals = list(dict.fromkeys(map(fold, literals)))
        self.needles = list(map(fold_to_bytes, self.literals))
        """A folded text that holds none of these does not match. The sieve relies on it."""

    def count(self, text: str, folded: bytes, most: int | None = None) -> int:
        """How often it occurs in `text`, whose `fold_to_bytes` is `folded`. A pattern can raise TimeoutError."""
        if not any(map(folded.__contains__, self.needles)):
            return 0
        if not (self._pattern or self._word or self._respect_case):
            return folded.count(self.needles[0])
        return len(self._matches(self._haystack(compose(text)), most))

    def occurs_in(self, text: str) -> bool:
        try:
            return self.count(text, fold_to_bytes(text), 1) > 0
        except TimeoutError:
            return False

    def spans(self, composed: str, most: int | None = None) -> list[Span]:
        """Where it occurs in a text that went through `compose`."""
        haystack = self._haystack(composed)
        try:
            spans = self._matches(haystack, most)
        except TimeoutError:  # the text is then shown with nothing lit
            return []
        if haystack is composed or composed.isascii():
            return spans
        return _unfold(composed, spans)

    def _haystack(self, composed: str) -> str:
        return composed if self._pattern or self._respect_case else fold(composed)

    def _matches(self, haystack: str, most: int | None) -> list[Span]:
        def whole(spans: Iterator[Span]) -> list[Span]:
            return list(islice((span for span in spans if not self._word or _is_whole_word(haystack, span)), most))

        if self._pattern is None:
            return whole(_occurrences(haystack, self._composed if self._respect_case else self.literals[0]))
        return whole(self._pattern.spans(haystack))


def compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _occurrences(haystack: str, needle: str) -> Iterator[Span]:
    end = 0
    while (start := haystack.find(needle, end)) >= 0:
        end = start + len(needle)
        yield start, end


def _is_whole_word(text: str, span: Span) -> bool:
    start, end = span
    return not (
        _joins(text[max(start - 1, 0) : start], text[start : start + 1])
        or _joins(text[end - 1 : end], text[end : end + 1])
    )


def _joins(left: str, right: str) -> bool:
    """Chinese and Japanese put no space around a word, so their characters join nothing."""
    return all(
        c and (c == "_" or unicodedata.category(c)[0] in "LMN") and unicodedata.east_asian_width(c) != "W"
        for c in (left, right)
    )


def _unfold(text: str, spans: list[Span]) -> list[Span]:
    """Carry ascending spans in `fold(text)` over to `text`, in one pass. Folding changes lengths."""
    position = folded = 0

    def advance(target: int, find: Callable[..., int]) -> int:
        nonlocal position, folded
        for step in 4096, 64:
            while (end := _joint(text, position + step)) < len(text):
                if folded + (size := len(fold(text[position:end]))) >= target:
                    break
                position, folded = end, folded + size
        rest = text[position : position + 128]
        return position + find(range(len(rest) + 1), target - folded, key=lambda i: len(fold(rest[:i])))

    return [(advance(start, bisect_right) - 1, advance(end, bisect_left)) for start, end in spans]


def _joint(text: str, position: int) -> int:
    """The next place that does not part a character from its marks."""
    while position < len(text) and unicodedata.category(text[position])[0] == "M":
        position += 1
    return position
