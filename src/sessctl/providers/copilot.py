"""Copilot CLI's store: a folder a session, with its events and a small file that holds its name."""

import os
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct

from sessctl.base.times import to_utc
from sessctl.providers.model import Facts, Source
from sessctl.providers.provider import LineProvider, LineReader
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.edits import stored_diff
from sessctl.providers.shared.lookups import at, count_at, object_at, objects_at, text_at
from sessctl.providers.shared.records import say_prompt, say_summary
from sessctl.providers.shared.results import Answers, RunningCommands, tool_result
from sessctl.providers.shared.typed import Decoder
from sessctl.stores.files import StoreError, read_text
from sessctl.stores.jsonl import Json, parse_json, read_objects
from sessctl.stores.scan import FileStat

_EXIT_CODE = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$")
_FORKED_FROM = re.compile(r"Forked from .*?\b([0-9a-f]{8}-[0-9a-f-]{27})\)? as ", re.DOTALL)
_DECLINED = ("rejected", "denied", "cancelled", "aborted")
_SENDERS = ("skill-", "agent-", "system", "schedule-")
_IMAGE = r"(?i)^image/|\.(?:png|jpe?g|gif|webp)$"
_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_MAX_WORKSPACE_BYTES = 4 << 20
_NOTICES = {
    "session.error": "message",
    "system.notification": "content",
    "abort": "reason",
}


class Copilot(LineProvider):
    known_types = "session.* user.message system.* assistant.* tool.* subagent.* hook.* skill.* permission.* abort"

    def sources(self) -> Iterator[Source]:
        by_path = {file[0]: file for file in self.files}
        for path, file in by_path.items():
            folder, name = os.path.split(path)
            if name == "events.jsonl":
                workspace = by_path.get(f"{folder}/workspace.yaml")
                yield Source(os.path.basename(folder), path, [file, workspace] if workspace else [file])
            elif name.endswith(".jsonl"):  # before sessions had folders
                yield Source(name.removesuffix(".jsonl"), path, [file])

    def adopt(self, file: FileStat) -> Source | None:
        first = next(read_objects(file[0]), {})
        return Source(first["data"]["sessionId"], file[0], [file]) if first.get("type") == "session.start" else None

    def reader(self, source: Source, facts: Facts) -> "CopilotReader":
        return CopilotReader(source, facts)

    def raw(self, source: Source) -> Iterator[bytes]:
        return super().raw(Source(source.id, source.path, source.files[:1]))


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
        self.totals: dict[str, list[int]] = {}
        """By model, as of the last shutdown: the four kinds of tokens, and the number of requests."""
        self.run: dict[str, list[int]] = {}
        """By model, since then: the output tokens that replies record, and the number of replies."""
        self.records_usage = False

    def feed(self, event: Event) -> None:
        kind, agent = event.type, event.agent_id or ""
        if kind in ("session.start", "session.resume", "session.context_changed") and not agent:
            if kind == "session.resume":
                self._end_run()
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
        self._end_run()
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
        run = self.run.setdefault(self.facts.model or "", [0, 0])
        run[:] = run[0] + count_at(data, "outputTokens"), run[1] + 1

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
        self.records_usage = True
        self.facts.model = text_at(data, "usage", "model") or self.facts.model
        self._charge(self.facts.model, *(count_at(data, "usage", key) for key in _TOKENS))

    def _charge(self, model: str | None, input: int, output: int, read: int, written: int) -> None:
        chosen, self.facts.model = self.facts.model, model
        if input or output or read or written:
            context = input if self.records_usage else 0  # otherwise these are the totals of a run
            self.facts.charge(self.time, max(input - read - written, 0), output, read, written, context=context)
        self.facts.model = chosen or model

    def _shutdown(self, data: Json) -> None:
        """Older versions have only these totals. Some go on counting after a resume, and some begin again."""
        totals = {
            model: [*(count_at(metrics, "usage", key) for key in _TOKENS), count_at(metrics, "requests", "count")]
            for model, metrics in object_at(data, "modelMetrics").items()
        }
        if not totals:
            return
        earlier = {} if self._began_again(totals) else self.totals
        for model, counts in totals.items() if not self.records_usage else ():
            self._charge(model, *(now - was for now, was in zip(counts[:4], earlier.get(model, [0] * 4), strict=False)))
        self.totals, self.run = totals, {}

    def _began_again(self, totals: dict[str, list[int]]) -> bool:
        """They did if one has shrunk, or if they fit the replies of this run better without the earlier ones."""
        if any(
            now < was for m, counts in self.totals.items() for now, was in zip(totals.get(m, [0]), counts, strict=False)
        ):
            return True
        for in_totals, in_run in (1, 0), (4, 1):  # by output tokens, else by requests
            now, was = (sum(counts[in_totals] for counts in kept.values()) for kept in (totals, self.totals))
            if now and (run := sum(counts[in_run] for counts in self.run.values())):
                return abs(now - run) < abs(now - was - run)
        return False

    def _end_run(self) -> None:
        """A run that never shut down has left only the output tokens of its replies."""
        for model, (output, _) in self.run.items() if not self.records_usage else ():
            self._charge(model or None, 0, output, 0, 0)
        self.run, self.records_usage = {}, False

    def _info(self, data: Json) -> None:
        if data.get("infoType") == "fork" and data["message"].startswith("Forked from"):
            facts, parent = self.facts, _FORKED_FROM.match(data["message"])
            facts.kind, facts.parent = "fork", parent[1] if parent else None
            facts.inherit()
            facts.inheriting, facts.parts, self.totals = False, [], {}
            self.run = {}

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
