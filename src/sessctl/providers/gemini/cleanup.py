"""When Gemini CLI deletes sessions: as it starts in a project, that project's, by the last update inside each."""

import os
import re
import sys
from collections import defaultdict
from typing import Any

from sessctl.base.path_names import with_tilde
from sessctl.providers.expiry import Expiry, Stored, is_due, read_settings

_SYSTEM_FOLDER = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def expiry(root: str, sessions: list[Stored]) -> Expiry:
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM_FOLDER}/settings.json"
    defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or f"{os.path.dirname(system)}/system-defaults.json"
    own = f"{root.replace('/.cache/.gemini', '/.gemini')}/settings.json"  # its sandbox moves only the sessions
    projects = defaultdict(list)
    for session in sorted(sessions, key=lambda session: -session.updated):
        projects[os.path.dirname(session.path)].append(session)
    periods, due, to_change = [], set(), {}
    for members in projects.values() or [[]]:
        local = [f"{session.cwd}/.gemini/settings.json" for session in members if session.cwd][:1]
        layers = {path: _retention(path) for path in (defaults, own, *local, system)}
        days, count = _limits({key: value for layer in layers.values() for key, value in layer.items()})
        periods += [days] if days else []
        # The session that is starting counts too.
        if doomed := {s.path for n, s in enumerate(members, 2) if is_due(s.updated, days) or (count and n > count)}:
            due |= doomed
            to_change[next((path for path in (system, *local) if layers[path]), own)] = True
    fix = f"set general.sessionRetention.enabled to false in {', '.join(map(with_tilde, to_change))}"
    return Expiry(min(periods, default=None), fix, due)


def _retention(path: str) -> dict[str, Any]:
    general = read_settings(path, comments=True).get("general")
    retention = general.get("sessionRetention") if isinstance(general, dict) else None
    return retention if isinstance(retention, dict) else {}


def _limits(retention: dict[str, Any]) -> tuple[float | None, float | None]:
    """The age in days and the number of sessions to keep. Any invalid value turns the clean-up off."""
    age, count = retention.get("maxAge", "30d"), retention.get("maxCount")
    days, least = _days_in(age), _days_in(retention.get("minRetention")) or 1
    is_age_valid = not age or (days is not None and days >= least)
    is_count_valid = count is None or (isinstance(count, int | float) and count >= 1)
    return (days, count) if retention.get("enabled", True) and is_age_valid and is_count_valid else (None, None)


def _days_in(period: object) -> float | None:
    match = re.fullmatch(r"([0-9]{1,15})([hdwm])", str(period))
    return int(match[1]) * _DAYS[match[2]] if match else None
