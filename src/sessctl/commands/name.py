"""Give a session a name that works as its ID, or print the name that it has.

The name is kept by sessctl, and takes the place of the agent's. It belongs to one session at a
time: given to another, it moves there.

Examples:
  sessctl name @last auth-refresh
  sessctl name @current reviewer
  sessctl name reviewer --remove
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.base.errors import NotFoundError, SessctlError, warn
from sessctl.commands.choosing import given_references, listed
from sessctl.commands.options import Common, Current, JsonOutput
from sessctl.commands.printing import print_marked
from sessctl.history import History
from sessctl.marks.marks import checked_name, editing, give_name
from sessctl.views.output import print_for_shell

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Argument, Option

    from sessctl.index.session import Session


class Options(Current, JsonOutput, Common):
    id: Annotated[str | None, Argument(metavar="[ID]", help="A session, named as for show; - for stdin.")] = None
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Its new name.")] = None
    remove: Annotated[bool, Option("--remove", help="Take away the name that sessctl keeps.")] = False


def run(options: Options, history: History) -> None:
    if options.remove and options.name is not None:
        raise SessctlError("give a NAME or --remove, not both")
    name = None if options.name is None else checked_name(options.name)
    [reference] = given_references(history, [] if options.id is None else [options.id])
    [session] = listed([history.transcript(reference, with_current=options.current)])
    if name:
        _give(history, session, name)
    elif options.remove:
        with editing() as all_marks:
            all_marks.of(session.provider, session.id).name = None
    elif not (options.json or options.jsonl):
        if not session.name:
            raise NotFoundError(f"{session.short} has no name; give it one: sessctl name {session.short} NAME")
        return print_for_shell(session.name)
    return print_marked(history, [session], options, options.color)


def _give(history: History, session: Session, name: str) -> None:
    others = [s for s in history.index().sessions() if s.short != session.short]
    if any(name in (other.id, other.short) for other in others):
        raise SessctlError(f"{name!r} is the id of another session; choose another name")
    holders = give_name(session.provider, session.id, name)
    for key in holders:
        warn(f"the name moved here from {key}")
    for other in others:
        if other.name == name and f"{other.provider}:{other.id}" not in holders:
            warn(f"{other.short} has that name from its agent, so as an ID it fits both")
