"""Continue, in the terminal and in editors: a JSON document for each session, without times."""

import os
from collections.abc import Iterator
from functools import cache

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.shared.blocks import chat_messages, spoken
from sessctl.providers.shared.calls import text_of
from sessctl.providers.shared.editors import path_of
from sessctl.providers.shared.lookups import at, count_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.records import converted, listed_records, read_optional, read_rewritten
from sessctl.providers.shared.results import Answers, tool_result
from sessctl.stores.jsonl import Json
from sessctl.stores.scan import FileStat, stamp

_UNTITLED = ("New Session", "Untitled Session")


class Continue(FilePerSession):
    transcript = r"/(?!sessions\.json)([^/]+)\.json"
    signature = rb'"workspaceDirectory":\s*"[^"]*",\s*"history"'

    def __init__(self, roots: list[str], files: list[FileStat]) -> None:
        super().__init__(roots, files)
        self._start_times = cache(_start_times)

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        session = read_rewritten(source.path)
        title = text_at(session, "title")
        facts.title = None if title in _UNTITLED else title
        facts.cwd, facts.model = path_of(at(session, "workspaceDirectory")), text_at(session, "chatModelTitle")
        facts.created = self._start_times(stamp(os.path.dirname(source.path) + "/sessions.json")).get(source.id)
        answered: set[str | None] = set()
        history = listed_records(session, "history")
        yield from Answers().added_to(converted(history, lambda item: _messages(item, facts, answered), facts))
        if usage := at(session, "usage"):
            prompt = count_at(usage, "promptTokens")
            read, written = (count_at(usage, "promptTokensDetails", k) for k in ("cachedTokens", "cacheWriteTokens"))
            # Only Anthropic reports cache writes, and only it leaves the cache out of the prompt's count.
            uncached = prompt if written or prompt < read else prompt - read
            facts.charge(facts.created, uncached, count_at(usage, "completionTokens"), read, written, context=0)


def _start_times(index: FileStat | None) -> dict[str | None, str | None]:
    entries = objects_at(read_optional(index[0])) if index else []
    return {text_at(entry, "sessionId"): time_at(entry, "dateCreated") for entry in entries}


def _messages(item: Json, facts: Facts, answered: set[str | None]) -> Iterator[Message]:
    message, summary = item["message"], text_at(item, "conversationSummary")
    yield from spoken("thinking", text_at(item, "reasoning", "text"))
    if message["role"] == "thinking":
        yield from spoken("thinking", text_of(message.get("content")))
    elif summary and summary == message.get("content"):
        pass  # the CLI stores its summary as a reply too
    elif message["role"] != "tool" or message.get("toolCallId") not in answered:  # editors store a result twice
        yield from chat_messages(message, cwd=facts.cwd)
    for state in objects_at(item, "toolCallStates"):
        if (outputs := objects_at(state, "output")) or state.get("status") == "canceled":
            call, text = text_at(state, "toolCallId"), text_of([output.get("content") for output in outputs])
            answered.add(call)
            status = state.get("status")
            yield from tool_result(text, call, None, failed=status == "errored", refused=status == "canceled")
    if summary:
        yield Message("system", summary, is_summary=True)
