"""What becomes of a command: it runs here or in a new window, or it is copied or printed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from sessctl.base.errors import SessctlError, warn
from sessctl.base.log import log
from sessctl.launch.invocation import Invocation, run_in_place
from sessctl.launch.terminals import preferred_terminal, remember_terminal, terminal_named
from sessctl.settings.settings import Settings
from sessctl.views.json import print_json
from sessctl.views.output import print_for_shell

if TYPE_CHECKING:
    from typer import Option


class Delivery:
    window: Annotated[
        bool, Option("-w", "--window", help="Open a new window of the last --term, else of the terminal in use.")
    ] = False
    term: Annotated[
        str | None,
        Option("--term", metavar="NAME", help="Open this terminal, such as kitty or tmux; it is remembered."),
    ] = None
    in_place: Annotated[bool, Option("--in-place", help="Run it right here, whatever resume.default says.")] = False
    copy: Annotated[bool, Option("--copy", help="Copy the command instead of running it.")] = False
    print: Annotated[bool, Option("--print", help="Print the command instead of running it.")] = False
    json: Annotated[bool, Option("--json", help="Print the command as JSON instead of running it.")] = False


def destination(options: Delivery, settings: Settings) -> str:
    """`print`, `copy`, `window` or `here`. --print and --copy win over the options that run the command."""
    wants_window = options.window or options.term is not None
    if wants_window and options.in_place:
        raise SessctlError("--in-place does not go with -w or --term")
    if options.term is not None:
        terminal_named(options.term, settings)
    asked = {"print": options.print or options.json, "copy": options.copy, "window": wants_window}
    return next((name for name in asked if asked[name]), "here" if options.in_place else settings.resume_default)


def deliver(invocation: Invocation, options: Delivery, settings: Settings, *, id: str, stdin_was_used: bool) -> None:
    """`id` is the session's, for JSON."""
    where = destination(options, settings)
    if where == "print":
        _print(invocation, options, id)
    elif where == "copy":
        _copy(invocation, may_print=True)
    elif where == "window":
        _open(invocation, options.term, settings)
    else:
        run_in_place(invocation, stdin_was_used=stdin_was_used)


def _print(invocation: Invocation, options: Delivery, id: str) -> None:
    line = invocation.shell_line()
    if options.json:
        fields = {"cwd": invocation.directory, "argv": invocation.argv, "env": invocation.variables}
        print_json({"id": id, **fields, "command": line})
    else:
        print_for_shell(line)
    if options.copy:
        _copy(invocation, may_print=False)


def _open(invocation: Invocation, name: str | None, settings: Settings) -> None:
    from sessctl.launch.window import LaunchError, open_window

    terminal = preferred_terminal(settings)[0] if name is None else terminal_named(name, settings)
    try:
        open_window(invocation, terminal)
    except LaunchError as error:
        log("launch failed", terminal=terminal.name, agent=invocation.agent.name, reason=str(error))
        print_for_shell(invocation.shell_line())
        _copy(invocation, may_print=False)
        raise
    if name is not None:
        remember_terminal(terminal.name)
    warn(f"opened {invocation.agent.label} in {'a new window' if terminal.name == 'default' else terminal.name}")


def _copy(invocation: Invocation, *, may_print: bool) -> None:
    from sessctl.launch.clipboard import copy

    copy(invocation.shell_line(), "the command", may_print=may_print)
