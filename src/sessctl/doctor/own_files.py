"""Checks of the settings file, the cache and the data folder."""

import os
from collections.abc import Iterator
from contextlib import suppress

from sessctl.base.data_merge import merge
from sessctl.base.errors import reason_with_path
from sessctl.base.files import obstacle
from sessctl.base.log import log_path
from sessctl.base.path_names import with_tilde
from sessctl.base.paths import all_folders, cache_path, config_path, data_path, receipt_for
from sessctl.doctor.finding import Finding
from sessctl.views.format import in_bytes


def settings_finding() -> Finding:
    """Which file the settings came from. `examine` itself reports settings that do not load."""
    path = config_path()
    if os.path.exists(path):
        return Finding("settings", "ok", with_tilde(path), facts={"path": path})
    if os.environ.get("SESSCTL_CONFIG"):
        message = f"SESSCTL_CONFIG names {with_tilde(path)}, which does not exist"
        return Finding("settings", "warning", message, "correct it, or: sessctl config --edit", {"path": path})
    return Finding("settings", "ok", f"the defaults; there is no {with_tilde(path)}", facts={"path": path})


def folder_findings() -> Iterator[Finding]:
    for check, path, variable in ("cache", cache_path(), "XDG_CACHE_HOME"), ("data", data_path(), "XDG_DATA_HOME"):
        size = _bytes_below(path)
        facts = {"path": path, "bytes": size}
        if why := obstacle(f"{path}/archive"):
            fix = f"mount its disk, make it a folder that you can write to, or set {variable}"
            yield Finding(check, "warning", f"cannot write to {with_tilde(path)}: {why}", fix, facts)
        elif _can_write(path):
            note = "; safe to delete" if check == "cache" else ""
            yield Finding(check, "ok", f"{in_bytes(size)} in {with_tilde(path)}{note}", None, facts)
        else:
            fix = f"make it a folder that you can write to, or set {variable}"
            yield Finding(check, "warning", f"cannot write to {with_tilde(path)}", fix, facts)
    yield from _second_folders()
    yield Finding("log", "ok", with_tilde(log_path()), facts={"path": log_path()})


def _second_folders() -> Iterator[Finding]:
    first, *others = all_folders("config")
    for other in () if os.environ.get("SESSCTL_CONFIG") else others:
        message = f"both {with_tilde(first)} and {with_tilde(other)} hold settings"
        message += "; the first wins, but redact = true counts in either"
        fix = f"move what you need into the first, and remove {with_tilde(other)}/config.toml"
        yield Finding("settings", "warning", message, fix, {"path": other})
    first, *others = all_folders("data")
    for other in others:
        message = f"both {with_tilde(first)} and {with_tilde(other)} hold data"
        fix = f"remove marks.json, notes and archive from {with_tilde(other)}, which is no longer read"
        try:
            if not (why := obstacle(other)):
                merge(other, first, receipt_for(other, first))
        except OSError as error:
            why = reason_with_path(error)
        if why:
            message, fix = f"{message}, and cannot be merged: {why}", "mend that, or move it away"
        else:
            message += "; the second has been merged into the first"
        yield Finding("data", "warning", message, fix, {"path": other})


def _bytes_below(folder: str) -> int:
    total = 0
    for top, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(top, name)).st_size
    return total


def _can_write(folder: str) -> bool:
    if os.path.lexists(folder):
        return os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)
    return _can_write(os.path.dirname(folder) or ".")
