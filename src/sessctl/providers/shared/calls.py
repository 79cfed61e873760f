"""Tool calls as messages, and the text that stands for a call's arguments."""

import shlex
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from msgspec import json

from sessctl.base.path_names import absolute
from sessctl.providers.model import Edit, Message
from sessctl.providers.shared.edits import (
    LazyEdits,
    files_in_patch,
    from_arguments,
    from_changes,
    from_patches,
)

_SHELLS = frozenset({
    "bash", "shell", "powershell", "exec", "execute", "terminal", "runcommand", "runcommands", "execcommand",
    "executecommand", "executebash", "executecmd", "runshellcommand", "shellcommand", "runterminalcmd",
    "runterminalcommand", "runterminalcommandv2", "runinterminal", "container.exec", "localshell", "launchprocess",
})  # fmt: skip
_EDITORS = frozenset({
    "write", "edit", "multiedit", "create", "delete", "replace", "patch", "editor", "notebookedit", "editnotebook",
    "writefile", "writetofile", "editfile", "editfilev2", "createfile", "createnewfile", "deletefile", "fswrite",
    "strreplace", "strreplacefile", "strreplaceeditor", "strreplacebasededittool", "searchreplace", "searchandreplace",
    "replaceinfile", "replacefilecontent", "multireplacefilecontent", "replacestringinfile", "inserteditintofile",
    "editexistingfile", "singlefindandreplace", "applydiff", "applypatch", "insertcontent", "updatefile",
    "editfilesearchreplace", "editfilefastapply", "texteditor", "fileeditor", "savefile",
})  # fmt: skip
_COMMAND_KEYS = ("command", "cmd", "commands", "CommandLine")
_PATH_KEYS = (
    "file_path", "filePath", "filepath", "path", "target_file", "TargetFile", "relativeWorkspacePath",
    "notebook_path", "target_notebook",
)  # fmt: skip
_SUBJECTS = ("file_path", "filePath", "notebook_path", "pattern", "query", "url", "path", "skill", "description")


def any_call(
    name: str | None, arguments: object, call: str | None, time: str | None, cwd: str | None = None, turn: int = 0
) -> Message:
    """A tool call, with its command or its edits if the tool is a shell or an editor by its name.

    `arguments` may still be JSON in a string.
    """
    name, arguments = name if name and isinstance(name, str) else "tool", unpacked(arguments)
    kind = tool_kind(name)
    if kind in _SHELLS and (command := command_in(arguments)):
        return Message("tool", command, time, turn, call, False, name, command, input=arguments)
    if kind in _EDITORS:
        if patch := _patch_in(arguments):
            edits = LazyEdits(from_patches, ([(patch, cwd)],))
            files = files_in_patch(patch, cwd)
            return Message("tool", patch, time, turn, call, False, name, None, files, input=arguments, edits=edits)
        is_edit = isinstance(arguments, dict) and arguments.get("command") != "view"
        if is_edit and (path := first_text(arguments, *_PATH_KEYS)):
            return tool_call(name, arguments, call, time, turn, (absolute(path, cwd),))
    return tool_call(name, arguments, call, time, turn)


def shell_call(name: str, command: str, call: str | None, time: str | None, turn: int = 0) -> Message:
    """A call of which the agent stores only the command."""
    return Message("tool", command, time, turn, call, False, name, command, input=command)


def tool_call(
    name: str, arguments: object, call: str | None, time: str | None, turn: int = 0, files: tuple[str, ...] = ()
) -> Message:
    """A call whose `files` the caller knows."""
    message = Message("tool", call_text(name, arguments), time, turn, call, False, name, None, files, input=arguments)
    if len(files) == 1 and isinstance(arguments, dict):
        message.edits = LazyEdits(from_arguments, (files[0], name, arguments))
    return message


def skimmed_call(name: str | None, arguments: object, call: str | None, time: str | None, turn: int = 0) -> Message:
    """One whose arguments a skim needs. Nobody reads its text, so it has none."""
    return Message("tool", "", time, turn, call, name=name, input=arguments)


