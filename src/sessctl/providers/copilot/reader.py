"""The events of a Copilot CLI session as messages and facts."""

import re
from typing import Any

from msgspec import Raw, Struct

from sessctl.base.times import to_utc
from sessctl.providers.copilot.usage import Usage
from sessctl.providers.model import Facts, Source
from sessctl.providers.provider import LineReader
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.edits import stored_diff
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at
from sessctl.providers.shared.records import say_prompt, say_summary
from sessctl.providers.shared.results import Answers, RunningCommands, tool_result
from sessctl.providers.shared.typed import Decoder
from sessctl.stores.files import StoreError, read_text
from sessctl.stores.jsonl import Json, parse_json

_EXIT_CODE = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$")
_FORKED_FROM = re.compile(r"Forked from .*?\b([0-9a-f]{8}-[0-9a-f-]{27})\)? as ", re.DOTALL)
_DECLINED = ("rejected", "denied", "cancelled", "aborted")
_SENDERS = ("skill-", "agent-", "system", "schedule-")
_IMAGE = r"(?i)^image/|\.(?:png|jpe?g|gif|webp)$"
_MAX_WORKSPACE_BYTES = 4 << 20
_NOTICES = {
    "session.error": "message",
    "system.notification": "content",
    "abort": "reason",
}


class Event(Struct, rename="camel", gc=False):
    """`data` stays undecoded, since most of a file is copies of the system prompt and of the conversation."""

    type: str
    data: Raw = Raw(b"{}")
    timestamp: str | None = None
    agent_id: str | None = None


