"""Where sessctl keeps its own files, and finds those that it ships."""

import os
import sys
import zlib
from contextlib import suppress

from sessctl.base.files import obstacle, replacing
from sessctl.base.path_names import with_tilde


def _own_folder(kind: str) -> str:
    """Worked out at each call, so that a program which changes its environment is followed."""
    if sys.platform == "darwin" and kind in ("config", "data"):
        return all_folders(kind)[0]
    import platformdirs

    folder: str = getattr(platformdirs.PlatformDirs("sessctl"), f"user_{kind}_dir")
    return folder


def all_folders(kind: str) -> list[str]:
    """Where `config` or `data` is, with the folder in use first. Only macOS can have several."""
    if sys.platform == "darwin":
        return _macos_folders(kind)
    return [_own_folder(kind)]


def merge_data_folders() -> None:
    """Take what a second data folder holds into the one in use, once."""
    folder, *others = all_folders("data")
    for other in others if not obstacle(folder) else ():
        if not (os.path.exists(receipt := receipt_for(other, folder)) or obstacle(other)):
            from sessctl.base.data_merge import merge

            with suppress(OSError):  # `data_faults` reports it, and the next command tries again
                merge(other, folder, receipt)


def receipt_for(other: str, folder: str) -> str:
    """The file that says that another data folder has been merged into this one."""
    return f"{folder}/merged-{zlib.crc32(os.fsencode(other)):08x}"


def data_faults() -> list[str]:
    """Why marks, notes or archives may be missing from an answer."""
    folder, faults = data_path(), []
    if why := obstacle(f"{folder}/archive/") or obstacle(f"{folder}/notes/"):
        faults.append(f"cannot read the data folder {with_tilde(folder)}: {why}")
    for other in all_folders("data")[1:]:
        if not os.path.exists(receipt_for(other, folder)):
            faults.append(f"{with_tilde(other)} holds data too, which could not be merged; see: sessctl doctor")
    return faults


def cache_path(*names: str) -> str:
    return os.path.join(_own_folder("cache"), *names)


def data_path(*names: str) -> str:
    return os.path.join(_own_folder("data"), *names)


def state_path(*names: str) -> str:
    return os.path.join(_own_folder("state"), *names)


def config_path() -> str:
    named = os.environ.get("SESSCTL_CONFIG")
    return os.path.expanduser(named) if named else os.path.join(_own_folder("config"), "config.toml")


_MACOS_KINDS = {
    "config": ("XDG_CONFIG_HOME", "~/.config/sessctl", ("config.toml",)),
    "data": ("XDG_DATA_HOME", "~/.local/share/sessctl", ("marks.json", "notes", "archive")),
}


def _macos_folders(kind: str) -> list[str]:
    """The folders that hold `config` or `data`, or else the one that will. The first is the one to use.

    On macOS a shell may set the XDG variables while other programs do not, and both must find the same files.
    """
    variable, customary, names = _MACOS_KINDS[kind]
    library = os.path.expanduser("~/Library/Application Support/sessctl")
    named = _named_folder(variable, f"{library}/{variable}")
    holding: dict[str, str] = {}
    for folder in filter(None, (named, os.path.expanduser(customary), library)):
        is_away = (folder == named or os.path.lexists(folder)) and obstacle(f"{folder}/")  # it may hold anything
        if is_away or any(os.path.lexists(f"{folder}/{name}") for name in names):
            holding.setdefault(os.path.realpath(folder), folder)
    return list(holding.values()) or [named or library]


def _named_folder(variable: str, record: str) -> str:
    """A process that has the variable records its value for those that lack it."""
    recorded, value = "", os.environ.get(variable, "")
    with suppress(OSError), open(record, "rb") as file:
        recorded = os.fsdecode(file.read(4096)).removesuffix("\n")
    if not os.path.isabs(value):
        value = recorded
    elif value != recorded:
        with suppress(OSError), replacing(record) as draft:
            draft.write(os.fsencode(value) + b"\n")
    return os.path.join(value, "sessctl") if os.path.isabs(value) else ""


_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def shipped_path(folder: str, name: str) -> str:
    """`man` and `completions` lie in the package once it is built, and at the top of a checkout before."""
    built = os.path.join(_PACKAGE, folder)
    return os.path.normpath(os.path.join(built if os.path.isdir(built) else f"{_PACKAGE}/../../{folder}", name))
