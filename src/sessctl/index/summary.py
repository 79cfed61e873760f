"""What the cache keeps from reading one session, and the checksums that tell when to read it again."""

from __future__ import annotations

import marshal
import os
import zlib
from collections.abc import Mapping

from msgspec import Raw, Struct, ValidationError, msgpack

from sessctl.providers.model import Slot, Source
from sessctl.stores.scan import FileStat

Extent = tuple[bool, str, int]
"""How far a copy of a session goes: whether it has messages, when it was last active, and how many it has."""


class Activity(Struct, array_like=True, gc=False):
    """A session's own use within a quarter of an hour, which no time zone's midnight divides."""

    start: str
    """UTC, like 2026-12-01T10:45; empty where the store has no times."""
    model: str
    branch: str
    """Empty where the store does not say."""
    tier: str
    context: int
    """The greatest of `CONTEXTS` that the input of each request exceeds."""
    messages: int
    """Those of its quarter, model and branch, which all stand with one of their slots."""
    tokens: tuple[int, int, int, int, int]
    """Input, output, cache read, cache write, and the part of the last that is kept for an hour."""

    @property
    def slot(self) -> Slot:
        return self.start, self.model, self.branch, self.tier, self.context


class Detail(Struct, array_like=True):
    """The bulky part of a summary, decoded only for the sessions that need it."""

    files: list[str] = []
    pull_requests: list[int] = []
    activity: list[Activity] = []
    rewound: set[int] = set()
    skipped_lines: int = 0
    checkpoint_count: int = 0
    """How many messages precede the checkpoint."""


class Summary(Struct, array_like=True, gc=False):
    """Most fields are the provider's `Facts` of the same name. Titles are the only conversation text in it."""

    provider: str
    id: str
    source: Source
    key: str
    """Names exactly this content: the source's revision, and for a part or a fork what else was read."""
    kind: str
    created: str
    updated: str
    packed_detail: Raw
    parent: str | None = None
    title: str | None = None
    name: str | None = None
    cwd: str | None = None
    branches: list[str] = []
    tags: list[str] = []
    messages: int = 0
    model: str | None = None
    tokens: tuple[int, int, int, int] | None = None
    archived: bool = False
    resume_id: str | None = None
    not_resumable: str | None = None
    problem: str | None = None
    """Why it could not be read, or not to its end."""
    is_skimmed: bool = False
    """Tool calls were passed over, so `Detail.files` is empty."""
    checkpoint: str = ""
    """The id of its checkpoint, if the file is large."""
    parent_files: list[FileStat] = []
    """Files of other sessions that were read too, as a Codex fork reads its parent's."""
    lacks_files: bool = False
    hints: dict[str, str] = {}
    titles_for_others: dict[str, str] = {}
    copies: tuple[Summary, ...] = ()
    """Set if it was merged from copies that each have messages of their own: those copies, oldest first."""
    status: str = "idle"
    """By the transcript, what an agent that has it open is doing."""
    is_unfinished: bool = False
    scripted: bool = False

    @property
    def detail(self) -> Detail:
        return msgpack.decode(self.packed_detail, type=Detail)

    @property
    def extent(self) -> Extent:
        return self.messages > 0, self.updated, self.messages

    @property
    def reads_other_files(self) -> bool:
        """Whether it can lose messages while its own files stay whole, as a fork whose parent is deleted does."""
        return self.lacks_files or self.kind == "subagent"


class _DetailStart(Struct, array_like=True, gc=False):
    files: Raw
    pull_requests: Raw
    activity: list[Activity]


class _SummaryStart(Struct, array_like=True, gc=False):
    """The fields of `Summary` as far as its activity. Statistics need that of every session, and none of the rest."""

    provider: Raw
    id: Raw
    source: Raw
    key: Raw
    kind: Raw
    created: Raw
    updated: Raw
    detail: _DetailStart


_decode = msgpack.Decoder(Summary).decode
_decode_start = msgpack.Decoder(_SummaryStart).decode


def pack_summary(summary: Summary) -> Raw:
    try:
        return Raw(msgpack.encode(summary))
    except UnicodeEncodeError:  # MessagePack cannot hold a path that is not UTF-8
        import pickle

        return Raw(msgpack.encode(pickle.dumps(summary)))


def pack_summaries(by_key: Mapping[str, Summary | Raw]) -> bytes:
    """Some may be packed already. Packing the others one by one would hold each twice, so that is the last resort."""
    try:
        return msgpack.encode(by_key)
    except UnicodeEncodeError:
        return msgpack.encode({key: s if isinstance(s, Raw) else pack_summary(s) for key, s in by_key.items()})


def unpack_summary(packed: Raw) -> Summary:
    try:
        return _decode(packed)
    except ValidationError:
        import pickle

        summary: Summary = pickle.loads(msgpack.decode(packed, type=bytes))
        return summary


def unpack_activity(packed: Raw) -> list[Activity]:
    try:
        return _decode_start(packed).detail.activity
    except ValidationError:  # it is pickled
        return unpack_summary(packed).detail.activity


def revision_of(provider: str, source: Source) -> str:
    """`IDENTITY STATE`: which source this is, and a checksum that changes whenever it does."""
    identity = "\0".join((provider, source.id)).encode() + b"\0" + os.fsencode(source.path)
    state = marshal.dumps((list(map(tuple, source.files)), source.stamp, float(source.modified)), 2)
    return f"{zlib.crc32(identity):08x}{zlib.crc32(identity[::-1]):08x} {zlib.crc32(state):08x}"


def identity_of(key: str) -> str:
    return key[:16]


def revision_in(key: str) -> str:
    return key[:25]
