"""Grok Build: a stream of Agent Client Protocol updates, in a folder named after the session.

A folder that lacks the stream still has the messages that the model was sent.
"""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from sessctl.providers.model import Facts, Message, Role, Source
from sessctl.providers.shared.blocks import chat_messages, images_in
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, sidecar
from sessctl.providers.shared.prompts import Parts, unwrapped
from sessctl.providers.shared.records import converted, joined, line_records
from sessctl.providers.shared.results import Answers, tool_result
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.stores.jsonl import Json

_HISTORY = "/chat_history.jsonl"
_TOKENS = ("inputTokens", "outputTokens", "cachedReadTokens", "cacheCreationTokens")
_REPLIES: dict[str, Role] = {"agent_message_chunk": "assistant", "agent_thought_chunk": "thinking"}


class Grok(FilePerSession):
    known_types = """
        *_chunk tool_call* plan *_update *_updated *_changed rewind_marker turn_* response_* reasoning* auto_* memory_*
        hook_* plugin_* session_* last_turn_summary compaction_* task_* subagent_* scheduled_task_* monitor_event
        model_* image_* *interaction* diff_review retry_state feedback_request relay_sync_status
        system user assistant tool tool_result backend_tool_call
    """
    transcript = r"/([^/]+)/(?:updates|chat_history)\.jsonl"
    beside = ("summary.json",)
    signature = rb'\A[^\n]*"sessionUpdate":'

    def sources(self) -> Iterator[Source]:
        for source in super().sources():
            if (
                not source.path.endswith(_HISTORY)
                or source.path.replace(_HISTORY, "/updates.jsonl") not in self.file_at
            ):
                yield source

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        summary = sidecar(source)
        _describe(summary, source.path, facts)
        records = line_records(source.path, facts)
        if source.path.endswith(_HISTORY):
            return Answers().added_to(converted(records, lambda record: _sent(record, facts), facts))
        updates = _Updates(facts, time_at(summary, "forked_at"))
        return Answers().added_to(joined(converted(records, updates.pieces, facts)))


def _sent(record: Json, facts: Facts) -> Iterator[Message]:
    kind = record.get("type") or record["role"]
    if kind in ("user", "assistant", "tool", "tool_result"):
        role = "system" if record.get("synthetic_reason") else kind.removesuffix("_result")
        yield from chat_messages(record | {"role": role}, cwd=facts.cwd, split=_typed)


def _typed(text: str) -> Parts:
    is_context = text.startswith(("<user_info>", "<system-reminder>"))
    return unwrapped(text, "user_query") or [("system" if is_context else "user", text)]


def _describe(summary: Any, path: str, facts: Facts) -> None:
    filed_under = re.search(r"/(%2F[^/]*)/[^/]+/[^/]+$", path)
    facts.cwd = text_at(summary, "info", "cwd") or (unquote(filed_under[1]) if filed_under else None)
    facts.title = text_at(summary, "generated_title") or text_at(summary, "session_summary")
    facts.name = facts.title if at(summary, "title_is_manual") else None
    facts.created, facts.updated = time_at(summary, "created_at"), time_at(summary, "updated_at")
    facts.model, facts.parent = text_at(summary, "current_model_id"), text_at(summary, "parent_session_id")
    facts.on_branch(text_at(summary, "head_branch"))
    if (text_at(summary, "session_kind") or "").startswith("subagent"):
        facts.kind = "subagent"
    elif facts.parent:
        facts.kind = "fork"


class _Updates:
    def __init__(self, facts: Facts, forked_at: str | None) -> None:
        self.facts, self.forked_at = facts, forked_at
        self.turn = self.images = self.marks = 0
        self.kept: list[int] = []
        """The turns that no rewind has taken back."""
        self.open_prompt: tuple[object] | None = None
        """The index of the prompt whose chunks are arriving."""

    def pieces(self, record: Json) -> Iterator[Message]:
        params = record.get("params") or record
        update, facts = params["update"], self.facts
        kind, call = update["sessionUpdate"], text_at(update, "toolCallId")
        time = time_at(params, "_meta", "agentTimestampMs") or time_at(record, "timestamp")
        facts.inheriting = bool(self.forked_at and time and time < self.forked_at)
        if kind == "user_message_chunk":
            yield self._prompt(update, time)
            return
        self.open_prompt, self.images, self.marks = None, 0, 0
        if kind in _REPLIES:
            yield Message(_REPLIES[kind], text_of([update["content"]]), time, self.turn)
        elif kind == "tool_call":
            name = text_at(update, "_meta", "x.ai/tool", "name") or text_at(update, "title")
            yield any_call(name, update.get("rawInput"), call, time, facts.cwd, self.turn)
        elif kind == "tool_call_update" and update.get("status") in ("completed", "failed"):
            text = text_of([block.get("content") for block in objects_at(update, "content")])
            failed = update["status"] == "failed" or bool(at(update, "rawOutput", "exit_code"))
            yield from tool_result(text, call, time, self.turn, failed=failed)
        elif kind == "rewind_marker":
            target = update["target_prompt_index"]
            facts.rewound.update(self.kept[target:])
            del self.kept[target:]
        elif kind == "turn_completed" and (usage := update.get("usage")):
            self._charge(usage, time)

    def _prompt(self, update: Json, time: str | None) -> Message:
        about, content = object_at(update, "_meta"), update["content"]
        text = text_at(content, "_meta", "displayText") or text_of(content if isinstance(content, list) else [content])
        self.marks += text.count("[Image #")  # Grok's own interface marks an image where it was pasted
        if images := images_in([content]):
            self.images += 1
            text = f" [Image #{self.images}]" if self.images > self.marks else ""
        if about.get("hostTurn"):
            return Message("system", text, time, self.turn)
        if self.open_prompt != (about.get("promptIndex"),):
            self.open_prompt = (about.get("promptIndex"),)
            self.turn += 1
            self.kept.append(self.turn)
        self.facts.model = text_at(about, "modelId") or self.facts.model
        return Message("system" if about.get("hideFromScrollback") else "user", text, time, self.turn, images=images)

    def _charge(self, usage: Json, time: str | None) -> None:
        facts, chosen = self.facts, self.facts.model
        for facts.model, used in (usage.get("modelUsage") or {chosen: usage}).items():
            facts.charge(time, *cache_apart(*counts_in(used, _TOKENS)), context=0)
        facts.model = chosen or facts.model
