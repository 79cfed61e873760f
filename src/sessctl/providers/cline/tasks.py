"""The editor extensions: a folder for each task, with what the model was sent and what the panel showed.

The panel's record is preferred: it has times, keeps typed text apart, and is never condensed.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from sessctl.base.path_names import absolute
from sessctl.providers.model import Facts, Message, Role, Source
from sessctl.providers.shared.blocks import chat_messages, spoken, spoken_with_images
from sessctl.providers.shared.calls import shell_call, text_of, tool_call, unpacked
from sessctl.providers.shared.lookups import count_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, sidecar
from sessctl.providers.shared.prompts import Parts, unwrapped
from sessctl.providers.shared.records import converted, read_optional, read_rewritten
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.files import StoreError
from sessctl.stores.jsonl import Json
from sessctl.stores.scan import FileStat, stamp

_ROLES: dict[str, Role] = {
    "text": "assistant",
    "completion_result": "assistant",
    "reasoning": "thinking",
    "error": "system",
    "subtask_result": "system",
}
_EDITS = ("editedExistingFile", "newFileCreated", "appliedDiff", "insertContent", "searchAndReplace", "fileDeleted")
_CALLS = ("command", "tool", "use_mcp_server")
_DENIED = re.compile(r'(?:\A|\] Result:\s+)(?:The user denied this operation|\{"status":"denied")')
_TYPED_TAGS = ("task", "user_message", "feedback", "answer")


class ClineTasks(FilePerSession):
    transcript = r"/([^/]+)/api_conversation_history\.json"
    beside = ("ui_messages.json", "history_item.json")

    def __init__(self, roots: list[str], files: list[FileStat]) -> None:
        super().__init__(roots, files)
        self._task_index = cache(_task_index)

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        facts.not_resumable = "a task of an editor extension opens only in its panel"
        extension = source.path.rsplit("/", 3)[0]
        index = self._task_index(stamp(f"{extension}/state/taskHistory.json"))
        item = sidecar(source, "history_item.json") or index.get(source.id)
        facts.cwd = text_at(item, "workspace") or text_at(item, "cwdOnTaskInitialization")
        facts.updated, facts.model = time_at(item, "ts"), text_at(item, "modelId")
        if parent := text_at(item, "parentTaskId"):
            facts.kind, facts.parent = "subagent", parent
        if shown := objects_at(sidecar(source, "ui_messages.json")):
            if shown[0].get("say") == "text":
                shown[0]["say"] = "task"
            is_fork = not os.path.basename(extension).startswith(("saoudrizwan.", "data"))
            _mark_refusals(shown, objects_at(read_optional(source.path)) if is_fork else [])
            return converted(shown, _Panel(facts, input_includes_cache=is_fork).messages, facts)
        sent = read_rewritten(source.path)
        if not isinstance(sent, list):
            raise StoreError("unknown layout: it is no list of messages")
        return converted(sent, lambda m: chat_messages(m, time_at(m, "ts"), facts.cwd, split=_split_in_task), facts)


def _mark_refusals(shown: list[Json], sent: list[Json]) -> None:
    """The panel does not record a refusal, but the next request tells the model of it.

    Cline copies each request into the panel's record. The forks have it only among the messages that were `sent`.
    """
    requests = [(entry, [text_at(unpacked(entry.get("text")), "request")]) for entry in shown if _is_request(entry)]
    for message in (message for message in sent if message.get("role") == "user"):
        requests.append((message, [text_of(b.get("text") or b.get("content")) for b in objects_at(message, "content")]))
    asked = [entry for entry in shown if entry.get("ask") in _CALLS]
    for request, texts in requests:
        is_denial = any(text and _DENIED.search(text) for text in texts)
        if is_denial and (before := bisect_right(asked, count_at(request, "ts"), key=lambda e: count_at(e, "ts"))):
            asked[before - 1]["refused"] = True


def _is_request(entry: Json) -> bool:
    return entry.get("say") == "api_req_started"


class _Panel:
    def __init__(self, facts: Facts, *, input_includes_cache: bool) -> None:
        self.facts, self.input_includes_cache = facts, input_includes_cache
        self.calls = 0
        self.awaiting_approval: str | None = None

    def messages(self, entry: Json) -> Iterator[Message]:
        kind, text = entry.get("say") or entry["ask"], text_at(entry, "text") or text_at(entry, "reasoning") or ""
        time = time_at(entry, "ts")
        self.facts.model = text_at(entry, "modelInfo", "modelId") or self.facts.model
        answered, self.awaiting_approval = self.awaiting_approval, None
        if kind in ("task", "user_feedback"):
            images = entry.get("images")
            for typed in spoken_with_images("user", text, images if isinstance(images, list) else (), time):
                typed.call = answered
                yield typed
        elif kind in _ROLES:
            yield from spoken(_ROLES[kind], text, time)
        elif kind in ("followup", "plan_mode_respond"):
            asked = unpacked(text)
            yield from spoken("assistant", text_at(asked, "question") or text_at(asked, "response") or asked, time)
        elif kind in _CALLS:
            self.calls += 1
            self.awaiting_approval = str(self.calls) if entry.get("ask") else None
            yield self._call(kind, text, time)
            if entry.get("refused"):
                yield from tool_result("", str(self.calls), time, refused=True)
        elif kind in ("command_output", "mcp_server_response", "diff_error") and text:
            yield Message("output", text, time, call=str(self.calls), failed=kind == "diff_error")
        elif kind == "api_req_started":
            self._charge(unpacked(text), time)

    def _call(self, kind: str, text: str, time: str | None) -> Message:
        if kind == "command":
            return shell_call("execute_command", text.removesuffix("REQ_APP"), str(self.calls), time)
        arguments = unpacked(text)
        name, path = text_at(arguments, "tool") or text_at(arguments, "toolName") or kind, text_at(arguments, "path")
        files = (absolute(path, self.facts.cwd),) if path and name in _EDITS else ()
        return tool_call(name, arguments, str(self.calls), time, files=files)

    def _charge(self, used: object, time: str | None) -> None:
        input, output, *cached = counts_in(used, ("tokensIn", "tokensOut", "cacheReads", "cacheWrites"))
        if self.input_includes_cache and input >= sum(cached):
            input -= sum(cached)
        if input or output:
            self.facts.charge(time, input, output, *cached)


def _task_index(file: FileStat | None) -> dict[str | None, Json]:
    return {text_at(item, "id"): item for item in objects_at(read_optional(file[0]))} if file else {}


def _split_in_task(text: str) -> Parts:
    return next(filter(None, (unwrapped(text, tag) for tag in _TYPED_TAGS)), [("system", text)])
