"""Junie: a log of what its screen showed, in which a step is written again whenever it changes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from sessctl.base.path_names import absolute
from sessctl.providers.model import Edit, Facts, Link, Message, Role, Source
from sessctl.providers.provider import LinkInput
from sessctl.providers.shared.blocks import spoken
from sessctl.providers.shared.calls import any_call, first_text, shell_call, text_of, tool_call
from sessctl.providers.shared.edits import NO_FILE, LazyEdits, unified, whole_file
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.records import converted, line_records
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json, read_objects

_TOKENS = ("inputTokens", "outputTokens", "cacheInputTokens", "cacheCreateTokens")
_SPEECH: dict[str, tuple[Role, tuple[str, ...]]] = {
    "UserPromptEvent": ("user", ("presentablePrompt", "prompt")),
    "SystemMessageEvent": ("system", ("text",)),
    "AgentFailureEvent": ("system", ("message",)),
    "AgentThoughtBlockUpdatedEvent": ("thinking", ("text",)),
    "MarkdownBlockUpdatedEvent": ("assistant", ("text",)),
    "ResultBlockUpdatedEvent": ("assistant", ("result",)),
}
_CALLS = ("BlockUpdatedEvent", "RequestUpdatedEvent")
_ANSWERS = ("UserResponseEvent", "UserAsyncResponseEvent")
_ARGUMENTS = ("text", "files", "name", "title", "request", "askRequest", "choiceRequest")


class Junie(FilePerSession):
    known_types = "*Event Task* UserMessages*"
    transcript = r"/sessions/([^/]+)/events\.jsonl"
    signature = rb'\A\{"kind":\s*"(?:UserPrompt|TaskStarted|SessionA2ux)Event"'

    @cached_property
    def _index(self) -> dict[str, Json]:
        entries: dict[str, Json] = {}
        for path in (path for path in self.file_at if path.endswith("/index.jsonl")):
            with self.guard(path):
                for entry in read_objects(path):
                    entries.setdefault(text_at(entry, "sessionId") or "", {}).update(entry)
        return entries

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        return {
            id: Link(title=text_at(entry, "taskName"), cwd=text_at(entry, "projectDir"))
            for id, entry in self._index.items()
        }

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        about = self._index.get(source.id)
        facts.cwd = text_at(about, "projectDir")
        facts.created, facts.updated = time_at(about, "createdAt"), time_at(about, "updatedAt")
        steps = _steps(line_records(source.path, facts), facts)
        return converted(steps, lambda step: _messages(step, facts.cwd), facts)


def _steps(records: Iterable[Json], facts: Facts) -> Iterable[Json]:
    """Each step as it was last shown, in the place and with the `time` at which it began.

    One that `answers` a question has the id of that step.
    """
    steps: dict[str | int, Json] = {}
    input_of: Counter[str | None] = Counter()
    question = None
    for record in records:
        event, time = object_at(record, "event", "agentEvent") or record, time_at(record, "timestampMs")
        kind = text_at(event, "kind") or ""
        if kind in _SPEECH or kind.endswith(_CALLS) or kind in _ANSWERS:
            step = steps.setdefault(text_at(event, "stepId") or len(steps), {"time": time})
            if kind == "ToolBlockUpdatedEvent" and "kind" in step:  # it is also the caption of other blocks
                event["kind"] = step["kind"]
            step.update(event)
            if kind.endswith("RequestUpdatedEvent"):
                question = text_at(event, "stepId")
            elif kind in _ANSWERS:
                step["answers"], question = question, None
        elif kind == "LlmResponseMetadataEvent":
            for usage in objects_at(event, "modelUsage"):
                facts.model, counts = text_at(usage, "model"), counts_in(usage, _TOKENS)
                facts.charge(time, *counts)
                input_of[facts.model] += sum(counts)
        elif kind == "CurrentDirectoryUpdatedEvent":
            facts.cwd = facts.cwd or text_at(event, "currentDirectory")
        elif kind == "AgentTaskNameUpdatedEvent":
            facts.title = facts.title or text_at(event, "name")
        elif kind == "SessionTitleSetEvent":
            facts.name = text_at(event, "name")
    facts.model = max(input_of, key=input_of.__getitem__, default=None)  # smaller ones write its captions
    return steps.values()


def _messages(step: Json, cwd: str | None) -> Iterator[Message]:
    kind, time = step["kind"], step["time"]
    if kind in _ANSWERS:
        answers = text_of([step.get("prompt"), *(entry.get("answer") for entry in objects_at(step, "entries"))])
        if answers.strip():
            yield Message("user", answers, time, call=step["answers"])
    elif kind in _SPEECH:
        role, keys = _SPEECH[kind]
        yield from spoken(role, first_text(step, *keys), time)
    else:
        yield (call := _call(step, cwd))
        if step.get("status") != "IN_PROGRESS":
            output = first_text(step, "output") if call.command else first_text(step, "output", "details")
            yield from tool_result(output or "", call.call, time, failed=step.get("status") == "FAILED")


def _call(step: Json, cwd: str | None) -> Message:
    id, time = text_at(step, "stepId"), step["time"]
    name = step["kind"].removesuffix("UpdatedEvent").removesuffix("Block")
    if command := text_at(step, "command"):
        return shell_call(name, command, id, time)
    if name == "Mcp":
        return any_call(text_at(step, "toolName"), step.get("input"), id, time, cwd)
    if changes := objects_at(step, "changes"):
        paths = [first_text(change, "afterRelativePath", "beforeRelativePath") or "" for change in changes]
        call = tool_call(name, {"path": "\n".join(paths)}, id, time)
        call.files = tuple(absolute(path, cwd) for path in paths if path)
        call.edits = LazyEdits(_edits, (changes, cwd))
        return call
    arguments = {key: step[key] for key in _ARGUMENTS if step.get(key)}
    return tool_call(text_at(step, "toolType") or name, arguments, id, time)


def _edits(changes: list[Json], cwd: str | None) -> Iterator[Edit]:
    for change in changes:
        old, new = (text_at(change, f"{side}RelativePath") for side in ("before", "after"))
        before, after = (at(change, f"{side}Content", "text") or "" for side in ("before", "after"))
        hunks = whole_file("", before, after).patch.split("\n", 2)[2]
        yield unified(absolute(old, cwd) if old else NO_FILE, absolute(new, cwd) if new else NO_FILE, hunks)
