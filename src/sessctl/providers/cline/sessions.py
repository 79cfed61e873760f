"""Cline's CLI: a folder for each session, with a manifest and a file of messages for each agent."""

import os
from collections.abc import Iterator

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.shared.blocks import chat_messages
from sessctl.providers.shared.calls import unpacked
from sessctl.providers.shared.lookups import at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, sidecar
from sessctl.providers.shared.prompts import Parts, split_prompt, unwrapped
from sessctl.providers.shared.records import converted, listed_records, read_optional, read_rewritten
from sessctl.providers.shared.results import is_question, tool_result
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.stores.jsonl import Json

_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_NOTICE_ROLES = ("system", "status", "error")
_NOTICE_KINDS = (
    "auto_compaction", "manual_compaction", "compaction_budget_emergency", "completion_reminder",
    "loop_detection_notice", "mistake_stop_notice", "recovery_notice",
)  # fmt: skip
_INJECTED = ("[TASK RESUMPTION]", "The user approved switching to act mode.")


class ClineSessions(FilePerSession):
    transcript = r"/([^/]+)/(?:\1|([^/]+))\.messages\.json"
    beside = ("{id}.json",)
    signature = rb'"agent":\s*"\w+",\s*"sessionId":'

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        manifest, folder = sidecar(source), os.path.dirname(source.path)
        facts.title, facts.created = text_at(manifest, "metadata", "title"), time_at(manifest, "started_at")
        if source.id.startswith(f"{os.path.basename(folder)}-"):
            facts.kind, facts.parent = "subagent", os.path.basename(folder)
            manifest = read_optional(f"{folder}/{facts.parent}.json")
        facts.cwd, facts.model = text_at(manifest, "cwd"), text_at(manifest, "model")
        records = listed_records(read_rewritten(source.path), "messages")
        return converted(records, lambda message: _messages(message, facts), facts)


def _messages(message: Json, facts: Facts) -> Iterator[Message]:
    time = time_at(message, "ts")
    facts.model = text_at(message, "modelInfo", "id") or facts.model
    if used := message.get("metrics"):
        facts.charge(time, *cache_apart(*counts_in(used, _TOKENS)))
    if summary := text_at(message, "metadata", "summary"):
        yield Message("system", summary, time, is_summary=True)
        return
    if at(message, "metadata", "displayRole") in _NOTICE_ROLES or at(message, "metadata", "kind") in _NOTICE_KINDS:
        message["role"] = "system"
    questions = set()
    for block in objects_at(message, "content"):
        if any(part.get("success") is False for part in objects_at(block, "content")):
            block["is_error"] = True
        elif block.get("is_error"):
            block["content"] = text_at(unpacked(block.get("content")), "error") or block.get("content")
        elif is_question(block.get("name")):
            questions.add(text_at(block, "tool_use_id"))
    for said in chat_messages(message, time, facts.cwd, split=_split_in_cli):
        if said.role == "output" and said.call in questions:  # the whole result is the answer
            yield from tool_result(said.text, said.call, time, typed=said.text)
        else:
            yield said


def _split_in_cli(text: str) -> Parts:
    wrapped = unwrapped(text, "user_input") or unwrapped(text, "user_command") or [("user", text)]
    parts = [part for role, text in wrapped for part in (split_prompt(text) if role == "user" else [(role, text)])]
    return [("system" if text.startswith(_INJECTED) else role, text) for role, text in parts]
