"""The sessions that a command is given: as arguments, on stdin, or as transcript files."""

from __future__ import annotations

import os
import sys

from sessctl.base.errors import NotFoundError, SessctlError
from sessctl.base.text import printable
from sessctl.index.catalog import Catalog
from sessctl.index.plan import Plan
from sessctl.selection.filters import Filters, narrows, session_test
from sessctl.selection.naming import POSITIONS, find_session, split_provider

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.index.transcript import Transcript
    from sessctl.settings.settings import Settings

_MOST_STDIN_BYTES = 256 << 20


def one_transcript(
    settings: Settings, given: str | None, *, with_current: bool = False, save: bool = True
) -> Transcript:
    found = transcripts(settings, [] if given is None else [given], with_current=with_current, save=save)
    if len(found) > 1:
        raise SessctlError(f"this takes one session, and {len(found)} were given")
    return found[0]


def chosen_transcripts(
    settings: Settings, given: list[str], filters: Filters, *, with_current: bool
) -> list[Transcript]:
    """At least one: the sessions that are named and pass the filters, or with none named, all that pass."""
    if not narrows(filters) and (given or not filters.hidden):
        return transcripts(settings, given, with_current=with_current)
    catalog = Catalog(settings)
    filters.hidden |= bool(given)
    found = list(map(catalog.transcript, filter(session_test(filters, catalog), catalog.sessions())))
    if given:
        named = {transcript.reading.key for transcript in transcripts(settings, given, with_current=with_current)}
        found = [transcript for transcript in found if transcript.reading.key in named]
    if not found:
        raise NotFoundError("no session passes these filters")
    return found


def transcripts(
    settings: Settings, given: list[str], *, with_current: bool = False, save: bool = True
) -> list[Transcript]:
    """At least one, each once, in the order given."""
    if not given and (sys.stdin is None or sys.stdin.isatty()):
        raise SessctlError("name a session, such as @last or an id from: sessctl ls")
    references = list(
        dict.fromkeys(r for text in given or ["-"] for r in _references(_stdin() if text == "-" else text))
    )
    if not references:  # such as a cancelled fzf
        raise NotFoundError
    if len(references) == 1 and references[0] in POSITIONS:
        from sessctl.selection.recent import reaching

        catalog = reaching(settings, references[0], with_current=with_current, save=save)
        return [_transcript(catalog, references[0], with_current)]
    keys = tuple(split_provider(reference)[1] for reference in references)
    catalog = Catalog(settings, Plan(wanted=keys, save=save))
    if catalog.horizon and not all(_is_file(k) or catalog.having("id", k) or catalog.having("short", k) for k in keys):
        catalog = Catalog(settings, Plan(save=save))
    found = [_transcript(catalog, reference, with_current) for reference in references]
    return list({(t.session["provider"], t.session["id"]): t for t in found}.values())


def _transcript(catalog: Catalog, reference: str, with_current: bool) -> Transcript:
    if _is_file(reference) and not catalog.having("name", reference):
        from sessctl.index.loose_files import open_loose_file

        listed = catalog.having("path", os.path.abspath(reference))
        own = [session for session in listed if session["bytes"]] or listed
        return catalog.transcript(own[0]) if len(own) == 1 else open_loose_file(catalog.survey, reference)
    return catalog.transcript(find_session(catalog, reference, with_current=with_current))


def _is_file(reference: str) -> bool:
    return ("/" in reference or "." in reference) and os.path.isfile(reference)


def _stdin() -> str:
    data = sys.stdin.buffer.read(_MOST_STDIN_BYTES + 1)
    if len(data) > _MOST_STDIN_BYTES:
        raise SessctlError(f"stdin is over {_MOST_STDIN_BYTES >> 20} MiB; pipe ids, such as from: sessctl ls -q")
    return os.fsdecode(data).removeprefix("\ufeff")


def _references(text: str) -> list[str]:
    """The references in ids, lines of `ls` or `grep`, or their JSON."""
    if _is_file(text):
        return [text]
    text = printable(text).strip()
    if text.startswith(('{"', '[{"', "[\n", "{\n")) or text == "[]":
        return _json_references(text)
    return [line.strip().partition("\t")[0] for line in text.split("\n") if line.strip()]


def _json_references(text: str) -> list[str]:
    import orjson

    try:
        is_lines = text.startswith('{"')
        values = [orjson.loads(line) for line in text.split("\n") if line] if is_lines else orjson.loads(text)
        objects = [value.get("session", value) for value in (values if isinstance(values, list) else [values])]
        return [f"{o['provider']}:{o['id']}" if "provider" in o else str(o["id"]) for o in objects]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise SessctlError(
            "the JSON given holds no session ids; pipe the output of ls --jsonl or grep --jsonl"
        ) from error
