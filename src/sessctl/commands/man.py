"""Open a man page, however sessctl was installed.

Without a command it opens the main page, which covers naming sessions, settings, files, the
environment and exit statuses.

Examples:
  sessctl man
  sessctl man grep
  sessctl man ls --path
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
from typing import TYPE_CHECKING

from sessctl.base.errors import NotFoundError
from sessctl.base.paths import shipped_path
from sessctl.base.typos import suggest
from sessctl.commands.options import Common
from sessctl.views.output import Output, print_for_shell
from sessctl.views.roff import plain_lines

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Argument, Option


class Options(Common):
    command: Annotated[str | None, Argument(metavar="[COMMAND]", help="The command to read about.")] = None
    path: Annotated[bool, Option("--path", help="Print the path of the page instead.")] = False


def run(options: Options) -> None:
    path = _page_of((options.command or "sessctl").removeprefix("sessctl-"))
    if options.path:
        return print_for_shell(path)
    with Output(options.color, page=not options.no_pager) as output:
        if output.is_terminal and not options.no_pager and _open_in_man(path):
            return None
        with open(path, encoding="utf-8") as file:
            for line in plain_lines(file.read(), min(output.width or 80, 100)):
                output.line(line)
    return None


def _page_of(command: str) -> str:
    pages = {name[:-2].removeprefix("sessctl-"): name for name in sorted(os.listdir(shipped_path("man", "")))}
    if command not in pages:
        raise NotFoundError(f"there is no page for {command!r}; {suggest(command, pages)}")
    return shipped_path("man", pages[command])


def _open_in_man(path: str) -> bool:
    if not shutil.which("man"):
        return False
    with subprocess.Popen(["man", path]) as man:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the pager's now
        return man.wait() == 0
