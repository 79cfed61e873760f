"""Read a session.

Prints a header, then the turns, with one line for each tool call. Messages are numbered across
all roles, so a number from grep leads to the same message whatever is shown. --at shows calls
whole, and edits as diffs. --text, --code and --copy take the last reply unless messages are chosen.

Examples:
  sessctl show @last --tail 10
  sessctl show 3f9a1c2e --at 42 -C 3
  sessctl show 3f9a1c2e --at 40-55
  sessctl show @last --code --copy
  sessctl show 3f9a1c2e -g timeout --all
  sessctl show 3f9a1c2e --brief --max-chars 4000
  sessctl show 3f9a1c2e --errors
  sessctl show @last --follow --tail 5
"""

from __future__ import annotations

from functools import partial
from io import BytesIO
from itertools import chain
from typing import TYPE_CHECKING

from sessctl.base.errors import NotFoundError, SessctlError, warn
from sessctl.base.roles import parse_roles
from sessctl.commands.catching_up import catch_up
from sessctl.commands.choosing import one_session
from sessctl.commands.options import Common, JsonOutput, OneSession, Redaction, RoleChoice
from sessctl.commands.printing import tell_what_was_unread
from sessctl.history import History
from sessctl.selection.messages import Messages, around, ends, last_messages, last_reply, no_message, numbers_at, within
from sessctl.views.calls import with_todos_spelled_out
from sessctl.views.output import Output
from sessctl.views.transcript import TranscriptWriter, write_raw

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Annotated

    from typer import Option

    from sessctl.index.transcript import Transcript
    from sessctl.providers.model import Message
    from sessctl.search.terms import Term

    Choice = Callable[[Messages], Messages]


class Options(OneSession, RoleChoice, JsonOutput, Redaction, Common):
    head: Annotated[int | None, Option("--head", metavar="N", min=0, help="The first N messages.")] = None
    tail: Annotated[int | None, Option("--tail", metavar="N", min=0, help="The last N messages.")] = None
    at: Annotated[
        str | None, Option("--at", metavar="N", help="Message N, or A-B, whole; -1 is the last one shown.")
    ] = None
    grep: Annotated[list[str], Option("-g", "--grep", metavar="TERM", help="Messages that hold TERM; repeatable.")] = []
    context: Annotated[int, Option("-C", "--context", metavar="N", min=0, help="N messages around --at or -g.")] = 0
    brief: Annotated[bool, Option("--brief", help="Clip messages and fold runs of tool calls.")] = False
    errors: Annotated[bool, Option("--errors", help="Only failed calls, with their output.")] = False
    max_chars: Annotated[
        int | None, Option("--max-chars", metavar="N", min=1, help="Keep the start and the end, N characters in all.")
    ] = None
    text: Annotated[bool, Option("--text", help="Bare text; by default the last reply.")] = False
    code: Annotated[bool, Option("--code", help="Only fenced code; by default of the last reply with any.")] = False
    copy: Annotated[bool, Option("--copy", help="Copy instead of printing; alone it means --text.")] = False
    raw: Annotated[bool, Option("--raw", help="The agent's own records.")] = False
    follow: Annotated[
        bool, Option("-f", "--follow", help="Go on printing messages as they are written; JSON comes a line each.")
    ] = False


def run(options: Options, history: History) -> None:
    roles = parse_roles(options.roles, everything=options.all)
    _refuse_conflicts(options)
    copied = BytesIO() if options.copy else None
    with Output(options.color, page=not (options.no_pager or options.follow), into=copied) as output:
        if output.is_preview:
            history.make_read_only()
        transcript = one_session(history, options)
        if options.raw:
            write_raw(transcript, output, redact=options.redact or history.settings.redact)
        else:
            _show(history, transcript, output, roles, options)
    if copied:
        from sessctl.launch.clipboard import copy

        copy(copied.getvalue().decode(errors="replace").removesuffix("\n"), "the code" if options.code else "the text")
    if not options.raw:
        tell_what_was_unread(transcript)


