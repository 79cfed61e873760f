"""Checks of the programs that we run: fzf, the clipboard and terminals."""

import os
import re
import shutil
import subprocess

from sessctl.base.errors import SessctlError
from sessctl.doctor.finding import Finding
from sessctl.launch import clipboard
from sessctl.launch.terminals import installed_terminals, is_over_ssh, preferred_terminal
from sessctl.settings.settings import Settings

_OLDEST_FZF = (0, 38)


def fzf_finding() -> Finding:
    fix = "install fzf 0.38 or newer: brew install fzf, or apt install fzf"
    if not shutil.which("fzf"):
        return Finding("fzf", "warning", "not installed, so the picker is a numbered list", fix)
    try:
        said = subprocess.run(["fzf", "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout
    except (OSError, subprocess.SubprocessError):
        said = b""
    version = re.match(r"(\d+)\.(\d+)\S*", said.decode(errors="replace"))
    if version is None:
        return Finding("fzf", "warning", "fzf --version fails", f"check FZF_DEFAULT_OPTS, or {fix}")
    if (int(version[1]), int(version[2])) < _OLDEST_FZF:
        return Finding("fzf", "warning", f"version {version[0]} is too old", fix, {"version": version[0]})
    return Finding("fzf", "ok", f"version {version[0]}", facts={"version": version[0]})


def clipboard_finding() -> Finding:
    if tool := clipboard.clipboard_tool():
        return Finding("clipboard", "ok", tool)
    if os.environ.get("TMUX") or is_over_ssh():
        return Finding("clipboard", "ok", "through the terminal, if it accepts OSC 52")
    return Finding("clipboard", "warning", "none found, so --copy prints the text", clipboard.FIX)


def terminal_finding(settings: Settings) -> Finding:
    installed = [terminal.name for terminal in installed_terminals()]
    listed = f"installed: {', '.join(installed) or 'none'}"
    fix = "sessctl config resume.terminal NAME" if installed else "install a terminal that sessctl knows, or tmux"
    try:
        terminal, origin = preferred_terminal(settings)
    except SessctlError as error:
        return Finding("terminals", "warning", str(error), fix, {"installed": installed})
    facts: dict[str, object] = {"installed": installed, "preferred": terminal.name}
    if not terminal.is_installed():
        message = f"resume -w wants {terminal.name} ({origin}), which is not installed; {listed}"
        return Finding("terminals", "warning", message, fix, facts)
    return Finding("terminals", "ok", f"resume -w opens {terminal.name} ({origin}); {listed}", None, facts)
