"""Add tags to sessions, or take them away.

Tags are kept by sessctl. They show in ls, and every command with filters takes --tag.

Examples:
  sessctl tag @last -t auth -t bug
  sessctl grep -l migration | sessctl tag -t db
  sessctl tag 3f9a1c2e -t bug --remove
  sessctl ls -t auth
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, warn
from sessctl.commands.choosing import listed, many_sessions
from sessctl.commands.options import Common, JsonOutput, ManySessions
from sessctl.commands.printing import print_marked
from sessctl.history import History
from sessctl.marks.marks import checked_tags, editing
from sessctl.selection.filters import Filters

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Option


class Options(JsonOutput, ManySessions, Common):
    tag: Annotated[list[str], Option("-t", "--tag", metavar="TAG", help="A tag; repeatable.")] = []
    remove: Annotated[bool, Option("--remove", help="Take these tags away.")] = False


def run(options: Options, history: History) -> None:
    if not options.tag:
        raise SessctlError("say which tag with -t TAG; sessctl stats --by tag lists those in use")
    tags = checked_tags(options.tag)
    transcripts = many_sessions(history, options.ids, Filters(), with_current=options.current)
    sessions = listed(transcripts)
    with editing() as all_marks:
        for session in sessions:
            marks = all_marks.of(session.provider, session.id)
            kept = [tag for tag in marks.tags if tag not in tags]
            marks.tags = kept if options.remove else list(dict.fromkeys(marks.tags + tags))
    print_marked(history, sessions, options, options.color)
    for transcript in transcripts if options.remove else ():
        if own := [tag for tag in tags if tag in transcript.summary.tags]:
            warn(f"{transcript.session.path} itself has the tag {', '.join(own)}; edit it there")
