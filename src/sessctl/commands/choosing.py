"""Which sessions a command acts on: those named in its arguments, on stdin or in the picker."""

import os
import sys

from sessctl.base.errors import SessctlError
from sessctl.commands.options import OneSession
from sessctl.commands.printing import TO_ADD_A_FOLDER
from sessctl.history import History
from sessctl.index.session import Session
from sessctl.index.transcript import Transcript
from sessctl.selection.filters import Filters, narrows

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
            raise SessctlError(f"{transcript.session.path} is in no agent's store; {TO_ADD_A_FOLDER}")
    return [transcript.session for transcript in transcripts]
