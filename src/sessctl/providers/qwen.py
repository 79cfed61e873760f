"""Qwen Code's store: a file a session, with Google's `parts` in records that name their parents."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from sessctl.base.times import to_utc
from sessctl.providers.model import Facts, Source
from sessctl.providers.phrases import is_refusal
from sessctl.providers.provider import MALFORMED
from sessctl.providers.shared.calls import any_call
from sessctl.providers.shared.genai import SHELL, as_parts, images_in, joined_text, outcome, typed_and_attached
from sessctl.providers.shared.lookups import at, count_at, object_at, text_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.records import TreeReader, say_summary
from sessctl.providers.shared.results import awaits_answer, tool_result
from sessctl.stores.files import StoreError
from sessctl.stores.jsonl import Json, read_json
from sessctl.stores.scan import FileStat

_TYPED_SUBTYPES = (None, "mid_turn_user_message", "realtime_message")


class Qwen(FilePerSession):
    known_types = "user assistant tool_result system"

    def sources(self) -> Iterator[Source]:
        for path, file in self.file_at.items():
            source = self.adopt(file)
            if path.endswith(f"{source.id}.jsonl"):
                source.files += filter(None, [self.file_at.get(path.removesuffix(".jsonl") + ".meta.json")])
                yield source

    def adopt(self, file: FileStat) -> Source:
        return Source(os.path.basename(file[0]).partition(".")[0].removeprefix("agent-"), file[0], [file])

    def reader(self, source: Source, facts: Facts) -> "QwenReader":
        return QwenReader(source, facts)


class QwenReader(TreeReader):
    cwd: str | None = None

    def feed(self, record: Json) -> None:
        kind, subtype, parent = record.get("type"), record.get("subtype"), text_at(record, "parentUuid")
        self.enter(text_at(record, "uuid"), parent, at_root=subtype == "rewind" and not parent)
        self.time = to_utc(record.get("timestamp"))
        self._note_origin(record)
        parts = as_parts(at(record, "message", "parts"))
        if kind == "user":
            self._user(parts, subtype, object_at(record, "systemPayload"))
        elif kind == "assistant":
            self._assistant(record, parts)
        elif kind == "tool_result":
            for part in parts:
                if "functionResponse" in part:
                    self._result(part["functionResponse"], object_at(record, "toolCallResult"))
        elif kind == "system":
            self._system(subtype, object_at(record, "systemPayload"))

    def finish(self) -> None:
        super().finish()
        self.facts.archived = "/chats/archive/" in self.source.path
        for path, *_ in self.source.files[1:]:
            with suppress(OSError, StoreError, *MALFORMED):
                self.facts.title = read_json(path)["description"]

    def _note_origin(self, record: Json) -> None:
        facts, cwd, origin = self.facts, text_at(record, "cwd"), object_at(record, "forkedFrom")
        facts.on_branch(record.get("gitBranch"))
        facts.inheriting = bool(origin)
        if origin:
            facts.kind, facts.parent = "fork", origin.get("sessionId")
        elif record.get("isSidechain") and os.path.basename(self.source.path).startswith("agent-"):
            facts.kind, facts.parent = "subagent", record.get("sessionId")
        if cwd and cwd != self.cwd:
            self.cwd = cwd
            # The client resumes a session only in the directory that it is filed under.
            if not facts.cwd or f"/projects/{re.sub('[^A-Za-z0-9]', '-', cwd)}/" in self.source.path:
                facts.cwd = cwd

    def _user(self, parts: list[Json], subtype: str | None, payload: Json) -> None:
        sent, attached = typed_and_attached(parts)
        if subtype in _TYPED_SUBTYPES:
            self.prompt(text_at(payload, "displayText") or sent, images_in(parts))
        else:
            self.say("system", sent)
        self.say("system", attached)

    def _assistant(self, record: Json, parts: list[Json]) -> None:
        self.facts.model = record.get("model") or self.facts.model
        self.say("thinking", joined_text(parts, thought=True))
        self.say("assistant", joined_text(parts))
        for call in filter(None, (part.get("functionCall") for part in parts)):
            self.add([any_call(call.get("name"), call.get("args"), call.get("id"), self.time, self.cwd, self.turn)])
        if usage := record.get("usageMetadata"):
            prompt, cached = count_at(usage, "promptTokenCount"), count_at(usage, "cachedContentTokenCount")
            # Whether the candidates include the thoughts depends on the model's provider.
            output = max(count_at(usage, "totalTokenCount") - prompt, count_at(usage, "candidatesTokenCount"))
            self.facts.charge(self.time, prompt - cached, output, cached)

    def _result(self, response: Json, report: Json) -> None:
        text, failed = outcome(response)
        shown, status = report.get("resultDisplay"), report.get("status")
        if isinstance(shown, dict) and shown.get("type") == "shell_result":
            text = shown.get("output") or text
        failed = status == "error" or (failed and status != "cancelled")
        call = response.get("id") or report.get("callId")
        refused = status == "cancelled" and (response.get("name") != SHELL or is_refusal(text))
        is_answer = awaits_answer(response.get("name"))
        result = tool_result(text, call, self.time, self.turn, failed=failed, refused=refused, is_answer=is_answer)
        self.add_result(result, at(shown, "fileDiff"))

    def _system(self, subtype: str | None, payload: Json) -> None:
        if subtype == "custom_title" and payload.get("titleSource") == "auto":
            self.facts.title, self.facts.name = payload.get("customTitle"), None
        elif subtype == "custom_title":
            self.facts.name = payload.get("customTitle")
        elif subtype == "slash_command" and payload.get("phase") != "result":
            self.say("system", payload.get("rawCommand"))
        elif subtype == "chat_compression":
            summary = (payload.get("compressedHistory") or [{}])[0]
            say_summary(self, joined_text(as_parts(summary.get("parts"))))
