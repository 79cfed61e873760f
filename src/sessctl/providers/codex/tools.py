"""Codex's tool calls and outputs as messages."""

import re
from typing import Any

from msgspec import json

from sessctl.base.path_names import absolute
from sessctl.providers.codex.records import Payload
from sessctl.providers.model import Message
from sessctl.providers.phrases import is_refusal
from sessctl.providers.shared.blocks import images_in
from sessctl.providers.shared.calls import any_call, command_in, text_of, tool_call
from sessctl.providers.shared.edits import (
    LazyEdits,
    files_in_patch,
    from_changes,
    from_patches,
    patches_in_script,
)
from sessctl.providers.shared.lookups import text_at
from sessctl.providers.shared.records import latest
from sessctl.providers.shared.results import RunningCommands
from sessctl.stores.jsonl import Json

_SHELLS = frozenset({"exec_command", "shell_command", "shell", "container.exec", "local_shell"})
_HEADERS = ("Chunk ID:", "Exit code:", "Wall time", "Script ", "Process ", "Command:")
_STATUS = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,9})|running with session ID (\d+)")
_COMMAND_RESULT = '{"chunk_id":'
_ERRORS = ("apply_patch verification failed", "failed to parse function arguments", "exec_command failed")
_SCRIPTED_COMMAND = (
    r"""(?s)cmd(?<!\wcmd)["']?\s*:\s*"""  # a literal start is found far sooner than \b
    r"""("(?>[^"\\]++|\\.)*+"|'(?>[^'\\]++|\\.)*+'|`(?>[^`\\]++|\\.)*+`)"""
)


class Tools:
    """Pairs calls with outputs. Messages come without time and turn, which the reader adds."""

    def __init__(self) -> None:
        self.calls: dict[str, str | None] = {}
        """By the id of a call record, the call to file its output under. None for a script, whose steps have items."""
        self.edits: set[str | None] = set()
        """The direct calls that name the files that they change."""
        self.applied: dict[str, Json] = {}
        """The changes that were reported for a direct call, until its output comes."""
        self.questions: set[str | None] = set()
        """The calls that wait for an answer from the person."""
        self.running = RunningCommands(r"Process running with session ID (\d+)")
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
        if messages:
            self.running.see_call(messages[0])
        if messages and messages[0].files:
            self.edits.add(call)
        return messages

    def _messages(self, name: str, arguments: object, call: str, cwd: str | None, paginated: bool) -> list[Message]:
        if name == "apply_patch":
            return [any_call(name, arguments, call, None, cwd)]
        if isinstance(arguments, str):
            if name == "exec":
                return self._script(arguments, call, cwd, paginated=paginated)
        elif isinstance(arguments, dict):
            if name in _SHELLS and (command := arguments.get("cmd") or arguments.get("command")):
                if isinstance(command, list) and command[0] == "apply_patch":
                    return [any_call("apply_patch", arguments, call, None, cwd)]
                return [_shell(name, arguments, call, cwd)]
            if name == "write_stdin":
                self.calls[call] = self.background.get(str(arguments.get("session_id")), call)
        return [tool_call(name, arguments, call, None)]

    def _script(self, script: str, call: str, cwd: str | None, *, paginated: bool) -> list[Message]:
        """Code mode. Edits are reported by events of their own, and so are commands once paginated."""
        runs_commands = "tools.exec_command(" in script
        commands = re.findall(_SCRIPTED_COMMAND, script) if runs_commands and not paginated else []
        if commands:
            return [_shell("exec_command", {"cmd": _unquoted(command)}, call, cwd) for command in commands]
        if paginated if runs_commands else "tools.apply_patch(" in script:
            self.calls[call] = None
            return []
        return [tool_call("exec", script, call, None)]

    def output(self, item: Payload) -> list[Message]:
        own_call = item.call_id or ""
        call = self.calls.get(own_call, own_call)
        text, failed = text_of(item.output), False
        header, found, body = text.partition("Output:\n")
        facts = header[-300:] if header.startswith("Command:") else header[:300]  # they follow a command of any length
        self.running.see_output(own_call, facts)
        refused = is_refusal(text)
        if text.startswith(_HEADERS):
            failed = header.startswith("Script failed")
            if status := _STATUS.search(facts):
                failed = status[1] not in (None, "0")
                if status[2] and call:
                    self.background[status[2]] = call
            text = body.removeprefix("\n") if found else text
            if _COMMAND_RESULT in text:
                text, exit_codes = _without_wrapping(text)
                failed |= bool(exit_codes) and all(exit_codes)  # the commands of one script share this output
        elif text.startswith('{"output"') and _is_envelope(result := _parsed(text)):
            text, failed = text_of(result["output"]), bool(result["metadata"].get("exit_code"))
        else:
            failed = text.startswith(_ERRORS)
        output = Message("output", text, call=call or own_call, failed=failed, refused=refused)
        output.images = images_in(item.output)
        if own_call in self.edits and text.startswith("aborted"):
            output.refused = True
        changes, listed = self.applied.pop(own_call, None), text.splitlines() if own_call in self.edits else []
        if changes and len(set(listed)) == len(listed):  # of a file that a patch names twice, one change is stored
            output.edits = LazyEdits(from_changes, (changes,))
        if call is not None:
            return [output]
        return [tool_call("exec", "script", own_call, None), output] if failed else []

    def nested(self, kind: str, item: dict[str, Any], cwd: str | None = None) -> list[Message]:
        """A command, edit or MCP call that has no call record of its own, as in code mode."""
        call = str(item.get("id") or "")
        if kind == "FileChange" and call in self.edits:
            self.applied = latest(self.applied, 8) | {call: item.get("changes") or {}}
            return []
        if kind != "FileChange" and call in self.calls:
            return []
        failed, refused = item.get("status") == "failed", item.get("status") == "declined"
        if kind == "CommandExecution":
            command, output = command_in(item) or "", text_of(item.get("aggregated_output"))
            if item.get("source") == "user_shell":
                return [Message("system", f"!{command}"), Message("output", output)]
            message = _shell("exec_command", {key: item[key] for key in ("command", "cwd") if key in item}, call, cwd)
            failed = bool(item.get("exit_code"))
        elif kind == "FileChange":
            message, output = _edit(item["changes"], call), text_of(item.get("stderr") or item.get("stdout"))
        else:
            message = tool_call(f"{item.get('server')}.{item.get('tool')}", item.get("arguments"), call, None)
            result = item.get("result") or item.get("error")
            output = text_of(result.get("content", result) if isinstance(result, dict) else result)
        return [message, Message("output", output, call=call, failed=failed and not refused, refused=refused)]

    def nested_event(self, event: Payload) -> list[Message]:
        """The same, as legacy rollouts record it."""
        if event.type == "patch_apply_end":
            status = (
                "completed" if event.success is not False else "declined" if event.status == "declined" else "failed"
            )
            return self.nested("FileChange", {"id": event.call_id, "changes": event.changes, "status": status})
        result = event.result or {}
        outcome = {"result": result.get("Ok") or result.get("Err"), "status": "failed" if "Err" in result else ""}
        return self.nested("McpToolCall", {**event.invocation, **outcome, "id": event.call_id})


