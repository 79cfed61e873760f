"""GitHub Copilot Chat in VS Code: a file for each chat, in the storage of its workspace.

The file is one JSON document or, in newer versions, a log of changes to that document. The extension also keeps a
transcript in Copilot CLI's format, which stands in where that file is missing or empty, as on the editor's server.
"""

import os
import re
from collections.abc import Iterator
from typing import Any

from sessctl.providers.copilot.reader import CopilotReader
from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.phrases import is_refusal
from sessctl.providers.provider import MALFORMED
from sessctl.providers.shared.blocks import spoken, spoken_with_images
from sessctl.providers.shared.calls import any_call, shell_call, text_of, tool_call
from sessctl.providers.shared.editors import path_of, place_session, workspace_location
from sessctl.providers.shared.lookups import at, count_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.records import converted, feed_all, joined, line_records, listed_records, read_rewritten
from sessctl.providers.shared.results import is_question, tool_result
from sessctl.stores.files import open_bytes
from sessctl.stores.jsonl import Json, Lines

_WHOLE, _SET, _APPEND, _DELETE = range(4)
_FAILURES = ("ERROR while calling tool:", "String replacement failed:", "Applying patch failed")
_DENIED, _SKIPPED = 0, 5
_TRANSCRIPTS = "/GitHub.copilot-chat/transcripts/"


class VsCode(FilePerSession):
    transcript = r"/([^/]+)\.jsonl?"
    signature = rb'"responderUsername":|\A\{"kind":\s*0,\s*"v":'

    def sources(self) -> Iterator[Source]:
        found = list(super().sources())
        transcripts = {source.id: source.files for source in found if _TRANSCRIPTS in source.path}
        chats = {source.id for source in found if _TRANSCRIPTS not in source.path}
        for source in found:
            if _TRANSCRIPTS not in source.path:
                source.files += transcripts.get(source.id, ())
                yield source
            elif source.id not in chats:
                yield source

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        facts.not_resumable = "a Copilot chat opens only in VS Code's chat view"
        if _TRANSCRIPTS in source.path:
            place_session(facts, workspace_location(source.path.rpartition(_TRANSCRIPTS)[0]))
            return _transcribed(source, facts)
        place_session(facts, workspace_location(os.path.dirname(os.path.dirname(source.path))))
        chat = replayed(source.path, facts) if source.path.endswith(".jsonl") else read_rewritten(source.path)
        facts.title = text_at(chat, "customTitle")
        facts.created, facts.updated = time_at(chat, "creationDate"), time_at(chat, "lastMessageDate")
        requests = listed_records(chat, "requests")
        if not requests and source.files[1:]:
            return _transcribed(source, facts)
        return converted(requests, lambda request: _exchange(request, facts), facts)


def _transcribed(source: Source, facts: Facts) -> Iterator[Message]:
    transcript = source.files[-1]
    reader = CopilotReader(Source(source.id, transcript[0], [transcript], part=source.part), facts)
    with open_bytes(transcript[0]) as file:
        lines = Lines(file, reader.decode)
        yield from feed_all(reader, lines)
    facts.skipped_lines += lines.damaged


def _exchange(request: Json, facts: Facts) -> Iterator[Message]:
    time, result = time_at(request, "timestamp"), request.get("result")
    facts.model = (text_at(request, "modelId") or "").removeprefix("copilot/") or facts.model
    images = [item for item in objects_at(request, "variableData", "variables") if item.get("kind") == "image"]
    prompt = text_at(request, "message", "text") or text_at(request, "message") or ""
    yield from spoken_with_images(
        "system" if request.get("isSystemInitiated") is True else "user", prompt, images, time
    )
    time = time_at(request, "modelState", "completedAt") or time
    # The model's own rounds have the tools' arguments and results, but a cancelled or older request has none.
    yield from list(_rounds(at(result, "metadata"), time, facts.cwd)) or joined(_shown(request, time))
    yield from spoken("system", at(result, "errorDetails", "message"), time)
    for used in at(result, "usage"), at(result, "metadata"), request:
        if input := count_at(used, "promptTokens"):
            facts.charge(time, input, count_at(used, "completionTokens") or count_at(used, "outputTokens"))
            break


