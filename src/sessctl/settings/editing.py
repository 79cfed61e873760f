"""Changing config.toml: in an editor, or one setting at a time with the rest left as the user wrote it."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from sessctl.base.errors import SessctlError, reason
from sessctl.base.files import make_private_folder, private_opener, replacing, take_lock
from sessctl.base.path_names import is_windows_path, with_tilde
from sessctl.base.paths import config_path
from sessctl.base.systems import local_path
from sessctl.settings.file import InvalidSettingError, Setting, checked, flatten, parse_toml, read_text, setting_of
from sessctl.settings.settings import load_settings

_SWITCHES = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


def open_in_editor() -> None:
    """Then the file is checked."""
    path, editor = config_path(), os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if not os.path.exists(path):
        make_private_folder(os.path.dirname(path))
        open(path, "ab", opener=private_opener).close()
    try:
        status = subprocess.call([*shlex.split(editor), path])
    except (OSError, ValueError) as error:
        raise SessctlError(f"cannot run the editor {editor}: {reason(error)}; set EDITOR") from error
    if status:
        raise SessctlError(f"the editor {editor} ended with status {status}")
    load_settings()


def typed_value(key: str, setting: Setting, words: list[str]) -> Any:
    """What the words of a command line mean for a setting."""
    if setting.kind == "moves":
        raise InvalidSettingError(f"{key} is changed with: sessctl relocate OLD NEW")
    if setting.kind == "folders" and not words[0].startswith("["):
        return [
            word
            if word.startswith(("~", "$")) or not word or is_windows_path(word)
            else as_written(os.path.abspath(word))
            for word in map(local_path, words)
        ]
    if setting.kind == "price":
        with suppress(TOMLKitError):  # input=3 output=15, with or without the braces and commas of a TOML table
            return tomlkit.value(f"{{{', '.join(word.strip('{}, ') for word in words)}}}").unwrap()
        raise InvalidSettingError(f"{key} takes dollars for a million tokens, like: input=3 output=15")
    if len(words) > 1:
        raise InvalidSettingError(f"{key} takes one value; put quotes around it")
    if setting.kind == "folders":
        with suppress(TOMLKitError):
            return tomlkit.value(words[0]).unwrap()
    if setting.kind == "switch" and words[0].lower() not in _SWITCHES:
        raise InvalidSettingError(f"{key} takes true or false")
    return _SWITCHES[words[0].lower()] if setting.kind == "switch" else words[0]


def as_written(folder: str) -> str:
    """With `~`, so that the file suits another machine too; but after `~`, a `$` would start a variable."""
    return folder if "$" in folder else with_tilde(folder)


def change_setting(key: str, value: Any) -> bool:
    """Set it, or remove it if `value` is None. Returns whether the file had it."""
    return rewrite_setting(key, lambda _: value)


def add_to_setting(key: str, items: list[str]) -> None:
    """Append what the list lacks. One that is not set starts from its default."""
    key, setting = setting_of(key)

    def extended(written: Any) -> list[str]:
        if written is None:
            written = list(map(as_written, load_settings().in_effect()[key]))
        present = checked(key, setting, written)
        new = dict(zip(checked(key, setting, items), items, strict=True))
        old = [written] if isinstance(written, str) else written
        return old + [item for meant, item in new.items() if meant not in present]

    rewrite_setting(key, extended)


def rewrite_setting(key: str, new_value: Callable[[Any], Any]) -> bool:
    """`new_value` gets what the file has, while no other command can change it.

    The other settings are not checked, so that this can mend a file with several faults.
    """
    path = os.path.realpath(config_path())  # a link into someone's dotfiles stays a link
    try:
        with _locked(os.path.dirname(path)):
            text = read_text(path)
            before = dict(flatten(parse_toml(text, path)))
            written = next((name for name in before if _canonical(name) == _canonical(key)), key)
            value = new_value(before.get(written))
            if value is not None or written in before:
                wanted = {name: v for name, v in (before | {written: value}).items() if v is not None}
                data = _edited(text, written, value, wanted).encode()
                with replacing(path, durable=True) as file:
                    file.write(data)
    except (OSError, UnicodeError) as error:
        raise SessctlError(f"cannot write {with_tilde(path)}: {reason(error)}") from error
    return written in before


def _canonical(key: str) -> str:
    try:
        return setting_of(key)[0]
    except InvalidSettingError:
        return key


def _edited(text: str, key: str, value: Any, wanted: dict[str, Any]) -> str:
    """tomlkit misplaces a new table among dotted keys, so a result counts only if it reads back right."""
    for edit in _in_place, _as_last_table:
        with suppress(TOMLKitError, SessctlError, TypeError, LookupError, AttributeError, ValueError):
            edited = edit(text, key, value)
            if dict(flatten(parse_toml(edited, ""))) == wanted:
                return edited
    raise SessctlError(f"cannot change {key} without disturbing the rest of the file; use: sessctl config --edit")


def _in_place(text: str, key: str, value: Any) -> str:
    names, document = _names(key), tomlkit.parse(text)
    table: Any = document
    while len(names) > 1 and names[0] in table:
        table = table[names.pop(0)]
    if value is None:
        del table[names[0]]
    elif isinstance(old := table.get(names[0]), list) and isinstance(value, list):
        _update_list(old, value)
    else:
        table[names[0]] = _nested(names[1:], value)
    return tomlkit.dumps(document)


def _update_list(items: Any, wanted: list[Any]) -> None:
    """Item by item, which keeps the comments among those that stay."""
    kept = 0
    for item in items.unwrap():
        if wanted[kept : kept + 1] == [item]:
            kept += 1
        else:
            del items[kept]
    for item in wanted[kept:]:
        items.append(item)


def _as_last_table(text: str, key: str, value: Any) -> str:
    return f"{text.rstrip()}\n\n{tomlkit.dumps(_nested(_names(key), value))}"


def _names(key: str) -> list[str]:
    """A model's name may hold dots."""
    return key.split(".", 1 if key.startswith("prices.") else -1)


def _nested(names: list[str], value: Any) -> Any:
    return {names[0]: _nested(names[1:], value)} if names else value


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    make_private_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            take_lock(descriptor)
        yield
    finally:
        os.close(descriptor)
