"""Which settings there are, and reading and checking them in config.toml."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from sessctl.base.errors import SessctlError, reason
from sessctl.base.path_names import is_windows_path, with_slashes, with_tilde
from sessctl.base.typos import nearest, suggest
from sessctl.providers.registry import all_agents, find_agent


class Setting(NamedTuple):
    kind: Literal["switch", "text", "command", "folders", "moves", "price"]
    help: str
    choices: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    """Those that a command may hold in braces."""


_MAX_CHARACTERS = 64 << 10
_SESSION_FIELDS = ("id", "path", "cwd")
_PRICE_FIELDS = {"input", "output", "cache_read", "cache_write", "cache_write_1h"}

SETTINGS = {
    "redact": Setting("switch", "Mask secrets in ls, show and grep too."),
    "search.sieve": Setting("switch", "Keep search data in the cache, so that grep reads fewer sessions."),
    "resume.default": Setting("text", "What a plain resume does.", choices=("here", "window", "copy")),
    "resume.terminal": Setting("text", "The terminal that resume -w opens."),
    "terminals.NAME": Setting("command", "The command that opens a terminal of your own."),
    "archive.auto": Setting("switch", "Archive every session that has a prompt."),
    "homes": Setting("folders", "Other home folders, whose agents' sessions are read too."),
    "hide.dirs": Setting("folders", "Leave the sessions in these folders out of lists and searches."),
    "hide.scripted": Setting("switch", "Leave scripted runs out of lists and searches."),
    "relocations": Setting("moves", "Folders that have moved; sessctl relocate changes it."),
    "prices.NAME": Setting("price", "What a model costs, in US dollars for a million tokens."),
    "providers.NAME.enabled": Setting("switch", "Read this agent's sessions."),
    "providers.NAME.paths": Setting("folders", "The folders or globs to look in, in place of the usual ones."),
    "providers.NAME.resume": Setting("command", "The command that resumes a session.", fields=_SESSION_FIELDS),
    "providers.NAME.fork": Setting("command", "The command that forks a session.", fields=_SESSION_FIELDS),
}

_EXPECTED = {
    "switch": "true or false, without quotes",
    "text": "text in quotes",
    "command": "a command in one pair of quotes",
    "folders": 'a list of folders, like ["~/one", "~/two"]',
    "price": "dollars for a million tokens: input and output, and if you like cache_read, cache_write, cache_write_1h",
}


class InvalidSettingError(SessctlError):
    pass


def setting_of(key: str) -> tuple[str, Setting]:
    """The key as `Settings` spells it, which differs where an agent goes by an alias, and its definition."""
    match key.split("."):
        case ["providers", name, option] if f"providers.NAME.{option}" in SETTINGS:
            agent = find_agent(name)
            if agent is None:
                raise InvalidSettingError(f"no agent is called {name}; {suggest(name, (a.name for a in all_agents()))}")
            return f"providers.{agent.name}.{option}", SETTINGS[f"providers.NAME.{option}"]
        case ["terminals", name] if name:
            return key, SETTINGS["terminals.NAME"]
        case ["prices", name, *_] if name:
            return key, SETTINGS["prices.NAME"]
    if key not in SETTINGS:
        raise InvalidSettingError(f"{key} is no setting; {_advice(key)}")
    return key, SETTINGS[key]


def all_keys() -> list[str]:
    """Every key but those that define a terminal or a price."""
    per_agent = [key for key in SETTINGS if key.startswith("providers.")]
    general = [key for key in SETTINGS if "NAME" not in key]
    return general + [key.replace("NAME", agent.name) for agent in all_agents() for key in per_agent]


def checked(key: str, setting: Setting, value: Any) -> Any:
    """The value as `Settings` wants it."""
    if setting.kind == "moves":
        return checked_relocations(value)
    if setting.kind == "folders":
        folders = [value] if isinstance(value, str) else value
        if isinstance(folders, list) and all(isinstance(folder, str) for folder in folders):
            return [_folder(key, folder) for folder in folders]
    elif setting.kind == "price":
        fields = value if isinstance(value, dict) else {}
        if any(isinstance(field, dict) for field in fields.values()):
            raise InvalidSettingError(f'{key} holds a table; a name with a dot needs quotes, as in [prices."gpt-5.5"]')
        are_numbers = all(type(price) in (int, float) and 0 <= price < 1e9 for price in fields.values())
        if are_numbers and {"input", "output"} <= fields.keys() <= _PRICE_FIELDS:
            return fields
    elif isinstance(value, bool if setting.kind == "switch" else str):
        if setting.choices and value not in setting.choices:
            raise InvalidSettingError(f"{key} cannot be {value!r}; {suggest(str(value), setting.choices)}")
        if setting.kind == "command":
            _check_command(key, setting, str(value))
        return value
    raise InvalidSettingError(f"{key} takes {_EXPECTED[setting.kind]}")


def checked_relocations(value: Any) -> list[dict[str, str]]:
    """Each with full paths, and with its time, if it has one, in the form that the index has."""
    form = 'each move is a table [[relocations]] with from = "~/old", to = "~/new" and, if you like, at = 2026-12-01'
    rules = []
    for rule in value if isinstance(value, list) else [None]:
        if not (isinstance(rule, dict) and all(isinstance(rule.get(side), str) for side in ("from", "to"))):
            raise InvalidSettingError(form)
        if unknown := sorted(rule.keys() - {"from", "to", "at"}):
            advice = _advice(f"relocations.{unknown[0]}") if unknown[0] in SETTINGS else form
            raise InvalidSettingError(f"a move has no {unknown[0]}; {advice}")
        old = with_slashes(rule["from"]) if is_windows_path(rule["from"]) else _folder("relocations", rule["from"])
        rules.append({"from": old, "to": _folder("relocations", rule["to"])})
        if not old.strip("/") or old == rules[-1]["to"]:
            raise InvalidSettingError(f"{rule['from']} cannot move to {rule['to']}")
        if "at" in rule:
            try:
                rules[-1]["at"] = datetime.fromisoformat(str(rule["at"])).astimezone(UTC).isoformat()[:19] + "Z"
            except (ValueError, OverflowError, OSError) as error:
                raise InvalidSettingError(f"{rule['at']} is no time; {form}") from error
    return rules


def _advice(key: str) -> str:
    keys = all_keys()
    if "." in key and (last := key.rpartition(".")[2]) in keys:
        return f"{last} belongs above the first [table]"
    longer = [valid for valid in keys if f".{key}." in f".{valid}."]
    meant = longer[0] if longer else nearest(key, keys)
    return f"did you mean {meant}?" if meant else "sessctl config lists them"


def _folder(key: str, text: str) -> str:
    path = os.path.expanduser(text if text.startswith("/") else os.path.expandvars(text))
    if "\0" in path or not os.path.isabs(path):  # or the list would change with the current directory
        raise InvalidSettingError(f"{key} holds {text!r}; a folder starts with /, ~/ or a variable that is set")
    return os.path.abspath(path)


def _check_command(key: str, setting: Setting, template: str) -> None:
    try:
        words = shlex.split(template)
    except ValueError as error:
        raise InvalidSettingError(f"{key} is no command: {str(error).lower()}") from error
    if not words or "\0" in template:
        raise InvalidSettingError(f"{key} is no command")
    if "\xa0" in template:  # as copied from a web page: it looks like a space, and parts no words
        raise InvalidSettingError(f"{key} holds a no-break space; type its spaces again")
    for field in re.findall(r"(?<!\$)\{ *\w+ *\}", template) if setting.fields else ():
        if field[1:-1] not in setting.fields:
            advice = suggest(field, (f"{{{name}}}" for name in setting.fields))
            raise InvalidSettingError(f"{key} has no field {field}; {advice}")


def read_text(path: str) -> str:
    """Empty if there is no such file."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_MAX_CHARACTERS + 1)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeError as error:
        raise SessctlError(f"{with_tilde(path)} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise SessctlError(f"cannot read the settings in {with_tilde(path)}: {reason(error)}") from error
    if len(text) > _MAX_CHARACTERS:
        raise SessctlError(f"{with_tilde(path)} is too long for a settings file; the limit is 64 KB")
    return text


def parse_toml(text: str, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        message = str(error)[:1].lower() + str(error)[1:]
        raise SessctlError(
            f"{with_tilde(path)} is not valid TOML: {message}; sessctl config --edit opens it"
        ) from error


def read_settings_file(path: str) -> dict[str, Any]:
    """The values by dotted key."""
    text, values = read_text(path), {}
    for written, value in flatten(parse_toml(text, path)):
        try:
            key, setting = setting_of(written)
            if key in values:
                raise InvalidSettingError(f"{key} is set twice; remove one")
            values[key] = checked(key, setting, value)
        except InvalidSettingError as error:
            raise SessctlError(f"{with_tilde(path)}{_line_of(written, text)}: {error}") from error
    return values


def flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and prefix + name not in SETTINGS and prefix != "prices.":
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _line_of(key: str, text: str) -> str:
    """tomllib keeps no positions, so look for the shortest beginning of the file that has the key."""
    lines, start = text.split("\n"), 1
    for end in range(1, min(len(lines), 500) + 1):
        with suppress(ValueError):  # in the middle of a value that takes several lines
            if key in dict(flatten(tomllib.loads("\n".join(lines[:end])))):
                return f":{start}"
            start = end + 1
    return ""
