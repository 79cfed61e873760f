"""Vibe before version 3: a folder for each session, with messages in OpenAI's shape and no times."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sessctl.providers.model import Facts, Source
from sessctl.providers.shared.blocks import chat_messages
from sessctl.providers.shared.calls import text_of
from sessctl.providers.shared.lookups import at, objects_at, text_at, time_at
from sessctl.providers.shared.per_file import FilePerSession, SidecarReader, head_of
from sessctl.providers.shared.records import say_prompt
from sessctl.providers.shared.results import answers_of, is_question, tool_result
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.stores.jsonl import Json

_TOKENS = ("session_prompt_tokens", "session_completion_tokens", "session_cached_tokens")


def describe(about: Any, facts: Facts) -> None:
    """From `meta.json`, which every version writes."""
    facts.cwd = text_at(about, "environment", "working_directory")
    facts.created, facts.updated = time_at(about, "start_time"), time_at(about, "end_time")
    facts.model = text_at(about, "config", "model_name") or text_at(about, "config", "active_model")
    facts.title, facts.archived = text_at(about, "title"), bool(at(about, "archived_at"))
    facts.name = facts.title if at(about, "title_source") == "manual" else None
    facts.on_branch(text_at(about, "git_branch"))


class VibeReader(SidecarReader):
    def describe(self, about: Any) -> None:
        facts = self.facts
        describe(about, facts)
        if within := re.search(r"(.*_[0-9a-f]{8})/agents/[^/]+/[^/]+$", self.source.path):
            facts.kind, facts.parent = "subagent", _id_of(within[1])
        elif parent := text_at(about, "parent_session_id"):
            facts.kind, facts.parent = "fork", parent

    def total(self, about: Any) -> None:
        if stats := at(about, "stats"):
            self.facts.charge(self.facts.updated, *cache_apart(*counts_in(stats, _TOKENS)), context=0)

    def feed(self, record: Json) -> None:
        if record["role"] == "user" and record.get("injected"):
            record["role"] = "system"
        text = text_of(record.get("content"))
        if record["role"] == "tool":
            failed = text.startswith(("<tool_error>", "<user_cancellation>"))
            typed = _answers_in(text) if is_question(record.get("name")) else None
            self.out += tool_result(text, text_at(record, "tool_call_id"), None, failed=failed, typed=typed)
        elif record["role"] == "user":
            say_prompt(self, text, objects_at(record, "images"))
        else:
            self.out += list(chat_messages(record, cwd=self.facts.cwd))


def _answers_in(result: str) -> str | None:
    """Each field of a result is a line, with its value as Python prints it."""
    with suppress(ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
        if listed := re.search(r"(?m)^answers: (\[.*\])$", result):
            return answers_of({"answers": ast.literal_eval(listed[1])})
    return None


class MessageFiles(FilePerSession):
    known_types = "user assistant tool system"
    transcript = r"/([^/]+)/messages\.jsonl"
    beside = ("meta.json",)
    signature = rb'\A\{"role":\s*"\w+",[^\n]*"injected":'
    lines = VibeReader

    def sources(self) -> Iterator[Source]:
        for source in super().sources():
            source.id = _id_of(os.path.dirname(source.path))
            yield source


def _id_of(folder: str) -> str:
    """The folder's name ends in the id's first digits. `meta.json` is large, and opens with the whole id."""
    try:
        named = re.search(rb'"session_id":\s*"([\w-]+)"', head_of(f"{folder}/meta.json"))
    except OSError:
        named = None
    return named[1].decode() if named else os.path.basename(folder).rpartition("_")[2]
