"""Kimi Code, and the Kimi CLI that it replaced. Both call their transcript `wire.jsonl`.

Kimi Code has one for each agent, and logs everything that changed that agent's context. Kimi CLI logged the events
that it sent to its own interface, with text and arguments in pieces.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from sessctl.providers.model import Facts, Link, Message, Source
from sessctl.providers.provider import LinkInput
from sessctl.providers.shared.blocks import chat_messages, images_in
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.combined import Combined
from sessctl.providers.shared.lookups import at, count_at, object_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader, sidecar
from sessctl.providers.shared.prompts import Parts, split_prompt
from sessctl.providers.shared.records import converted, joined, line_records, read_optional, say_prompt, say_summary
from sessctl.providers.shared.results import Answers, tool_result
from sessctl.stores.jsonl import Json

_TOKENS = ("inputOther", "output", "inputCacheRead", "inputCacheCreation")
_CLI_TOKENS = ("input_other", "output", "input_cache_read", "input_cache_creation")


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
            facts.charge(self.time, *(count_at(record, "usage", key) for key in _TOKENS))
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
        return Answers().added_to(joined(converted(events, _CliEvents(facts).pieces, facts)))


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


class _CliEvents:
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
            reply, counts = text_at(payload, "message_id"), [count_at(usage, key) for key in _CLI_TOKENS]
            before = self.billed.get(reply, [0] * 4) if reply else [0] * 4
            self.billed[reply] = counts
            changes = (now - was for now, was in zip(counts, before, strict=True))
            self.facts.charge(time, *changes, context=sum(counts) - counts[1])


class Kimi(Combined):
    formats = {r"/sessions/(\w+_)?[0-9a-f]{32}/[^/]+/[^/]+$|/kimi\.json$": KimiCli, "": KimiCode}

    def sources(self) -> Iterator[Source]:
        sources = list(super().sources())
        old = [source for source in sources if "/agents/" not in source.path.rpartition("/sessions/")[2]]
        if len(old) < len(sources) or any(root.endswith("/.kimi-code") for root in self.roots):
            for source in old:
                source.stamp = "replaced"  # the command `kimi` is Kimi Code now
        return iter(sources)

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        """`kimi migrate` copies ID as `ses_ID`, which goes on in its place. Other agents' sessions stay theirs."""
        by_id, links = {session.id: session for session in sessions}, {}
        for session in sessions:
            imported = session.hints.get("imported", "")
            old = by_id.get(session.id.removeprefix("ses_"), session)
            if old is not session and old.updated <= (imported or session.updated):
                links[old.id] = Link(copy_of=session.id)
            elif session.hints.get("original") and session.updated <= imported:
                links[session.id] = Link(copy_of=session.hints["original"])
        return links

    def lenders_folder(self, session: LinkInput) -> str | None:
        return "/" if session.source.stamp else None
