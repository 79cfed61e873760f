"""Say what was found, what is wrong, and how to fix it.

It covers the agents that have sessions and where those are, sessions that cannot be read or that an agent
is about to delete, stores whose format seems to have changed, the settings, the cache, fzf, the clipboard and
terminals. It prints no transcript text. Warnings leave the exit status 0;
settings that do not load make it 2.

Examples:
  sessctl doctor
  sessctl doctor --report 1a2b3c4d
  sessctl doctor --json | jq '.checks[] | select(.status == "warning")'
"""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, reason
from sessctl.base.version import __version__
from sessctl.commands.options import Common
from sessctl.history import History
from sessctl.views.format import Painter
from sessctl.views.json import print_json
from sessctl.views.output import Output

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(Common):
    json: Annotated[bool, Option("--json", help="Print every finding as JSON.")] = False
    report: Annotated[
        str | None,
        Option("--report", metavar="ID", help="Print the record types and field names of a session or file, no text."),
    ] = None


def run(options: Options, history: History) -> None:
    if options.report is not None:
        return _report(options.report, options, history)
    from sessctl.doctor.checks import examine
    from sessctl.doctor.report import finding_lines

    findings = examine(history)
    if options.json:
        checks = [
            {"check": f.check, "status": f.status, "message": f.message, "fix": f.fix} | f.facts for f in findings
        ]
        print_json({"version": __version__, "checks": checks})
    else:
        with Output(options.color, page=False) as output:
            for line in finding_lines(findings, Painter(output.colour), output.width):
                output.line(line)
    if any(finding.status == "error" for finding in findings):
        raise SessctlError
    return None


def _report(reference: str, options: Options, history: History) -> None:
    """A file is taken as it is, since it may be of a format that no reader knows."""
    from sessctl.index.drift.shapes import shapes
    from sessctl.stores.files import MAX_LINE_BYTES, StoreError, open_bytes
    from sessctl.views.scan import shape_lines

    try:
        if "/" in reference and os.path.isfile(reference):
            with open_bytes(reference) as file:
                agent, found = None, shapes(iter(partial(file.readline, MAX_LINE_BYTES), b""))
        else:
            transcript = history.transcript(reference)
            known = transcript.store.provider_for(transcript.summary.source).known_types_of(transcript.summary.source)
            agent, found = transcript.agent.name, shapes(transcript.raw(), known)
    except (OSError, StoreError) as error:
        raise SessctlError(f"cannot read {reference}: {reason(error)}") from error
    if options.json:
        print_json({"version": __version__, "provider": agent, "types": found})
        return
    with Output(options.color, page=False) as output:
        for line in f"sessctl {__version__}, {agent or 'a file'}", *shape_lines(found):
            output.line(line)
