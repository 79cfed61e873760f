"""When Claude Code deletes sessions. It goes by a file's mtime, not by the times inside.

Whichever project it starts in, it sweeps all of them by that one's settings, so the shortest period counts.
"""

import os
import re
import sys
from contextlib import suppress
from glob import escape, glob

from sessctl.base.path_names import with_tilde
from sessctl.providers.expiry import Expiry, Stored, is_due, read_settings

_SETTING = "cleanupPeriodDays"
_DESKTOP_SETTING = "desktopSessionCleanupPeriodDays"
_DEFAULT_DAYS = 30
_MANAGED_FOLDER = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
_DESKTOP_ENTRYPOINTS = (b"claude-desktop", b"claude-desktop-3p", b"local-agent")
_TAIL_BYTES = 256 << 10


def expiry(root: str, sessions: list[Stored]) -> Expiry:
    drop_ins = sorted(glob(f"{escape(_MANAGED_FOLDER)}/managed-settings.d/*.json"), reverse=True)
    managed, own = [*drop_ins, f"{_MANAGED_FOLDER}/managed-settings.json"], os.path.join(root, "settings.json")
    if policy := _first(managed):  # it holds for Desktop's sessions too
        due = {session.path for session in sessions if is_due(session.modified, policy[0])}
        return Expiry(policy[0], f"ask your administrator to raise {_SETTING} in {policy[1]}", due)
    usual = _first([own]) or (_DEFAULT_DAYS, own)
    projects = sorted({session.cwd for session in sessions if session.cwd})
    by_project = (_first([f"{cwd}/.claude/settings.local.json", f"{cwd}/.claude/settings.json"]) for cwd in projects)
    days, path = min([usual, *filter(None, by_project)], key=lambda period: period[0])
    cap = _first([*managed, own], _DESKTOP_SETTING)
    due = {
        session.path
        for session in sessions
        if is_due(session.modified, days) and (is_due(session.modified, cap and cap[0]) or not _is_desktops(session))
    }
    return Expiry(days, f'put "{_SETTING}": 36500 in {with_tilde(path)}', due)


def _first(paths: list[str], setting: str = _SETTING) -> tuple[float, str] | None:
    """The days, and the file that sets them."""
    for path in paths:
        days = read_settings(path).get(setting)
        if isinstance(days, int | float) and not isinstance(days, bool) and 0 < days < 1e300:
            return float(days), path
    return None


def _is_desktops(session: Stored) -> bool:
    """Whether it was last continued in Claude Desktop or Cowork, which exempts it."""
    if "/local-agent-mode-sessions/" in session.path:
        return True
    with suppress(OSError), open(session.path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
        entrypoints = re.findall(rb'"entrypoint": ?"([\w-]+)"', file.read(_TAIL_BYTES))
        return bool(entrypoints) and entrypoints[-1] in _DESKTOP_ENTRYPOINTS
    return False
