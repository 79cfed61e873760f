"""The diff that Claude Code stores with the result of an edit, and the edits of subagents that left no file."""

import os
import re
from collections.abc import Iterator
from itertools import chain

from msgspec import Raw

from sessctl.providers.claude.records import DECODER, Body, Progress
from sessctl.providers.model import Edit, Message
from sessctl.providers.shared.calls import any_call
from sessctl.providers.shared.edits import NO_FILE, LazyEdits, prefer, unified, whole_file
from sessctl.providers.shared.typed import decoded


class DelegatedEdits:
    """Early 2.1 versions copy a subagent's records into `progress` records of its parent.

    Where the subagent's own file is missing, its edits count as those of the call that started it.
    """

    def __init__(self, path: str) -> None:
        self._folder = path.removesuffix(".jsonl") + "/subagents"
        self.waiting: dict[str | None, dict[str | None, Message]] = {}
        """By the call that started a subagent, its editing calls by their ids."""

    def see(self, parent_call: str | None, progress: Progress, cwd: str | None) -> None:
        record = DECODER.decode(bytes(progress.message))
        blocks = record.message.content if isinstance(record.message, Body) else None
        for block in blocks if isinstance(blocks, list) else ():
            if block.type == "tool_use":
                call = any_call(block.name, block.input, block.id, None, cwd)
                if call.files and not os.path.exists(f"{self._folder}/agent-{progress.agent_id}.jsonl"):
                    self.waiting.setdefault(parent_call, {})[block.id] = call
            elif block.tool_use_id in (calls := self.waiting.get(parent_call, {})):
                call = calls[block.tool_use_id]
                prefer(call, LazyEdits(edits_in_result, (call.files[0], record.tool_use_result)))
                if block.is_error:
                    del calls[block.tool_use_id]

    def give(self, output: Message) -> None:
        calls = self.waiting.pop(output.call).values()
        output.files = tuple(dict.fromkeys(call.files[0] for call in calls))
        output.edits = LazyEdits(chain, tuple(call.edits for call in calls))


def is_indented_with_tabs(listing: str) -> bool:
    """Of a file as `Read` lists it, with a tab or an arrow after each line's number."""
    start = listing[:8000]
    return start.count("\t\t") + start.count("→\t") > start.count("\t  ") + start.count("→  ")


def edits_in_result(path: str, stored: Raw, was_read_with_tabs: bool = False) -> Iterator[Edit]:
    """`stored` is a record's `toolUseResult`. The file's earlier text is in it only if that was short."""
    result = decoded(stored)
    before, old, new = result.get("originalFile"), result.get("oldString"), result.get("newString")
    if result.get("type") == "create":
        yield whole_file(path, "", result["content"])
    elif before and result.get("content"):
        yield whole_file(path, before, result["content"])
    elif before and old and new and old in before:
        yield whole_file(path, before, before.replace(old, new, -1 if result.get("replaceAll") else 1))
    elif hunks := result.get("structuredPatch"):
        has_tabs = was_read_with_tabs or re.search(
            r"(?m)^\t", "\n".join(filter(None, (before, old, new, result.get("content"))))
        )
        lines = []
        for hunk in hunks:
            lines.append("@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk))
            lines += map(_with_tabs, hunk["lines"]) if has_tabs else hunk["lines"]
        yield unified(NO_FILE if old == "" and not before else path, path, "\n".join(lines))


def _with_tabs(line: str) -> str:
    """The client turns each tab of an indentation into two spaces."""
    return line[:1] + re.sub(r"^(?:  )+", lambda spaces: "\t" * (len(spaces[0]) // 2), line[1:])
