"""The plain texts that a match of a regular expression must hold, by which the sieve can skip for it."""

import re
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_MOST_ALTERNATIVES = 64


def required_literals(pattern: re.Pattern[str]) -> list[str]:
    """Texts of which every match holds at least one. `[""]` if there is nothing to go by."""
    return _best_literals(_parser.parse(pattern.pattern, pattern.flags))


def _best_literals(sequence: Any) -> list[str]:
    choices, runs = [[""]], [""]
    for operation, argument in sequence:
        spellings = spellings_of(operation.name, argument)
        if spellings and len(runs) * len(spellings) <= _MOST_ALTERNATIVES:
            runs = [run + spelling for run in runs for spelling in spellings]
            continue
        choices.append(runs)
        runs = [""]
        if operation.name == "BRANCH":
            choices.append([literal for branch in argument[1] for literal in _best_literals(branch)])
        elif operation.name == "SUBPATTERN" or (operation.name.endswith("_REPEAT") and argument[0] > 0):
            choices.append(_best_literals(argument[-1]))
    return max(
        [*choices, runs],
        key=lambda literals: (min(len(text.encode(errors="replace")) for text in literals), -len(literals)),
    )


def spellings_of(operation: str, argument: Any) -> list[str] | None:
    """All the texts that a piece of a pattern can match, if they are few."""
    if operation == "LITERAL":
        return [chr(argument)]
    if operation == "AT":
        return [""]
    if operation not in ("BRANCH", "SUBPATTERN"):
        return None
    found: list[str] = []
    for branch in argument[1] if operation == "BRANCH" else [argument[-1]]:
        texts = [""]
        for inner_operation, inner_argument in branch:
            inner = spellings_of(inner_operation.name, inner_argument)
            if inner is None or len(texts) * len(inner) > _MOST_ALTERNATIVES:
                return None
            texts = [text + more for text in texts for more in inner]
        found += texts
    return found
