"""Pin sessions: they lead the picker, and are archived so that they outlive the agent's clean-up.

Examples:
  sessctl pin @last
  sessctl ls --pinned
  sessctl pin auth-refresh --remove
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.archive.add import add
from sessctl.archive.inventory import key_of, locked_inventory
from sessctl.archive.report import tell_reasons
from sessctl.base.errors import warn
from sessctl.commands.choosing import listed, many_sessions
from sessctl.commands.options import Common, JsonOutput, ManySessions
from sessctl.commands.printing import print_marked
from sessctl.history import History
from sessctl.marks.marks import editing
from sessctl.selection.filters import Filters

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(JsonOutput, ManySessions, Common):
    remove: Annotated[bool, Option("--remove", help="Unpin them. Their archived copies stay.")] = False


def run(options: Options, history: History) -> None:
    sessions = listed(many_sessions(history, options.ids, Filters(), with_current=options.current))
    with editing() as all_marks:
        for session in sessions:
            all_marks.of(session.provider, session.id).pinned = not options.remove
    if options.remove:
        return print_marked(history, sessions, options, options.color)
    with locked_inventory(history) as inventory:
        outcomes = add(inventory, map(key_of, sessions))
    print_marked(history, sessions, options, options.color)
    if kept := [s.short for s in sessions if key_of(s) in inventory.originals and not inventory.can_restore(key_of(s))]:
        warn(f"the copy of {', '.join(kept)} can be read but not restored, as sessctl writes to no database")
    return tell_reasons(inventory, outcomes)
