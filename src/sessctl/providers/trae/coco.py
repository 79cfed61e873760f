"""TRAE CLI 1, once called Coco: a log of events, some of which carry a message in OpenAI's shape."""

from typing import Any

from sessctl.providers.shared.blocks import chat_messages
from sessctl.providers.shared.lookups import at, count_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.stores.jsonl import Json


class EventReader(SidecarReader):
    def describe(self, about: Any) -> None:
        facts = self.facts
        facts.cwd, facts.title, facts.model = (
            text_at(about, "metadata", key) for key in ("cwd", "title", "model_name")
        )
        facts.created, facts.updated = time_at(about, "created_at"), time_at(about, "updated_at")
        facts.not_resumable = f"only TRAE CLI 1 loads it, with: traecli --resume {self.source.id}"

    def feed(self, record: Json) -> None:
        message = at(record, "message", "message")
        if message is None:
            return
        self.time = time_at(record, "created_at") or self.time
        is_typed = at(message, "extra", "is_original_user_input") and not record.get("parent_tool_call_id")
        if message["role"] == "user" and not is_typed:
            message["role"] = "system"
        message["content"] = message.get("content") or message.get("assistant_output_multi_content")
        self.out += list(chat_messages(message, self.time, self.facts.cwd))
        if usage := at(message, "response_meta", "usage"):
            cached = count_at(usage, "prompt_token_details", "cached_tokens")
            prompt, output = counts_in(usage, ("prompt_tokens", "completion_tokens"))
            self.facts.charge(self.time, *cache_apart(prompt, output, cached))


class Coco(FilePerSession):
    transcript = r"/([^/]+)/events\.jsonl"
    beside = ("session.json",)
    lines = EventReader
