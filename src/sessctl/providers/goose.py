"""Goose's store: one database, and before it a file of JSON Lines for each session, with the same messages."""

import os
import re
from collections.abc import Iterator

import orjson

from sessctl.base.times import to_utc
from sessctl.providers.model import Facts, Source
from sessctl.providers.provider import LineReader
from sessctl.providers.shared.blocks import images_in
from sessctl.providers.shared.calls import any_call, describe, text_of, unpacked
from sessctl.providers.shared.databases import DatabaseProvider, present, require, table_rows
from sessctl.providers.shared.lookups import at, count_at, objects_at, text_at
from sessctl.providers.shared.records import say_prompt, say_summary
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.stores.jsonl import Json
from sessctl.stores.sqlite import Database, Row

_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_FACTS = (
    "name", "description", "user_set_name", "session_type", "working_dir", "created_at", "archived_at",
    "parent_session_id", *(f"accumulated_{name}" for name in _TOKENS),
)  # fmt: skip
_PLACEHOLDER = re.compile(r"(?i)(?:CLI|ACP|New) (?:Session|Chat)(?: \d+)?")
_NUMBERED = r"\d{8}_\d{1,5}"
_DECLINED = "The user has declined to run this tool"


class GooseReader(LineReader[Json]):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.uncharged = [0] * len(_TOKENS)
        """The session's totals, less the requests that are listed one by one."""
        self.model: str | None = None
        self.hidden = self.prompt = self.repeated = ""

    def holds_text(self) -> bool:
        return bool(self.hidden or self.prompt)

    def feed(self, record: Json) -> None:
        if record.get("table") == "usage_ledger":
            self._request(record)
        elif record.get("table") == "messages":
            self.time = to_utc(record["created_timestamp"])
            self._message(record["role"], orjson.loads(record["content_json"]), unpacked(record.get("metadata_json")))
        elif "role" in record:
            self.time = to_utc(record.get("created"))
            self._message(record["role"], record["content"], record.get("metadata"))
        else:
            self._session(record)

    def finish(self) -> None:
        self.say("system", self.hidden)
        self.facts.model = self.model or self.facts.model
        if any(count > 0 for count in self.uncharged):
            self._charge(self.time, [max(count, 0) for count in self.uncharged], context=0)

    def _session(self, row: Json) -> None:
        facts, title = self.facts, text_at(row, "name") or text_at(row, "description")
        if row.get("user_set_name"):
            facts.name = title
        elif title and not _PLACEHOLDER.fullmatch(title):
            facts.title = title
        facts.cwd, facts.created = text_at(row, "working_dir"), to_utc(_zoned(row.get("created_at")))
        facts.archived, facts.by_program = (
            bool(row.get("archived_at")),
            row.get("session_type") in ("scheduled", "hidden"),
        )
        facts.model = self.model = text_at(row, "model")
        facts.resume_id = text_at(row, "id") if "table" in row else None
        if row.get("session_type") == "sub_agent":
            facts.kind, facts.parent = "subagent", text_at(row, "parent")
        self.uncharged = [count_at(row, f"accumulated_{name}") for name in _TOKENS]

    def _request(self, row: Json) -> None:
        """A row without a model is the sum of what came before there was a ledger."""
        counts = counts_in(row, _TOKENS)
        self.uncharged = [left - count for left, count in zip(self.uncharged, counts, strict=True)]
        self.facts.model = text_at(row, "model") or self.model
        self._charge(to_utc(row["created_timestamp"]), counts, context=None if row.get("model") else 0)

    def _charge(self, time: str | None, counts: list[int], context: int | None) -> None:
        self.facts.charge(time, *cache_apart(*counts), context=context)

    def _message(self, role: str, content: list[Json], metadata: object) -> None:
        text = text_of([block for block in content if block["type"] == "text"])
        hidden, self.hidden = self.hidden, ""
        is_shown = at(metadata, "userVisible") is not False
        # A compaction adds, for the model alone, its summary and a reply to it. Then it repeats the last prompt.
        if hidden and role == "assistant" and not is_shown:
            say_summary(self, hidden)
            self.repeated = self.prompt
            return
        self.say("system", hidden)
        repeated, self.repeated = self.repeated, ""
        if not is_shown and at(metadata, "agentVisible") is False:
            return
        if role == "user" and not is_shown:
            self.hidden = text
        elif role == "user" and not (text and text == repeated):
            say_prompt(self, text, images_in(content))
            self.prompt = text or self.prompt
        for block in content:
            if block["type"] != "text":
                self._block(block)
            elif role != "user":
                self.say("assistant" if is_shown else "system", block["text"])

    def _block(self, block: Json) -> None:
        kind = block["type"]
        if kind in ("thinking", "reasoning"):
            self.say("thinking", block.get("thinking") or block.get("text"))
        elif kind in ("toolRequest", "frontendToolRequest"):
            self._call(block)
        elif kind == "toolResponse":
            self._result(block.get("id"), block["toolResult"])
        elif kind == "actionRequired" and (answer := at(block, "data", "user_data")):
            self.say("user", describe(answer))
        else:
            self.say("system", block.get("msg") or block.get("message") or at(block, "data", "message"))

    def _call(self, block: Json) -> None:
        name = text_at(block, "toolCall", "value", "name") or "tool"
        arguments = at(block, "toolCall", "value", "arguments") or at(block, "toolCall", "error")
        # Other extensions keep their prefix: their `write` or `delete` need not be about a file.
        self.out.append(
            any_call(name.removeprefix("developer__"), arguments, block.get("id"), self.time, self.facts.cwd)
        )

    def _result(self, call: str | None, result: Json) -> None:
        value = result.get("value")
        parts = objects_at(value, "content") or objects_at(value)
        # A tool may give its output twice, for the model and for the screen.
        parts = [part for part in parts if at(part, "annotations", "audience") != ["user"]] or parts
        text = text_at(result, "error") or text_of([part.get("resource", part) for part in parts])
        failed = result.get("status") == "error" or bool(at(value, "isError"))
        output, *typed = tool_result(text, call, self.time, failed=failed, refused=text.startswith(_DECLINED))
        output.images = images_in(parts)
        self.out += [output, *typed]


