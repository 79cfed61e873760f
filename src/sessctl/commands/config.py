"""Read and change settings.

With no value it prints what is in effect: one setting, those of a table, or all. A change keeps
the comments and the layout of the settings file.

Examples:
  sessctl config providers.claude
  sessctl config providers.codex.enabled false
  sessctl config providers.claude.paths --add ~/synced/laptop/.claude
  sessctl config terminals.rio 'rio -e sh {script}'
  sessctl config prices.my-model input=3 output=15
  sessctl config --unset resume.terminal
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sessctl.base.errors import NotFoundError, SessctlError, warn
from sessctl.base.path_names import with_tilde
from sessctl.base.paths import config_path
from sessctl.base.text import as_utf8, one_line
from sessctl.commands.options import Common
from sessctl.launch.terminals import terminal_named
from sessctl.settings.file import checked, setting_of
from sessctl.settings.roots import matching_folders
from sessctl.settings.settings import Settings, load_settings
from sessctl.views.format import BOLD, Painter
from sessctl.views.json import dumps, print_json
from sessctl.views.output import Output, print_for_shell

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Argument, Option


class Options(Common):
    key: Annotated[str | None, Argument(metavar="[KEY]", help="A setting, such as redact, or a table of them.")] = None
    values: Annotated[list[str], Argument(metavar="[VALUE]...", help="Its new value; paths takes several.")] = []
    add: Annotated[bool, Option("--add", help="Append to a list, or to its default if it is not set.")] = False
    unset: Annotated[bool, Option("--unset", help="Go back to the default of KEY.")] = False
    edit: Annotated[bool, Option("-e", "--edit", help="Open the file in $VISUAL or $EDITOR, then check it.")] = False
    path: Annotated[bool, Option("--path", help="Print where the file is.")] = False
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False


def run(options: Options) -> None:
    if (options.path or options.edit) and options.key is not None:
        raise SessctlError("--path and --edit take no key")
    if options.unset and (options.key is None or options.values):
        raise SessctlError("--unset takes one key, as in: sessctl config --unset redact")
    if options.add and (options.unset or not options.values):
        raise SessctlError("--add takes a key and a value, as in: sessctl config providers.claude.paths --add FOLDER")
    if options.path:
        return print_json(config_path()) if options.json else print_for_shell(config_path())
    if options.edit:
        from sessctl.settings.editing import open_in_editor

        return open_in_editor()
    if options.key is not None and (options.values or options.unset):
        _change(options.key, options.values, add=options.add)
        if not options.json:
            return None
    return _print(load_settings(), options)


def _change(key: str, words: list[str], *, add: bool) -> None:
    from sessctl.settings.editing import add_to_setting, change_setting, typed_value

    if words:
        key, setting = setting_of(key)
        if add and setting.kind != "folders":
            raise SessctlError(f"{key} is no list; set it without --add")
        value = typed_value(key, setting, words)
        meant = checked(key, setting, value)
        if key == "resume.terminal":
            terminal_named(value, load_settings())
        elif key.startswith("terminals."):
            terminal_named(key.removeprefix("terminals."), Settings({key: value}))
        if add:
            add_to_setting(key, value)
        else:
            change_setting(key, value)
        for folder in meant if setting.kind == "folders" else ():
            if not os.path.exists(matching_folders(folder)[0]):
                warn(f"{with_tilde(folder)} does not exist yet")
    elif not change_setting(key, None):
        setting_of(key)  # a mistyped key is an error; one that was not set is not
    try:
        load_settings()
    except SessctlError as error:
        warn(f"saved, but the file has another fault: {error}")


def _print(settings: Settings, options: Options) -> None:
    prefix = f"{options.key}." if options.key else ""
    values = settings.in_effect()
    table = {key: value for key, value in values.items() if key.startswith(prefix)}
    if not table and options.key and options.key not in ("terminals", "prices"):
        return _print_one(options.key, values.get(setting_of(options.key)[0]), options)
    if options.json:
        return print_json(table)
    with Output(options.color, page=not options.no_pager) as output:
        paint = Painter(output.colour)
        for key, value in table.items():
            line = f"# {key} is not set" if value is None else f"{key} = {_as_toml(value)}"
            output.line(paint(one_line(line), BOLD if settings.is_set(key) else ""))
    return None


def _as_toml(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_toml, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name} = {_as_toml(item)}' for name, item in value.items())}}}"
    return dumps(as_utf8(value) if isinstance(value, str) else value).decode()


def _print_one(key: str, value: object, options: Options) -> None:
    if options.json:
        return print_json(value)
    if value is None:
        raise NotFoundError(f"{key} is not set")
    for item in value if isinstance(value, list) else [value]:
        print_for_shell(item if isinstance(item, str) else _as_toml(item))
    return None
