"""The editor's old chats in `state.vscdb`. The encrypted database of its newer ones is only named."""

import os
import zlib
from collections.abc import Iterator

import orjson

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.shared.blocks import spoken
from sessctl.providers.shared.calls import text_of, unpacked
from sessctl.providers.shared.databases import DatabaseProvider
from sessctl.providers.shared.editors import place_session, stored_item, workspace_location
from sessctl.providers.shared.lookups import at, objects_at, text_at, time_at
from sessctl.providers.shared.records import converted
from sessctl.providers.trae.exports import HOW_TO_EXPORT
from sessctl.stores.jsonl import Json
from sessctl.stores.sqlite import Database, Row


class Editor(DatabaseProvider):
    def sources(self) -> Iterator[Source]:
        for path, *_ in self.files:
            if path.endswith("/database.db"):
                self.faults[path] = f"Trae encrypts it, so only summaries of its chats are read; {HOW_TO_EXPORT}"
        return super().sources()

    def databases(self) -> list[str]:
        return [path for path, *_ in self.files if path.endswith(".vscdb")]

    def states(self, database: Database) -> list[Row]:
        return [(id, chat.get("updatedAt"), zlib.crc32(orjson.dumps(chat))) for id, chat in _chats(database).items()]

    def rows(self, database: Database, id: str) -> list[Json]:
        return [chat for key, chat in _chats(database).items() if key == id]

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        facts.not_resumable = "a chat of the Trae editor opens only there"
        place_session(facts, workspace_location(os.path.dirname(source.path)))
        for chat in self.records(source):
            facts.title, facts.model = text_at(chat, "title"), text_at(chat, "model")
            facts.created, facts.updated = time_at(chat, "createdAt"), time_at(chat, "updatedAt")
            yield from converted(objects_at(chat, "messages"), lambda message: _messages(message, facts), facts)


def _chats(database: Database) -> dict[str, Json]:
    chats = objects_at(stored_item(database, "memento/icube-ai-agent-storage"), "list")
    return {chat["sessionId"]: chat for chat in chats if text_at(chat, "sessionId") and chat.get("messages")}


def _messages(message: Json, facts: Facts) -> Iterator[Message]:
    facts.model = text_at(message, "model") or facts.model
    text = text_at(message, "content") or _task_text(unpacked(message.get("agentTaskContent")))
    return spoken("user" if message["role"] == "user" else "assistant", text, time_at(message, "timestamp"))


def _task_text(task: object) -> str:
    """The reply of an agent that worked in steps."""
    steps = objects_at(task, "guideline", "planItems")
    texts = [task, *(at(task, key) for key in ("content", "text", "proposal"))]
    texts += [step.get("content") or step.get("thought") for step in steps]
    return text_of(list(dict.fromkeys(text for text in texts if text and isinstance(text, str))))
