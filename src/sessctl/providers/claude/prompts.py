"""Telling what the person typed from what Claude Code wrote in the user's role, and following its queue of prompts."""

import re
import zlib

from sessctl.providers.shared.prompts import Parts, between, split_prompt

_NOT_TYPED = re.compile(
    r"<(?:local-command-caveat|task-notification|teammate-message|cross-session-message|scheduled-task|tick|channel"
    r"|remote-review|system-note|ci-monitor-event|mcp-resource-update|mcp-polling-update)[ >]"
    r"|Caveat: The messages below|\[Request interrupted by user|\{\"task_id\":|Operation stopped by hook"
    r"|[A-Z][A-Za-z]++ (?:hook (?:feedback:|blocking error|error:)|operation blocked by hook)"
    r"|Unknown (?:skill|slash command): \S+$"
    r"|\[SCHEDULED TASK - |\[SYSTEM NOTIFICATION - |\[Your previous response "
    r"|(?:Another Claude session|A peer session|The coordinator|The \S+ plugin) sent a message(?: while you were \w+)?:"
    r"|(?:Activity (?:was observed )?|A message arrived |Messages arrived )in the bound (?:conversation|thread)"
    r"|This session is being continued from a previous conversation that ran out"
)
_EDITOR_CONTEXT = ("<ide_opened_file>", "<ide_selection>")
_REQUEST_IN_COMMAND = re.compile(r"/(?:goal|plan) (?!(?:clear|stop|off|reset|none|cancel|open)$)|/compact ")
"""The client's own commands whose arguments are words to the model."""


def split(text: str) -> Parts:
    """The pieces of a text in a user record, each with its role and without the client's wrappers."""
    if "<" not in text:
        return [("system" if _NOT_TYPED.match(text.lstrip()) else "user", text)]
    start = text.lstrip()
    if start.startswith(("<bash-", "<local-", "<command-")):
        return _classified(text)
    while start.startswith(_EDITOR_CONTEXT):
        closing = "</" + start[1 : start.index(">") + 1]
        text = start = start.partition(closing)[2].lstrip()
    parts: Parts = []
    for role, part in split_prompt(text):
        parts += _classified(part) if role == "user" else [("system", part)]
    return parts


def _classified(text: str) -> Parts:
    start = text.lstrip()
    if _NOT_TYPED.match(start):
        return [("system", text)]
    if start.startswith("<"):
        if start.startswith("<command-name>"):  # one of the client's own, which the model does not answer
            command = _command(start)
            return [("user" if _REQUEST_IN_COMMAND.match(command) else "system", command)]
        if start.startswith("<command-message>"):
            return [("user", _command(start))]
        if start.startswith(("<local-command-stdout>", "<local-command-stderr>")):
            return [("system", between(start, "local-command-stdout") + between(start, "local-command-stderr"))]
        if start.startswith("<bash-input>"):
            return [("system", "!" + between(start, "bash-input"))]
        if start.startswith(("<bash-stdout>", "<bash-stderr>")):
            return [("output", f"{between(start, 'bash-stdout')}\n{between(start, 'bash-stderr')}".strip("\n"))]
        if start.startswith("<user-memory-input>"):
            return [("user", "# " + between(start, "user-memory-input").strip())]
    if "<pasted_content" in text:
        text = re.sub(r'</?pasted_content(?: id="[^"<]*")?>', "", text).strip()
    return [("user", text)]


def typed_in(parts: Parts) -> str | None:
    """What the person typed; None if it is all the client's."""
    typed = [text for role, text in parts if role == "user"]
    return "\n".join(typed) if typed else None


def _command(text: str) -> str:
    name = between(text, "command-name") or between(text, "command-message")
    return f"/{name.removeprefix('/')} {between(text, 'command-args')}".strip()


class PromptQueue:
    """Follows `queue-operation` records.

    A dequeued prompt gets a user record. One that is removed was taken up in mid-turn: older
    clients leave no other trace of it, and newer ones add an attachment, which must not count again.
    """

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self._traces: list[tuple[int, str]] = []
        self._just_dequeued = False

    def apply(self, operation: str | None, content: str) -> str | None:
        """The prompt that this operation hands to the agent in mid-turn, if any."""
        text = typed_in(split(content)) if content else ""
        if text is None:
            return None
        if operation == "enqueue":
            self.waiting += [text] if text else []
        elif operation == "dequeue":
            self._just_dequeued = True
            del self.waiting[:1]
        elif operation == "popAll":  # taken back into the editor
            self.waiting.clear()
        elif operation == "remove" and (text or self.waiting):
            text = text or self.waiting[0]
            if text in self.waiting:
                self.waiting.remove(text)
            return text if self.is_first_trace(text, "queue") else None
        return None

    def is_first_trace(self, text: str, kind: str) -> bool:
        """Newer clients record a prompt both in the queue and as an attachment. False for the second of the two."""
        digest = zlib.crc32(text.encode())
        for trace in self._traces:
            if trace[0] == digest and trace[1] != kind:
                self._traces.remove(trace)
                return False
        self._traces.append((digest, kind))
        return True

    def turn_began(self) -> None:
        """If this prompt did not come from the queue, the client has exited since, and dropped what waited there."""
        if not self._just_dequeued:
            self.waiting.clear()
        self._just_dequeued = False
        self._traces.clear()
