"""Print a command that changes to a session's directory.

It is quoted for sh, bash, zsh and fish alike. On failure it prints false, so that nothing after
&& runs in the wrong place.

Examples:
  eval "$(sessctl cd 3f9a1c2e)"
  code "$(sessctl cd --path @last)"
  sessctl cd 3f9a1c2e --copy
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError
from sessctl.commands.choosing import one_session
from sessctl.commands.options import Common, OneSession
from sessctl.history import History
from sessctl.launch.quoting import cd_command
from sessctl.views.output import print_for_shell

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(OneSession, Common):
    path: Annotated[bool, Option("--path", help="Print the bare directory.")] = False
    copy: Annotated[bool, Option("--copy", help="Copy the bare directory.")] = False
    json: Annotated[bool, Option("--json", help="Print the directory and the command as JSON.")] = False


def run(options: Options, history: History) -> None:
    session = one_session(history, options).session
    directory = session.cwd
    if directory is None:
        raise SessctlError(f"the directory of {session.short} is not known")
    if not os.path.isabs(directory) or not (options.path or options.copy or options.json or os.path.isdir(directory)):
        raise SessctlError(f"the session's directory {directory} is gone; if it moved, see: sessctl relocate --help")
    if options.copy:
        from sessctl.launch.clipboard import copy

        if "\n" in directory:  # it is copied without quotes, so a paste would run what follows
            raise SessctlError(f"the directory of {session.short} holds a line break; see it with --json alone")
        if not (options.json or options.path):
            return copy(directory, "the directory")
        copy(directory, "the directory", may_print=False)
    if options.json:
        from sessctl.views.json import print_json

        return print_json({"id": session.id, "cwd": directory, "command": cd_command(directory)})
    return print_for_shell(directory if options.path else cd_command(directory))
