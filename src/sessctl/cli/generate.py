"""Write the man pages and `table.py`, which repeat the Typer definitions. Run it from the top of a checkout."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sessctl.cli.definitions import COMMAND_NAMES, VISIBLE_NAMES, Parameter, parameters_of
from sessctl.cli.help import Entries, Page, command_page, overview_page, wrap_words
from sessctl.providers.registry import all_agents
from sessctl.settings.file import SETTINGS

EXIT_STATUS = [
    ("0", "Done, or found."),
    ("1", "Nothing was found: no match, no such session, or nothing on stdin."),
    ("2", "Any other error."),
    ("130", "Interrupted with Ctrl-C."),
]

_NAMING = [
    ("3f9a1c2e", "A full id, a unique prefix of one, or the short id that ls prints."),
    ("codex:019eef3d", "The same, among the sessions of one agent."),
    ("auth-refresh", "A name, given in the agent or with sessctl name."),
    ("./session.jsonl", "A transcript file, wherever it is."),
    ("@last, @here, @current", "The newest; the newest of this project; the one whose agent runs the command."),
    ("-", "Read ids, lines of ls or grep, or their JSON from stdin. With stdin piped it can be left out."),
]

_FILES = [
    ("~/.config/sessctl/config.toml", "The settings. On macOS, in ~/Library/Application Support/sessctl."),
    ("~/.cache/sessctl/", "The index and the search data, safe to delete. On macOS, ~/Library/Caches/sessctl."),
    (
        "~/.local/share/sessctl/",
        "Names, tags, pins, notes and archives. On macOS, ~/Library/Application Support/sessctl.",
    ),
    (
        "~/.local/state/sessctl/",
        "The last terminal chosen, and sessctl.log, which holds no transcript text. On macOS, with the settings.",
    ),
]

_ENVIRONMENT = [
    ("SESSCTL_CONFIG", "Another settings file."),
    ("XDG_CONFIG_HOME, XDG_CACHE_HOME, XDG_DATA_HOME, XDG_STATE_HOME", "Move the four folders under FILES."),
    ("PAGER", "The pager for long output; less by default, and none if empty."),
    ("NO_COLOR", "Turns colour off, unless --color always is given."),
    ("VISUAL, EDITOR", "The editor of sessctl config --edit."),
    ("TERMINAL", "The terminal that counts as the system's."),
]


def general_sections() -> dict[str, Entries]:
    return {
        "Naming a session": _NAMING,
        "Settings": settings_entries(),
        "Environment": _ENVIRONMENT + _agents_variables(),
        "Files": _FILES,
    }


def settings_entries() -> Entries:
    entries = []
    for key, setting in SETTINGS.items():
        values = ("true", "false") if setting.kind == "switch" else setting.choices
        fields = f" It may hold {', '.join(f'{{{field}}}' for field in setting.fields)}." if setting.fields else ""
        entries.append((f"{key} = {'|'.join(values) or setting.kind.upper()}", setting.help + fields))
    return entries


def _agents_variables() -> Entries:
    entries = []
    for agent in all_agents():
        names = sorted(name for name in agent.folder_variables() if not name.startswith("XDG_"))
        if names:
            entries.append((", ".join(names), f"Where {agent.label} keeps its sessions."))
        if agent.current:
            entries.append((agent.current, f"Set by {agent.label} for the commands that it runs; gives @current."))
    return entries


_DATE = "2027-01-02"
_ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}


def man_pages() -> dict[str, str]:
    """By file name."""
    names = [f"sessctl-{name}" for name in VISIBLE_NAMES]
    pages = {"sessctl.1": _roff("sessctl", overview_page(), general_sections(), names)}
    for command, name in zip(VISIBLE_NAMES, names, strict=True):
        more = {"Settings": settings_entries()} if command == "config" else {}
        pages[f"{name}.1"] = _roff(name, command_page(command), more, ["sessctl"])
    return {name: "\n".join([*lines, ""]) for name, lines in pages.items()}


def _roff(name: str, page: Page, more: dict[str, Entries], related: list[str]) -> Iterator[str]:
    yield '.\\" Generated from the Typer definitions by `python -m sessctl.cli.generate`.'
    yield from (f'.TH {name.upper()} 1 {_DATE} sessctl "sessctl manual"', ".nh", ".ad l", ".SH NAME")
    yield _escape(f"{name} - {page.summary[0].lower()}{page.summary[1:].rstrip('.')}")
    yield from (".SH SYNOPSIS", _term(page.usage), ".SH DESCRIPTION", *_text(page.summary))
    for paragraph in page.paragraphs[1:]:
        yield ".PP"
        yield from _as_typed(paragraph.split("\n")) if paragraph.startswith(" ") else _text(paragraph)
    for heading, entries in (page.sections | more | {"Exit status": EXIT_STATUS}).items():
        yield f".SH {heading.upper()}"
        for term, meaning in entries:
            yield from (".TP", _term(term), *_text(meaning))
    yield from (".SH EXAMPLES", *_as_typed(page.examples), ".SH SEE ALSO")
    yield ",\n".join(rf"\fB{_escape(other)}\fR(1)" for other in related)


def _text(text: str) -> list[str]:
    return list(map(_escape, wrap_words(text, 68)))


def _as_typed(lines: list[str]) -> list[str]:
    return [".nf", *map(_escape, lines), ".fi"]


def _term(term: str) -> str:
    """Bold, with what stands for a value in italics."""
    if term[0].isupper():
        return rf"\fI{_escape(term)}\fR" if "_" not in term else rf"\fB{_escape(term)}\fR"
    return r"\fB" + re.sub(r"\b[A-Z]+\b", r"\\fI\g<0>\\fB", _escape(term)) + r"\fR"


def _escape(line: str) -> str:
    escaped = "".join(_ESCAPES.get(c, c) if c.isascii() else rf"\[u{ord(c):04X}]" for c in line)
    return r"\&" + escaped if line.startswith(".") else escaped


def table_source() -> str:
    lines = ['"""Generated from the Typer definitions by `python -m sessctl.cli.generate`."""', "", "COMMANDS = {"]
    for name in COMMAND_NAMES:
        parameters = parameters_of(name)
        arguments = tuple((*_description(p), p.is_required) for p in parameters if not p.flags)
        lines += [f"    {name!r}: (", "        {"]
        lines += [f"            {flag!r}: {_description(p)!r}," for p in parameters for flag in p.flags]
        lines += ["        },", f"        {arguments!r},", "    ),"]
    return "\n".join([*lines, "}", "", *_hints(), ""])


def _hints() -> list[str]:
    """For completion: each visible command with its summary, and the placeholder and help of each parameter."""
    lines = ["HINTS = ("]
    for name in VISIBLE_NAMES:
        shown = [p for p in parameters_of(name) if not p.info.hidden]
        lines.append(f"    ({name!r}, {command_page(name).summary!r}, (")
        lines += [f"        {(p.name, p.placeholder, p.info.help or '')!r}," for p in shown]
        lines.append("    )),")
    return [*lines, ")"]


def _description(parameter: Parameter) -> tuple[str, str, Any]:
    """Its name, its kind, and the least number or the choices."""
    rule = (parameter.info.min or 0) if parameter.kind == "number" else parameter.choices or None
    return parameter.name, parameter.kind, rule


def generated_files() -> dict[str, str]:
    """Their contents, by path from the top of the checkout."""
    return {"src/sessctl/cli/table.py": table_source()} | {f"man/{name}": text for name, text in man_pages().items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        Path(path).write_text(text, encoding="utf-8")