def _shell(name: str, arguments: Json, call: str, cwd: str | None) -> Message:
    message = any_call(name, arguments, call, None)
    if "*** Begin Patch" in message.text:
        from sessctl.providers.shared.editors import path_of  # which loads sqlite3

        folder = path_of(arguments.get("workdir") or arguments.get("cwd"))
        patches = patches_in_script(message.text, absolute(folder or ".", cwd))
        message.files = tuple(dict.fromkeys(path for patch in patches for path in files_in_patch(*patch)))
        message.edits = LazyEdits(from_patches, (patches,))
    return message


def _edit(changes: dict[str, Json], call: str) -> Message:
    message = tool_call("apply_patch", {"changes": changes}, call, None)
    message.files = tuple(
        file for path, change in changes.items() for file in (path, text_at(change, "move_path")) if file
    )
    message.edits = LazyEdits(from_changes, (changes,))
    return message


def _is_envelope(result: object) -> bool:
    """The client's own wrapping of a command's output. A tool's JSON may start the same way."""
    return isinstance(result, dict) and len(result) == 2 and isinstance(result.get("metadata"), dict)


def _without_wrapping(text: str) -> tuple[str, list[object]]:
    """A script may print the whole result of each command, as a line of JSON. Also returns their exit codes."""
    lines, exit_codes = text.split("\n"), []
    for number, line in enumerate(lines):
        if line.startswith(_COMMAND_RESULT) and isinstance(result := _parsed(line), dict) and "output" in result:
            lines[number] = text_of(result["output"])
            exit_codes.append(result.get("exit_code"))
    return "\n".join(lines), exit_codes


def _parsed(value: object) -> Any:
    try:
        return json.decode(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _unquoted(literal: str) -> str:
    """The value of a JavaScript string literal, as far as JSON's rules give it."""
    value = _parsed(literal)
    return value if isinstance(value, str) and value != literal else literal[1:-1]
