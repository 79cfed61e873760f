"""Put archived sessions back into their agent's store, so that it can resume them.

Only missing files are created. They get the present time, so that the agent does not sweep them
away again at once. The copy stays in the archive.

Examples:
  sessctl restore 3f9a1c2e
  sessctl ls --archived -q | sessctl restore --dry-run
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.archive.inventory import key_of, locked_inventory
from sessctl.archive.report import print_outcomes
from sessctl.archive.restore import restore
from sessctl.commands.choosing import listed, many_sessions
from sessctl.commands.options import Common, JsonOutput, ManySessions
from sessctl.history import History
from sessctl.selection.filters import Filters

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(JsonOutput, ManySessions, Common):
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be put back, and do nothing.")] = False
    snapshot: Annotated[
        int | None, Option("--snapshot", metavar="N", min=1, help="Of several snapshots, the Nth oldest, as it is.")
    ] = None

    def copies_nothing(self) -> bool:
        return self.dry_run


def run(options: Options, history: History) -> None:
    sessions = listed(many_sessions(history, options.ids, Filters(), with_current=options.current))
    with locked_inventory(history) as inventory:
        outcomes = restore(inventory, list(map(key_of, sessions)), dry_run=options.dry_run, number=options.snapshot)
    print_outcomes(inventory, outcomes, json=options.json, jsonl=options.jsonl, dry_run=options.dry_run)
