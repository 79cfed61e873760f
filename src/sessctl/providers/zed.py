"""The threads of Zed's own agent: a row each, with all its messages in one JSON document and no times."""

import os
import re
from collections.abc import Iterator
from typing import Any

from sessctl.base.path_names import absolute
from sessctl.base.times import to_utc
from sessctl.providers.model import Facts, Source
from sessctl.providers.provider import LineReader
from sessctl.providers.shared.calls import any_call, first_text, text_of, tool_call
from sessctl.providers.shared.databases import DatabaseProvider, require, table_rows
from sessctl.providers.shared.edits import stored_diff
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at
from sessctl.providers.shared.records import listed_records, say_prompt, say_summary
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.compression import zstd
from sessctl.stores.files import MAX_DOCUMENT_BYTES, StoreError
from sessctl.stores.jsonl import Json, parse_json
from sessctl.stores.sqlite import Database, Row

_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_EDITORS = ("edit_file", "streaming_edit_file", "write_file", "create_file", "find_replace_file", "delete_path")
_EXIT_CODE = re.compile(r'(?s)Command (?:".*?" )?failed with exit code')
_SANDBOX_DENIED = "Command cancelled: user denied"
_PLACEHOLDERS = ("New Thread", "New Agent Thread")


class ZedReader(LineReader[Json]):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.folders: list[str] = []
        self.calls: dict[str | None, tuple[str | None, tuple[str, ...]]] = {}
        """The command and the files of each call that waits for its result."""

    def feed(self, record: Json) -> None:
        if "table" in record:
            self._thread(record)
        elif "User" in record:
            self._prompt(record["User"]["content"])
        elif "Agent" in record:
            self._reply(record["Agent"])
        elif "Compaction" in record:
            say_summary(self, text_at(record, "Compaction", "Summary"))
        else:
            self._first_generation(record)

    def _thread(self, row: Json) -> None:
        facts, thread = self.facts, row["data"]
        facts.title = None if row["summary"] in _PLACEHOLDERS else row["summary"]
        facts.created, facts.updated = to_utc(row.get("created_at")), to_utc(row["updated_at"])
        facts.model = text_at(thread, "model", "model")
        if parent := row.get("parent_id"):
            facts.kind, facts.parent = "subagent", parent
        worktrees = objects_at(thread, "initial_project_snapshot", "worktree_snapshots")
        folders = [text_at(tree, "worktree_path") for tree in worktrees] + (row.get("folder_paths") or "").split("\n")
        self.folders = list(filter(None, folders))
        facts.cwd = next(iter(self.folders), None)
        facts.on_branch(text_at(worktrees[0], "git_state", "current_branch") if worktrees else None)
        # Some versions keep no total, but only the last request of each turn.
        total, requests = object_at(thread, "cumulative_token_usage"), thread.get("request_token_usage") or []
        for usage in [total] if any(total.values()) else requests.values() if isinstance(requests, dict) else requests:
            input, output, read, written = counts_in(usage, _TOKENS)
            facts.charge(facts.updated, input, output, read, written, context=0 if usage is total else None)

    def _prompt(self, content: list[Json]) -> None:
        attached = [text_at(part, "Mention", "content") for part in content]
        self.say("system", "\n".join(filter(None, attached)))
        typed = "".join(
            _mention(part["Mention"]["uri"]) if "Mention" in part else part.get("Text", "") for part in content
        )
        say_prompt(self, typed, [part["Image"] for part in content if "Image" in part])

    def _reply(self, message: Json) -> None:
        results = object_at(message, "tool_results")
        for part in message["content"]:
            self.say("assistant", part.get("Text"))
            self.say("thinking", text_at(part, "Thinking", "text"))
            if use := part.get("ToolUse"):
                self._call(use)
        for result in results.values():
            self._result(result)

    def _first_generation(self, message: Json) -> None:
        self.say("system", message.get("context"))
        for segment in message.get("segments", [message]):
            if segment.get("type") == "thinking":
                self.say("thinking", segment["text"])
            elif message["role"] == "user" and not message.get("is_hidden"):
                say_prompt(self, segment.get("text", ""))
            else:
                self.say("assistant" if message["role"] == "assistant" else "system", segment.get("text"))
        for use in objects_at(message, "tool_uses"):
            self._call(use)
        for result in objects_at(message, "tool_results"):
            self._result(result)

    def _call(self, use: Json) -> None:
        name, id, arguments = use["name"], use.get("id"), use.get("input")
        if isinstance(arguments, dict) and arguments.keys() == {"type", "value"}:
            arguments = arguments["value"]
        if name in _EDITORS and (path := text_at(arguments, "path")):
            call = tool_call(name, arguments, id, None, files=(self._absolute(path),))
        else:
            call = any_call(name, arguments, id, None, self.facts.cwd)
        self.calls[id] = call.command, call.files
        self.out.append(call)

    def _result(self, result: Json) -> None:
        id, content = result.get("tool_use_id"), result.get("content")
        parts = content if isinstance(content, list) else [content]
        text = text_of([first_text(part, "Text", "text") if isinstance(part, dict) else part for part in parts])
        command, files = self.calls.pop(id, (None, ()))
        failed = bool(result.get("is_error") or (command and _EXIT_CODE.match(text[: len(command) + 50])))
        refused = bool(command) and text.startswith(_SANDBOX_DENIED)
        output, *typed = tool_result(text, id, None, failed=failed, refused=refused)
        output.edits = stored_diff(files, at(result, "output", "diff"))
        output.images = [image for part in parts if (image := at(part, "Image"))]
        self.out += [output, *typed]

    def _absolute(self, path: str) -> str:
        """A path begins with the name of one of the project's folders."""
        name, _, rest = path.partition("/")
        folder = next((folder for folder in self.folders if os.path.basename(folder) == name), None)
        return absolute(rest, folder) if folder and rest else absolute(path, self.facts.cwd)


def _mention(uri: Any) -> str:
    """What stands in a prompt for the file, symbol or page that was attached at that place."""
    kind, about = next(iter(uri.items())) if isinstance(uri, dict) else (uri, None)
    return "@" + (text_at(about, "name") or text_at(about, "abs_path") or text_at(about, "url") or kind)


class Zed(DatabaseProvider):
    record_reader = ZedReader

    def states(self, database: Database) -> list[Row]:
        require(database, "threads", "id", "summary", "updated_at", "data_type", "data")
        return database.rows("SELECT id, updated_at, summary, length(data) FROM threads")

    def rows(self, database: Database, id: str) -> Iterator[Json]:
        for row in table_rows(database, "threads", "id = ?", id):
            thread = parse_json(_unpacked(row["data"]) if row["data_type"] == "zstd" else row["data"])
            messages = listed_records(thread, "messages")
            yield row | {"data": {key: value for key, value in thread.items() if key != "messages"}}
            yield from (message for message in messages if message != "Resume")


def _unpacked(data: bytes) -> bytes:
    decompressor = zstd.ZstdDecompressor()
    try:
        thread: bytes = decompressor.decompress(data, MAX_DOCUMENT_BYTES)
    except (zstd.ZstdError, TypeError) as error:
        raise StoreError(f"a thread has damaged zstd data: {error}") from error
    if not decompressor.eof:
        raise StoreError(f"a thread is cut short, or larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB")
    return thread