class CopilotReader(LineReader[Event]):
    decode = staticmethod(Decoder(Event).decode)

    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.requested: dict[str | None, tuple[str, ...]] = {}
        """The calls that wait for their results, each with the files that it edits."""
        self.answers = Answers()
        self.running = RunningCommands(
            r"<command (?:started in (?:detached )?background )?with (?:shell|session)Id: ([\w-]+)"
        )
        self.usage = Usage(facts)

    def feed(self, event: Event) -> None:
        kind, agent = event.type, event.agent_id or ""
        if kind in ("session.start", "session.resume", "session.context_changed") and not agent:
            if kind == "session.resume":
                self.usage.end_run(self.time)
            return self._context(parse_json(bytes(event.data)), event.timestamp)
        if agent != self.source.part:
            if kind in ("user.message", "assistant.message") and agent and agent not in self.facts.parts:
                self.facts.parts.append(agent)
            return None
        handle = _HANDLERS.get(kind)
        if handle or kind in _NOTICES:
            self.time, data = to_utc(event.timestamp), parse_json(bytes(event.data))
            return handle(self, data) if handle else self.say("system", data.get(_NOTICES[kind]))
        return None

    def finish(self) -> None:
        facts = self.facts
        self.usage.end_run(self.time)
        workspace = _read_workspace(self.source.files[1][0]) if self.source.files[1:] else {}
        facts.cwd = workspace.get("cwd") or facts.cwd
        facts.on_branch(workspace.get("branch"))
        if not self.source.part:
            facts.title = workspace.get("name") or workspace.get("summary") or facts.title
            facts.name = workspace.get("name") if workspace.get("user_named") == "true" else None

    def _context(self, data: Json, time: str | None) -> None:
        facts, context = self.facts, data.get("context") or data
        facts.cwd, facts.created = context.get("cwd") or facts.cwd, facts.created or time
        facts.model = data.get("selectedModel") or facts.model
        facts.on_branch(context.get("branch"))

    def _user(self, data: Json) -> None:
        sender, text = text_at(data, "source") or "", text_of(data.get("content"))
        is_task = sender.startswith("agent-") and self.source.part
        is_injected = sender.startswith(_SENDERS) or data.get("isAutopilotContinuation") is True
        if is_injected and not is_task:
            return self.say("system", text)
        images = [
            a for a in objects_at(data, "attachments") if re.search(_IMAGE, str(a.get("mimeType") or a.get("path")))
        ]
        return say_prompt(self, text, images)

    def _assistant(self, data: Json) -> None:
        self.facts.model = text_at(data, "model") or self.facts.model
        self.say("thinking", data.get("reasoningText"))
        self.say("assistant", data.get("content"))
        for request in objects_at(data, "toolRequests"):
            self._call(request)
        self.usage.reply(data)

    def _call(self, data: Json) -> None:
        """A call is recorded when the model asks for it, and again when it starts."""
        call, name = text_at(data, "toolCallId"), text_at(data, "name") or text_at(data, "toolName")
        if call not in self.requested:
            self.out += self.answers.added_to([any_call(name, data.get("arguments"), call, self.time, self.facts.cwd)])
            self.requested[call] = self.out[-1].files
            self.running.see_call(self.out[-1])

    def _own_command(self, data: Json) -> None:
        self.requested[data.get("toolCallId")] = ()
        self.say("system", "!" + data["arguments"]["command"])

    def _result(self, data: Json) -> None:
        call, error = text_at(data, "toolCallId"), object_at(data, "error")
        text = text_of(at(data, "result", "content") or error.get("message"))
        printed = _EXIT_CODE.search(text[-100:])
        exit_code = object_at(data, "shellExecution").get("exitCode", printed and int(printed[1]))
        failed = bool(exit_code) or (data.get("success") is False and error.get("code") not in _DECLINED)
        result = tool_result(text, call, self.time, failed=failed, refused=error.get("code") in ("rejected", "denied"))
        if files := self.requested.pop(call, ()):
            result[0].edits = stored_diff(files, _without_empty_end(text_at(data, "result", "detailedContent") or ""))
        self.running.see_output(call, text)
        self.out += self.answers.added_to(result)

    def _usage(self, data: Json) -> None:
        self.usage.request(data, self.time)

    def _shutdown(self, data: Json) -> None:
        self.usage.shutdown(data, self.time)

    def _info(self, data: Json) -> None:
        if data.get("infoType") == "fork" and data["message"].startswith("Forked from"):
            facts, parent = self.facts, _FORKED_FROM.match(data["message"])
            facts.kind, facts.parent = "fork", parent[1] if parent else None
            facts.inherit()
            facts.inheriting, facts.parts = False, []
            self.usage.forget()

    def _compaction(self, data: Json) -> None:
        say_summary(self, data.get("summaryContent"))

    def _subagent(self, data: Json) -> None:
        if self.source.part:
            self.facts.title = data.get("agentDescription")


_HANDLERS = {
    "user.message": CopilotReader._user,
    "assistant.message": CopilotReader._assistant,
    "tool.execution_start": CopilotReader._call,
    "tool.user_requested": CopilotReader._own_command,
    "tool.execution_complete": CopilotReader._result,
    "session.usage_record": CopilotReader._usage,
    "session.shutdown": CopilotReader._shutdown,
    "session.compaction_complete": CopilotReader._compaction,
    "session.info": CopilotReader._info,
    "subagent.started": CopilotReader._subagent,
}


def _read_workspace(path: str) -> dict[str, Any]:
    """Empty if it is half written."""
    from sessctl.stores.yaml import yaml_fields

    try:
        return yaml_fields(read_text(path, _MAX_WORKSPACE_BYTES)) or {}
    except (OSError, StoreError):
        return {}


def _without_empty_end(diff: str) -> str:
    """Copilot's diffs take what follows a file's last newline for one more line, so they would not apply.

    A real empty line looks the same, and is only context.
    """
    earlier, _, last = diff.rpartition("\n@@ -")
    if not (hunk := re.fullmatch(r"(?s)(\d+),([1-9]\d{0,8}) \+(\d+),([1-9]\d{0,8})( @@.*\n) \n", last)):
        return diff
    old, new = int(hunk[2]) - 1, int(hunk[4]) - 1
    return f"{earlier}\n@@ -{hunk[1]},{old} +{hunk[3]},{new}{hunk[5]}" if old and new else diff
