"""The rows of an OpenCode session as messages and facts."""

import re

from sessctl.base.times import to_utc
from sessctl.providers.model import Facts, Role, Source
from sessctl.providers.phrases import is_refusal
from sessctl.providers.provider import LineReader
from sessctl.providers.shared.calls import any_call, text_of, unpacked
from sessctl.providers.shared.edits import prefer, stored_diff
from sessctl.providers.shared.lookups import at, count_at, object_at, objects_at, text_at
from sessctl.providers.shared.records import say_prompt, say_summary
from sessctl.providers.shared.results import is_question, tool_result
from sessctl.stores.jsonl import Json, parse_json

_PLACEHOLDER = re.compile(r"(New|Child) session - \d{4}-\S+Z( \(fork #\d+\))?")
_ADDED_BEFORE = re.compile(
    r"(?:You are a subagent spawned by another session\.\n|\[Attachment unavailable after migration: .*\]\n*)*"
)
_ATTACHED = '\n\n<file name="'
_QUOTED = re.compile(r'"((?>[^"\\ ]|\\.)*+ (?>[^"\\]|\\.)*+)"', re.DOTALL)
_BY_THE_PERSON = "The following tool was executed by the user"
_STOPPED = ("Tool execution aborted", "Tool execution interrupted")
_UNDONE = 1


