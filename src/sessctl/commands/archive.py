"""Keep a compressed, verified copy of sessions, which outlives the agent's clean-up.

Subagents, large tool outputs and the files that a fork points to are kept too. An archived
session still lists, searches, shows and exports once its original is gone, and until then the
copy follows the original as it grows. With filters and no ID, every session that passes them
is taken. With --move or --forget, --until takes only those that were not used afterwards.
A copy that --forget removed is made again only when you ask for it.

Examples:
  sessctl archive @last
  sessctl archive --all
  sessctl archive -p codex --until 30d --move --dry-run
  sessctl archive 3f9a1c2e --forget
  sessctl archive --install-hook claude
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.archive.add import add
from sessctl.archive.forget import forget
from sessctl.archive.inventory import Inventory, Key, key_of, locked_inventory
from sessctl.archive.move import dry_run_move, move
from sessctl.archive.report import freed, print_outcomes
from sessctl.archive.results import Outcome
from sessctl.base.console import can_ask, confirm
from sessctl.base.errors import NotFoundError, SessctlError, warn
from sessctl.base.path_names import with_tilde
from sessctl.base.text import plural, split_at_commas
from sessctl.commands.choosing import listed, many_sessions
from sessctl.commands.options import Common, JsonOutput, ManySessions
from sessctl.history import History
from sessctl.index.session import Session
from sessctl.selection.filters import Filters, narrows
from sessctl.selection.when import parse_when
from sessctl.views.format import in_bytes
from sessctl.views.json import dumps, print_json

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(Filters, JsonOutput, ManySessions, Common):
    all: Annotated[bool, Option("--all", help="Every session.")] = False
    move: Annotated[bool, Option("--move", help="Then remove the originals, to free disk.")] = False
    forget: Annotated[bool, Option("--forget", help="Remove the copies instead.")] = False
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be done and freed, and do nothing.")] = False
    yes: Annotated[bool, Option("-y", "--yes", help="Remove without asking.")] = False
    install_hook: Annotated[
        list[str],
        Option("--install-hook", metavar="AGENT", help="Have this agent start the copying when a session ends."),
    ] = []
    remove: Annotated[bool, Option("--remove", help="Take the hook of --install-hook away instead.")] = False

    def copies_nothing(self) -> bool:
        return self.dry_run or self.move or self.forget


def run(options: Options, history: History) -> None:
    if options.install_hook or options.remove:
        return _set_hooks(options, history)
    if options.move and options.forget:
        raise SessctlError("--move and --forget together would leave nothing; give one")
    options.hidden |= options.all
    sessions = listed(many_sessions(history, options.ids, options, with_current=options.current))
    keys = list(map(key_of, _meant_for_removal(sessions, options) if options.move or options.forget else sessions))
    goes_ahead = not options.dry_run
    if options.dry_run or ((options.move or options.forget) and not options.yes):
        inventory = Inventory(history)
        outcomes = _act(inventory, keys, options, dry_run=True)
        goes_ahead = goes_ahead and _is_confirmed(inventory, outcomes, options)
    if goes_ahead:
        with locked_inventory(history) as inventory:
            outcomes = _act(inventory, keys, options, dry_run=False)
    if options.forget and goes_ahead:
        history.index()  # the refresh erases them from the cache too
    print_outcomes(inventory, outcomes, json=options.json, jsonl=options.jsonl, dry_run=options.dry_run)
    return None


def _set_hooks(options: Options, history: History) -> None:
    from sessctl.archive.hook import hooks_file, set_hook

    if not options.install_hook:
        raise SessctlError("--remove goes with --install-hook AGENT; --forget removes a session's copy")
    if options.ids or options.all or options.copies_nothing() or narrows(options):
        raise SessctlError("--install-hook takes no sessions, filters or other actions")
    paths = {hooks_file(name): name for name in split_at_commas(options.install_hook)}
    kept = "every session" if history.settings.archive_auto else "each pinned session"
    results = []
    for path, agent in paths.items():
        outcome = set_hook(path, wanted=not options.remove)
        results.append({"agent": agent, "path": path, "outcome": outcome})
        absent_or_current = "not installed" if options.remove else "up to date"
        warn(f"the hook in {with_tilde(path)} is {absent_or_current if outcome == 'unchanged' else outcome}")
    if not options.remove:
        every = "" if history.settings.archive_auto else "; for every session: sessctl config archive.auto true"
        warn(f"{kept} is now archived as soon as it ends{every}")
        warn("if the agent asks at its next start whether to trust the hook, say yes")
    if options.jsonl:
        for result in results:
            print(dumps(result).decode())
    elif options.json:
        print_json(results)


def _meant_for_removal(sessions: list[Session], options: Options) -> list[Session]:
    """Filters are generous, which suits a list but not a removal."""
    if options.until is not None:  # by itself it passes a session that began by then and is still in use
        until = parse_when(options.until, end_of_day=True)
        sessions = [session for session in sessions if session.updated <= until]
    if options.move and (narrows(options) or options.hidden) and not (options.ids or options.provider):
        # A note is a small file that its owner edits.
        sessions = [session for session in sessions if session.kind != "note"]
    if not sessions:
        raise NotFoundError("nothing was removed: these filters leave only notes, or sessions used after --until")
    return sessions


def _act(inventory: Inventory, keys: list[Key], options: Options, *, dry_run: bool) -> list[Outcome]:
    if options.move:
        return (dry_run_move if dry_run else move)(inventory, keys)
    return (forget if options.forget else add)(inventory, keys, dry_run=dry_run)


def _is_confirmed(inventory: Inventory, planned: list[Outcome], options: Options) -> bool:
    """False if there is nothing to remove."""
    going = [outcome for outcome in planned if outcome.status in ("moved", "forgotten")]
    if not going:
        return False
    what = f"the {'originals' if options.move else 'copies'} of {plural(len(going), 'session')}"
    what += f" ({in_bytes(freed(going))})"
    if last := options.forget and sum(inventory.reads_archive(outcome.key) for outcome in going):
        what += f", {last:,} of which would be gone for good"
    if not can_ask():
        raise SessctlError(f"this removes {what}; add --yes, or look first with --dry-run")
    if not confirm(f"Remove {what}?", default=False):
        raise NotFoundError("nothing was removed")
    return True
