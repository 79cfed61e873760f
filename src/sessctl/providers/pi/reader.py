"""The entries of a Pi session, which form a tree, as messages and facts."""

import os
import re
from collections.abc import Sequence

from sessctl.base.times import to_utc
from sessctl.providers.shared.blocks import chat_messages, images_in
from sessctl.providers.shared.calls import text_of
from sessctl.providers.shared.lookups import at, text_at
from sessctl.providers.shared.records import TreeReader, say_summary
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json

_FILE_NAME = re.compile(r"\d{4}-[\dT-]+Z_(.+)\.jsonl")
_BELOW_PARENT = re.compile(r"/\d{4}-[\dT-]+Z_([^/]+)(?=/)")
_ATTACHED = re.compile(r'(?:<file name="[^"\n]*">.*?</file>\n)+', re.DOTALL)
_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]+">\n.*?\n</skill>(?=\n\n|$)', re.DOTALL)
_STOPPED = ("Command aborted", "Operation aborted")
_TOKENS = ("input", "output", "cacheRead", "cacheWrite", "cacheWrite1h")


def id_in_name(path: str) -> str | None:
    named = _FILE_NAME.fullmatch(os.path.basename(path))
    return named[1] if named else None


class PiReader(TreeReader):
    forked_at = ""

    def feed(self, record: Json) -> None:
        kind, facts = record.get("type"), self.facts
        self.time = to_utc(record.get("timestamp"))
        if kind == "session":
            return self._header(record)
        self.enter(text_at(record, "id"), text_at(record, "parentId"), at_root=record.get("parentId", "") is None)
        facts.inheriting = bool(self.time and self.time < self.forked_at)
        if kind == "message":
            self.message(record["message"])
        elif kind == "session_info":
            facts.name = record.get("name") or None
        elif kind == "model_change":
            facts.model = record.get("modelId") or facts.model
        elif kind == "compaction":
            say_summary(self, record.get("summary"))
        elif kind in ("branch_summary", "custom_message"):
            self.say("system", record.get("summary") or text_of(record.get("content")))
        self._charge(record.get("usage"))
        return None

    def _header(self, header: Json) -> None:
        self.facts.cwd, self.facts.created = header.get("cwd"), self.time
        if ancestors := _BELOW_PARENT.findall(self.source.path):  # an extension files its runs below their parent
            self.facts.kind, self.facts.parent = "subagent", ancestors[-1]
            self.forked_at = self.time or ""
        elif parent := header.get("parentSession") or header.get("branchedFrom"):
            self.facts.kind, self.forked_at = "fork", self.time or ""
            self.facts.parent = id_in_name(parent) or os.path.basename(parent).removesuffix(".jsonl")

    def message(self, message: Json) -> None:
        role, content = message.get("role"), message.get("content")
        if role == "user":
            self.typed(text_of(content), images_in(content))
        elif role == "assistant":
            self.facts.model = message.get("model") or self.facts.model
            self.add(chat_messages(message, self.time, self.facts.cwd, self.turn))
            self.say("system", message.get("errorMessage"))
            self._charge(message.get("usage"))
        elif role == "toolResult":
            text = text_of(content)
            failed = self.has_failed(message) and not text.endswith(_STOPPED)
            call = text_at(message, "toolCallId")
            refused = text == "Operation aborted" and call in self.editing
            result = tool_result(text, call, self.time, self.turn, failed=failed, refused=refused)
            result[0].images = images_in(content)
            self.add_result(result, at(message, "details", "patch"))
        elif role == "bashExecution":
            self.say("system", f"!{message['command']}")
            self.say("output", message.get("output"))
        elif role != "system":  # that is the whole system prompt
            self.say("system", message.get("summary") or text_of(content))

    def has_failed(self, result: Json) -> bool:
        return bool(result.get("isError"))

    def typed(self, text: str, images: Sequence[object]) -> None:
        added = ""
        if skill := _SKILL.match(text):
            added, text = skill[0], f"/skill:{skill[1]} {text[skill.end() :].strip()}".rstrip()
        elif attached := _ATTACHED.match(text):
            added, text = attached[0], text[attached.end() :]
            text = text if text.strip() else "@" + added.split('"')[1]
        self.prompt(text, images)
        self.say("system", added)

    def _charge(self, usage: Json | None) -> None:
        counts = counts_in(usage, _TOKENS) if usage else []
        if any(counts):
            self.facts.charge(self.time, *counts)
