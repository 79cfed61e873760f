"""CodeBuddy Code: a tree of records, each a message, a call or a result in the shape of OpenAI's Agents SDK."""

import re

from sessctl.providers.claude.prompts import split
from sessctl.providers.model import Facts, Source
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.prompts import between, marked, unwrapped
from sessctl.providers.shared.records import TreeReader, say_summary
from sessctl.providers.shared.results import is_question, tool_result
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.stores.jsonl import Json

_CONVERSATION = ("message", "reasoning", "function_call", "function_call_result")
_IMAGES = ("input_image", "image", "image_blob_ref")
_REFUSALS = ("No (tell ", "User rejected ", "User exited plan mode", "Tool call rejected")
_ANSWER = r"(?s)(?:\A|\n) · [^\n]*? → (.*?)(?=\n · |\Z)"
_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class CodeBuddyReader(TreeReader):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.billed: str | None = None
        if below := re.search(r"/([^/]+)/subagents/[^/]+$", source.path):
            facts.kind, facts.parent = "subagent", below[1]

    def feed(self, record: Json) -> None:
        kind, facts = record.get("type"), self.facts
        if kind in _CONVERSATION or record.get("parentId"):
            parent = text_at(record, "parentId") or text_at(record, "logicalParentId")
            self.enter(text_at(record, "id"), parent, at_root=False)
        if kind in _CONVERSATION:
            self.time, facts.cwd = time_at(record, "timestamp"), facts.cwd or text_at(record, "cwd")
            self._step(record)
        elif kind == "custom-title":
            facts.name = text_at(record, "customTitle")
        elif kind == "ai-title":
            facts.title = text_at(record, "aiTitle") or facts.title
        elif kind == "topic":
            facts.title = facts.title or text_at(record, "topic")
        elif kind == "session-meta" and facts.kind == "main" and (parent := text_at(record, "meta", "forkedFrom")):
            facts.kind, facts.parent = "fork", parent
            facts.inherit()  # this record follows what was copied
            facts.inheriting = False

    def _step(self, record: Json) -> None:
        kind, about, call = record["type"], object_at(record, "providerData"), text_at(record, "callId")
        self.facts.model = text_at(about, "model") or self.facts.model
        if kind == "reasoning":
            self.say("thinking", text_of(record.get("rawContent") or record.get("content")))
        elif kind == "function_call":
            self.out.append(
                any_call(record.get("name"), record.get("arguments"), call, self.time, self.facts.cwd, self.turn)
            )
        elif kind == "function_call_result":
            self._result(record, about, call)
        elif about.get("isCompacted"):
            text = text_of(record.get("content"))
            say_summary(self, between(text, "conversation_history_summary").strip() or text)
        elif about.get("isMeta") or about.get("isCompactInternal") or record.get("role") == "system":
            self.say("system", text_of(record.get("content")))
        elif record.get("role") == "user":
            self._typed(record)
        else:
            self.say("assistant", text_of(record.get("content")))
        self._charge(object_at(record, "message", "usage"), text_at(about, "messageId"))

    def _typed(self, record: Json) -> None:
        text = text_of(record.get("content"))
        images = [block for block in objects_at(record, "content") if block.get("type") in _IMAGES]
        wrapped = unwrapped(text, "user_query") if text.startswith("<") else None
        for role, part in marked(wrapped or split(text), images):
            if role == "user":
                self._move_to(self.turns.begin(self.turn))
            self.say(role, part, images)

    def _result(self, record: Json, about: Json, call: str | None) -> None:
        output = record.get("output")
        text = text_of([output] if isinstance(output, dict) else output)
        failed = record.get("status") == "incomplete" or bool(at(about, "toolResult", "rawResponse", "is_error"))
        refused = failed and (text_at(about, "error") or "").startswith(_REFUSALS)
        answers = re.findall(_ANSWER, text) if is_question(record.get("name")) else []
        typed = "\n".join(answers) or None
        self.out += tool_result(text, call, self.time, self.turn, failed=failed, refused=refused, typed=typed)

    def _charge(self, usage: Json, request: str | None) -> None:
        if usage and (request is None or request != self.billed):
            self.billed = request
            self.facts.charge(self.time, *cache_apart(*counts_in(usage, _TOKENS)))


class CodeBuddy(FilePerSession):
    known_types = """
        message reasoning function_call function_call_result session-meta *-title topic summary file-history-snapshot
        goal-* turn-* *-usage resend-fork-notice acp-terminal-state request-recovery checkpoint-restore ptc-execution
    """
    transcript = r"/(?:agent-)?([^/]+)\.jsonl"
    signature = rb'(?s)\A(?=.*"providerData").*"type":\s*"input_text"'
    lines = CodeBuddyReader
