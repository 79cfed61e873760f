"""Options that several commands have."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Annotated, Literal

    from typer import Argument, Option


class Common:
    color: Annotated[Literal["auto", "always", "never"], Option("--color", help="When to use colour.")] = "auto"
    no_pager: Annotated[bool, Option("--no-pager", help="Never page the output.")] = False
    debug: Annotated[bool, Option("--debug", help="Show the traceback of an error.")] = False

    def copies_nothing(self) -> bool:
        """Dry runs and commands that delete do not bring the archive up to date when they end."""
        return False


class JsonOutput:
    json: Annotated[bool, Option("--json", help="Print one JSON document.")] = False
    jsonl: Annotated[bool, Option("--jsonl", help="Print one JSON object a line.")] = False


class RoleChoice:
    roles: Annotated[
        list[str],
        Option(
            "--in",
            metavar="ROLES",
            help="Of user, assistant, tool, output, thinking, system; by default the first three.",
        ),
    ] = []
    all: Annotated[bool, Option("-a", "--all", help="All six roles.")] = False


class Redaction:
    redact: Annotated[bool, Option("--redact", help="Mask secrets.")] = False


class Current:
    current: Annotated[bool, Option("--current", help="Inside an agent, count its own session too.")] = False


class OneSession(Current):
    id: Annotated[
        str | None,
        Argument(metavar="[ID]", help="An id, prefix, name, file or line of ls; @last, @here, @current; - for stdin."),
    ] = None


class ManySessions(Current):
    ids: Annotated[list[str], Argument(metavar="[ID]...", help="Sessions, named as for show; - for stdin.")] = []
