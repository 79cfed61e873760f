"""sessctl's own JSON Lines, in which an archive keeps what was said. `export -f jsonl` writes a subset of it."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec import Struct, json, structs

from sessctl.base.times import to_utc
from sessctl.base.versioned import Versioned
from sessctl.index.archive_format.manifest import folder_of, read_manifest
from sessctl.index.session import Session
from sessctl.index.summary import Activity, Summary
from sessctl.providers.model import Edit, Facts, Message, Role, Source
from sessctl.providers.phrases import is_refusal, is_summary
from sessctl.providers.provider import Provider
from sessctl.providers.shared.calls import storable
from sessctl.stores.compression import zstd
from sessctl.stores.files import MAX_LINE_BYTES, StoreError, is_compressed, open_bytes
from sessctl.stores.jsonl import Lines
from sessctl.stores.scan import FileStat

FORMAT = Versioned("sessctl-conversation", 1)
_ABANDONED_TURN = -1


class _Use(Struct, omit_defaults=True):
    start: str
    model: str
    messages: int
    tokens: tuple[int, int, int, int] | None
    hour_write: int = 0
    branch: str = ""
    tier: str = ""
    context: int = 0


class _About(Struct):
    id: str
    provider: str
    kind: str = "main"
    parent: str | None = None
    title: str | None = None
    name: str | None = None
    cwd: str | None = None
    path: str | None = None
    branches: list[str] = []
    tags: list[str] = []
    created: str | None = None
    updated: str | None = None
    model: str | None = None
    tokens: dict[str, int] | None = None
    scripted: bool = False


class _Line(Struct, omit_defaults=True, gc=False):
    """The first names the format, the last describes the session, and those between are messages."""

    format: str | None = None
    version: int = 0

    role: Role | None = None
    time: str | None = None
    name: str | None = None
    call: str | None = None
    text: str = ""
    command: str | None = None
    files: tuple[str, ...] = ()
    failed: bool = False
    turn: int = 0
    abandoned: bool = False
    input: Any = None
    edits: list[Edit] = []
    refused: bool = False
    summary: bool = False

    session: _About | None = None
    rewound: list[int] = []
    pull_requests: list[int] = []
    activity: list[_Use] | None = None
    skipped_lines: int = 0
    problem: str | None = None


_decode = json.Decoder(_Line).decode


def opening_line() -> bytes:
    return json.encode(FORMAT) + b"\n"


def message_line(m: Message) -> bytes:
    line = _Line(None, 0, m.role, m.time, m.name, m.call, m.text, m.command, m.files, m.failed, m.turn)
    line.input, line.edits, line.refused, line.summary = storable(m.input), list(m.edits), m.refused, m.is_summary
    return json.encode(line) + b"\n"


def _message(line: _Line, role: Role, *, has_inputs: bool) -> Message:
    """Files from before calls kept their input mark no refusal and few summaries, so the wording has to tell."""
    turn = _ABANDONED_TURN if line.abandoned else line.turn
    message = Message(role, line.text, line.time, turn, line.call, line.failed, line.name, line.command, line.files)
    message.input, message.edits = line.input, line.edits or ()
    message.refused = line.refused or (role == "output" and not has_inputs and is_refusal(line.text))
    message.is_summary = line.summary or (role == "system" and (line.name == "summary" or is_summary(line.text)))
    return message


def closing_line(session: Session, summary: Summary) -> bytes:
    fields: dict[str, Any] = dict(structs.asdict(session), created=summary.created, updated=summary.updated)
    detail = summary.detail
    line = _Line(
        session=_About(**{name: fields[name] for name in _About.__struct_fields__}),
        rewound=sorted(detail.rewound),
        pull_requests=detail.pull_requests,
        activity=[_use(use, has_tokens=summary.tokens is not None) for use in detail.activity],
        skipped_lines=detail.skipped_lines,
        problem=summary.problem,
    )
    return json.encode(line) + b"\n"


def _use(use: Activity, *, has_tokens: bool) -> _Use:
    input, output, read, written, hour_write = use.tokens
    tokens = (input, output, read, written) if has_tokens else None
    return _Use(use.start, use.model, use.messages, tokens, hour_write, use.branch, use.tier, use.context)


def about(path: str) -> _About | None:
    """The session that a file in this format holds; None for any other file."""
    with open_bytes(path) as file:
        for line in Lines(file, _decode):
            if line.session or not (line.role or line.format == FORMAT.format):
                return line.session
    return None


def messages_in(path: str) -> Iterator[Message]:
    with open_bytes(path) as file:
        yield from (_message(line, line.role, has_inputs=True) for line in Lines(file, _decode) if line.role)


class Conversations(Provider):
    """Reads the archived sessions of every agent, so that no agent's reader has to know of archives."""

    def adopt(self, file: FileStat) -> Source | None:
        session = about(file[0])
        return Source(session.id, file[0], [file]) if session else None

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        facts.not_resumable = "only the archive has it"
        with open_bytes(source.path) as file:
            lines, problem, has_inputs = Lines(file, _decode), None, False
            for line in lines:
                if line.role:
                    has_inputs |= line.input is not None
                    yield _message(line, line.role, has_inputs=has_inputs)
                elif line.session:
                    _fill_facts(line, line.session, facts)
                    problem = line.problem
                elif line.format:
                    FORMAT.require(Versioned(line.format, line.version))
        facts.skipped_lines += lines.damaged
        if problem:
            raise StoreError(problem)

    def raw(self, source: Source) -> Iterator[bytes]:
        """The agent's records, if the archive has them."""
        folder = os.path.dirname(source.path)
        manifest = read_manifest(folder) if source.stamp else None
        version = manifest and manifest.version_with(os.path.basename(source.path))
        if manifest and manifest.within:
            folder = folder_of(manifest.provider, manifest.within)
            manifest = read_manifest(folder)
            version = manifest and manifest.best
        if not (version and version.files):
            yield from super().raw(source)
            return
        files = version.files
        for kept in files:
            if kept.role == "records" and _extension(kept.path) == _extension(files[-1].path):
                with open_bytes(f"{folder}/{kept.blob.file}") as file:
                    records = zstd.open(file) if is_compressed(kept.path) else file
                    yield from iter(partial(records.readline, MAX_LINE_BYTES), b"")


