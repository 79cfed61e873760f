"""The help page of each command, which `--help` prints and the man pages are made from."""

import inspect
import shutil
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from sessctl.cli.definitions import COMMANDS_BY_JOB, OVERVIEW, Parameter, parameters_of
from sessctl.cli.fastparse import PASSED_ON, command_module
from sessctl.commands.options import Common
from sessctl.selection.filters import Filters

Entries = list[tuple[str, str]]
"""Terms, each with what it means."""

_HELP = ("-h, --help", "Print help.")
_HEADINGS: dict[type, str] = {Filters: "Filters", Common: "Common options"}


@dataclass(frozen=True)
class Page:
    usage: str
    paragraphs: list[str]
    """The first is the summary. One that starts with a space keeps its lines."""
    sections: dict[str, Entries]
    examples: list[str]

    @property
    def summary(self) -> str:
        return self.paragraphs[0]


def overview_page() -> Page:
    sections = {job: [(name, _summary(name)) for name in names] for job, names in COMMANDS_BY_JOB.items()}
    sections["Options"] = [("-V, --version", "Print the version."), _HELP]
    paragraphs, examples = _split(OVERVIEW)
    return Page("sessctl [COMMAND] [OPTIONS]", paragraphs, sections, examples)


def command_page(name: str) -> Page:
    parameters = [parameter for parameter in parameters_of(name) if not parameter.info.hidden]
    sections: dict[str, Entries] = {heading: [] for heading in ("Arguments", "Options", *_HEADINGS.values())}
    for parameter in parameters:
        heading = _HEADINGS.get(parameter.owner, "Options") if parameter.flags else "Arguments"
        sections[heading].append(_entry(parameter))
    sections[_HEADINGS[Common]].append(_HELP)
    own = [p.placeholder for p in parameters if not p.flags and p.name != PASSED_ON]
    usage = ["sessctl", name, *own, "[OPTIONS]", *(p.placeholder for p in parameters if p.name == PASSED_ON)]
    paragraphs, examples = _split(command_module(name).__doc__)
    return Page(" ".join(usage), paragraphs, {h: entries for h, entries in sections.items() if entries}, examples)


def _summary(name: str) -> str:
    paragraphs, _ = _split(command_module(name).__doc__)
    return paragraphs[0]


def _entry(parameter: Parameter) -> tuple[str, str]:
    meaning = parameter.info.help or ""
    if parameter.default and not parameter.is_required:
        meaning += f" The default is {parameter.default}."
    if not parameter.flags:
        return parameter.placeholder.replace("[", "").replace("]", ""), meaning
    return f"{', '.join(parameter.flags)} {parameter.placeholder}".rstrip(), meaning


def _split(doc: str | None) -> tuple[list[str], list[str]]:
    """The paragraphs of a docstring, and its examples."""
    description, _, examples = inspect.cleandoc(doc or "").partition("\nExamples:\n")
    blocks = description.strip().split("\n\n")
    paragraphs = [block if block.startswith(" ") else " ".join(block.split()) for block in blocks]
    return paragraphs, textwrap.dedent(examples).splitlines()


_WIDEST = 110
_WIDEST_TERM = 22


def help_text(page: Page) -> str:
    width = max(min(shutil.get_terminal_size((100, 24)).columns - 1, _WIDEST), 50)
    terms = [len(term) for entries in page.sections.values() for term, _ in entries]
    column = max(length for length in terms if length <= _WIDEST_TERM) + 4
    blocks = [f"Usage: {page.usage}"]
    blocks += [text if text.startswith(" ") else "\n".join(wrap_words(text, width)) for text in page.paragraphs]
    blocks += ["\n".join([f"{name}:", *_rows(entries, column, width)]) for name, entries in page.sections.items()]
    blocks.append("\n  ".join(["Examples:", *page.examples]))
    return "\n\n".join(blocks)


def _rows(entries: Entries, column: int, width: int) -> Iterator[str]:
    for term, meaning in entries:
        start = f"  {term}"
        if len(start) + 2 > column:
            yield start
            start = ""
        for line in wrap_words(meaning, width - column) or [""]:
            yield (start.ljust(column) + line).rstrip()
            start = ""


def wrap_words(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)
