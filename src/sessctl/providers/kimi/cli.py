"""Kimi CLI: the events that it sent to its own interface, with text and arguments in pieces."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.shared.blocks import chat_messages
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.lookups import at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, sidecar
from sessctl.providers.shared.prompts import Parts, split_prompt
from sessctl.providers.shared.records import converted, joined, line_records, read_optional
from sessctl.providers.shared.results import Answers, tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json

_TOKENS = ("input_other", "output", "input_cache_read", "input_cache_creation")


class KimiCli(FilePerSession):
    known_types = """
        metadata Turn* Step* SteerInput ContentPart ToolCall* ToolResult StatusUpdate Approval* Question* Hook*
        Compaction* MCPLoading* Notification SubagentEvent PlanDisplay Btw*
    """
    transcript = r"/([^/]+)/wire\.jsonl"
    beside = ("state.json",)

    @cached_property
    def _folders(self) -> dict[str, str]:
        """By the MD5 under which their sessions are filed."""
        indexes = [read_optional(path) for path, *_ in self.files if path.endswith("/kimi.json")]
        paths = filter(None, (text_at(entry, "path") for index in indexes for entry in objects_at(index, "work_dirs")))
        return {hashlib.md5(path.encode(), usedforsecurity=False).hexdigest(): path for path in paths}

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        state = sidecar(source)
        facts.title, facts.archived = text_at(state, "custom_title"), at(state, "archived") is True
        facts.cwd = self._folders.get(source.path.split("/")[-3])
        if source.stamp:
            facts.not_resumable = "Kimi Code takes a session of Kimi CLI only after: kimi migrate"
        events = _with_whole_calls(line_records(source.path, facts))
        return Answers().added_to(joined(converted(events, _Events(facts).pieces, facts)))


def _with_whole_calls(records: Iterator[Json]) -> Iterator[Json]:
    """A call's arguments may go on in the records after it."""
    held = None
    for record in records:
        if at(record, "message", "type") != "ToolCallPart":
            yield from [held] if held else ()
            held = record
        elif isinstance(function := at(held, "message", "payload", "function"), dict):
            more = text_at(record, "message", "payload", "arguments_part") or ""
            function["arguments"] = (text_at(function, "arguments") or "") + more
    yield from [held] if held else ()


def _split(text: str) -> Parts:
    return [("system", text)] if text.startswith("[Imported context from ") else split_prompt(text)


class _Events:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.turn = facts, 0
        self.billed: dict[str | None, list[int]] = {}

    def pieces(self, record: Json) -> Iterator[Message]:
        kind, payload = at(record, "message", "type"), at(record, "message", "payload")
        time = time_at(record, "timestamp")
        if kind in ("TurnBegin", "SteerInput"):
            self.turn += 1
            yield from chat_messages({"role": "user", "content": payload["user_input"]}, time, None, self.turn, _split)
        elif kind == "ContentPart":
            thought = text_at(payload, "think")
            yield Message("thinking" if thought else "assistant", thought or text_of([payload]), time, self.turn)
        elif kind == "ToolCall":
            name, arguments = text_at(payload, "function", "name"), at(payload, "function", "arguments")
            yield any_call(name, arguments, text_at(payload, "id"), time, self.facts.cwd, self.turn)
        elif kind == "ToolResult":
            result = payload["return_value"]
            text = text_of(result.get("output") or result.get("message"))
            call, failed = text_at(payload, "tool_call_id"), bool(result.get("is_error"))
            yield from tool_result(text, call, time, self.turn, failed=failed)
        elif kind == "StatusUpdate" and (usage := payload.get("token_usage")):
            # A reply's status may come several times, and the last is right: charge what has changed.
            reply, counts = text_at(payload, "message_id"), counts_in(usage, _TOKENS)
            before = self.billed.get(reply, [0] * 4) if reply else [0] * 4
            self.billed[reply] = counts
            changes = (now - was for now, was in zip(counts, before, strict=True))
            self.facts.charge(time, *changes, context=sum(counts) - counts[1])
