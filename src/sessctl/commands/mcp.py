"""Let an agent look up earlier sessions, as an MCP server.

The server speaks on stdin and stdout, and its tools only read: search, list, read, handoff and
blame. Their results are small, with secrets masked. It needs the extra sessctl[mcp].

Examples:
  sessctl mcp --install claude
  sessctl mcp --install codex
  sessctl mcp --install codex --remove
"""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, warn
from sessctl.base.text import split_at_commas
from sessctl.commands.options import Common
from sessctl.mcp.registration import host_named, hosts, register, unregister
from sessctl.views.json import print_json

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(Common):
    install: Annotated[
        list[str], Option("--install", metavar="AGENT", help="Register the server with this agent; repeatable.")
    ] = []
    remove: Annotated[bool, Option("--remove", help="Take it away from the agent of --install instead.")] = False
    json: Annotated[bool, Option("--json", help="Print what --install did as JSON.")] = False


def run(options: Options) -> None:
    agents = list(map(host_named, split_at_commas(options.install)))
    if options.remove and not agents:
        raise SessctlError(f"name the agent too, as in: sessctl mcp --install {hosts()[0].name} --remove")
    if not (options.remove or find_spec("mcp")):
        raise SessctlError(
            "the MCP server is an extra; add it with: pipx inject sessctl mcp, or install '.[mcp]' from a clone"
        )
    if not agents:
        return _serve()
    outcome = "removed" if options.remove else "installed"
    for agent in agents:
        (unregister if options.remove else register)(agent)
        if not options.json:
            warn(f"the MCP server is {outcome} for {agent.label}, from its next start on")
    if options.json:
        print_json([{"agent": agent.name, "outcome": outcome} for agent in agents])
    return None


def _serve() -> None:
    if os.isatty(0):
        raise SessctlError("an agent starts the server; register it with: sessctl mcp --install AGENT")
    from sessctl.mcp.server import serve

    serve()
