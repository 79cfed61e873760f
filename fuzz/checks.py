"""What has to hold whatever a file contains. A breach is an AssertionError or any other exception."""

import io
import json
import re
import sys
import zlib
from contextlib import redirect_stderr, redirect_stdout, suppress
from datetime import datetime
from random import Random

import msgspec
from seeds import settings

from sessctl.base.errors import SessctlError
from sessctl.base.secrets import Masker, find_secrets
from sessctl.cli.fastparse import command_module, options_of, parse_quickly
from sessctl.history import History
from sessctl.index.stream import MessageStream
from sessctl.index.summary_builder import summarise
from sessctl.index.transcript import UnreadableError
from sessctl.providers.model import Message

_SLIP = re.compile(r"provider failed|unexpected content \(")
"""A reader tripped, as opposed to refusing a file with a reason."""


def run(*arguments, stdin=b""):
    """A command's output. Only a SessctlError may end it."""
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin))
    with redirect_stdout(output), redirect_stderr(io.StringIO()), suppress(SessctlError):
        name, values = parse_quickly(list(arguments))
        command_module(name).run(options_of(name, values), History())
        output.flush()
        if "--json" in arguments:
            json.loads(output.buffer.getvalue())
    output.flush()
    return output.buffer.getvalue()


def check_store(seed, agent, damaged):
    index = seed.index(agent)
    for why in index.cached[agent].faults.values():
        assert not _SLIP.search(why), f"store fault: {why}"
    summaries = {r.id: r for r in map(index.summary, index.sessions()) if r.provider == agent}
    before = {r.id: r for r in seed.summaries if r.provider == agent and not r.problem}
    readable = {r.source.path for r in summaries.values() if not r.problem}
    for old in before.values():
        new = summaries.get(old.id)
        if old.source.files and not _depends(old, damaged):
            is_listed_from_a_copy = new and not new.problem
            assert old.source.path in readable or is_listed_from_a_copy, "another file's session was lost"
        elif new and damaged.suffix == ".jsonl" and old.messages > 3 and damaged.read_bytes().count(b"\n") > 3:
            is_first_state = "unknown layout" in (new.problem or "")  # a log of changes is nothing without it
            assert is_first_state or not new.problem, f"a line cost its session: {new.problem}"
    for session in index.sessions():
        summary = index.summary(session)
        if session.provider == agent and (not summary.source.files or _depends(summary, damaged)):
            _check_session(seed, index, session, summary)


def check_secrets(path):
    text, end = path.read_text(errors="replace"), 0
    for secret in find_secrets(text):
        assert end <= secret.start < secret.end <= len(text), f"a misplaced secret: {secret.kind}"
        end = secret.end
    Masker()(text)


def _depends(summary, path):
    return any(file[0] == str(path) for file in [*summary.source.files, *summary.parent_files])


def _check_session(seed, index, session, summary):
    assert not _SLIP.search(summary.problem or ""), f"unreadable: {summary.problem}"
    for text in session.cwd or "", *(session.resume or ()):
        assert "\0" not in text, "NUL in what becomes a path or an argument"
    assert all(0 <= count < 1 << 63 for count in summary.tokens or ()), "impossible token count"
    transcript, messages = index.transcript(session), []
    with suppress(UnreadableError):
        messages += transcript.messages()
    for message in messages:
        message.edits = list(message.edits)
        _check_message(message)
    if not summary.problem and MessageStream(transcript.store.provider, summary.source).reader:
        _check_skimming(transcript.store, summary)
    placeless = [msgspec.structs.replace(message, place=None) for message in messages]
    digest = zlib.crc32(ascii([msgspec.structs.replace(session, bytes=0), placeless]).encode())
    if digest not in seed.seen:
        seed.seen.add(digest)
        check_commands(f"{session.provider}:{session.id}", Random(digest))


def _check_message(message):
    typed = msgspec.structs.replace(message, input=None)  # any JSON may stand there
    msgspec.msgpack.decode(msgspec.msgpack.encode(typed), type=Message)
    if message.time is not None:
        assert re.fullmatch(r"[\d-]{10}T[\d:.]+Z", message.time), "a time is not UTC text"
        assert 1970 <= datetime.fromisoformat(message.time).year < 9999, "a time is out of range"


def _check_skimming(store, skimmed):
    if skimmed.copies:  # it is merged from several sources, so no reading of one gives it
        return
    full, _ = summarise(store, skimmed.source, save=False, skim=False)
    for field in "kind", "created", "updated", "parent", "title", "name", "cwd", "messages", "model", "tokens":
        assert getattr(full, field) == getattr(skimmed, field), f"skimming differs in {field}"


def check_commands(reference, random):
    """One group of commands, since they take far longer than reading does."""
    commands = random.choice(
        [
            [("show", reference, "--all", "--json")],
            [("show", reference, "--all", "--redact"), ("show", reference, "--brief")],
            [("export", reference, "--all")],
            [("handoff", reference)],
            [("ls", "--hidden"), ("stats", "--by", "day", "--json")],
            None,
        ]
    )
    for command in commands or ():
        run(*command)
    if not commands:
        _check_search()


def _check_search():
    search = "grep", "the", "--all", "--hidden"
    run("scan")
    sieved = run(*search)
    with settings("search.sieve = false"):
        assert run(*search) == sieved, "the sieve changes the answer"