def _extension(path: str) -> str:
    return os.path.splitext(path.removesuffix(".zst"))[1]


def _fill_facts(line: _Line, session: _About, facts: Facts) -> None:
    if session.kind in ("fork", "subagent", "note"):
        facts.kind = session.kind  # type: ignore[assignment]
    facts.parent, facts.cwd, facts.model = session.parent, session.cwd, session.model
    facts.name, facts.title = session.name, session.title
    facts.created, facts.updated = session.created, session.updated
    facts.last_step, facts.by_program = to_utc(session.updated) or "", session.scripted
    facts.branches, facts.tags, facts.pull_requests = session.branches, session.tags, line.pull_requests
    facts.rewound, facts.skipped_lines = {_ABANDONED_TURN, *line.rewound}, line.skipped_lines
    if line.activity is not None:  # it tells a fork's own messages from those that it inherited
        facts.said, facts.use = {}, {}
        for use in line.activity:
            slot = (use.start, use.model, use.branch, use.tier, use.context)
            if use.messages:
                facts.said[slot[:3]] = facts.said.get(slot[:3], 0) + use.messages
            if use.tokens:
                pairs = zip(facts.use.get(slot, [0] * 5), (*use.tokens, use.hour_write), strict=True)
                facts.use[slot] = list(map(sum, pairs))
    elif tokens := session.tokens:
        counts = (tokens.get(name, 0) for name in ("input", "output", "cache_read", "cache_write"))
        facts.charge(to_utc(session.updated), *counts, context=0)
