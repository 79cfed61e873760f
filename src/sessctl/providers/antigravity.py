"""Antigravity: the log of steps that it writes beside its own store, which is protobuf or encrypted."""

import re
from collections.abc import Sequence
from contextlib import suppress

import orjson

from sessctl.providers.model import Facts, Link, Source
from sessctl.providers.provider import LineReader, LinkInput
from sessctl.providers.shared.calls import any_call
from sessctl.providers.shared.lookups import objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.prompts import unwrapped
from sessctl.providers.shared.results import tool_result
from sessctl.stores.jsonl import Json, read_objects

_MODEL_CHOICE = re.compile(r"`Model Selection` from [^\n]{1,80}? to ([^\n]{1,80}?)\.(?:\s|$)")
_DENIED = re.compile(r"(?:\w+ At: .*\n)*\s*Encountered error in step execution: user denied permission")
_BEFORE_REASON = "The following instruction was provided by the user as an alternative:"


class StepReader(LineReader[Json]):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.unanswered: list[str] = []
        """Calls have no ids; their results follow in order."""
        if re.search(r"/antigravity(-ide)?/brain/", source.path):
            facts.not_resumable = "it belongs to the Antigravity editor"

    def feed(self, record: Json) -> None:
        kind, content = record["type"], text_at(record, "content") or ""
        self.time = time_at(record, "created_at") or self.time
        if kind == "USER_INPUT":
            self._prompt(content)
        elif kind == "PLANNER_RESPONSE":
            self._response(record, content)
        elif record.get("source") == "MODEL":
            call = self.unanswered.pop(0) if self.unanswered else None
            failed = record.get("status") == "ERROR" or "The command failed with exit code" in content[:300]
            refused = bool(_DENIED.match(content))
            typed = content.partition(_BEFORE_REASON)[2].strip() if refused else None
            self.out += tool_result(content, call, self.time, failed=failed, refused=refused, typed=typed)
        else:
            self.say("system", content)

    def _prompt(self, content: str) -> None:
        for role, text in unwrapped(content, "USER_REQUEST") or [("user", content)]:
            self.say(role, text)
            if role == "system" and (choice := _MODEL_CHOICE.search(text)):
                self.facts.model = choice[1]

    def _response(self, record: Json, content: str) -> None:
        self.say("thinking", text_at(record, "thinking"))
        self.say("assistant", content)
        self.unanswered = []
        for number, call in enumerate(objects_at(record, "tool_calls")):
            self.unanswered.append(f"{record.get('step_index')}.{number}")
            arguments = {key: _unquoted(value) for key, value in (call.get("args") or {}).items()}
            self.out.append(any_call(text_at(call, "name"), arguments, self.unanswered[-1], self.time))


class Antigravity(FilePerSession):
    transcript = r"/([^/]+)/\.system_generated/logs/transcript\.jsonl"
    signature = rb'\A\{"step_index":'
    lines = StepReader

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        """Only the CLI's history of prompts names the folder."""
        links = {}
        for path, *_ in self.files:
            if path.endswith("/history.jsonl"):
                with self.guard(path):
                    for line in read_objects(path):
                        if (id := text_at(line, "conversationId")) and (cwd := text_at(line, "workspace")):
                            links[id] = Link(cwd=cwd)
        return links


def _unquoted(value: object) -> object:
    """Each argument is JSON inside a string."""
    if isinstance(value, str) and value.startswith('"'):
        with suppress(ValueError):
            return orjson.loads(value)
    return value
