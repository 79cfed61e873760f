"""The CLI's table `conversations_v2`, with a JSON document a row. The other tables hold the login, and are not read."""

from collections.abc import Iterator
from typing import Any

from sessctl.providers.kiro.messages import result_of, speaker_of
from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.shared.blocks import spoken, spoken_with_images
from sessctl.providers.shared.calls import any_call, unpacked
from sessctl.providers.shared.databases import DatabaseProvider
from sessctl.providers.shared.lookups import at, objects_at, text_at, time_at
from sessctl.providers.shared.records import converted, listed_records
from sessctl.stores.jsonl import Json
from sessctl.stores.sqlite import Database, Row

_CHANGES = "SELECT conversation_id, max(updated_at) FROM conversations_v2 GROUP BY 1"
_NEWEST = (
    "SELECT key, CAST(value AS TEXT) FROM conversations_v2 WHERE conversation_id = ? ORDER BY updated_at DESC LIMIT 1"
)
_NO_REASON = ("I deny this tool request. Ask a follow up", "The user interrupted the tool execution.")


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
            yield from result_of(parts, answer.get("status"), text_at(answer, "tool_use_id"), time)
        yield from _prompt(sent, objects_at(turn, "user", "images"), time)
    time = time_at(turn, "request_metadata", "stream_end_timestamp_ms") or time
    for reply in turn["assistant"].values():
        yield from spoken(speaker_of(at(reply, "content")), at(reply, "content"), time)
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
