"""The CLI's files: `ID.jsonl` with the messages, of which only prompts have a time, and `ID.json` with the rest."""

from typing import Any

from sessctl.providers.kiro.messages import result_of, speaker_of
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.lookups import at, count_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader
from sessctl.providers.shared.records import say_prompt
from sessctl.stores.jsonl import Json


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
                self.say(speaker_of(data), text_of(data))
            elif kind == "thinking":
                self.say("thinking", text_at(data, "text"))
            elif kind == "toolUse":
                self.out.append(any_call(text_at(data, "name"), at(data, "input"), call, self.time, self.facts.cwd))
            elif kind == "toolResult":
                parts = [part.get("data") for part in objects_at(data, "content")]
                self.out += result_of(parts, at(data, "status"), call, self.time)


class KiroFiles(FilePerSession):
    known_types = "Prompt AssistantMessage ToolResults Compaction Clear"
    transcript = r"/([^/]+)\.jsonl"
    beside = ("{id}.json",)
    signature = rb'\A\{"version":\s*"v\d+",\s*"kind":'
    lines = KiroReader
