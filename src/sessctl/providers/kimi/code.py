"""Kimi Code: a transcript for each agent, which logs everything that changed that agent's context."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sessctl.providers.model import Facts, Source
from sessctl.providers.shared.blocks import chat_messages, images_in
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.lookups import at, count_at, object_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader
from sessctl.providers.shared.records import say_prompt, say_summary
from sessctl.providers.shared.results import Answers, tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json

_TOKENS = ("inputOther", "output", "inputCacheRead", "inputCacheCreation")


class WireReader(SidecarReader):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.answers = Answers()
        self.kept: list[int] = []
        """The turns that no undo has taken back."""

    def describe(self, about: Any) -> None:
        facts = self.facts
        if subagent := re.search(r"/([^/]+)/agents/(?!main/)[^/]+/wire\.jsonl$", self.source.path):
            facts.kind, facts.parent = "subagent", subagent[1]
            return
        title = text_at(about, "title")
        facts.title = None if title == "New Session" else title
        facts.name = facts.title if at(about, "isCustomTitle") or at(about, "titleKind") == "custom" else None
        facts.cwd = text_at(about, "workDir") or text_at(about, "cwd") or facts.cwd
        facts.created, facts.updated = time_at(about, "createdAt"), time_at(about, "updatedAt")
        facts.archived = at(about, "archived") is True
        if imported := time_at(about, "custom", "imported_at"):
            facts.hints |= {"imported": imported, "original": text_at(about, "custom", "imported_source_id") or ""}
        if parent := text_at(about, "forkedFrom"):
            facts.kind, facts.parent = "fork", parent

    def feed(self, record: Json) -> None:
        kind, facts = record["type"], self.facts
        self.time = time_at(record, "time") or self.time
        facts.inheriting = facts.kind == "fork" and (self.time or "") < (facts.created or "")
        if kind == "context.append_loop_event":
            self._event(record["event"])
        elif kind == "context.append_message":
            self._message(record["message"])
        elif kind == "context.apply_compaction":
            say_summary(self, text_at(record, "summary"))
        elif kind == "context.undo" and (count := count_at(record, "count")):
            facts.rewound.update(self.kept[-count:])
            del self.kept[-count:]
        elif kind == "usage.record":
            facts.model = text_at(record, "model") or facts.model
            facts.charge(self.time, *counts_in(at(record, "usage"), _TOKENS))
        elif kind in ("config.update", "profile.bind"):
            facts.model = text_at(record, "modelAlias") or facts.model
            facts.cwd = facts.cwd or text_at(record, "cwd")

    def _message(self, message: Json) -> None:
        """Prompts are read here and not from `turn.prompt`, which sessions carried over from Kimi CLI lack."""
        role, text, origin = message["role"], text_of(message.get("content")), object_at(message, "origin")
        if role == "assistant":
            self.out += self.answers.added_to(chat_messages(message, self.time, self.facts.cwd, self.turn))
        elif role == "tool":
            self._result(text, text_at(message, "toolCallId"), failed=message.get("isError") is True)
        elif role == "user" and (origin.get("kind", "user") == "user" or origin.get("name") == "subagent"):
            self._prompt(text, images_in(message.get("content")))
        elif origin.get("trigger") == "user-slash":
            name = origin.get("skillName") or origin.get("commandName") or ""
            self._prompt(f"/{name} {origin.get('skillArgs') or origin.get('commandArgs') or ''}".strip())
            self.say("system", text)
        else:
            self.say("system", text)

    def _prompt(self, text: str, images: Sequence[object] = ()) -> None:
        self.turn += 1
        self.kept.append(self.turn)
        say_prompt(self, text, images)

    def _result(self, text: str, call: str | None, *, failed: bool) -> None:
        self.out += self.answers.added_to(tool_result(text, call, self.time, self.turn, failed=failed))

    def _event(self, event: Json) -> None:
        kind, call = event["type"], text_at(event, "toolCallId")
        if kind == "content.part":
            self.say("thinking", text_at(event, "part", "think"))
            self.say("assistant", text_at(event, "part", "text"))
        elif kind == "tool.call":
            request = any_call(text_at(event, "name"), event.get("args"), call, self.time, self.facts.cwd, self.turn)
            self.out += self.answers.added_to([request])
        elif kind == "tool.result":
            text, failed = text_of(at(event, "result", "output")), bool(at(event, "result", "isError"))
            self._result(text, call, failed=failed)


class KimiCode(FilePerSession):
    known_types = """
        metadata config.* profile.* tools.* turn.* context.* llm.* usage.* permission.* *_mode.* *_compaction.* goal.*
        task.* mcp.* interaction.* forked agent.* prompt.* plugin.* cron.* token_counting.* file_history.* runtime.*
        environment.* system_prompt.* model_context.* reminder.* todo.* plan.* subagent.* tool_select.*
        changeNotifier.*
    """
    transcript = r"/([^/]+)/agents/(?:main|([^/]+))/wire\.jsonl"
    beside = ("../../state.json",)
    signature = rb'\A\{"type":\s*"metadata",\s*"protocol_version"'
    lines = WireReader

    def sources(self) -> Iterator[Source]:
        for source in super().sources():
            if not source.path.endswith("/main/wire.jsonl"):
                del source.files[1:]  # the state is the main agent's
            yield source
