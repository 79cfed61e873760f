"""Answer the completion scripts: a word a line, then a tab and its description if it has one.

A line with no word, and `files` or `folders` after the tab, leaves it to the shell.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError
from sessctl.base.text import clip, one_line
from sessctl.commands.options import Common

if TYPE_CHECKING:
    from sessctl.completion.bash import BashLine
    from sessctl.history import History

_LONGEST_DESCRIPTION = 100


class Options(Common):
    """Filled in by `cli.tab`; this command has no Typer definition."""

    word: str = ""
    lead: str = ""
    """What comes before the word without a space, as in `--sort=`."""
    given: list[str] = []
    """The command's arguments so far."""
    fixed: list[tuple[str, str]] = []
    """What the definitions offer. Otherwise the values depend on the next two."""
    parameter: str = ""
    placeholder: str = ""
    bash: BashLine | None = None


def run(options: Options, history: History | None = None) -> None:
    """`history` is given where values have to be looked up."""
    found = options.fixed
    if history:
        history.make_read_only()
        from sessctl.completion.values import offers, shell_completes

        if kind := shell_completes(options.placeholder, options.word, options.given):
            return print(f"\t{kind}")
        try:
            found = list(offers(history, options.parameter, options.placeholder, options.word, options.given))
        except SessctlError:  # the command itself will say what is wrong
            return None
    for word, description in found:
        if word.startswith(options.word) and word == one_line(word):
            text = options.bash.insertion(options.lead + word) if options.bash else options.lead + word
            line = f"{text}\t{clip(one_line(description), _LONGEST_DESCRIPTION)}" if description else text
            sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
    return None
