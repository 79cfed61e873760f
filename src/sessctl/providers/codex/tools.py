"""Codex's tool calls and outputs as messages."""

import re
import shlex
from typing import Any

from msgspec import json

from sessctl.providers.codex.records import Payload
from sessctl.providers.model import Message
from sessctl.providers.shared.calls import absolute, shell_call, text_of, tool_call
from sessctl.providers.shared.patches import BEGIN, patch_call, patched_by_script
from sessctl.providers.shared.turns import latest

_SHELLS = frozenset({"exec_command", "shell_command", "shell", "container.exec", "local_shell"})
_HEADERS = ("Chunk ID:", "Exit code:", "Wall time", "Script ", "Process ", "Command:")
_STATUS = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,9})|running with session ID (\d+)")
_REFUSALS = ("apply_patch verification failed", "failed to parse function arguments", "exec_command failed")
_SCRIPTED_COMMAND = (
    r"""(?s)cmd(?<!\wcmd)["']?\s*:\s*"""  # a literal start is found far sooner than \b
    r"""("(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`)"""
)


class Tools:
    """Pairs calls with outputs. Messages come without time and turn, which the reader adds."""

    def __init__(self) -> None:
        self.calls: dict[str, str | None] = {}
        """For each direct call, the call that its output belongs to. None: items report it instead."""
        self.edits: set[str | None] = set()
        """The direct calls that name the files that they change."""
        self.background: dict[str, str] = {}
        """The call that started each command that is still running."""

    def call(self, item: Payload, cwd: str | None, *, paginated: bool) -> list[Message]:
        name, call = item.name or item.type.removesuffix("_call"), item.call_id or item.id or ""
        if len(self.calls) > 4000:
            self.calls = latest(self.calls, 2000)
            self.edits &= self.calls.keys()
        self.calls[call] = call
        arguments = _parsed(item.arguments) or item.input or item.action
        messages = self._messages(name, arguments, call, cwd, paginated)
        if messages and messages[0].files:
            self.edits.add(call)
        return messages

    def _messages(self, name: str, arguments: object, call: str, cwd: str | None, paginated: bool) -> list[Message]:
        if isinstance(arguments, str):
            if name == "exec":
                return self._script(arguments, call, cwd, paginated=paginated)
            if name == "apply_patch":
                return [patch_call(arguments, cwd, call, None)]
        elif isinstance(arguments, dict):
            if name in _SHELLS and (command := arguments.get("cmd") or arguments.get("command")):
                if isinstance(command, list) and command[0] == "apply_patch":
                    return [patch_call(str(command[-1]), cwd, call, None)]
                return [_shell(name, script_of(command), call, cwd, arguments.get("workdir"))]
            if name == "apply_patch":
                return [patch_call(str(arguments.get("input", "")), cwd, call, None)]
            if name == "write_stdin":
                self.calls[call] = self.background.get(str(arguments.get("session_id")), call)
        return [tool_call(name, arguments, call, None)]

    def _script(self, script: str, call: str, cwd: str | None, *, paginated: bool) -> list[Message]:
        """Code mode. Edits are reported by events of their own, and so are commands once paginated."""
        runs_commands = "tools.exec_command(" in script
        commands = re.findall(_SCRIPTED_COMMAND, script) if runs_commands and not paginated else []
        if commands:
            return [_shell("exec_command", _unquoted(command), call, cwd) for command in commands]
        if paginated if runs_commands else "tools.apply_patch(" in script:
            self.calls[call] = None
            return []
        return [tool_call("exec", script, call, None)]

    def output(self, item: Payload) -> list[Message]:
        own_call = item.call_id or ""
        call = self.calls.get(own_call, own_call)
        text, failed = text_of(item.output), False
        if text.startswith(_HEADERS):
            header, found, body = text.partition("Output:\n")
            failed = header.startswith("Script failed")
            if status := _STATUS.search(header, 0, 300):
                failed = status[1] not in (None, "0")
                if status[2] and call:
                    self.background[status[2]] = call
            text = body.removeprefix("\n") if found else text
        elif text.startswith('{"output"') and _is_envelope(result := _parsed(text)):
            text, failed = text_of(result["output"]), bool(result["metadata"].get("exit_code"))
        else:
            failed = text.startswith(_REFUSALS)
        output = Message("output", text, call=call or own_call, failed=failed)
        if call is not None:
            return [output]
        return [tool_call("exec", "script", own_call, None), output] if failed else []

    def nested(self, kind: str, item: dict[str, Any], cwd: str | None = None) -> list[Message]:
        """A command, edit or MCP call that has no call record of its own, as in code mode."""
        call = str(item.get("id") or "")
        if call in (self.edits if kind == "FileChange" else self.calls):
            return []
        failed = item.get("status") == "failed"
        if kind == "CommandExecution":
            command, output = script_of(item.get("command")), text_of(item.get("aggregated_output"))
            if item.get("source") == "user_shell":
                return [Message("system", f"!{command}"), Message("output", output)]
            message = _shell("exec_command", command, call, cwd, item.get("cwd"))
            failed = bool(item.get("exit_code"))
        elif kind == "FileChange":
            message, output = _edit(item["changes"], call), text_of(item.get("stderr") or item.get("stdout"))
        else:
            message = tool_call(f"{item.get('server')}.{item.get('tool')}", item.get("arguments"), call, None)
            result = item.get("result") or item.get("error")
            output = text_of(result.get("content", result) if isinstance(result, dict) else result)
        return [message, Message("output", output, call=call, failed=failed)]

    def nested_event(self, event: Payload) -> list[Message]:
        """The same, as legacy rollouts record it."""
        if event.type == "patch_apply_end":
            status = "failed" if event.success is False else "completed"
            return self.nested("FileChange", {"id": event.call_id, "changes": event.changes, "status": status})
        result = event.result or {}
        outcome = {"result": result.get("Ok") or result.get("Err"), "status": "failed" if "Err" in result else ""}
        return self.nested("McpToolCall", {**event.invocation, **outcome, "id": event.call_id})