def _rounds(metadata: Any, time: str | None, cwd: str | None) -> Iterator[Message]:
    for round in objects_at(metadata, "toolCallRounds"):
        yield from spoken("thinking", text_of(at(round, "thinking", "text")), time)
        yield from spoken("assistant", round.get("response"), time)
        for call in objects_at(round, "toolCalls"):
            id = text_at(call, "id")
            yield any_call(text_at(call, "name"), call.get("arguments"), id, time, cwd)
            if parts := objects_at(metadata, "toolCallResults", id or "", "content"):
                text = "\n".join([_flattened(part.get("value")) for part in parts])
                failed, is_answer = text.lstrip().startswith(_FAILURES), is_question(call.get("name"))
                yield from tool_result(text, id, time, failed=failed, refused=is_refusal(text), is_answer=is_answer)


def _flattened(value: Any) -> str:
    """A tool's result is text, or a tree of prompt elements with text at the leaves."""
    if isinstance(value, str):
        return value
    node = at(value, "node") or value
    return text_at(node, "text") or "".join(map(_flattened, objects_at(node, "children")))


def _shown(request: Json, time: str | None) -> Iterator[Message]:
    """The reply as the chat view drew it, in pieces."""
    for item in objects_at(request, "response"):
        kind = item.get("kind")
        if kind in (None, "markdownContent"):
            text = text_at(item, "value") or text_at(item, "content", "value") or ""
            if not re.fullmatch(r"\s*`{3,}\s*", text):  # the empty fence around an edit
                yield Message("assistant", text, time)
        elif kind == "inlineReference":
            target = item.get("inlineReference")
            path = path_of(at(target, "uri") or target) or ""
            yield Message("assistant", f"`{text_at(target, 'name') or os.path.basename(path)}`", time)
        elif kind == "thinking":
            yield Message("thinking", text_of(item.get("value")), time)
        elif kind == "textEditGroup" and (edited := path_of(item.get("uri"))):
            yield tool_call("edit", edited, None, time, files=(edited,))
        elif kind == "toolInvocationSerialized":
            yield (call := _invocation(item, time))
            if item.get("isConfirmed") is False or at(item, "isConfirmed", "type") in (_DENIED, _SKIPPED):
                yield from tool_result("", call.call, time, refused=True)


def _invocation(item: Json, time: str | None) -> Message:
    name, call, data = text_at(item, "toolId") or "tool", text_at(item, "toolCallId"), item.get("toolSpecificData")
    if command := text_at(data, "commandLine", "original") or text_at(data, "command"):
        return shell_call(name, command, call, time)
    return tool_call(name, text_at(item, "invocationMessage", "value") or item.get("invocationMessage"), call, time)


def replayed(path: str, facts: Facts) -> Any:
    state = None
    for change in line_records(path, facts):
        try:
            if change["kind"] == _WHOLE:
                state = change["v"] | {"requests": [*change["v"]["requests"]]}
            elif change["k"] == ["requests"] and not isinstance(change.get("v", []), list):
                facts.skipped_lines += 1
            else:
                _apply(change, state)
        except MALFORMED:
            facts.skipped_lines += 1
    return state


def _apply(change: Json, holder: Any) -> None:
    *above, key = change["k"]
    for step in above:
        holder = holder[step]
    if change["kind"] == _APPEND:
        items = (holder.get(key) if isinstance(holder, dict) else holder[key]) or []
        items[change.get("i", len(items)) :] = change.get("v") or []  # `i` first cuts the list to that length
        holder[key] = items
    elif change["kind"] in (_SET, _DELETE):
        holder[key] = change.get("v")
