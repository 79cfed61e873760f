"""Write sessions as Markdown, HTML, JSON or JSON Lines.

Secrets are masked, and rewound turns are left out. Markdown and HTML write ~ for the home folder.
Several sessions go to a folder, one file each. With filters and no ID, every session that passes
them is exported.

Examples:
  sessctl export @last > session.md
  sessctl export 3f9a1c2e -o session.html --all
  sessctl export 3f9a1c2e --at 40-55 --images -o bug.html
  sessctl export --here --since 7d -o sessions/
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, warn
from sessctl.base.roles import parse_roles
from sessctl.base.text import one_line
from sessctl.commands.choosing import many_sessions
from sessctl.commands.options import Common, Current, RoleChoice
from sessctl.commands.printing import tell_what_was_unread
from sessctl.export.document import Document
from sessctl.export.formats import EXTENSIONS, file_name, render
from sessctl.export.masked import MaskedPlaces
from sessctl.history import History
from sessctl.selection.filters import Filters, narrows
from sessctl.selection.messages import Messages, no_message, numbers_at, within
from sessctl.views.calls import with_todos_spelled_out
from sessctl.views.json import print_json, write_json
from sessctl.views.masking import masked_session
from sessctl.views.output import Output

if TYPE_CHECKING:
    from typing import Annotated, Literal

    from typer import Argument, Option

    from sessctl.index.transcript import Transcript


class Options(Filters, RoleChoice, Current, Common):
    ids: Annotated[list[str], Argument(metavar="[ID]...", help="Sessions, named as for show; - for stdin.")] = []
    format: Annotated[
        Literal["md", "html", "json", "jsonl"] | None,
        Option("-f", "--format", help="By default md, or the extension of -o."),
    ] = None
    output: Annotated[str | None, Option("-o", "--output", metavar="PATH", help="A file, or a folder.")] = None
    at: Annotated[str | None, Option("--at", metavar="N", help="Only message N, or A-B; -1 is the last.")] = None
    images: Annotated[bool, Option("--images", help="Put images into an HTML page. They cannot be masked.")] = False
    force: Annotated[bool, Option("--force", help="Overwrite files that exist.")] = False
    no_redact: Annotated[bool, Option("--no-redact", help="Leave secrets and paths as they are.")] = False
    json: Annotated[bool, Option("--json", help="The same as -f json; with -o, print a status object.")] = False
    jsonl: Annotated[bool, Option("--jsonl", help="The same as -f jsonl.")] = False


def run(options: Options, history: History) -> None:
    roles = parse_roles(options.roles, everything=options.all)
    chosen = many_sessions(history, options.ids, options, with_current=options.current)
    transcripts = _readable(chosen)
    target = None if options.output in (None, "-") else os.path.expanduser(options.output or ".")
    format, secrets = _format(options, target), MaskedPlaces()
    is_json = format in ("json", "jsonl")
    if options.images and format != "html":
        raise SessctlError("--images needs an HTML page; add -f html")
    numbers = {t: _numbers(t, options.at, roles) for t in transcripts} if options.at is not None else {}

    def document(transcript: Transcript) -> Document:
        messages: Messages = transcript.messages(with_images=options.images)
        messages = _exported(messages if is_json else with_todos_spelled_out(messages), roles, numbers.get(transcript))
        session = transcript.session
        if not options.no_redact:
            session, messages = masked_session(session), secrets.masking(session, messages)
        exact = Document(session, transcript.agent.label, messages, options.images)
        return exact if options.no_redact or is_json else exact.without_home()

    if target is None:
        if len(transcripts) > 1 and format != "jsonl":
            raise SessctlError(f"{len(transcripts)} sessions need a folder; add -o DIR")
        with Output(options.color, page=not options.no_pager) as output:
            write_json(output, (chunk for transcript in transcripts for chunk in render(document(transcript), format)))
    else:
        from sessctl.export.destination import require_free, write_document

        is_folder = _is_folder(target, len(transcripts), is_filtered=narrows(options) and not options.ids)
        names = (file_name(document(transcript).session, format) for transcript in transcripts)
        paths = [os.path.join(target, name) if is_folder else target for name in names]
        require_free(*paths, force=options.force, sources=[transcript.session.path for transcript in transcripts])
        size = sum(write_document(p, render(document(t), format)) for p, t in zip(paths, transcripts, strict=True))
        if options.json:
            skipped = sum(transcript.detail.skipped_lines for transcript in transcripts)
            masked = {"masked": len(secrets.places), "secrets": secrets.places}
            print_json({"wrote": paths, "bytes": size, "skipped_lines": skipped, **masked})
        else:
            print(*map(one_line, paths), sep="\n")
    for line in secrets.lines(with_ids=len(transcripts) > 1):
        warn(line)
    for transcript in chosen:
        tell_what_was_unread(transcript)


def _exported(messages: Messages, roles: frozenset[str], numbers: range | None = None) -> Messages:
    kept = (message for message in messages if not message.abandoned)
    return within(kept, numbers, lambda m: m.role in roles) if numbers else (m for m in kept if m.role in roles)


def _numbers(transcript: Transcript, place: str, roles: frozenset[str]) -> range:
    """It fails before anything is written if they hold no message."""
    numbers = numbers_at(place, transcript, lambda messages: _exported(messages, roles))
    if next(iter(_exported(transcript.messages(), roles, numbers)), None) is None:
        raise no_message(f"{place} to export in {transcript.session.short}")
    return numbers


def _readable(transcripts: list[Transcript]) -> list[Transcript]:
    """One unreadable session among many costs only that session."""
    readable = [transcript for transcript in transcripts if transcript.session.kind != "unreadable"]
    if not readable:
        transcripts[0].require_readable()
    return readable


def _is_folder(target: str, count: int, *, is_filtered: bool) -> bool:
    """What filters find goes to a folder even on the day that they find one session."""
    if target.endswith("/") or os.path.isdir(target):
        return True
    is_file = os.path.exists(target) or _format_named_by(target) is not None
    if is_file and count > 1:
        raise SessctlError(f"{target} names a file, and {count} sessions need a folder")
    return not is_file and (count > 1 or is_filtered)


def _format_named_by(path: str) -> str | None:
    return EXTENSIONS.get(os.path.splitext(path)[1][1:].lower())


def _format(options: Options, target: str | None) -> str:
    by_flag = "jsonl" if options.jsonl else "json" if options.json and target is None else None
    return options.format or by_flag or _format_named_by(target or "") or "md"
