"""Vibe 3's store: a folder for each session, with a snapshot of what the screen shows and a journal of later changes.

`CURRENT` names a generation. That one's manifest lists the chunks that hold the entries, and names the journal.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.provider import MALFORMED, Provider
from sessctl.providers.shared.blocks import chat_messages, spoken
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.edits import LazyEdits, from_arguments
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at, time_at
from sessctl.providers.shared.records import converted, read_optional
from sessctl.providers.shared.results import answers_of, is_question, tool_result
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.providers.vibe.messages import describe
from sessctl.stores.files import StoreBusyError, StoreError
from sessctl.stores.jsonl import Json, read_json, read_objects

_FORMAT = "mistral.vibe.unified-session-store/v1"
_TOKENS = ("inputTokens", "outputTokens", "cachedInputTokens")
_DISCARDED = 1
_STATUSES = {"running": "working", "idle": "idle"}


class Unified(Provider):
    def sources(self) -> Iterator[Source]:
        folders = defaultdict(list)
        for file in sorted(self.files):  # `CURRENT` comes first
            folders[os.path.dirname(file[0]).removesuffix("/journal")].append(file)
        for folder, files in folders.items():
            if files[0][0] == f"{folder}/CURRENT":
                yield Source(os.path.basename(folder), files[0][0], files)

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        folder = os.path.dirname(source.path)
        describe(read_optional(f"{folder}/meta.json"), facts)
        screen = _Screen(folder)
        session, runtime = at(screen.state, "session"), read_optional(f"{screen.generation}/runtime-state.json")
        facts.cwd = facts.cwd or text_at(runtime, "session_metadata", "cwd")
        facts.model = facts.model or text_at(runtime, "session_metadata", "active_model")
        facts.title = facts.title or text_at(session, "title")
        facts.status = _STATUSES.get(text_at(session, "status", "type") or "", "")
        facts.rewound, facts.skipped_lines = {_DISCARDED}, screen.skipped
        imported = text_at(runtime, "import_provenance", "source", "session_id")  # resuming an older layout copies it
        if parent := text_at(session, "parentSessionId") or imported:
            facts.kind, facts.parent = "subagent" if at(runtime, "identity", "kind") == "subagent" else "fork", parent
        input, output, cached = counts_in(at(session, "tokenUsage"), _TOKENS)
        if input or output:
            facts.charge(time_at(session, "updatedAt"), *cache_apart(input, output, cached), context=0)
        return converted(screen.entries, lambda entry: _messages(entry, facts), facts)

    def raw(self, source: Source) -> Iterator[bytes]:
        entries = _Screen(os.path.dirname(source.path)).entries
        return (orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE) for entry in entries)


class _Screen:
    """The current snapshot, with the journal applied."""

    def __init__(self, folder: str) -> None:
        current = read_json(f"{folder}/CURRENT")
        if at(current, "store_format") != _FORMAT:
            raise StoreError("unknown layout: it is of a later format")
        self.entries: list[Any] = []
        self.skipped = 0
        try:
            self.generation = f"{folder}/generations/{_name(current['generation'])}"
            manifest = read_json(f"{self.generation}/manifest.json")
            journal = f"{folder}/journal/{manifest['snapshot_sequence'] + 1:016}.jsonl"
            self._start_from(read_json(f"{self.generation}/projection-state.json")["snapshot"])
            for chunk in manifest["projection_state"].get("chunks") or ():
                self.entries += read_json(f"{folder}/chunks/{_name(chunk)}.json")
        except FileNotFoundError as error:
            raise StoreBusyError("a file of its snapshot is missing; Vibe may be replacing it") from error
        except (TypeError, LookupError, AttributeError) as error:
            raise StoreError("unknown layout: its snapshot is damaged") from error
        with suppress(FileNotFoundError):
            for record in read_objects(journal):
                try:
                    self._replay(record)
                except MALFORMED:
                    self.skipped += 1

    def _start_from(self, state: Json) -> None:
        self.state, self.entries = state, list(state["history"]["entries"])

    def _replay(self, record: Json) -> None:
        if record.get("type") == "projection_advanced":
            self._start_from(record["payload"]["snapshot"])
        for change in objects_at(record, "payload", "delta"):
            if change["op"] == "append_entry":
                self.entries.append(change["entry"])
            elif change["op"] == "replace_entry":
                self.entries[self._position(change["id"])] = change["entry"]
            elif change["op"] == "remove_entry":
                del self.entries[self._position(change["id"])]
            elif change["op"] == "set_history_entries":
                self.entries = list(change["entries"])
            else:
                self.state = change["state"]

    def _position(self, id: str) -> int:
        """From the end, where changes happen."""
        for position in reversed(range(len(self.entries))):
            if at(self.entries[position], "id") == id:
                return position
        raise LookupError(id)


def _name(part: str) -> str:
    if not re.fullmatch(r"[0-9a-f]+", part):
        raise StoreError("it names a file outside its snapshot")
    return part


def _messages(entry: Json, facts: Facts) -> Iterator[Message]:
    kind, time = entry["type"], time_at(entry, "createdAt")
    turn = _DISCARDED if at(entry, "outcome", "type") == "discarded" else 0
    is_imported = entry.get("turnId") is None
    facts.inheriting = facts.kind == "fork" and is_imported
    if kind == "message":
        is_injected = entry["role"] == "user" and entry.get("source") == "harness" and not is_imported
        role = "system" if is_injected and facts.kind != "subagent" else entry["role"]
        yield from chat_messages({"role": role, "content": entry["content"]}, time, facts.cwd, turn)
    elif kind == "reasoning":
        yield from spoken("thinking", entry.get("text"), time, turn)
    elif kind == "effect":
        yield from _call(entry, time, facts.cwd)
    elif kind == "checkpoint" and (summary := text_at(entry, "details", "summary")):
        yield Message("system", summary, time, is_summary=True)
    elif kind in ("checkpoint", "notice"):
        yield from spoken("system", entry.get("message"), time)
    elif kind != "callback":
        raise ValueError("an entry of an unknown type")


def _call(entry: Json, time: str | None, cwd: str | None) -> Iterator[Message]:
    name = (text_at(entry, "detail", "toolName") or "").removeprefix("file_system.")
    id, arguments, state = text_at(entry, "id"), at(entry, "detail", "input"), object_at(entry, "state")
    call = any_call(name, arguments, id, time, cwd)
    if call.files and (blocks := objects_at(arguments, "content")):
        call.edits = LazyEdits(from_arguments, (call.files[0], name, {"edits": blocks}))
    yield call
    if state.get("status") in ("pending", "running", "blocked"):
        return
    result = at(state, "output", "structured_content")
    printed = "".join(text_at(result, stream) or "" for stream in ("stdout", "stderr"))
    text = text_at(state, "error", "message") or text_at(state, "reason") or text_at(state, "outputText") or printed
    is_denied = at(state, "error", "code") == "tool_denied"
    refused = is_denied or state.get("status") == "skipped" or state.get("decision") == "skip"
    yield from tool_result(
        text or text_of(at(state, "output", "content")) or text_of(result),
        id,
        time_at(entry, "updatedAt"),
        failed=state.get("status") == "failed" or bool(at(result, "returncode")),
        refused=refused,
        is_answer=is_question(name),
        typed=answers_of(result) if result and is_question(name) else None,
    )
