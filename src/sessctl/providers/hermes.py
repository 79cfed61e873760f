"""Hermes's store: one database, with messages in OpenAI's shape and token totals for each session.

Before that, each session was a JSON file. One that the database lacks is read as if it were rows.
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sessctl.base.times import to_utc
from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.phrases import reason_in
from sessctl.providers.provider import LineReader
from sessctl.providers.shared.blocks import chat_messages, images_in
from sessctl.providers.shared.calls import describe, text_of, unpacked
from sessctl.providers.shared.databases import DatabaseProvider, present, require, table_rows
from sessctl.providers.shared.lookups import at, text_at
from sessctl.providers.shared.records import listed_records, read_rewritten, say_prompt, say_summary
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json
from sessctl.stores.sqlite import Database, Row

_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")
_INJECTED = (
    "[System:", "[System note:", "[SYSTEM:", "[IMPORTANT:", "[ASYNC DELEGATION", "[Your active task list",
    "You've reached the maximum number of tool-calling iterations", "You just executed tool calls but returned",
)  # fmt: skip
# What stands in a prompt for an image: a description of it for a model that cannot see, else a word and its path.
_DESCRIBED_IMAGE = re.compile(r"(?s)\[The user (?:attached|sent) an image.*?image_url: [^\n]*\]\s*")
_IMAGE_LINE = re.compile(r"(?m)^\[(?:(screenshot)|Image attached(?: at)?: .*)\]$")
_STRUCTURED = "\0json:"
_UNDONE = 1


class HermesReader(LineReader[Json]):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.tokens: list[int] = []
        self.compacted: dict[int, float] = {}
        """The time of each message that a compaction took out of the context, by a hash of its content."""
        self.copying = False

    def feed(self, row: Json) -> None:
        if row["table"] == "sessions":
            return self._session(row)
        content = row.get("content") or ""
        content = unpacked(content.removeprefix(_STRUCTURED)) if content.startswith(_STRUCTURED) else content
        is_summary = text_of(content).startswith(_SUMMARIES)
        if self._is_copy(row, is_summary=is_summary):
            return None
        self.time = to_utc(row["timestamp"])
        self.turn = _UNDONE if row.get("active") == 0 and not row.get("compacted") else 0
        if is_summary:
            say_summary(self, text_of(content))
        elif row["role"] == "tool":
            self._result(row.get("tool_call_id"), unpacked(content))
        elif row["role"] == "user" and text_of(content).startswith(_INJECTED):
            self.say("system", text_of(content))
        elif row["role"] == "user":
            self._prompt(text_of(content), images_in(content))
        else:
            message = row | {"content": content, "tool_calls": unpacked(row.get("tool_calls"))}
            self.out += chat_messages(message, self.time, self.facts.cwd, self.turn)
        return None

    def finish(self) -> None:
        if any(self.tokens):
            self.facts.charge(self.time, *self.tokens, context=0)

    def _session(self, row: Json) -> None:
        facts, parent = self.facts, row.get("parent_session_id")
        facts.title, facts.cwd, facts.model = row.get("title"), row.get("cwd"), row.get("model")
        facts.updated = to_utc(row.get("last_updated"))
        facts.created, facts.archived, facts.rewound = to_utc(row["started_at"]), bool(row.get("archived")), {_UNDONE}
        facts.on_branch(row.get("git_branch"))
        if parent:  # a branch, or what goes on after a compression
            is_delegate = row.get("source") == "subagent" or "_delegate_from" in (row.get("model_config") or "")
            facts.kind, facts.parent = "subagent" if is_delegate else "fork", parent
        self.tokens = counts_in(row, _TOKENS)

    def _prompt(self, text: str, stored: Sequence[object]) -> None:
        images, start = [*stored, *filter(None, _IMAGE_LINE.findall(text))], 0
        while described := _DESCRIBED_IMAGE.match(text, start):
            images.append(described[0])
            start = described.end()
        self.say("system", text[:start].strip())
        say_prompt(self, _IMAGE_LINE.sub("", text[start:]).strip() if images else text, images)

    def _is_copy(self, row: Json, *, is_summary: bool) -> bool:
        """A compaction writes the first and the last messages again, around its summary."""
        key = hash((row["role"], row.get("content"), str(row.get("tool_calls")), row.get("tool_call_id")))
        earlier = self.compacted.get(key)
        starts_over = key == next(iter(self.compacted), None) or earlier == row["timestamp"]
        self.copying = is_summary or (earlier is not None and (self.copying or starts_over))
        if row.get("compacted"):
            self.compacted.setdefault(key, row["timestamp"])
        return self.copying and not is_summary

    def _result(self, call: str | None, result: object) -> None:
        text, failed = text_of(result), False
        if isinstance(result, dict):
            text = result.get("output") or describe(result)
            failed = bool(result.get("exit_code") or result.get("error"))
        error = text_of(at(result, "error"))
        refused = error.startswith("BLOCKED")
        typed = reason_in(error) if refused else text_at(result, "user_response") if at(result, "question") else None
        self.out += tool_result(text_of(text), call, self.time, self.turn, failed=failed, refused=refused, typed=typed)


class Hermes(DatabaseProvider):
    record_reader = HermesReader

    def sources(self) -> Iterator[Source]:
        in_databases = list(super().sources())
        yield from in_databases
        known = {source.id for source in in_databases}
        for file in (file for file in self.files if file[0].endswith(".json")):
            id = os.path.basename(file[0]).removeprefix("session_").removesuffix(".json")
            if id not in known and not self.faults:  # a database that cannot be read may have it
                yield Source(id, file[0], [file])

    def reader(self, source: Source, facts: Facts) -> None:
        """No source is JSON Lines."""

    def records(self, source: Source) -> Iterator[Json]:
        return _as_rows(read_rewritten(source.path)) if source.files else super().records(source)

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        if source.files:
            facts.not_resumable = "it is a file of an old version, and is not in Hermes's database"
        return super().read(source, facts)

    def states(self, database: Database) -> list[Row]:
        require(database, "sessions", "id", "started_at")
        require(database, "messages", "session_id", "role", "content", "timestamp")
        shown = present(database, "sessions", "title", "cwd", "archived", "rewind_count", "message_count", *_TOKENS)
        return database.rows(f"""
            SELECT sessions.id, ifnull(counted.latest, started_at), counted.messages, counted.newest, {shown}
            FROM sessions LEFT JOIN (
                SELECT session_id, max(timestamp) AS latest, count(*) AS messages, max(rowid) AS newest
                FROM messages GROUP BY session_id
            ) AS counted ON counted.session_id = sessions.id
        """)

    def rows(self, database: Database, id: str) -> Iterator[Json]:
        yield from table_rows(database, "sessions", "id = ?", id)
        yield from table_rows(database, "messages", "session_id = ? ORDER BY rowid", id)


def _as_rows(session: Any) -> Iterator[Json]:
    messages = listed_records(session, "messages")
    yield session | {"table": "sessions", "started_at": session.get("session_start")}
    for message in filter(lambda message: isinstance(message, dict), messages):
        yield {"timestamp": None} | message | {"table": "messages", "content": text_of(message.get("content"))}
