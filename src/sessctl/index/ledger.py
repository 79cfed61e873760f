"""The readings behind index.jsonl."""

from msgspec import Raw, Struct, msgpack

from sessctl.base.folders import cache_path
from sessctl.index.index_file import Text
from sessctl.index.reading import Reading
from sessctl.index.sealed import read_sealed, write_sealed
from sessctl.index.slices import Slices, pack_starts
from sessctl.providers.model import Link

_NO_STARTS = pack_starts([])
decode_reading = msgpack.Decoder(Reading).decode


class Shelf(Struct):
    """What was last found of one store as a whole."""

    fingerprint: str = ""
    """Empty while something in it is unread, or has to be tried again."""
    faults: dict[str, str] = {}
    packed_links: Raw = Raw(b"\x80")
    packed_files: bytes = b""
    borrowed: set[str] = set()
    """The paths that one session reads from another."""

    @property
    def links(self) -> dict[str, Link]:
        return msgpack.decode(self.packed_links, type=dict[str, Link])


class Columns(Struct):
    """What search needs of each line of the index, without parsing it."""

    keys: list[str] = []
    """`Reading.key`."""
    labels: list[str] = []
    """The folded title and directory."""
    owners: list[int] = []
    """The line under which its hits are reported, which for a subagent is its parent's."""


class Ledger(Struct):
    index_header: bytes = b""
    """Of the index.jsonl that this was written with."""
    surroundings: str = ""
    """`Survey.surroundings`; empty unless everything was read."""
    shelves: dict[str, Shelf] = {}
    line_starts: bytes = _NO_STARTS
    packed_readings: memoryview = memoryview(b"")
    reading_starts: bytes = _NO_STARTS
    packed_columns: Raw = Raw(b"\x80")

    @property
    def columns(self) -> Columns:
        return msgpack.decode(self.packed_columns, type=Columns)

    @property
    def readings(self) -> Slices:
        """One for each line of the index, in its order; then copies that lost to another, and outdated ones."""
        return Slices(self.packed_readings, self.reading_starts)

    def lines_in(self, index: Text) -> Slices:
        return Slices(index, self.line_starts, skip=len(self.index_header), gap=1)


def read_ledger() -> Ledger | None:
    sealed = read_sealed(cache_path("ledger"))
    try:
        return None if sealed is None else msgpack.decode(sealed, type=Ledger)
    except ValueError:
        return None


def write_ledger(ledger: Ledger) -> None:
    write_sealed(cache_path("ledger"), msgpack.encode(ledger))
