"""Copying text: to the system's clipboard, through tmux, or to the terminal at the far end of SSH."""

import base64
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import pyperclip

from sessctl.base.console import open_terminal
from sessctl.base.errors import warn
from sessctl.base.text import printable
from sessctl.launch.terminals import is_over_ssh
from sessctl.views.output import print_for_shell

FIX = "on a Linux desktop, install wl-clipboard or xclip"
_PATIENCE_SECONDS = 3

# pyperclip waits for its tool without end, and lets xclip keep our stdout open, so it runs in a child process.
# It also ignores the tool's exit status, so the child reads the text back. xclip takes a moment to offer it.
_COPY_PROGRAM = """
import os, sys, time, pyperclip
if sys.platform == "darwin":  # pbcopy and pbpaste take their encoding from the locale
    os.environ["LC_ALL"] = os.environ["LANG"] = "en_US.UTF-8"
text = sys.stdin.buffer.read().decode()
pyperclip.copy(text)
for pause in 0, 0.02, 0.1, 0.4:
    time.sleep(pause)
    if pyperclip.paste().split() == text.split():
        sys.exit(0)
sys.exit(1)
"""


def copy(text: str, what: str = "the text", *, may_print: bool = True) -> None:
    """Copy, and say so. With `may_print`, the text is printed unless it is known to be on the clipboard."""
    sys.stdout.flush()
    if text != printable(text):  # when pasted, Ctrl-C or an escape would end the quoting, and the rest would run
        report = f"did not copy {what}, which holds control characters"
    elif _to_system(text):
        report, may_print = f"copied {what}", False
    elif _to_tmux(text):
        report = f"put {what} in tmux's buffer, which passes it to the terminal"
    elif _to_terminal(text):
        report = f"sent {what} to the terminal, which may copy it"
    else:
        report = f"found no clipboard for {what}; {FIX}"
    if may_print:
        print_for_shell(text)
        sys.stdout.flush()
    warn(report)


def clipboard_tool() -> str | None:
    """What reaches the system's clipboard from here, such as `xclip`."""
    copier = _copier()
    if copier is None:
        return None
    name = copier.__name__.rpartition("_")[2]
    return {"wl": "wl-copy", "wsl": "clip.exe"}.get(name, name)


def _copier() -> Callable[[str], None] | None:
    has_forwarded_display = not os.environ.get("DISPLAY", ":").startswith(":")
    if is_over_ssh() and not has_forwarded_display:  # this machine's clipboard is not the user's
        return None
    copier: Callable[[str], None] | None = pyperclip.determine_clipboard()[0]
    return copier or None  # with no clipboard, pyperclip gives a stand-in that is false


def _to_system(text: str) -> bool:
    # -P keeps Python from importing modules out of the current directory.
    return _copier() is not None and _succeeds([sys.executable, "-P", "-c", _COPY_PROGRAM], text)


def _to_tmux(text: str) -> bool:
    """By default tmux drops a program's OSC 52, but sends its own."""
    return bool(os.environ.get("TMUX")) and _succeeds(["tmux", "load-buffer", "-w", "-"], text)


def _succeeds(argv: list[str], text: str) -> bool:
    """Run a program with the text as its input. If it hangs, it is killed with all that it started."""
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    except OSError:
        return False
    try:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(text.encode(), _PATIENCE_SECONDS)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
    return process.wait() == 0


def _to_terminal(text: str) -> bool:
    """Send the escape sequence OSC 52. No terminal answers it, so it is not known to have worked."""
    if is_over_ssh():
        with suppress(OSError), open(open_terminal(), "wb") as terminal:
            terminal.write(b"\x1b]52;c;%s\x07" % base64.b64encode(os.fsencode(text)))
            return True
    return False
