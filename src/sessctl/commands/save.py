"""Keep any Markdown as a note.

A note lists, searches, shows and exports like a session, and resume --with starts an agent on
it. It is a plain file that you can edit. The title, type, tags and summary are suggested from
the text unless they are given, here or in its front matter.

Examples:
  sessctl handoff @here | sessctl save
  sessctl save findings.md -t auth -t jwt --type debug
  pbpaste | sessctl save --title 'Cache design, from a web chat'
  sessctl ls -p note
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, warn
from sessctl.base.path_names import with_tilde
from sessctl.base.text import one_line, split_at_commas
from sessctl.commands.options import Common
from sessctl.handoff.page import origin_of
from sessctl.history import History
from sessctl.index.session import short_id
from sessctl.notes.save import read_markdown, save_note
from sessctl.providers.note.front_matter import as_words
from sessctl.providers.registry import NOTES
from sessctl.selection.resolve import current_ids
from sessctl.views.json import print_json

if TYPE_CHECKING:
    from typing import Annotated, Literal

    from typer import Argument, Option

    from sessctl.index.session import Session


class Options(Common):
    file: Annotated[str | None, Argument(metavar="[FILE]", help="Markdown; - or nothing for stdin.")] = None
    title: Annotated[str | None, Option("--title", metavar="TEXT", help="By default its first line.")] = None
    tags: Annotated[
        list[str], Option("-t", "--tag", metavar="TAG", help="In place of suggested tags; repeatable.")
    ] = []
    type: Annotated[
        Literal["analysis", "development", "debug", "config"] | None, Option("--type", help="The kind of work.")
    ] = None
    summary: Annotated[str | None, Option("--summary", metavar="TEXT", help="By default its first paragraph.")] = None
    project: Annotated[str | None, Option("--project", metavar="NAME", help="By default the directory's name.")] = None
    cwd: Annotated[
        str | None, Option("--cwd", metavar="DIR", help="Its directory; by default its session's, or this project.")
    ] = None
    session: Annotated[
        str | None, Option("--session", metavar="ID", help="Where it came from; known for a handoff, or in an agent.")
    ] = None
    related: Annotated[list[str], Option("--related", metavar="ID", help="A related note or session; repeatable.")] = []
    json: Annotated[bool, Option("--json", help="Print its fields and its path as JSON.")] = False


def run(options: Options, history: History) -> None:
    if options.file is None and sys.stdin.isatty():
        raise SessctlError("name a Markdown file, or pipe the text in")
    settings = history.settings
    text = read_markdown(None if options.file == "-" else options.file)
    origin = _origin(history, options.session, text)
    chosen = {
        "title": options.title and one_line(options.title),
        "tags": as_words(split_at_commas(options.tags)),
        "type": options.type,
        "summary": options.summary and one_line(options.summary),
        "project": options.project and one_line(options.project),
        "project_path": options.cwd and os.path.abspath(os.path.expanduser(options.cwd)),
        "session": _reference(origin) if origin and options.session else None,
        "related": [_reference(history.transcript(id).session) for id in options.related],
    }
    implied: dict[str, str | None] = {"session": origin_of(text)}
    if origin:
        branch = origin.branches[-1] if origin.branches else None
        implied = {"session": _reference(origin), "project_path": origin.cwd, "branch": branch}
    path, fields = save_note(text, chosen, implied)
    if options.json:
        print_json({**fields, "short": short_id(fields["id"]), "path": path})
    else:
        print(short_id(fields["id"]), flush=True)
        warn(f"saved {with_tilde(path)} ({' '.join([fields['type'], *(f'#{tag}' for tag in fields['tags'])])})")
    folder = NOTES.default_roots()[0]
    if not settings.is_enabled(NOTES) or folder not in settings.roots(NOTES):
        warn(f"it will not be listed, as the settings under providers.note leave out {with_tilde(folder)}")


def _origin(history: History, named: str | None, text: str) -> Session | None:
    if named:
        return history.transcript(named, with_current=True).session
    if implied := origin_of(text) or ("@current" if current_ids() else None):
        with suppress(SessctlError):  # such as a colleague's handoff
            return history.transcript(implied).session
    return None


def _reference(session: Session) -> str:
    return f"{session.provider}:{session.id}"
