"""Pi's store: a file for each session."""

from collections.abc import Iterator

from sessctl.providers.model import Facts, Source
from sessctl.providers.pi.reader import PiReader, id_in_name
from sessctl.providers.provider import LineProvider
from sessctl.stores.jsonl import read_objects
from sessctl.stores.scan import FileStat


class Pi(LineProvider):
    known_types = "session session_info message *_change compaction branch_summary custom custom_message label usage"

    def sources(self) -> Iterator[Source]:
        for file in self.files:
            with self.guard(file[0]):
                id = id_in_name(file[0])
                if source := Source(id, file[0], [file]) if id else self.adopt(file):
                    yield source

    def adopt(self, file: FileStat) -> Source | None:
        return headed_source(file)

    def reader(self, source: Source, facts: Facts) -> PiReader:
        return PiReader(source, facts)


def headed_source(file: FileStat) -> Source | None:
    """The session that a file's first line announces, if it does."""
    header = next(read_objects(file[0]), {})
    is_session = header.get("type") == "session" and isinstance(header.get("id"), str)
    return Source(header["id"], file[0], [file]) if is_session else None
