"""Plain, valid command lines, parsed without Typer, whose import takes longer than most commands.

The table comes from the Typer definitions. Anything doubtful is left to Typer.
"""

from __future__ import annotations

from sessctl.cli.table import COMMANDS

TYPE_CHECKING = False  # `typing` would delay the fork of the prefetch by 2 ms
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType
    from typing import Any

    Parsed = tuple[str, dict[str, Any]]
    """A command, and the values that were given."""

PASSED_ON = "passed_on"
"""In a command with an argument of this name, it takes exactly what follows `--`."""


def command_module(name: str) -> ModuleType:
    return __import__(f"sessctl.commands.{name.strip('_')}", fromlist=["run"])


def options_of(name: str, values: dict[str, Any]) -> Any:
    options = command_module(name).Options()
    vars(options).update(values)
    return options


def parse_quickly(arguments: list[str]) -> Parsed | None:
    if not arguments or arguments[0] not in COMMANDS:
        return None
    definition: Any = COMMANDS[arguments[0]]
    flags, positions = definition
    values: dict[str, Any] = {}
    words: list[str] = []
    rest = iter(arguments[1:])
    try:
        for argument in rest:
            if argument == "--" and positions and positions[-1][0] == PASSED_ON:
                values[PASSED_ON] = list(rest)
            elif argument == "--":
                words += rest
            elif argument.startswith("-") and argument != "-":
                _take_flags(argument, rest, flags, values)
            else:
                words.append(argument)
        _take_words(words, positions, values)
    except (LookupError, ValueError, StopIteration):
        return None
    return arguments[0], values


def _take_flags(argument: str, rest: Iterator[str], flags: dict[str, Any], values: dict[str, Any]) -> None:
    if argument.startswith("--"):
        flag, equals, attached = argument.partition("=")
        name, kind, rule = flags[flag]
        if kind == "switch" and equals:
            raise ValueError(argument)
        _store(values, name, kind, rule, "" if kind == "switch" else attached if equals else next(rest))
        return
    for index, letter in enumerate(argument[1:], 2):
        name, kind, rule = flags["-" + letter]
        if kind != "switch":
            _store(values, name, kind, rule, argument[index:] or next(rest))
            return
        values[name] = True


def _take_words(words: list[str], positions: tuple[Any, ...], values: dict[str, Any]) -> None:
    for name, kind, rule, required in positions:
        if name == PASSED_ON:
            continue
        if required and not words:
            raise ValueError(name)
        taken, words = (words, []) if kind == "list" else (words[:1], words[1:])
        for word in taken:
            _store(values, name, kind, rule, word)
    if words:
        raise ValueError(words[0])


def _store(values: dict[str, Any], name: str, kind: str, rule: Any, text: str) -> None:
    """`rule` is the least number, or the choices."""
    if text == "--":
        raise ValueError(text)
    if kind == "switch":
        values[name] = True
    elif kind == "list":
        values.setdefault(name, []).append(text)
    elif kind == "number" and text.isascii() and text.isdecimal() and int(text) >= rule:
        values[name] = int(text)
    elif kind == "text" and (rule is None or text in rule):
        values[name] = text
    else:
        raise ValueError(text)
