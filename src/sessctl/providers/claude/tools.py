"""Claude Code's tool calls and their results as messages."""

import os
import re
from functools import lru_cache

from msgspec import Raw

from sessctl.providers.claude.edits import DelegatedEdits, edits_in_result, is_indented_with_tabs
from sessctl.providers.claude.records import Block, Record
from sessctl.providers.model import Facts, Message
from sessctl.providers.phrases import is_refusal
from sessctl.providers.shared.blocks import images_in
from sessctl.providers.shared.calls import any_call, skimmed_call, text_of, tool_call
from sessctl.providers.shared.edits import LazyEdits
from sessctl.providers.shared.lookups import object_at, text_at
from sessctl.providers.shared.plans import keeps_todo_list
from sessctl.providers.shared.results import RunningCommands, answers_of, tool_result
from sessctl.providers.shared.typed import decoded
from sessctl.stores.files import MAX_LINE_BYTES, StoreError, read_text

_SHELLS_AND_EDITORS = frozenset({"Bash", "PowerShell", "Write", "Edit", "MultiEdit", "NotebookEdit"})
_QUESTION, _NEW_TASK = "AskUserQuestion", "TaskCreate"
_STOPPED = ("The user doesn't want to", "[Request interrupted by user")
_BACKGROUND = r"^Command (?:running in|was manually backgrounded|.* moved to the).*?ID: (\w+)"

may_hold_reason = re.compile(rb"said:|feedback:|Reason:").search
"""Of the errors, a skim needs only those in which the person may have said why they refused."""


@lru_cache(256)
def matters_to_a_skim(tool: str | None) -> bool:
    return tool == _QUESTION or keeps_todo_list(tool)


class Tools:
    """Pairs calls with their results."""

    def __init__(self, path: str, facts: Facts) -> None:
        self._path, self._facts = path, facts
        self.awaited: dict[str | None, str] = {}
        """The tools of the calls whose results even a skim needs: the person's answer, or the number of a to-do."""
        self.delegated = DelegatedEdits(path)
        self._editing: dict[str | None, str] = {}
        """The file of each edit that waits for its result."""
        self._reading: dict[str | None, str] = {}
        """The same for each `Read`."""
        self._tabbed: set[str] = set()
        """The files that were seen to be indented with tabs, which a stored diff does not tell."""
        self._running = RunningCommands(_BACKGROUND)

    def call(self, block: Block, time: str | None, turn: int, cwd: str | None) -> Message:
        name = block.name or "tool"
        if name in (_QUESTION, _NEW_TASK):
            self.awaited[block.id] = name
        if isinstance(block.input, Raw):  # as a skim leaves it
            return skimmed_call(name, decoded(block.input), block.id, time, turn)
        if name == "Read":
            self._reading[block.id] = text_at(block.input, "file_path") or ""
        if name in _SHELLS_AND_EDITORS:
            call = any_call(name, block.input, block.id, time, cwd, turn)
            if call.files:
                self._editing[block.id] = call.files[0]
        else:
            call = tool_call(name, block.input, block.id, time, turn)
        self._running.see_call(call)
        return call

    def result(self, record: Record[Block], block: Block, turn: int) -> list[Message]:
        """The output, and after it whatever the person typed into it."""
        call, is_error, time = block.tool_use_id, bool(block.is_error), record.timestamp
        text = text_of(decoded(block.content))
        if text.startswith("<persisted-output>"):
            text = self._saved_output(text)
        path, awaited = self._editing.pop(call, None), self.awaited.pop(call, None)
        is_answer = awaited == _QUESTION
        is_stopped = is_error and text.startswith(_STOPPED)
        # An edit that was stopped was not written. A command may have run in part.
        refused = (is_error and is_refusal(text)) or (bool(path) if is_stopped else bool(record.tool_denial_kind))
        failed = is_error and not is_stopped
        output, *typed = tool_result(text, call, time, turn, failed=failed, refused=refused, is_answer=is_answer)
        if is_answer and (answers := _stored_answers(record.tool_use_result)):
            typed = [Message("user", answers, time, turn, call)]
        if isinstance(block.content, Raw):  # as a skim leaves it
            return [output, *typed] if awaited == _NEW_TASK else typed
        if path:
            output.edits = LazyEdits(edits_in_result, (path, record.tool_use_result.copy(), path in self._tabbed))
        elif (read := self._reading.pop(call, None)) and is_indented_with_tabs(text):
            self._tabbed.add(read)
        if call in self.delegated.waiting:
            self.delegated.give(output)
        output.images = images_in(block.content)
        self._running.see_output(call, text)
        return [output, *typed]

    def _saved_output(self, preview: str) -> str:
        """The whole of a large output. Only the session's own folder is opened, whatever the text names."""
        name = preview[:5000].partition("saved to: ")[2].partition("\n")[0].replace("\\", "/").rpartition("/")[2]
        folder = self._path.removesuffix(".jsonl").partition("/subagents/")[0]
        path = f"{folder}/tool-results/{name}"
        try:
            is_own = name.endswith(".txt") and os.path.isfile(path) and not os.path.islink(path)
            return read_text(path, MAX_LINE_BYTES) if is_own else preview
        except (OSError, StoreError):
            self._facts.skipped_lines += 1
            return preview


def _stored_answers(stored: Raw) -> str:
    """The answers to `AskUserQuestion` in a record's `toolUseResult`, and the notes on them."""
    result = decoded(stored)
    notes = [text_at(annotation, "notes") for annotation in object_at(result, "annotations").values()]
    answers = answers_of(result) if isinstance(result, dict) else None
    return "\n".join(filter(None, (answers, *notes, text_at(result, "response"))))
