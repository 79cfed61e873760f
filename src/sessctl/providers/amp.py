"""Amp: a JSON document for each thread."""

from collections.abc import Iterator

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.shared.blocks import chat_messages
from sessctl.providers.shared.editors import path_of
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.records import converted, listed_records, read_rewritten
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.jsonl import Json

_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class Amp(FilePerSession):
    transcript = r"/(T-[^/]+)\.json"
    signature = rb'"id":\s*"T-[0-9a-f]{8}-'

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        thread = read_rewritten(source.path)
        facts.title, facts.created = text_at(thread, "title"), time_at(thread, "created")
        facts.archived = at(thread, "archived") is True
        for tree in objects_at(thread, "env", "initial", "trees")[:1]:
            facts.cwd = path_of(tree.get("uri"))
            facts.on_branch((text_at(tree, "repository", "ref") or "").removeprefix("refs/heads/"))
        edits: set[str | None] = set()
        return converted(listed_records(thread, "messages"), lambda message: _messages(message, facts, edits), facts)


def _messages(message: Json, facts: Facts, edits: set[str | None]) -> Iterator[Message]:
    """`edits` gathers the ids of the calls that change files."""
    time = time_at(message, "meta", "sentAt") or time_at(message, "usage", "timestamp")
    if usage := message.get("usage"):
        facts.model = text_at(usage, "model") or facts.model
        facts.charge(time, *counts_in(usage, _TOKENS))
    if at(message, "source", "type") == "course-correction":  # written by a second model
        message["role"] = "system"
    runs = {text_at(block, "toolUseID"): _unpack_run(block) for block in objects_at(message, "content")}
    for block in objects_at(message, "content"):
        if summary := text_at(block, "summary", "summary"):
            yield Message("system", summary, time, is_summary=True)
    for said in chat_messages(message, time, facts.cwd):
        status = runs.get(said.call) if said.role == "output" else None
        said.refused |= status == "rejected-by-user" or (status == "cancelled" and said.call in edits)
        if said.files:
            edits.add(said.call)
        if status != "blocked-on-user":
            yield said


def _unpack_run(block: Json) -> str | None:
    """Give a result the fields that it has in Anthropic's shape. Returns its status."""
    if run := object_at(block, "run"):
        block["content"] = run.get("result") or run.get("error") or run.get("reason")
        block["is_error"] = run.get("status") == "error" or at(run, "result", "exitCode")
    return text_at(run, "status")
