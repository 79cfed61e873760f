"""Auggie: a JSON document for each session, with an exchange for each request to the model."""

from collections.abc import Iterator

from sessctl.base.path_names import absolute
from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.shared.blocks import spoken
from sessctl.providers.shared.calls import any_call, first_text
from sessctl.providers.shared.edits import NO_FILE, unified
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.prompts import Parts, marked, split_prompt
from sessctl.providers.shared.records import converted, listed_records, read_rewritten
from sessctl.providers.shared.results import Answers, tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json

_TOOL_USE = 5  # the node that announces a call has a `tool_use` too
_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Auggie(FilePerSession):
    transcript = r"/sessions/(?![^/]*-backup\d+\.json)([^/]+)\.json"
    signature = rb'(?s)\A\{\s*"sessionId":.{0,300}"chatHistory":'

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        session = read_rewritten(source.path)
        history = listed_records(session, "chatHistory")
        facts.cwd, facts.model = next(_folders(history), None), text_at(session, "agentState", "modelId")
        id = text_at(session, "sessionId")
        subagents = {f"{number}-{id}": each for number, each in enumerate(objects_at(session, "subAgents"), 1)}
        if source.part:
            subagent = subagents[source.part]
            facts.model = text_at(subagent, "model") or facts.model
            history = listed_records(subagent, "chatHistory")
        else:
            facts.name, facts.title = text_at(session, "customTitle"), text_at(session, "title")
            facts.created, facts.updated = time_at(session, "created"), time_at(session, "modified")
            facts.parts += subagents
            if parent := text_at(session, "parentConversationId"):
                facts.kind, facts.parent = "subagent", parent
        return Answers().added_to(converted(history, lambda entry: _messages(entry, facts), facts))


def _folders(history: list[Json]) -> Iterator[str]:
    for entry in history:
        for node in objects_at(entry, "exchange", "request_nodes"):
            for folder in objects_at(node, "ide_state_node", "workspace_folders"):
                yield from filter(None, [first_text(folder, "repository_root", "folder_root")])


def _messages(entry: Json, facts: Facts) -> Iterator[Message]:
    exchange, time = entry["exchange"], time_at(entry, "finishedAt")
    request, response = objects_at(exchange, "request_nodes"), objects_at(exchange, "response_nodes")
    summary = "".join(text_at(node, "history_summary_node", "summary_text") or "" for node in request)
    if entry.get("isHistorySummary"):  # its other nodes repeat earlier exchanges
        yield Message("system", summary or exchange["request_message"], time, is_summary=True)
        return
    if summary:
        yield Message("system", summary, time, is_summary=True)
    yield from _request(exchange, request, time)
    facts.model = text_at(exchange, "model_id") or facts.model
    for node in response:
        yield from spoken("thinking", first_text(object_at(node, "thinking"), "content", "summary"), time)
    yield from spoken("assistant", exchange.get("response_text"), time)
    for use in (node["tool_use"] for node in response if node.get("type") == _TOOL_USE):
        yield _call(use, time, facts.cwd)
    for usage in [node["token_usage"] for node in response if node.get("token_usage")][-1:]:
        facts.charge(time, *counts_in(usage, _TOKENS))


def _request(exchange: Json, nodes: list[Json], time: str | None) -> Iterator[Message]:
    for result in filter(None, (object_at(node, "tool_result_node") for node in nodes)):
        output, call = text_at(result, "content") or "", text_at(result, "tool_use_id")
        yield from tool_result(output, call, time, failed=bool(result.get("is_error")))
    texts = list(filter(None, (text_at(node, "text_node", "content") for node in nodes)))
    parts: Parts = []
    for text in texts or [text_at(exchange, "request_message") or ""]:
        parts += [("system", text)] if text.lstrip().startswith("<supervisor>") else split_prompt(text)
    images = [node["image_node"] for node in nodes if node.get("image_node")]
    for role, text in marked(parts, images):
        yield Message(role, text, time, images=images if role == "user" else ())


def _call(use: Json, time: str | None, cwd: str | None) -> Message:
    call = any_call(use.get("tool_name"), use.get("input_json"), text_at(use, "tool_use_id"), time, cwd)
    if call.name == "remove-files" and isinstance(paths := at(call.input, "file_paths"), list):
        call.files = tuple(absolute(path, cwd) for path in paths)
        call.edits = [unified(path, NO_FILE, "") for path in call.files]
    return call