def script_of(command: object) -> str:
    """The shell command in a string, or in an argv such as `bash -lc SCRIPT`."""
    if not isinstance(command, list):
        return text_of(command)
    words = list(map(str, command))
    return words[-1] if len(words) >= 3 and words[-2] in ("-lc", "-c", "-Command") else shlex.join(words)


def _shell(name: str, script: str, call: str, cwd: str | None, folder: object = None) -> Message:
    """`folder` is where the command itself says that it ran, as a path or a URI."""
    message = shell_call(name, script, call, None)
    if BEGIN in script:
        from sessctl.providers.shared.editors import path_of

        message.files = patched_by_script(script, absolute(path_of(folder) or ".", cwd))
    return message


def _edit(changes: dict[str, dict[str, Any]], call: str) -> Message:
    files, parts = [], []
    for path, change in changes.items():
        files += [path, *([str(change["move_path"])] if change.get("move_path") else [])]
        body = text_of(change.get("unified_diff") or change.get("content"))
        parts.append(f"*** {str(change.get('type', 'update')).title()} File: {path}\n{body}")
    return Message("tool", "\n".join(parts), call=call, name="apply_patch", files=tuple(files))


def _is_envelope(result: object) -> bool:
    """The client's own wrapping of a command's output. A tool's JSON may start the same way."""
    return isinstance(result, dict) and len(result) == 2 and isinstance(result.get("metadata"), dict)


def _parsed(value: object) -> Any:
    try:
        return json.decode(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _unquoted(literal: str) -> str:
    """The value of a JavaScript string literal, as far as JSON's rules give it."""
    value = _parsed(literal)
    return value if isinstance(value, str) and value != literal else literal[1:-1]
