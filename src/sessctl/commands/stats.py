"""Add up sessions, messages, tokens, cost and disk use.

What a fork inherited counts once, for its parent, and a subagent's use counts for the session
that started it. A project is a repository with its worktrees. With --since or --until, only the
use within that time counts. A piped line holds the group, sessions, messages, input, output,
cache read and cache write tokens, and bytes, with tabs between them.

A terminal and JSON also get the cost, an estimate in US dollars at API prices. Models without a
known price are left out of it and named; the setting prices.MODEL gives them one.

Examples:
  sessctl stats
  sessctl stats --by day --since 2w
  sessctl stats --by session --since monday
  sessctl stats --by model --here --json
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.base.errors import warn
from sessctl.commands.options import Common, JsonOutput
from sessctl.commands.printing import tell_where_it_looked
from sessctl.history import History
from sessctl.index.index import RefreshOptions
from sessctl.selection.filters import Filters
from sessctl.stats.members import days_asked_for, members
from sessctl.stats.prices import Prices
from sessctl.stats.totals import Stats
from sessctl.views.json import as_lines, dumps, write_json
from sessctl.views.output import Output

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Annotated, Literal

    from typer import Option


class Options(Filters, JsonOutput, Common):
    by: Annotated[
        Literal["project", "provider", "model", "session", "branch", "tag", "day", "week", "month"],
        Option("--by", help="What to group by."),
    ] = "project"


def run(options: Options, history: History) -> None:
    with Output(options.color, page=not options.no_pager) as output:
        index = history.index(RefreshOptions(need_edited_files=options.file is not None))
        stats = Stats(members(index, options), options.by, Prices(index), subagents_apart=options.hidden)
        groups = stats.group_objects()
        if options.jsonl:
            write_json(output, as_lines(map(dumps, groups)))
        elif options.json:
            write_json(output, [dumps({"by": stats.by, "groups": [*groups], "total": stats.total.as_object()}), b"\n"])
        elif stats.groups:
            output.write("\n".join([*_text(stats, options, output), ""]))
    history.warn_of_stores()
    if index.is_empty:
        tell_where_it_looked(index)
    elif not stats.groups and output.is_terminal:
        warn("no session passes these filters")


def _text(stats: Stats, options: Options, output: Output) -> Iterable[str]:
    if output.width is None:
        return stats.piped_lines()
    from sessctl.stats.render import calendar, cost_note, table
    from sessctl.views.format import Painter

    paint = Painter(output.colour)
    return [
        *table(stats, output.width, paint),
        *cost_note(stats.total.cost, output.width, paint),
        *calendar(stats.messages_by_day(), *days_asked_for(options), output.width, paint),
    ]
