"""Remember that a folder has moved.

The sessions of OLD, and of all below it, then belong to NEW: in lists and filters, and for cd,
resume, diff, blame and stats. OLD may be another machine's home. No transcript is changed. If a
folder is made at OLD again, the sessions that begin there afterwards stay there. With no
argument it lists the moves.

Examples:
  sessctl relocate ~/code/shop ~/work/storefront
  sessctl relocate /Users/me ~
  sessctl relocate ~/code/app ~/code/app-v1 --at 2026-12-01
  sessctl relocate --remove ~/code/shop
"""

from __future__ import annotations

import os
from datetime import datetime
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, warn
from sessctl.base.path_names import with_tilde
from sessctl.base.text import as_utf8, one_line, plural
from sessctl.commands.options import Common
from sessctl.history import History
from sessctl.index.session import HIDDEN_KINDS
from sessctl.selection.when import parse_when
from sessctl.settings.relocating import add_relocation, folder_named, is_relocated, move_to_keep, remove_relocation
from sessctl.settings.settings import load_settings
from sessctl.views.json import print_json
from sessctl.views.output import Output

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Argument, Option


class Options(Common):
    old: Annotated[str | None, Argument(metavar="[OLD]", help="The folder as sessions recorded it.")] = None
    new: Annotated[str | None, Argument(metavar="[NEW]", help="Where it is now.")] = None
    at: Annotated[str | None, Option("--at", metavar="WHEN", help="When it moved, if not just now.")] = None
    remove: Annotated[bool, Option("--remove", help="Forget that OLD has moved.")] = False
    json: Annotated[bool, Option("--json", help="Print the moves as JSON.")] = False


def run(options: Options, history: History) -> None:
    if options.remove:
        if options.old is None or options.new is not None or options.at is not None:
            raise SessctlError("--remove takes the old folder alone, as in: sessctl relocate --remove ~/code/shop")
        remove_relocation(folder_named(options.old))
    elif options.old is not None and options.new is not None:
        at = None if options.at is None else datetime.fromisoformat(parse_when(options.at, end_of_day=False))
        _add(folder_named(options.old), folder_named(options.new), at, history)
    elif options.old is not None or options.at is not None:
        raise SessctlError("name both folders, as in: sessctl relocate ~/code/shop ~/work/shop")
    if options.json or options.old is None:
        _print(options)


def _add(old: str, new: str, at: datetime | None, history: History) -> None:
    if os.path.exists(new) and not os.path.isdir(new):
        raise SessctlError(f"{with_tilde(new)} is no folder")
    before = [session for session in history.index().sessions() if session.kind not in HIDDEN_KINDS]
    moves = history.settings.relocations.all
    if at is None and is_relocated(moves, old, new):
        return warn(f"{with_tilde(old)} is relocated to {with_tilde(new)} already")
    earlier = move_to_keep(moves, old, new, ((s.recorded_cwd or "", s.created) for s in before))
    add_relocation(old, new, at, keep_earlier=earlier is not None)
    places = {(session.provider, session.id): session.cwd for session in history.index().sessions()}
    count = sum(places.get((session.provider, session.id), session.cwd) != session.cwd for session in before)
    warn(f"{with_tilde(old)} is now {with_tilde(new)}, which moves {plural(count, 'session')}")
    if earlier:
        warn(f"those begun by {earlier.at[:10]} stay in {with_tilde(earlier.new)}; --remove forgets both moves")
    if not os.path.isdir(new):
        warn(f"{with_tilde(new)} does not exist yet")
    return None


def _print(options: Options) -> None:
    rules = load_settings().in_effect()["relocations"]
    if options.json:
        return print_json([{"from": as_utf8(r["from"]), "to": as_utf8(r["to"]), "at": r.get("at")} for r in rules])
    with Output(options.color, page=False) as output:
        for rule in rules:
            folders = (one_line(with_tilde(rule[side])) for side in ("from", "to"))
            output.line((" → " if output.is_terminal else "\t").join(folders))
        if output.is_terminal and not rules:
            warn("no folder is relocated; after moving one, run: sessctl relocate OLD NEW")
    return None
