"""The editor and the CLI's third engine: a folder for each session, with a log of events."""

import re
from typing import Any

from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.lookups import at, first_string, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader
from sessctl.providers.shared.records import say_prompt
from sessctl.providers.shared.results import tool_result
from sessctl.stores.jsonl import Json


class EventReader(SidecarReader):
    def describe(self, about: Any) -> None:
        facts = self.facts
        facts.cwd, facts.model = first_string(about, "workspacePaths"), text_at(about, "modelId")
        if within := re.search(r"/([^/]+)/sub-executions/[^/]+$", self.source.path):
            facts.kind, facts.parent = "subagent", within[1]
            return
        title = text_at(about, "title")
        facts.title, facts.created = None if title == "New Session" else title, time_at(about, "createdAt")
        facts.not_resumable = f"it needs Kiro's editor, or kiro-cli chat --v3 --resume-id {self.source.id}"

    def feed(self, record: Json) -> None:
        event = record.get("payload") or record  # early builds wrote a bare role and content
        kind, text = event.get("type") or event["role"], text_of(event.get("content"))
        call, self.time = text_at(event, "toolCallId"), time_at(record, "timestamp") or self.time
        if kind == "user" and at(event, "_meta", "kiro", "syntheticUserMessageReason"):
            self.say("system", text)
        elif kind == "user":
            say_prompt(self, text, objects_at(event, "images"))
        elif kind == "assistant":
            self.say("thinking" if event.get("operationType") == "Reasoning" else "assistant", text)
        elif kind == "tool_call":
            self.out.append(any_call(text_at(event, "toolName"), event.get("args"), call, self.time, self.facts.cwd))
        elif kind == "tool_result":
            failed = event.get("success") is False or bool(re.search(r"\nExit Code: -?[1-9]\d*\s*$", text[-40:]))
            self.out += tool_result(text, call, self.time, failed=failed)
        elif kind == "session_metadata" and event.get("key") == "displayError":
            self.say("system", text_at(event, "value", "message"))
        elif kind in ("turn_start", "turn_end"):
            self.facts.status = "working" if kind == "turn_start" else "idle"


class KiroFolders(FilePerSession):
    known_types = """
        user assistant tool_call tool_result turn_* session_* usage_summary agent_note steering_inclusion sub_agent_*
        ContextualHookInvoked pending_interaction interaction_resolved
    """
    transcript = r"/(?:(sess_[^/]+)/messages|sub-executions/([^/]+))\.jsonl"
    beside = ("session.json",)
    lines = EventReader
