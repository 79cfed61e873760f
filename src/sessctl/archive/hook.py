"""Putting our hook into an agent's settings, and taking it out, with the person's own settings left as they are."""

import os
import re
import shlex
import stat
from typing import Any

from msgspec import DecodeError, Raw, Struct, ValidationError, convert, json

from sessctl.base.errors import SessctlError
from sessctl.base.files import remove, replacing
from sessctl.base.path_names import with_tilde
from sessctl.base.processes import own_command
from sessctl.providers.agent import Agent
from sessctl.providers.registry import agent_with

_EVENT = "SessionEnd"
_COMMAND = "__hook"
_MOST_BYTES = 16 << 20


class _Group(Struct):
    hooks: list[dict[str, Any]] = []


def hooks_file(name: str) -> str:
    return agent_with(Agent.hooks_file, name, "--install-hook").hooks_file()


def set_hook(path: str, *, wanted: bool) -> str:
    """What happened: `installed`, `updated`, `removed` or `unchanged`."""
    text, settings, hooks = _read(path)
    before = hooks.get(_EVENT, [])
    ours = {"type": "command", "command": shlex.join([*own_command(), _COMMAND])}
    present = [hook for group in before for hook in group.get("hooks", []) if _is_ours(hook)]
    if [hook["command"] for hook in present] == ([ours["command"]] if wanted else []):
        return "unchanged"
    hooks[_EVENT] = [group for group in map(_without_ours, before) if group is not None]
    hooks[_EVENT] += [{"hooks": [ours]}] if wanted else []
    if not hooks[_EVENT]:
        del hooks[_EVENT]
    _write(path, text, settings, hooks)
    return "removed" if not wanted else "updated" if present else "installed"


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(re.search(f"sessctl'? {_COMMAND}$", str(hook.get("command"))))


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    others = [hook for hook in group.get("hooks", []) if not _is_ours(hook)]
    return group if others == group.get("hooks", []) else group | {"hooks": others} if others else None


def _read(path: str) -> tuple[str, dict[str, Raw], dict[str, Any]]:
    """The file's text, its settings as they are written there, and its hooks."""
    text = ""
    try:
        if os.path.exists(path):
            if not os.path.isfile(path) or os.path.getsize(path) > _MOST_BYTES:
                raise ValidationError(f"it is not a file of at most {_MOST_BYTES >> 20} MiB")
            with open(path, encoding="utf-8-sig", newline="") as file:
                text = file.read()
        settings = json.decode(text.strip() or "{}", type=dict[str, Raw])
        hooks = json.decode(settings.get("hooks", b"{}"), type=dict[str, Any] | None) or {}
        convert(hooks.get(_EVENT, []), list[_Group])
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise SessctlError(
            f"{with_tilde(path)} is left as it is, since it cannot be read as settings: {error}"
        ) from error
    return text, settings, hooks


def _write(path: str, earlier: str, settings: dict[str, Raw], hooks: dict[str, Any]) -> None:
    """In the indentation and line ends that the file had. A link, as into a repository of dotfiles, stays a link."""
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', earlier)) else "  "
    newline = "\r\n" if "\r\n" in earlier else "\n"
    formatted = json.format(json.encode(hooks).decode(), indent=1)
    values = {key: bytes(value).decode() for key, value in settings.items()}
    values["hooks"] = re.sub(r"\n( *)", lambda line: newline + indent * (len(line[1]) + 1), formatted)
    members = [f"{indent}{json.encode(key).decode()}: {values[key]}" for key in values if hooks or key != "hooks"]
    if not members and not os.path.islink(path):
        return remove(path)
    ending = earlier[len(earlier.rstrip()) :] if earlier.strip() else newline
    with replacing(os.path.realpath(path), durable=True) as draft:
        if os.path.exists(path):
            os.fchmod(draft.fileno(), stat.S_IMODE(os.stat(path).st_mode))
        draft.write(newline.join(["{", f",{newline}".join(members), "}" + ending]).encode())
    return None