def _show(history: History, transcript: Transcript, output: Output, roles: frozenset[str], options: Options) -> None:
    transcript.require_readable()
    terms, redact = _terms(options.grep), options.redact or history.settings.redact
    writer = TranscriptWriter(
        transcript, output, terms, redact=redact, brief=options.brief, max_chars=options.max_chars
    )
    choose = partial(_choose, options=options, roles=roles, terms=terms, context=options.context)
    if options.follow:
        _follow(history, transcript, choose, writer, options)
    elif options.at is not None:
        numbers = numbers_at(options.at, transcript, partial(choose, context=0))
        is_late = numbers[0] > transcript.detail.checkpoint_count and not options.context
        messages = _for_reading(transcript.messages(from_checkpoint=is_late), options)
        messages = within(messages, numbers, partial(_is_shown, options=options, roles=roles), options.context)
        _write(ends(messages, options.head, options.tail), writer, options, numbers)
    elif _is_bare(options) and not _chooses_messages(options):
        _write([_last_reply(transcript, options)], writer, options)
    else:
        _write(_excerpt(transcript, choose, options), writer, options)


def _is_bare(options: Options) -> bool:
    return options.text or options.code or (options.copy and not (options.json or options.jsonl or options.raw))


def _chooses_messages(options: Options) -> bool:
    has_number = any(number is not None for number in (options.head, options.tail, options.at))
    return has_number or bool(options.grep or options.errors or options.roles or options.all)


def _refuse_conflicts(options: Options) -> None:
    has_an_end = options.head is not None or options.at is not None or options.max_chars
    if options.follow and (options.raw or has_an_end):
        raise SessctlError("--follow does not go with --raw, --head, --at or --max-chars; --tail N starts near the end")
    if options.follow and (options.text or options.code or options.copy):
        raise SessctlError("--follow does not go with --text, --code or --copy")
    if (options.text or options.code) and (options.json or options.jsonl or options.raw):
        raise SessctlError("--text and --code do not go with --json, --jsonl or --raw")
    is_excerpt = has_an_end or options.tail is not None or options.grep or options.errors or options.brief
    if options.raw and (is_excerpt or options.roles):
        raise SessctlError("--raw prints every record; to choose among the messages, use --jsonl in its place")


def _terms(texts: list[str]) -> list[Term]:
    if not texts:
        return []
    from sessctl.search.terms import Term

    return list(map(Term, texts))


def _is_shown(message: Message, options: Options, roles: frozenset[str]) -> bool:
    return message.failed if options.errors else message.role in roles


def _for_reading(messages: Messages, options: Options) -> Messages:
    return messages if options.json or options.jsonl else with_todos_spelled_out(messages)


def _choose(messages: Messages, options: Options, roles: frozenset[str], terms: list[Term], context: int) -> Messages:
    messages = (m for m in _for_reading(messages, options) if _is_shown(m, options, roles))
    if terms:
        return around(messages, lambda m: any(term.occurs_in(m.text) for term in terms), context)
    return messages


def _excerpt(transcript: Transcript, choose: Choice, options: Options) -> Messages:
    if options.tail and options.head is None and not options.context:
        return last_messages(transcript, choose, options.tail)
    return ends(choose(transcript.messages()), options.head, options.tail)


def _last_reply(transcript: Transcript, options: Options) -> Message:
    from sessctl.views.fences import code_in

    reply = last_reply(transcript, code_in if options.code else bool)
    if reply is None:
        raise NotFoundError("no reply has fenced code" if options.code else "the session has no reply")
    return reply


def _write(messages: Messages, writer: TranscriptWriter, options: Options, whole: range = range(0)) -> None:
    rest = iter(messages)
    first = next(rest, None)
    if first is None and options.at:
        raise no_message(options.at)
    if first is None and options.grep:
        hint = "" if options.all else "; --all adds output, thinking and system text"
        raise NotFoundError(f"no message holds that{hint}")
    if first is None and options.errors:
        warn("no tool call failed")
    messages = chain([first] if first else [], rest)
    if options.jsonl:
        writer.json_lines(messages)
    elif options.json:
        writer.json_document(messages)
    elif not _is_bare(options):
        writer.text(messages, whole)
    elif not writer.bare(messages, only_code=options.code):
        raise NotFoundError(f"the chosen messages have no {'fenced code' if options.code else 'text'}")


def _follow(
    history: History, transcript: Transcript, choose: Choice, writer: TranscriptWriter, options: Options
) -> None:
    from sessctl.selection.following import Follower, RunningCalls

    write = writer.json_lines if options.json or options.jsonl else writer.text
    follower, running = Follower(transcript, history.transcript), RunningCalls()
    write(running.noting(_excerpt(transcript, lambda messages: choose(follower.so_far(messages)), options)))
    writer.flush()
    catch_up(history)
    for messages in follower.additions():
        failed, new = running.split(messages)
        for call in failed:
            writer.late_failure(call)
        write(running.noting(choose(new)))
        writer.flush()
        catch_up(history)