def _zoned(time: object) -> object:
    """SQLite's own times are in UTC, and do not say so."""
    return f"{time}Z" if isinstance(time, str) and len(time) == len("2026-12-01 10:00:00") else time


def _unique(id: object, created: object) -> object:
    """Goose numbers each day's sessions, alike on every machine. The time of the start tells them apart."""
    time = to_utc(_zoned(created))
    return f"{id}-{time[11:19].replace(':', '')}" if time and re.fullmatch(_NUMBERED, str(id)) else id


class Goose(DatabaseProvider):
    known_types = "user assistant untyped"
    record_reader = GooseReader

    def sources(self) -> Iterator[Source]:
        """Goose leaves the old files behind when it imports them."""
        rows = list(super().sources())
        imported = {(os.path.dirname(source.path), source.id) for source in rows}
        yield from rows
        for file in self.files:
            folder, name = os.path.split(file[0])
            if name.endswith(".jsonl") and (folder, id := name.removesuffix(".jsonl")) not in imported:
                yield Source(id, file[0], [file])

    def states(self, database: Database) -> list[Row]:
        if not database.tables():  # it was only just created
            return []
        require(database, "sessions", "id", "working_dir", "created_at", "updated_at")
        require(database, "messages", "session_id", "role", "content_json", "created_timestamp")
        rows = database.rows(f"""
            SELECT sessions.id, created_at, updated_at, counted.messages, counted.newest,
                {present(database, "sessions", *_FACTS)}
            FROM sessions LEFT JOIN (
                SELECT session_id, count(*) AS messages, max(rowid) AS newest FROM messages GROUP BY session_id
            ) AS counted ON counted.session_id = sessions.id
        """)
        return [(_unique(id, created), _zoned(updated), *state) for id, created, updated, *state in rows]

    def rows(self, database: Database, id: str) -> Iterator[Json]:
        id = re.sub(rf"\A({_NUMBERED})-\d{{6}}\Z", r"\1", id)
        for row in table_rows(database, "sessions", "id = ?", id):
            # The other columns hold the settings of extensions, which may have keys in them.
            model = text_at(unpacked(row.get("model_config_json")), "model_name")
            parent = row.get("parent_session_id")
            parent = _unique(parent, database.value("SELECT created_at FROM sessions WHERE id = ?", (parent,)))
            facts = {name: row[name] for name in ("table", "id", *_FACTS) if name in row}
            yield facts | {"model": model, "parent": parent}
        yield from table_rows(database, "messages", "session_id = ? ORDER BY created_timestamp, rowid", id)
        if database.columns("usage_ledger"):
            yield from table_rows(database, "usage_ledger", "session_id = ? ORDER BY rowid", id)
