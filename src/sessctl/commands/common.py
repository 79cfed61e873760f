"""What several commands do alike: choosing the sessions to act on, printing their marks, and catching up."""

from __future__ import annotations

import os
import sys

from sessctl.base.errors import SessctlError, warn
from sessctl.base.paths import with_tilde
from sessctl.base.text import plural
from sessctl.commands.options import JsonOutput, OneSession
from sessctl.history import History
from sessctl.index.index import Index, RefreshOptions
from sessctl.index.session import Session
from sessctl.index.transcript import Transcript
from sessctl.selection.filters import Filters, narrows

_TO_ADD_A_FOLDER = "to look in another folder too: sessctl config providers.NAME.paths --add FOLDER"
_MOST_STDIN_BYTES = 256 << 20


def one_session(history: History, options: OneSession) -> Transcript:
    [reference] = given_references(history, [] if options.id is None else [options.id])
    return history.transcript(reference, with_current=options.current)


def many_sessions(history: History, ids: list[str], filters: Filters, *, with_current: bool) -> list[Transcript]:
    references = given_references(history, ids) if ids or not (narrows(filters) or filters.hidden) else []
    return history.transcripts(references, filters, with_current=with_current)


def given_references(history: History, given: list[str]) -> list[str]:
    """With none given, stdin names the sessions, or on a terminal the picker. Stdout may be a pipe, as in `$(…)`."""
    if given or not os.isatty(0):
        return [_stdin() if text == "-" else text for text in given or ["-"]]
    if not os.isatty(2):
        raise SessctlError("name a session, such as @last or an id from: sessctl ls")
    from sessctl.picker.choice import pick

    return [pick(history, Filters(), enter="choose").short]


def _stdin() -> str:
    data = sys.stdin.buffer.read(_MOST_STDIN_BYTES + 1)
    if len(data) > _MOST_STDIN_BYTES:
        raise SessctlError(f"stdin is over {_MOST_STDIN_BYTES >> 20} MiB; pipe ids, such as from: sessctl ls -q")
    return os.fsdecode(data).removeprefix("\ufeff")


def listed(transcripts: list[Transcript]) -> list[Session]:
    """Marks and archives are for sessions that sessctl can find again."""
    for transcript in transcripts:
        if transcript.is_external:
            raise SessctlError(f"{transcript.session.path} is in no agent's store; {_TO_ADD_A_FOLDER}")
    return [transcript.session for transcript in transcripts]


def print_marked(history: History, sessions: list[Session], options: JsonOutput, color: str) -> None:
    """The sessions with their new marks, as `ls` prints them."""
    from sessctl.views.format import Painter
    from sessctl.views.json import as_array, as_lines, dumps, write_json
    from sessctl.views.output import Output
    from sessctl.views.sessions import piped_line, table

    index = history.index(RefreshOptions(only_ids=tuple(session.id for session in sessions)))
    now = {(session.provider, session.id): session for session in index.sessions()}
    sessions = [now.get((session.provider, session.id), session) for session in sessions]
    with Output(color, page=False) as output:
        if options.json or options.jsonl:
            return write_json(output, (as_lines if options.jsonl else as_array)(map(dumps, sessions)))
        paint = Painter(output.colour)
        for line in table(sessions, output.width, paint) if output.width else (piped_line(s, paint) for s in sessions):
            output.line(line)
    return None


def tell_where_it_looked(index: Index) -> None:
    roots = [with_tilde(store.looked_in[0]) for store in index.stores.values() if store.looked_in]
    warn(f"no sessions found; looked in {', '.join(dict.fromkeys(roots)) or 'no folder, as every agent is turned off'}")
    warn(_TO_ADD_A_FOLDER)


def tell_what_was_unread(transcript: Transcript) -> None:
    """Call it after reading the messages, which may meet damaged lines that the index has not."""
    if problem := transcript.summary.problem:
        warn(f"cannot read all of {transcript.session.path}: {problem}")
    if skipped := transcript.detail.skipped_lines:
        warn(f"skipped {plural(skipped, 'damaged or oversized line')} in {transcript.session.path}")


def catch_up(history: History) -> None:
    """Bring the archive up to date with what the command has seen. Most commands find nothing to do."""
    index = history.latest_index
    if index and not history.is_read_only and (index.stale_archives or index.report.unchecked_bytes):
        from sessctl.archive import sync

        sync.catch_up(history)
