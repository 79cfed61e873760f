"""The entries of a Gemini CLI session as messages and facts."""

import hashlib
import os
import re

from sessctl.base.times import to_utc
from sessctl.providers.phrases import is_summary
from sessctl.providers.provider import LineReader
from sessctl.providers.shared.calls import any_call
from sessctl.providers.shared.edits import prefer, stored_diff
from sessctl.providers.shared.genai import SHELL, as_parts, images_in, joined_text, outcome, typed_and_attached
from sessctl.providers.shared.lookups import at, count_at, object_at, objects_at, text_at
from sessctl.providers.shared.records import say_prompt, say_summary
from sessctl.providers.shared.results import awaits_answer, tool_result
from sessctl.stores.jsonl import Json

_INJECTED = ("<session_context>", "System: Please continue.", "<state_snapshot>", "I ran the following shell command:")
_CLIENT_COMMAND = re.compile(r"(/[\w:.-]+|\?)(\s|$)")
_PATH_KEYS = ("file_path", "absolute_path", "dir_path", "path")


class GeminiReader(LineReader[tuple[int, Json]]):
    """Each entry is a turn of its own, since a rewind can start at any."""

    imported_at: str | None = None
    """When `--session-file` made it out of another session. What is older is inherited."""

    def feed(self, record: tuple[int, Json]) -> None:
        self.turn, entry = record
        self.time = to_utc(entry.get("timestamp"))
        parts = as_parts(entry.get("content"))
        if entry["type"] == "info" and str(entry.get("id")).startswith("import-"):
            self.imported_at, self.facts.kind = self.time, "fork"
        elif self.imported_at and self.time:
            self.facts.inheriting = self.time < self.imported_at
        if entry["type"] == "user":
            self._user(parts, as_parts(entry.get("displayContent")))
        elif entry["type"] == "gemini":
            self._model(entry, parts)
        else:
            self._notice(joined_text(parts))

    def _notice(self, text: str) -> None:
        if is_summary(text):
            say_summary(self, text)
        else:
            self.say("system", text)

    def _user(self, parts: list[Json], displayed: list[Json]) -> None:
        if any("functionResponse" in part for part in parts):
            return  # a repeat of the results that the calls hold
        sent, attached = typed_and_attached(parts)
        if sent.lstrip().startswith(_INJECTED) or _CLIENT_COMMAND.match(sent):
            if sent.startswith("<session_context>"):
                self.time = None  # written on opening the session, which is no activity
            self._notice(sent)
        else:
            say_prompt(self, typed_and_attached(displayed)[0] or sent, images_in(parts))
        self.say("system", attached)

    def _model(self, entry: Json, parts: list[Json]) -> None:
        self.facts.model = entry.get("model") or self.facts.model
        thoughts = [
            filter(None, (text_at(t, "subject"), text_at(t, "description"))) for t in objects_at(entry, "thoughts")
        ]
        self.say("thinking", "\n".join(map(": ".join, thoughts)) or joined_text(parts, thought=True))
        self.say("assistant", joined_text(parts))
        for call in objects_at(entry, "toolCalls"):
            self._call(call)
        if tokens := entry.get("tokens"):
            cached, output = count_at(tokens, "cached"), count_at(tokens, "output") + count_at(tokens, "thoughts")
            self.facts.charge(self.time, count_at(tokens, "input") - cached, output, cached)

    def _call(self, call: Json) -> None:
        id, arguments, status = call.get("id"), object_at(call, "args"), call.get("status")
        time = to_utc(call.get("timestamp")) or self.time
        self.facts.cwd = self.facts.cwd or self._project_among(arguments)
        request = any_call(call.get("name"), arguments, id, time, self.facts.cwd, self.turn)
        if status == "cancelled":
            request.files, request.edits, request.refused = (), (), True
        elif request.files:
            prefer(request, stored_diff(request.files, at(call, "resultDisplay", "fileDiff")))
        self.out.append(request)
        results = [part["functionResponse"] for part in as_parts(call.get("result")) if "functionResponse" in part]
        if results or status == "error":
            text, failed = outcome(next((r for r in results if r.get("id") == id), results[0] if results else {}))
            shown = call.get("resultDisplay")
            if isinstance(shown, str) and (not text or (call.get("name") == SHELL and shown and shown in text)):
                text = shown
            failed = status == "error" or (failed and status != "cancelled")
            refused, is_answer = request.refused, awaits_answer(request.name)
            self.out += tool_result(text, id, time, self.turn, failed=failed, refused=refused, is_answer=is_answer)

    def _project_among(self, arguments: Json) -> str | None:
        """Old versions store only a hash of the directory, which a path in a tool call can give away."""
        for path in map(arguments.get, _PATH_KEYS):
            while isinstance(path, str) and path.startswith("/") and path.strip("/"):
                if project_hash(path) == self.facts.hints.get("project"):
                    return path
                path = os.path.dirname(path)
        return None


def project_hash(folder: str) -> str:
    return hashlib.sha256(folder.encode(errors="replace")).hexdigest()
