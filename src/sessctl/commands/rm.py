"""Delete sessions for good.

The agent's files go, with those of the session's subagents, and so do the archive's copy, the marks
and what the cache has. Nothing can be restored. It lists all this and asks first, and says where
else the text may stay, such as in the agent's history of prompts. A session is refused if it is
pinned or in use, if a fork needs it, or if it is in a database. If rm is cut short, run it again.

Examples:
  sessctl rm 3f9a1c2e
  sessctl rm @last --dry-run
  sessctl ls -d /tmp/scratch | sessctl rm
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sessctl.archive.delete import Deletion
from sessctl.archive.deletion_report import tell, what_goes, what_stays
from sessctl.archive.interrupted import left_to_delete, recorded
from sessctl.archive.inventory import Inventory, Key, key_of, locked_inventory
from sessctl.archive.report import freed, print_outcomes
from sessctl.archive.results import Outcome
from sessctl.archive.traces import traces
from sessctl.base.console import can_ask, confirm
from sessctl.base.errors import NotFoundError, SessctlError, warn
from sessctl.base.paths import cache_path
from sessctl.base.text import clip, plural
from sessctl.commands.choosing import given_references, listed
from sessctl.commands.options import Common, JsonOutput, ManySessions
from sessctl.history import History
from sessctl.index.index import RefreshOptions
from sessctl.selection.references import references_in
from sessctl.selection.resolve import split_provider
from sessctl.views.format import in_bytes

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option

_SHORTEST_PREFIX = 4


class Options(JsonOutput, ManySessions, Common):
    dry_run: Annotated[bool, Option("--dry-run", help="List what would go, and delete nothing.")] = False
    yes: Annotated[bool, Option("-y", "--yes", help="Delete without asking.")] = False

    def copies_nothing(self) -> bool:
        return True


def run(options: Options, history: History) -> None:
    references = [reference for text in given_references(history, options.ids) for reference in references_in(text)]
    inventory = Inventory(history)
    history.warn_of_stores()
    keys = left_to_delete(references, inventory)
    if keys is None:
        keys = _named(history, references, options)
        if not all(key in inventory.sessions for key in keys):  # one began this instant
            inventory = Inventory(history)
    else:
        warn(f"this command was cut short before, and has {plural(len(keys), 'session')} left to delete")
    plan = Deletion(inventory)
    outcomes = plan.plan(keys)
    staying = traces(plan)
    is_asked = bool(plan.files) and not (options.yes or options.dry_run)
    if is_asked:
        _ask(plan, outcomes, staying)
    elif options.dry_run and not (options.json or options.jsonl):
        tell(what_goes(plan))
    if not options.dry_run:
        outcomes = _delete(history, references, keys, plan, outcomes)
    if not is_asked:
        tell(what_stays(staying))
    files = {key: [path for path, *_ in own] for key, own in plan.files.items()}
    print_outcomes(
        inventory,
        outcomes,
        json=options.json,
        jsonl=options.jsonl,
        dry_run=options.dry_run,
        files=files,
        staying=staying,
    )


def _named(history: History, references: list[str], options: Options) -> list[Key]:
    """A stray word or number, as from the wrong column of a pipe, must not pass for the start of an id."""
    sessions = listed(history.transcripts(references, with_current=options.current))
    whole = {text.lower() for session in sessions for text in (session.id, session.short, session.name) if text}
    is_piped = "-" in options.ids or not (options.ids or os.isatty(0))
    for reference in references:
        text = split_provider(reference)[1].lower()
        is_unsure = text not in whole and (len(text) < _SHORTEST_PREFIX or (is_piped and reference not in options.ids))
        if is_unsure and any(name.startswith(text) for name in whole):
            raise SessctlError(f"{clip(reference, 80)!r} is only the start of an id; to delete, give all of a short id")
    return list(map(key_of, sessions))


def _ask(plan: Deletion, outcomes: list[Outcome], staying: dict[str, str]) -> None:
    what = f"{plural(len(plan.files), 'session')} ({in_bytes(freed(outcomes))})"
    if not can_ask():
        raise SessctlError(f"this deletes {what} for good; add --yes, or look first with --dry-run")
    tell(what_goes(plan))
    tell(what_stays(staying))
    tell(f"Refused: {plan.inventory.sessions[o.key].short}, {o.reason}" for o in outcomes if o.is_failure)
    if not confirm(f"Delete {what} for good?", default=False):
        raise NotFoundError("nothing was deleted")


def _delete(
    history: History, references: list[str], keys: list[Key], plan: Deletion, planned: list[Outcome]
) -> list[Outcome]:
    every = list(dict.fromkeys([*keys, *plan.files]))  # a half-deleted subagent may no longer tell whose it is
    with locked_inventory(history) as inventory, recorded(references, every):
        outcomes = Deletion(inventory).carry_out([key for key in plan.files if key in inventory.sessions], plan.files)
        if fault := history.index(RefreshOptions(check_all=True)).report.save_error:  # this erases them from the cache
            warn(f"cannot write to {cache_path()}: {fault}; delete that folder, which may still hold their titles")
    return outcomes + [outcome for outcome in planned if outcome.is_failure]
