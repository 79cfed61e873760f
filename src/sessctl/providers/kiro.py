"""Kiro, which keeps some sessions in files and others in a database.

The files are `ID.jsonl` with the messages, of which only prompts have a time, and `ID.json` with the rest. The table
`conversations_v2` has a JSON document a row. The other tables hold the login, and are never read.
The editor and the CLI's third engine write a folder for each session, with a log of events.
"""

import re
from collections.abc import Iterator
from typing import Any

from sessctl.providers.model import Facts, Message, Role, Source
from sessctl.providers.shared.blocks import spoken, spoken_with_images
from sessctl.providers.shared.calls import any_call, text_of, unpacked
from sessctl.providers.shared.combined import Combined
from sessctl.providers.shared.databases import DatabaseProvider
from sessctl.providers.shared.lookups import at, count_at, first_string, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader
from sessctl.providers.shared.records import converted, listed_records, say_prompt
from sessctl.providers.shared.results import tool_result
from sessctl.stores.jsonl import Json
from sessctl.stores.sqlite import Database, Row

_CHANGES = "SELECT conversation_id, max(updated_at) FROM conversations_v2 GROUP BY 1"
_NEWEST = (
    "SELECT key, CAST(value AS TEXT) FROM conversations_v2 WHERE conversation_id = ? ORDER BY updated_at DESC LIMIT 1"
)
_NO_REASON = ("I deny this tool request. Ask a follow up", "The user interrupted the tool execution.")
_INTERRUPTED = "Tool uses were interrupted, waiting for the next user prompt"


class KiroReader(SidecarReader):
    def describe(self, about: Any) -> None:
        facts = self.facts
        facts.cwd, facts.title = text_at(about, "cwd"), text_at(about, "title")
        facts.created, facts.last_step = time_at(about, "created_at"), time_at(about, "updated_at") or ""
        facts.model = text_at(about, "session_state", "rts_model_state", "model_info", "model_id")
        if parent := text_at(about, "parent_session_id"):  # `session_created_reason` says subagent of any session
            facts.kind, facts.parent = "subagent", parent

    def total(self, about: Any) -> None:
        for turn in objects_at(about, "session_state", "conversation_metadata", "user_turn_metadatas"):
            tokens = count_at(turn, "input_token_count"), count_at(turn, "output_token_count")
            if any(tokens):
                self.facts.charge(time_at(turn, "end_timestamp"), *tokens, context=0)

    def feed(self, record: Json) -> None:
        blocks = objects_at(record, "data", "content")
        self.time = time_at(record, "data", "meta", "timestamp") or self.time
        if record["kind"] == "Prompt":
            text = text_of([block.get("data") for block in blocks if block.get("kind") == "text"])
            say_prompt(self, text, [block for block in blocks if block.get("kind") == "image"])
            return
        for block in blocks:
            kind, data = block.get("kind"), block.get("data")
            call = text_at(data, "toolUseId")
            if kind == "text":
                self.say(_speaker(data), text_of(data))
            elif kind == "thinking":
                self.say("thinking", text_at(data, "text"))
            elif kind == "toolUse":
                self.out.append(any_call(text_at(data, "name"), at(data, "input"), call, self.time, self.facts.cwd))
            elif kind == "toolResult":
                parts = [part.get("data") for part in objects_at(data, "content")]
                self.out += _result(parts, at(data, "status"), call, self.time)


class KiroFiles(FilePerSession):
    known_types = "Prompt AssistantMessage ToolResults Compaction Clear"
    transcript = r"/([^/]+)\.jsonl"
    beside = ("{id}.json",)
    signature = rb'\A\{"version":\s*"v\d+",\s*"kind":'
    lines = KiroReader


