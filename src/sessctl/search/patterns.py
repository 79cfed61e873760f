"""Regular expressions: compiling them with grep's spellings, and matching them within a time limit."""

import re
import time
from collections.abc import Iterator
from itertools import permutations
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import regex

from sessctl.base.errors import SessctlError
from sessctl.search.literals import spellings_of
from sessctl.search.translation import flag_letters, written

_SECONDS_PER_MESSAGE = 3.0
_SECONDS_PER_CHARACTER = 1e-6
_LONG_RUN = 16
_SKIPPED = "skipped"
_CHARACTERS = ("ANY", "IN", "LITERAL", "NOT_LITERAL")
_WORD = r"[^\W\u1100-\U0010ffff]"
_GREP_SPELLINGS = {
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:alnum:]": "a-zA-Z0-9",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
    "[:xdigit:]": "0-9a-fA-F",
    "[:space:]": r"\s",
    "[:blank:]": r" \t",
    "[:punct:]": r"!-/:-@\[-`{-~",
    r"\<": r"\b(?=\w)",
    r"\>": r"\b(?<=\w)",
}


def compile_pattern(text: str, *, respect_case: bool, word: bool) -> re.Pattern[str]:
    translated = re.sub(r"\\.|\[:[a-z]+:\]", lambda match: _GREP_SPELLINGS.get(match[0], match[0]), text)
    try:
        pattern = re.compile(translated, re.MULTILINE | (0 if respect_case else re.IGNORECASE))
        if word:  # so that `foo|foobar` goes on to its second choice; `Term` checks both edges afterwards
            body = re.sub(r"^\(\?[a-zA-Z]+\)", "", translated)
            pattern = re.compile(f"(?:{body})(?!(?<={_WORD}){_WORD})", pattern.flags)
        return pattern
    except (re.error, RecursionError, OverflowError) as error:
        raise SessctlError(f"{text!r} is no regular expression: {error}; without -E it is searched as it is") from error


class Matcher:
    """Finds what `re` would, by the `regex` package, whose time limit works in any thread."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        parsed = _parser.parse(pattern.pattern, pattern.flags)
        text = written(parsed)
        if not re.search(r"\\g<|\(\?\(", text):  # with no back reference, groups mean nothing
            text = _skipping_failed_runs(parsed) or text
        try:
            self._pattern = regex.compile(f"(?{flag_letters(pattern.flags)}){text}", regex.VERSION0)
        except (regex.error, RecursionError, OverflowError) as error:
            raise SessctlError(f"{pattern.pattern!r} is too complex a regular expression") from error

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Raises TimeoutError."""
        seconds = _SECONDS_PER_MESSAGE + len(text) * _SECONDS_PER_CHARACTER
        deadline = time.thread_time() + seconds
        for match in self._pattern.finditer(text, timeout=seconds):
            if match.lastgroup != _SKIPPED:
                yield match.span()
            if time.thread_time() > deadline:
                raise TimeoutError


def _skipping_failed_runs(parsed: Any) -> str | None:
    """Where `a.*b` fails at one `a`, it fails at every later one of the line, and trying each takes quadratic time.

    So the first unlimited repeat gets an alternative that takes up the rest of a long run, as a match to throw away.
    It stops short of the run's end, where a match could begin that reaches beyond it.
    """
    pieces = list(_without_groups(parsed))
    for place, (operation, argument) in enumerate(pieces):
        if operation.name.endswith("_REPEAT") and argument[1] == _parser.MAXREPEAT:
            head, repeated = _parser.SubPattern(parsed.state, pieces[:place]), list(_without_groups(argument[2]))
            if len(repeated) != 1 or repeated[0][0].name not in _CHARACTERS or not _ends_in_order(head):
                return None
            one = written(repeated)
            skip = f"{one}{{{_LONG_RUN},}}(?={one}{{{head.getwidth()[1]}}})(?P<{_SKIPPED}>)"
            return f"{written(head)}(?:{_in_order(pieces[place:])}{written(pieces[place:])}|{skip})"
    return None


def _in_order(pieces: list[Any]) -> str:
    """For `.*b.*c`, a lookahead that tells in one pass whether there is a `c` after a `b` at all."""
    texts: list[str] = []
    for operation, argument in pieces:
        if operation.name.endswith("_REPEAT") and written(argument[2]) == ".":
            texts.append("")
        elif operation.name == "LITERAL" and texts:
            texts[-1] += written([(operation, argument)])
        else:
            break
    steps = [f"(?>.*?{text})" for text in texts if text]
    return f"(?={''.join(steps)})" if len(steps) > 1 else ""


def _without_groups(sequence: Any) -> Iterator[Any]:
    for operation, argument in sequence:
        if operation.name == "SUBPATTERN" and not any(argument[1:3]):
            yield from _without_groups(argument[-1])
        else:
            yield operation, argument


def _ends_in_order(head: Any) -> bool:
    """Whether a later match of it never ends sooner."""
    shortest, longest = head.getwidth()
    texts = [text.casefold() for text in spellings_of("SUBPATTERN", [head]) or ()]
    return shortest == longest or (bool(texts) and not any(a in b for a, b in permutations(texts, 2)))
