"""List sessions, newest first.

A terminal gets the newest 20; a pipe and JSON get all. A piped line holds the short id, agent,
last activity, directory, branch and title, with tabs between them.

With -l each session gets a few lines: what was asked, how it ended, its commits, pull requests
and files, and its cost as estimated at API prices. Secrets in them are masked. With --since too,
a terminal gets all.

Examples:
  sessctl ls --here --since 7d
  sessctl ls -l --here --since monday
  sessctl ls auth -p codex
  sessctl ls --state waiting
  sessctl ls | fzf | sessctl resume
  sessctl ls --template '{short} {tokens.output} {title}'
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, warn
from sessctl.commands.options import Common, JsonOutput, Redaction
from sessctl.commands.printing import tell_where_it_looked
from sessctl.history import History
from sessctl.index.index import parse_row
from sessctl.selection.filters import Filters
from sessctl.views.json import write_json
from sessctl.views.output import Output, id_line

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Annotated, Literal

    from typer import Argument, Option

    from sessctl.index.session import Session

_TERMINAL_LIMIT = 20


class Options(Filters, JsonOutput, Redaction, Common):
    words: Annotated[
        list[str], Argument(metavar="[WORD]...", help="Words in the title, directory, branch or tags.")
    ] = []
    limit: Annotated[int | None, Option("-n", "--limit", metavar="N", min=0, help="At most N sessions; 0 for all.")] = (
        None
    )
    sort: Annotated[Literal["recent", "oldest", "dir", "size"], Option("--sort", help="The order.")] = "recent"
    long: Annotated[bool, Option("-l", "--long", help="What was asked, how it ended, commits, files, cost.")] = False
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print full ids only.")] = False
    template: Annotated[
        str | None, Option("--template", metavar="TEXT", help="Print TEXT for each, with JSON keys as {fields}.")
    ] = None


def run(options: Options, history: History) -> None:
    if options.long and (options.quiet or options.template is not None):
        raise SessctlError("--long does not go with --quiet or --template")
    with Output(options.color, page=not options.no_pager) as output:
        is_json = options.json or options.jsonl
        is_table = output.is_terminal and not (is_json or options.quiet or options.template is not None)
        is_cut_short = is_table and options.limit is None and not (options.long and options.since)
        limit = _TERMINAL_LIMIT if is_cut_short else options.limit or None
        # The cost of a session rests on others, such as its subagents, so -l needs the whole index.
        rows = history.rows(
            options, options.words, None if options.long else limit and limit + is_cut_short, options.sort
        )
        if options.long:
            _write_outlines(list(map(parse_row, rows[:limit])), options, history, output)
        elif is_json:
            write_json(output, [b"\n".join([*rows, b""])] if options.jsonl else [b"[", b",\n".join(rows), b"]\n"])
        else:
            output.write("\n".join([*_text(list(map(parse_row, rows[:limit])), options, output, is_table), ""]))
    if (index := history.latest_index) and index.is_empty:
        tell_where_it_looked(index)
    elif is_table and not rows and options.commit is not None:
        warn("no session that fits is known to have written or made that commit; try ls --file with one of its files")
    elif is_table and not rows:
        warn("no session fits; --hidden adds those that lists leave out, and sessctl grep searches the messages")
    elif is_cut_short and len(rows) > _TERMINAL_LIMIT:
        warn(f"there are more than these {_TERMINAL_LIMIT}; -n 0 lists all")


def _write_outlines(sessions: list[Session], options: Options, history: History, output: Output) -> None:
    from contextlib import closing

    from msgspec import to_builtins

    from sessctl.handoff.outline import outlines
    from sessctl.handoff.outline_text import outline_lines, total_lines
    from sessctl.views.format import BOLD, Painter
    from sessctl.views.json import as_array, as_lines, dumps

    index = history.latest_index or history.index()
    with closing(outlines(sessions, index)) as pairs:
        if options.json or options.jsonl:
            objects = (dumps(to_builtins(session) | to_builtins(outline)) for session, outline in pairs)
            return write_json(output, as_lines(objects) if options.jsonl else as_array(objects))
        paint, written = Painter(output.colour), []
        for session, outline in pairs:
            output.write("\n".join([*outline_lines(session, outline, output.width, paint), "", ""]))
            output.flush()
            written.append(outline)
    for line in total_lines(written, output.width) if written else ():
        output.line(paint(line, BOLD))
    return None


def _text(sessions: list[Session], options: Options, output: Output, is_table: bool) -> Iterable[str]:
    if options.quiet:
        return map(id_line, sessions)
    if (template := options.template) is not None:
        from sessctl.views.template import check_template, fill_template

        check_template(template)
        return (fill_template(template, session) for session in sessions)
    from sessctl.views.format import Painter
    from sessctl.views.sessions import piped_line, table

    paint = Painter(output.colour)
    if is_table:
        return table(sessions, output.width or 80, paint) if sessions else ()
    return (piped_line(session, paint) for session in sessions)
