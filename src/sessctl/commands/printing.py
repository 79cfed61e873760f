"""What several commands print alike: sessions with their new marks, and warnings of what was not found or read."""

from sessctl.base.errors import warn
from sessctl.base.path_names import with_tilde
from sessctl.base.text import plural
from sessctl.commands.options import JsonOutput
from sessctl.history import History
from sessctl.index.index import Index, RefreshOptions
from sessctl.index.session import Session
from sessctl.index.transcript import Transcript

TO_ADD_A_FOLDER = "to look in another folder too: sessctl config providers.NAME.paths --add FOLDER"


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
    warn(TO_ADD_A_FOLDER)


def tell_what_was_unread(transcript: Transcript) -> None:
    """Call it after reading the messages, which may meet damaged lines that the index has not."""
    if problem := transcript.summary.problem:
        warn(f"cannot read all of {transcript.session.path}: {problem}")
    if skipped := transcript.detail.skipped_lines:
        warn(f"skipped {plural(skipped, 'damaged or oversized line')} in {transcript.session.path}")
