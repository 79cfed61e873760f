"""OpenCode's store: rows of a database or, up to version 1.1, JSON files.

The database also holds logins. Only the tables named here are read.
"""

import os
from collections.abc import Iterator
from functools import cached_property

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.opencode.files import records_in_files, sessions_in_files
from sessctl.providers.opencode.reader import OpenCodeReader
from sessctl.providers.shared.databases import DatabaseProvider, present, require, stamped, table_rows
from sessctl.stores.jsonl import Json
from sessctl.stores.sqlite import Database, Row

_SHOWN = ("title", "directory", "parent_id", "time_archived", "revert")
_LAST_PARTS = "(SELECT count(*) || ' ' || total(time_updated) FROM part WHERE message_id = last.id)"


class OpenCode(DatabaseProvider):
    record_reader = OpenCodeReader

    def databases(self) -> list[str]:
        beside_storage = (path for path, *_ in self.files if os.path.dirname(path) in self.roots)
        return [path for path in dict.fromkeys(beside_storage) if not path.endswith("-wal")]

    def sources(self) -> Iterator[Source]:
        in_databases = list(super().sources())
        yield from in_databases
        imported = {source.id for source in in_databases}
        for path, id, state in sessions_in_files(self.files):
            if id not in imported:
                yield stamped(path, id, state[0] / 1e9, state, self._is_left_behind(path))

    def states(self, database: Database) -> list[Row]:
        """An upgrade leaves the old tables stale, so of two rows with one id the later table's counts."""
        has_second = bool(database.columns("session_v2"))
        rows = []
        if database.columns("session") or not has_second:
            require(database, "part", "message_id", "time_updated", "data")
            rows += _states(database, "session", "message", _LAST_PARTS)
        if has_second:
            rows += _states(database, "session_v2", "session_message", "last.seq")
        return list({row[0]: row for row in rows}.values())

    def rows(self, database: Database, id: str) -> Iterator[Json]:
        sessions = list(table_rows(database, "session_v2", "id = ?", id)) if database.columns("session_v2") else []
        if sessions:
            yield from sessions
            yield from table_rows(database, "session_message", "session_id = ? ORDER BY seq", id)
        elif database.columns("session"):
            yield from table_rows(database, "session", "id = ?", id)
            for message in table_rows(database, "message", "session_id = ? ORDER BY time_created, id", id):
                yield message
                yield from table_rows(database, "part", "message_id = ? ORDER BY id", message["id"])

    def records(self, source: Source) -> Iterator[Json]:
        return records_in_files(source.path) if source.path.endswith(".json") else super().records(source)

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        if source.path.endswith(".json") and self._is_left_behind(source.path):
            facts.not_resumable = "it is in the JSON store of an old version, and the current one has not imported it"
        return super().read(source, facts)

    def _is_left_behind(self, path: str) -> bool:
        """Asked for such a session, the client would start an empty one without a word."""
        return path.rpartition("/storage/")[0] in self._upgraded_roots

    @cached_property
    def _upgraded_roots(self) -> set[str]:
        return set(map(os.path.dirname, self.databases()))


def _states(database: Database, sessions: str, messages: str, more: str) -> list[Row]:
    """`time_updated` does not move in mid-turn, so the events and the last message are asked too."""
    require(database, sessions, "id", "directory", "time_updated")
    require(database, messages, "session_id", "time_created", "time_updated", "data")
    has_events = database.columns("event_sequence")
    events = f"(SELECT seq FROM event_sequence WHERE aggregate_id = {sessions}.id)" if has_events else "NULL"
    return database.rows(f"""
        SELECT {sessions}.id, max({sessions}.time_updated, ifnull(last.time_updated, 0)),
               {present(database, sessions, *_SHOWN)}, {events}, counted.messages, last.time_updated, {more}
        FROM {sessions}
        LEFT JOIN (SELECT session_id, count(*) AS messages, max(rowid) AS newest FROM {messages} GROUP BY session_id)
            AS counted ON counted.session_id = {sessions}.id
        LEFT JOIN {messages} AS last ON last.rowid = counted.newest
    """)
