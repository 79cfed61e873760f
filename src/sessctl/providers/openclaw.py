"""OpenClaw's store: Pi's records, as rows of a database or, formerly, in a file a session.

The client resumes by a key such as `agent:main:main`, which moves on to a new session at each reset.
"""

import os
from collections.abc import Iterator

from sessctl.providers.model import Source
from sessctl.providers.pi.provider import Pi, headed_source
from sessctl.providers.pi.reader import PiReader
from sessctl.providers.shared.databases import DatabaseProvider, present, require, table_rows
from sessctl.providers.shared.lookups import at, object_at, text_at
from sessctl.stores.compression import zstd
from sessctl.stores.files import MAX_LINE_BYTES, StoreError
from sessctl.stores.jsonl import Json, parse_json, read_json
from sessctl.stores.sqlite import Database, Row

_NODE = ("session_key", "label", "archived_at")


class OpenClawReader(PiReader):
    def feed(self, record: Json) -> None:
        if "table" not in record:
            super().feed(record)
        elif record["table"] == "session_nodes":
            self.facts.resume_id, self.facts.name = record["session_key"], record.get("label")
            self.facts.archived = bool(record.get("archived_at"))
        elif record["table"] == "session_windows":
            self.facts.kind, self.facts.parent = "subagent", record["parent"]
        else:
            raise ValueError("a row that holds no event")

    def has_failed(self, result: Json) -> bool:
        return bool(result.get("isError") or at(result, "details", "exitCode"))

    def finish(self) -> None:
        super().finish()
        if self.source.files:
            self.facts.resume_id = self.source.stamp or None
        if not self.facts.resume_id:
            self.facts.not_resumable = "OpenClaw resumes only the latest session of each key"


class OpenClaw(DatabaseProvider):
    known_types = Pi.known_types
    record_reader = OpenClawReader

    def sources(self) -> Iterator[Source]:
        yield from super().sources()
        keys: dict[str | None, str] = {}
        for path in (path for path, *_ in self.files if os.path.basename(path) == "sessions.json"):
            with self.guard(path):
                keys |= {text_at(entry, "sessionId"): key for key, entry in object_at(read_json(path)).items()}
        for file in (file for file in self.files if _is_transcript(file[0])):
            with self.guard(file[0]):
                if source := headed_source(file):
                    source.stamp = keys.get(source.id, "")
                    yield source

    def states(self, database: Database) -> list[Row]:
        require(database, "transcript_events", "session_id", "seq", "event_json")
        require(database, "session_windows", "session_id", "updated_at")
        require(database, "session_nodes", "session_key", "current_session_id")
        return database.rows(f"""
            SELECT session_id, session_windows.updated_at, events, newest, {present(database, "session_nodes", *_NODE)},
                   {present(database, "session_windows", "transcript_updated_at")}
            FROM (SELECT session_id, count(*) AS events, max(seq) AS newest FROM transcript_events GROUP BY session_id)
            LEFT JOIN session_windows USING (session_id)
            LEFT JOIN session_nodes ON current_session_id = session_id
        """)

    def rows(self, database: Database, id: str) -> Iterator[Json]:
        for node in table_rows(database, "session_nodes", "current_session_id = ?", id):
            yield {name: node.get(name) for name in ("table", *_NODE)}
        for window in table_rows(database, "session_windows", "session_id = ?", id):
            if key := window.get("spawned_by"):
                parent = database.value("SELECT current_session_id FROM session_nodes WHERE session_key = ?", (key,))
                yield {"table": "session_windows", "parent": parent}
        yield from map(_event, table_rows(database, "transcript_events", "session_id = ? ORDER BY seq", id))


def _is_transcript(path: str) -> bool:
    """`ID.checkpoint.UUID.jsonl` is a snapshot from before a compaction."""
    return path.endswith(".jsonl") and ".checkpoint." not in os.path.basename(path)


def _event(row: Json) -> Json:
    """The row itself if it is damaged."""
    try:
        text = row["event_json"] or zstd.ZstdDecompressor().decompress(row["event_zstd"], MAX_LINE_BYTES)
        return {**parse_json(text)}
    except (zstd.ZstdError, StoreError, TypeError, KeyError):
        return row
