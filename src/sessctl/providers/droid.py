"""Factory's Droid: a header, then messages in Anthropic's shape."""

import re
from typing import Any

from sessctl.providers.model import Facts, Source
from sessctl.providers.shared.blocks import chat_messages
from sessctl.providers.shared.lookups import at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader
from sessctl.providers.shared.prompts import Parts, split_prompt
from sessctl.providers.shared.records import say_summary
from sessctl.providers.shared.results import Answers
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json

_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
_INJECTED = re.compile(r"Contents of \S[^\n]*\(lines \d+[^\n]*\):\n|Request (?:interrupted|cancelled) by user\Z")


class DroidReader(SidecarReader):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.answers = Answers()

    def describe(self, about: Any) -> None:
        self.facts.model = text_at(about, "model")
        self.facts.archived = bool(at(about, "archivedAt"))

    def total(self, about: Any) -> None:
        if usage := at(about, "tokenUsage"):
            self.facts.charge(self.time, *counts_in(usage, _TOKENS), context=0)

    def feed(self, record: Json) -> None:
        kind, facts = record.get("type"), self.facts
        if kind == "message":
            self.time = time_at(record, "timestamp") or self.time
            message = record["message"]
            if message.get("visibility") == "llm_only" and message.get("role") == "user":
                message["role"] = "system"
            self.out += self.answers.added_to(chat_messages(message, self.time, facts.cwd, split=_split))
        elif kind == "compaction_state":
            say_summary(self, text_at(record, "summaryText"))
        elif kind == "session_start":
            title = text_at(record, "sessionTitle")
            facts.title = None if title == "New Session" else title
            facts.fallback_title, facts.cwd = text_at(record, "title"), text_at(record, "cwd")
            if caller := text_at(record, "callingSessionId"):
                facts.kind, facts.parent = "subagent", caller


class Droid(FilePerSession):
    known_types = "session_* message todo_state compaction_state"
    transcript = r"/([^/]+)\.jsonl"
    beside = ("{id}.settings.json",)
    signature = rb'\A\{"type":\s*"session_start"'
    lines = DroidReader


def _split(text: str) -> Parts:
    return [("system", text)] if _INJECTED.match(text) else split_prompt(text)
