"""Teach an agent to search earlier sessions.

Prints a skill (SKILL.md) with which an agent answers "what did we try before?", and saves and
loads contexts. Installing again updates it, unless you have changed the file.

Examples:
  sessctl skill
  sessctl skill --install claude --install codex
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.base.errors import warn
from sessctl.base.text import one_line, split_at_commas
from sessctl.commands.options import Common
from sessctl.skill.install import install, skill_path, skill_text
from sessctl.views.json import print_json
from sessctl.views.output import Output

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(Common):
    install: Annotated[
        list[str], Option("--install", metavar="AGENT", help="Put it among this agent's skills; repeatable.")
    ] = []
    json: Annotated[bool, Option("--json", help="Print the skill, or where it went, as JSON.")] = False


def run(options: Options) -> None:
    paths = {skill_path(name): name for name in split_at_commas(options.install)}
    results = []
    for path, agent in paths.items():
        outcome = install(path)
        results.append({"agent": agent, "path": path, "outcome": outcome})
        if not options.json:
            print(one_line(path), flush=True)
            warn(f"the skill for {agent} is {'up to date' if outcome == 'unchanged' else outcome}")
    if options.json:
        print_json(results or {"text": skill_text().decode()})
    elif not paths:
        with Output(options.color, page=not options.no_pager) as output:
            output.write_bytes(skill_text())
