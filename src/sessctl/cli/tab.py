"""What Tab is asked to complete: where the last word stands in a command line that is not finished yet."""

from typing import Any

from sessctl.cli.fastparse import PASSED_ON
from sessctl.cli.table import COMMANDS, HINTS

_COMMANDS = [(name, summary) for name, summary, _ in HINTS]
_HELP = ("--help", "Print help.")


def completion_request(arguments: list[str]) -> dict[str, Any]:
    """The `Options` of `commands.complete`."""
    if len(arguments) == 3 and arguments[0] == "--bash":
        from sessctl.completion.bash import BashLine

        line = BashLine(*arguments[1:])
        return {"bash": line} | _place(line.words[1:] or [""])
    return _place((arguments[1:] if arguments[:1] == ["--"] else arguments) or [""])


def _place(words: list[str]) -> dict[str, Any]:
    *before, word = words
    if not before or before == ["help"]:
        return {"word": word, "fixed": [_HELP, ("--version", "Print the version.")] if word[:1] == "-" else _COMMANDS}
    hints = {name: rest for command, _, shown in HINTS if command == before[0] for name, *rest in shown}
    if not hints:
        return {}
    definition: Any = COMMANDS[before[0]]
    flags, positions = definition
    waiting, given, past_options = _read(before[1:], flags)
    place: dict[str, Any] = {"word": word, "given": given}
    if not (waiting or past_options) and word.startswith("-"):
        flag, equals, place["word"] = word.partition("=")
        if not equals or flag not in flags:
            offered = [(flag, hints[name][1]) for flag, (name, *_) in flags.items() if name in hints]
            return {"word": word, "fixed": [*offered, _HELP]}
        waiting, place["lead"] = flag, flag + equals
    described = flags[waiting] if waiting else _argument_at(len(given), positions, past_options)
    if described is None or described[0] not in hints:
        return {}
    name, kind, rule = described[:3]
    if kind == "text" and rule:
        return place | {"fixed": [(choice, "") for choice in rule]}
    if hints[name][0] == "[COMMAND]":
        return place | {"fixed": _COMMANDS}
    return place | {"parameter": name, "placeholder": hints[name][0].strip("[].")}


def _read(words: list[str], flags: dict[str, Any]) -> tuple[str | None, list[str], bool]:
    """The flag that still waits for its value, the arguments so far, and whether `--` has come."""
    waiting: str | None = None
    given: list[str] = []
    for number, word in enumerate(words):
        if waiting:
            waiting = None
        elif word == "--":
            return None, given + words[number + 1 :], True
        elif word.startswith("-") and word != "-":
            cluster = [word] if word.startswith("--") else ["-" + letter for letter in word[1:]]
            while len(cluster) > 1 and cluster[0] in flags and flags[cluster[0]][1] == "switch":
                cluster.pop(0)
            if len(cluster) == 1 and cluster[0] in flags and flags[cluster[0]][1] != "switch":
                waiting = cluster[0]
        else:
            given.append(word)
    return waiting, given, False


def _argument_at(number: int, positions: tuple[Any, ...], past_options: bool) -> Any:
    if not positions or (past_options and positions[-1][0] == PASSED_ON):
        return None
    return positions[number] if number < len(positions) else positions[-1] if positions[-1][1] == "list" else None