def attempted_edits(call: Message, cwd: str | None) -> Iterable[Edit]:
    """What a call that failed or was refused would have changed."""
    if not call.command and _changes_in(call.input):
        return LazyEdits(from_changes, (call.input["changes"],))
    return any_call(call.name, call.input, None, None, cwd).edits


def call_text(name: str | None, input: object) -> str:
    """The `text` of a tool call: its command, its patch, or else all its arguments."""
    kind = tool_kind(name or "")
    if kind in _SHELLS:
        return command_in(input) or describe(input)
    if kind in _EDITORS:
        return _patch_in(input) or _changes_in(input) or describe(input)
    return describe(input)


def storable(input: Any) -> Any:
    """A call's input, or None if it is nested too deeply for JSON or holds what JSON cannot."""
    import orjson  # which prints it, and is stricter than msgspec

    try:
        orjson.dumps([[input]])
    except TypeError:
        return None
    return input


def describe(arguments: object) -> str:
    """Arguments as text: what they act on in the first line, then the others."""
    if not isinstance(arguments, dict):
        return _plain(arguments)
    for subject in _SUBJECTS:
        if isinstance(arguments.get(subject), str):
            others = [f"{key}: {_plain(value)}" for key, value in arguments.items() if key != subject]
            return "\n".join([arguments[subject], *others])
    return "\n".join([f"{key}: {_plain(value)}" for key, value in arguments.items()])


def command_in(arguments: object) -> str | None:
    """The command among a shell tool's arguments. Of an argv such as `bash -lc SCRIPT`, the script."""
    for key in _COMMAND_KEYS if isinstance(arguments, dict) else ():
        value = arguments.get(key)  # type: ignore[attr-defined]
        if value and isinstance(value, str):
            return value
        if value and isinstance(value, list) and not any(isinstance(word, dict) for word in value):
            words = list(map(str, value))
            if key == "commands" or len(words) == 1:
                return "\n".join(words)
            return words[-1] if len(words) >= 3 and words[-2] in ("-lc", "-c", "-Command") else shlex.join(words)
    return None


@lru_cache(256)
def tool_kind(name: str) -> str:
    """The form in which the names of tools are compared, since each agent spells them its own way."""
    return name.lower().replace("_", "").replace("-", "")


def _patch_in(arguments: object) -> str | None:
    """The patch in OpenAI's `apply_patch` format, if the arguments hold one."""
    patch = arguments
    if isinstance(arguments, dict):
        argv = arguments.get("command")
        patch = argv[-1] if argv and isinstance(argv, list) else first_text(arguments, "input", "patch", "patchText")
    return patch if isinstance(patch, str) and patch.lstrip().startswith("*** ") else None


def _changes_in(arguments: object) -> str | None:
    """Codex's record of an applied patch, laid out like the patch."""
    changes = arguments.get("changes") if isinstance(arguments, dict) and len(arguments) == 1 else None
    if not isinstance(changes, dict):
        return None
    return "\n".join(
        f"*** {str(change.get('type', 'update')).title()} File: {path}\n"
        + text_of(change.get("unified_diff") or change.get("content"))
        for path, change in changes.items()
        if isinstance(change, dict)
    )


def _plain(value: Any) -> str:
    """Strings stay as they are, without JSON's escapes, so that a search finds them."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return ", ".join([f"{key}: {_plain(item)}" for key, item in value.items()])
    if isinstance(value, list):
        return "\n".join(map(_plain, value))
    return "" if value is None else str(value).lower()  # a number, true or false


def text_of(content: object) -> str:
    """The text in a string, or in a list of blocks that have `text`."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        texts = [block.get("text") if isinstance(block, dict) else block for block in content]
        return "\n".join([text for text in texts if isinstance(text, str)])
    return _plain(content)


def first_text(fields: Any, *keys: str) -> str | None:
    """The first of these fields of a dict that holds text."""
    return next((value for value in map(fields.get, keys) if value and isinstance(value, str)), None)


def unpacked(value: Any) -> Any:
    """The object or list that a string holds as JSON; any other value as it is."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return json.decode(value)
        except (ValueError, RecursionError):
            pass
    return value
