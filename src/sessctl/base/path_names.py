"""Comparing and shortening paths. Agents and users may spell one path in several ways, as a file system allows."""

import os
import sys


def is_windows_path(path: str) -> bool:
    """One with a drive, or on a share."""
    return (path[1:3] in (":\\", ":/", ":") and path[0].isalpha() and path[0].isascii()) or path.startswith("\\\\")


def with_slashes(path: str) -> str:
    """A path of a Windows machine, spelled so that it can be compared and joined like any other."""
    if not is_windows_path(path):
        return path
    path = path.replace("\\", "/").replace("//?/UNC/", "//").removeprefix("//?/")
    return path[:1].upper() + path[1:].rstrip("/")


def absolute(path: str, cwd: str | None) -> str:
    """The full path, by the rules of the system that the session ran on."""
    if is_windows_path(path) or (cwd and is_windows_path(cwd) and not path.startswith("/")):
        import ntpath

        return with_slashes(ntpath.normpath(ntpath.join(cwd or "", path)))
    return os.path.normpath(os.path.join(cwd, path)) if cwd and not path.startswith("/") else path


def path_in_uri(text: str) -> str:
    """The path in a URI such as `file:///c%3A/code`. A plain path stays as it is, and a broken URI has none."""
    if "://" not in text and not text.startswith("file:/"):
        return text
    import re
    from urllib.parse import unquote

    parts = re.match(r"(?:([\w+.-]+)://([^/?#]*)|file:)([^?#]*)", text)
    if not parts:
        return text
    is_share = parts[1] == "file" and parts[2] not in ("", "localhost")
    if is_share and not re.fullmatch(r"[\w.$%@:-]+", parts[2]):
        return ""
    return from_uri_path(unquote(f"//{parts[2]}{parts[3]}" if is_share else parts[3]))


def from_uri_path(path: str) -> str:
    """A URI has a slash before the drive."""
    return with_slashes(path[1:]) if path.startswith("/") and path[2:4] == ":/" and path[1].isalpha() else path


def composed(text: str) -> str:
    """macOS may return a name decomposed that an agent recorded composed, and copies keep either form."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def ignores_case(path: str) -> bool:
    if sys.platform == "darwin" or path[1:2] == ":" or path.startswith(("\\\\", "//")):
        return True
    return path.startswith("/mnt/") and path[6:7] in ("", "/") and "WSL_DISTRO_NAME" in os.environ


def is_same_path(one: str, other: str) -> bool:
    return one == other or comparable(one) == comparable(other)


def comparable(path: str) -> str:
    """The same text for every spelling of a path."""
    spelled = composed(with_slashes(path))
    return spelled.lower() if ignores_case(path) else spelled


def is_within(path: str, folder: str) -> bool:
    """Whether it is the folder, or below it, as the two are spelled."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def lies_in(path: str, folder: str) -> bool:
    """Like `is_within`, for every spelling of the two."""
    return is_within(comparable(path), comparable(folder).rstrip("/"))


def part_below(path: str, folder: str) -> str | None:
    """What follows the folder in a path, as the path spells it. None for a path that lies elsewhere."""
    if not lies_in(path, folder):
        return None
    depth = with_slashes(folder).rstrip("/").count("/") + 1
    return "/".join(with_slashes(path).split("/")[depth:])


def shortened(path: str, folder: str | None) -> str:
    """Relative to the folder if it lies below it, and otherwise whole."""
    return (folder and part_below(path, folder)) or path


def with_tilde(path: str) -> str:
    """A path as people read it, with `~` for the home folder."""
    home = os.environ.get("HOME", "").rstrip("/")
    return "~" + path[len(home) :] if home and is_within(path, home) else path