class OpenCodeReader(LineReader[Json]):
    """Version 2 has a row for each message. Version 1 has one for each message, followed by its parts."""

    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.began = ""
        self.undone_from: str | None = None
        self.role: Role = "system"
        self.typed: list[str] = []
        self.images: list[Json] = []
        self.is_own_command = False

    def feed(self, row: Json) -> None:
        table = row["table"]
        if table in ("session", "session_v2"):
            return self._session(row)
        if table != "part":
            self._end_prompt()
        data = row["data"] if isinstance(row["data"], dict) else {**parse_json(row["data"])}
        if table == "part":
            return self._part(data)
        self._begin(row, data)
        return self._first_generation(data) if table == "message" else self._second_generation(row["type"], data)

    def finish(self) -> None:
        self._end_prompt()

    def _session(self, row: Json) -> None:
        facts, title = self.facts, row.get("title")
        facts.cwd, facts.archived = row.get("directory"), bool(row.get("time_archived"))
        facts.title = None if _PLACEHOLDER.fullmatch(title or "") else title
        facts.created, facts.updated = to_utc(row.get("time_created")), to_utc(row.get("time_updated"))
        self.began = facts.created or ""
        if parent := row.get("parent_id"):
            facts.kind, facts.parent = "subagent", parent
        elif parent := row.get("fork_session_id"):
            facts.kind, facts.parent = "fork", parent
        if revert := row.get("revert"):  # what /undo took back stays until the next prompt
            self.undone_from, facts.rewound = unpacked(revert)["messageID"], {_UNDONE}

    def _begin(self, row: Json, data: Json) -> None:
        facts, model = self.facts, data.get("model")
        self.time = to_utc(row.get("time_created") or at(data, "time", "created"))
        if row["id"] == self.undone_from:
            self.turn = _UNDONE
        facts.inheriting = bool(self.time and self.time < self.began)  # the only sign of a fork in version 1
        if facts.inheriting and facts.kind == "main":
            facts.kind = "fork"
        facts.model = data.get("modelID") or (isinstance(model, dict) and model.get("id")) or facts.model
        if tokens := object_at(data, "tokens"):
            self._charge(tokens)

    def _charge(self, tokens: Json) -> None:
        cache, input = tokens.get("cache"), count_at(tokens, "input")
        read, written, output = count_at(cache, "read"), count_at(cache, "write"), count_at(tokens, "output")
        # Whether `output` includes the reasoning depends on the version; the total tells.
        if count_at(tokens, "total") != input + read + written + output:
            output += count_at(tokens, "reasoning")
        if input or output or read or written:
            self.facts.charge(self.time, input, output, read, written)

    def _first_generation(self, message: Json) -> None:
        if message["role"] == "user":
            self.role, self.is_own_command = "user", False
        else:
            self.role = "system" if message.get("summary") is True else "assistant"

    def _second_generation(self, kind: str, message: Json) -> None:
        if kind == "user":
            self.typed.append(text_of(message.get("text")))
            self.images = list(filter(_is_image, objects_at(message, "files")))
            self.is_own_command = False
            self._end_prompt()
        elif kind == "assistant":
            self.role = "assistant"
            for part in objects_at(message, "content"):
                self._part(part)
        elif kind == "shell":
            output = message.get("output")
            self._own_command(message["command"], output.get("output") if isinstance(output, dict) else output)
        elif kind == "compaction":
            say_summary(self, message.get("summary"))
        elif kind == "synthetic":
            self.is_own_command = message.get("text") == _BY_THE_PERSON
            self.say("system", message.get("text"))

    def _part(self, part: Json) -> None:
        kind, text = part.get("type"), part.get("text")
        if kind == "tool":
            self._tool(part)
        elif kind == "reasoning":
            self.say("thinking", text)
        elif kind == "text" and (part.get("synthetic") or part.get("ignored")):
            self.is_own_command |= text == _BY_THE_PERSON
            self.say("system", text)
        elif self.role == "system":
            say_summary(self, text)
        elif self.role == "assistant":
            self.say("assistant", text)
        elif kind in ("text", "subtask"):
            self.typed.append(text_of(text or part.get("prompt")))
        elif kind == "file" and _is_image(part):
            self.typed.append("")
            self.images.append(part)

    def _tool(self, part: Json) -> None:
        state, call = object_at(part, "state"), part.get("callID") or part.get("id")
        request = any_call(
            part.get("tool") or part.get("name"), state.get("input"), call, self.time, self.facts.cwd, self.turn
        )
        error = state.get("error")
        text = text_of(state.get("output") or state.get("content"))
        why = text_of(error.get("message") if isinstance(error, dict) else error)
        if self.is_own_command and request.command:
            self.is_own_command = False
            return self._own_command(request.command, text)
        self.out.append(request)
        if state.get("status") == "error":
            request.files, request.edits = (), ()
        elif request.files:
            prefer(request, stored_diff(request.files, _diff_in(state.get("metadata"))))
        if state.get("status") in ("completed", "error"):
            is_error = state["status"] == "error"
            failed = bool(at(state, "metadata", "exit")) or request.name == "invalid"  # no such tool, or bad arguments
            failed |= is_error and not why.removeprefix("Error: ").startswith(_STOPPED)
            text, is_answer = "\n".join(filter(None, (text, why))), is_question(request.name)
            refused = is_error and is_refusal(why)
            result = tool_result(text, call, self.time, self.turn, failed=failed, refused=refused, is_answer=is_answer)
            result[0].images = objects_at(state, "attachments")
            self.out += result
        return None

    def _own_command(self, command: str, output: str | None) -> None:
        self.say("system", f"!{command}")
        self.say("output", output)

    def _end_prompt(self) -> None:
        if not self.typed:
            return
        text, self.typed = "\n".join(filter(None, self.typed)), []
        text = _ADDED_BEFORE.sub("", text, count=1)
        text, mark, attached = text.partition(_ATTACHED) if text.endswith("</file>") else (text, "", "")
        if quoted := _QUOTED.fullmatch(text.rstrip("\n")):  # as `opencode run` stores an argument with a space
            text = quoted[1].replace('\\"', '"')
        say_prompt(self, text.rstrip("\n"), self.images)
        self.images = []
        self.say("system", (mark + attached).lstrip())


def _diff_in(metadata: object) -> str | None:
    files = objects_at(metadata, "files")
    return text_at(files[0], "patch") if files else text_at(metadata, "filediff", "patch")


def _is_image(file: Json) -> bool:
    return (text_at(file, "mime") or "image/").startswith("image/")
