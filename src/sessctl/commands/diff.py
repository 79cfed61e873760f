"""Show what a session changed.

Prints the edits of the session and its subagents, file by file, as a unified diff with paths
relative to the project. Edits that failed or were refused are left out. It is made from the
transcript alone, so what shell commands changed is missing; a note on stderr says when that may be.

Examples:
  sessctl diff @last
  sessctl diff @here --stat
  sessctl diff 3f9a1c2e src/auth '*.md'
  sessctl ls --commit HEAD -n 1 | sessctl diff
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.base.errors import warn
from sessctl.base.text import plural
from sessctl.changes.diff import FileDiff, SessionDiff
from sessctl.commands.choosing import one_session
from sessctl.commands.options import Common, JsonOutput, OneSession, Redaction
from sessctl.commands.printing import tell_what_was_unread
from sessctl.history import History
from sessctl.views.changes import stat_lines
from sessctl.views.diff import diff_lines
from sessctl.views.format import Painter
from sessctl.views.json import as_array, as_lines, dumps, write_json
from sessctl.views.output import Output

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Argument, Option


class Options(OneSession, JsonOutput, Redaction, Common):
    id: Annotated[
        str | None,
        Argument(metavar="[ID]", help="An id, prefix, name, file or line of ls; @last, @here, @current; - for stdin."),
    ] = None  # again, so that it comes before the paths
    paths: Annotated[list[str], Argument(metavar="[PATH]...", help="Only these files, folders or globs.")] = []
    stat: Annotated[bool, Option("--stat", help="Only how many lines changed in each file.")] = False


def run(options: Options, history: History) -> None:
    transcript = one_session(history, options)
    transcript.require_readable()
    index = history.latest_index
    if index is None or index.report.complete_after:  # its subagents may be among the sessions left unread
        index = history.index()
    diff = SessionDiff(transcript, index)
    files = _chosen(diff, options.paths, transcript.session.cwd)
    if options.redact or history.settings.redact:
        from sessctl.views.masking import masked_lines

        for file in files:
            file.patch = masked_lines(file.patch, marked=True)
    with Output(options.color, page=not options.no_pager) as output:
        paint = Painter(output.colour)
        if options.json or options.jsonl:
            write_json(output, (as_lines if options.jsonl else as_array)(map(dumps, files)))
        elif options.stat and files:
            output.line("\n".join(stat_lines(files, output.width, paint)))
        else:
            for file in files:
                output.line("\n".join(diff_lines(file.patch, paint)))
    if not files:
        warn("the session edited no such file" if options.paths else "the session edited no file")
    _tell_what_may_differ(diff)


def _chosen(diff: SessionDiff, paths: list[str], cwd: str | None) -> list[FileDiff]:
    if not paths:
        return [file for _, file in diff.files()]
    from sessctl.changes.paths import PathPattern

    patterns = list(map(PathPattern, paths))
    return [
        file
        for names, file in diff.files()
        if any(pattern.matches(name, cwd) for pattern in patterns for name in (*names, file.path))
    ]


def _tell_what_may_differ(diff: SessionDiff) -> None:
    if diff.commands:
        warn(f"{plural(diff.commands, 'shell command')} may have changed more than this shows")
    if diff.has_rewound_edits:
        warn("this includes the edits of rewound turns, which the agent may have undone")
    for member in diff.members:
        tell_what_was_unread(member)
