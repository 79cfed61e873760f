"""What is kept from reading one session."""

import zlib

from msgspec import Raw, Struct, msgpack

from sessctl.providers.model import Source
from sessctl.stores.finding import File


class Activity(Struct, array_like=True, gc=False):
    """A session's own use within a quarter of an hour, which no time zone's midnight divides."""

    start: str
    """UTC, like 2026-12-01T10:45; empty where the store has no times."""
    model: str
    messages: int
    tokens: tuple[int, int, int, int]
    """Input, output, cache read, cache write."""


class Detail(Struct, array_like=True):
    """The bulky part of a reading, decoded only for the sessions that need it."""

    files: list[str] = []
    pull_requests: list[int] = []
    activity: list[Activity] = []
    rewound: set[int] = set()
    skipped_lines: int = 0
    checkpoint_count: int = 0
    """How many messages precede the checkpoint."""


class Reading(Struct, array_like=True, gc=False):
    provider: str
    id: str
    source: Source
    revision: str
    """The state of the source that was read; see `revision_of`."""
    key: str
    """Names this content in the sieve: the revision, the part and the borrowed files."""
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
    """Then `Detail.files` was not gathered."""
    checkpoint: str = ""
    borrowed: list[File] = []
    lacks_files: bool = False
    hints: dict[str, str] = {}
    titles_for_others: dict[str, str] = {}

    @property
    def detail(self) -> Detail:
        return msgpack.decode(self.packed_detail, type=Detail)


def revision_of(provider: str, source: Source) -> str:
    """`IDENTITY STATE`: which source this is, and a checksum that changes with it."""
    identity = "\0".join((provider, source.id, source.path)).encode()
    state = msgpack.encode((source.files, source.stamp, float(source.modified)))  # as the ledger returns it
    return f"{zlib.crc32(identity):08x}{zlib.crc32(identity[::-1]):08x} {zlib.crc32(state):08x}"


def identity_of(revision_or_key: str) -> str:
    return revision_or_key[:16]


def revision_in(key: str) -> str:
    return key[:25]