class EventReader(SidecarReader):
    def describe(self, about: Any) -> None:
        facts = self.facts
        facts.cwd, facts.model = first_string(about, "workspacePaths"), text_at(about, "modelId")
        if within := re.search(r"/([^/]+)/sub-executions/[^/]+$", self.source.path):
            facts.kind, facts.parent = "subagent", within[1]
            return
        title = text_at(about, "title")
        facts.title, facts.created = None if title == "New Session" else title, time_at(about, "createdAt")
        facts.not_resumable = f"it needs Kiro's editor, or kiro-cli chat --v3 --resume-id {self.source.id}"

    def feed(self, record: Json) -> None:
        event = record.get("payload") or record  # early builds wrote a bare role and content
        kind, text = event.get("type") or event["role"], text_of(event.get("content"))
        call, self.time = text_at(event, "toolCallId"), time_at(record, "timestamp") or self.time
        if kind == "user" and at(event, "_meta", "kiro", "syntheticUserMessageReason"):
            self.say("system", text)
        elif kind == "user":
            say_prompt(self, text, objects_at(event, "images"))
        elif kind == "assistant":
            self.say("thinking" if event.get("operationType") == "Reasoning" else "assistant", text)
        elif kind == "tool_call":
            self.out.append(any_call(text_at(event, "toolName"), event.get("args"), call, self.time, self.facts.cwd))
        elif kind == "tool_result":
            failed = event.get("success") is False or bool(re.search(r"\nExit Code: -?[1-9]\d*\s*$", text[-40:]))
            self.out += tool_result(text, call, self.time, failed=failed)
        elif kind == "session_metadata" and event.get("key") == "displayError":
            self.say("system", text_at(event, "value", "message"))
        elif kind in ("turn_start", "turn_end"):
            self.facts.status = "working" if kind == "turn_start" else "idle"


class KiroFolders(FilePerSession):
    known_types = """
        user assistant tool_call tool_result turn_* session_* usage_summary agent_note steering_inclusion sub_agent_*
        ContextualHookInvoked pending_interaction interaction_resolved
    """
    transcript = r"/(?:(sess_[^/]+)/messages|sub-executions/([^/]+))\.jsonl"
    beside = ("session.json",)
    lines = EventReader


def _speaker(reply: object) -> Role:
    return "system" if reply == _INTERRUPTED else "assistant"


def _result(parts: list[Any], status: object, call: str | None, time: str | None) -> list[Message]:
    exits = filter(None, (text_at(part, "exit_status") for part in parts))
    failed = status in ("error", "Error") or any(exit.rpartition(" ")[2] != "0" for exit in exits)
    return tool_result("\n".join(map(text_of, parts)), call, time, failed=failed)


class KiroDatabase(DatabaseProvider):
    def databases(self) -> list[str]:
        return [path for path, *_ in self.files if path.endswith(".sqlite3")]

    def states(self, database: Database) -> list[Row]:
        return database.rows(_CHANGES)

    def rows(self, database: Database, id: str) -> list[Json]:
        return [{"key": key, "value": unpacked(value)} for key, value in database.rows(_NEWEST, (id,))]

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        for row in self.records(source):
            facts.cwd, facts.model = row["key"], text_at(row, "value", "model_info", "model_id")
            yield from converted(listed_records(row["value"], "history"), lambda turn: _messages(turn, facts), facts)


def _messages(turn: Json, facts: Facts) -> Iterator[Message]:
    """What was sent and what came back are each an object with one key, which names its kind."""
    time = time_at(turn, "user", "timestamp")
    for sent in turn["user"]["content"].values():
        for answer in objects_at(sent, "tool_use_results"):
            parts = [value for part in objects_at(answer, "content") for value in part.values()]
            yield from _result(parts, answer.get("status"), text_at(answer, "tool_use_id"), time)
        yield from _prompt(sent, objects_at(turn, "user", "images"), time)
    time = time_at(turn, "request_metadata", "stream_end_timestamp_ms") or time
    for reply in turn["assistant"].values():
        yield from spoken(_speaker(at(reply, "content")), at(reply, "content"), time)
        for call in objects_at(reply, "tool_uses"):
            yield any_call(text_at(call, "name"), call.get("args"), text_at(call, "id"), time, facts.cwd)


def _prompt(sent: Any, images: list[Json], time: str | None) -> Iterator[Message]:
    """One that comes with results was typed in place of approving those calls. Images there are a tool's."""
    text, results = text_at(sent, "prompt") or "", objects_at(sent, "tool_use_results")
    if not results:
        yield from spoken_with_images("user", text, images, time)
    elif text.startswith(_NO_REASON):
        yield Message("system", text, time)
    elif text.strip():
        yield Message("user", text, time, call=text_at(results[0], "tool_use_id"))


class Kiro(Combined):
    formats = {
        r"/data\.sqlite3(-wal)?$": KiroDatabase,
        r"/sess_[^/]+/(sub-executions/)?[^/]+$": KiroFolders,
        "": KiroFiles,
    }
