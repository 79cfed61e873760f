"""Crush's store: a database in each project. It keeps only the last request's tokens, so none are counted."""

import os
import re
from collections.abc import Iterator

import orjson

from sessctl.base.errors import reason
from sessctl.base.times import to_utc
from sessctl.providers.listed_roots import crush_projects
from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.provider import MALFORMED, LineReader
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.databases import DatabaseProvider, require, table_rows
from sessctl.providers.shared.lookups import at, text_at
from sessctl.providers.shared.records import say_prompt, say_summary
from sessctl.providers.shared.results import is_question, tool_result
from sessctl.stores.jsonl import Json
from sessctl.stores.scan import FileStat
from sessctl.stores.sqlite import Database, Row

_PLACEHOLDERS = ("New Session", "Untitled Session", "New Agent Session")
_AFTER_SUMMARY = "The previous session was interrupted because it got too long"
_DIRECTORY = re.compile(r"<cwd>[^\n]*</cwd>\Z")
_EXIT_CODE = re.compile(r"(?:^|\n)Exit code [1-9]\d*\Z")


class CrushReader(LineReader[Json]):
    def feed(self, row: Json) -> None:
        facts, self.time = self.facts, to_utc(row["created_at"])
        if row["table"] == "sessions":
            facts.title, facts.created = None if row["title"] in _PLACEHOLDERS else row["title"], self.time
            if parent := row.get("parent_session_id"):
                facts.kind, facts.parent = "subagent", parent
            return
        facts.model = row.get("model") or facts.model
        parts: list[Json] = orjson.loads(row["parts"])
        if row["role"] == "user":
            text = text_of([at(part, "data", "text") for part in parts])
            if text.startswith(_AFTER_SUMMARY):
                self.say("system", text)
            else:
                say_prompt(self, text, [part for part in parts if _is_image(part)])
            parts = [part for part in parts if at(part, "type") == "shell_command"]
        for part in parts:
            self._part(part["type"], part["data"], row)

    def _part(self, kind: str, data: Json, row: Json) -> None:
        if kind == "text" and row.get("is_summary_message"):
            say_summary(self, data["text"])
        elif kind == "text":
            self.say("assistant" if row["role"] == "assistant" else "system", data["text"])
        elif kind == "reasoning":
            self.say("thinking", data.get("thinking"))
        elif kind == "shell_command":  # the person's own
            self.say("system", f"!{data['command']}")
            self.say("output", data.get("output"))
        elif kind == "tool_call":
            self.out.append(any_call(data.get("name"), data.get("input"), data.get("id"), self.time, self.facts.cwd))
        elif kind == "tool_result":
            text, failed = data.get("content") or "", bool(data.get("is_error"))
            if data.get("name") == "bash":
                text = _DIRECTORY.sub("", text).rstrip()
                failed |= bool(_EXIT_CODE.search(text[-40:]))
            is_answer = is_question(data.get("name"))
            self.out += tool_result(text, data.get("tool_call_id"), self.time, failed=failed, is_answer=is_answer)


def _is_image(part: Json) -> bool:
    return at(part, "type") == "image_url" or (text_at(part, "data", "MIMEType") or "").startswith("image/")


class Crush(DatabaseProvider):
    record_reader = CrushReader

    def __init__(self, roots: list[str], files: list[FileStat]) -> None:
        super().__init__(roots, files)
        self._projects: dict[str, str] = {}
        for path in (path for path, *_ in files if path.endswith("/projects.json")):
            try:
                self._projects |= crush_projects(os.path.dirname(path))
            except (OSError, *MALFORMED) as error:
                self.faults["/"] = f"cannot read {path}: {reason(error)}"  # its projects may be anywhere

    def states(self, database: Database) -> list[Row]:
        require(database, "sessions", "id", "title", "created_at", "updated_at")
        require(database, "messages", "session_id", "role", "parts", "created_at")
        # Times are whole seconds, within which a reply that is streamed can grow.
        return database.rows("""
            SELECT sessions.id, sessions.updated_at, title, counted.messages, last.id, length(CAST(last.parts AS BLOB))
            FROM sessions
            LEFT JOIN (SELECT session_id, count(*) AS messages, max(rowid) AS newest FROM messages GROUP BY session_id)
                AS counted ON counted.session_id = sessions.id
            LEFT JOIN messages AS last ON last.rowid = counted.newest
            WHERE sessions.id NOT LIKE 'title-%'
        """)

    def rows(self, database: Database, id: str) -> Iterator[Json]:
        yield from table_rows(database, "sessions", "id = ?", id)
        yield from table_rows(database, "messages", "session_id = ? ORDER BY created_at, rowid", id)

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        folder = os.path.dirname(source.path)
        facts.cwd = self._projects.get(folder) or (os.path.dirname(folder) if folder.endswith("/.crush") else None)
        return super().read(source, facts)
