"""Standard output: whether it is a terminal, its width and colour, and the pager."""

from __future__ import annotations

import os
import sys
import time
from typing import IO, TYPE_CHECKING

from sessctl.base.text import printable

if TYPE_CHECKING:
    from subprocess import Popen

    from sessctl.index.session import Session

_PATIENCE_SECONDS = 0.3


class Output:
    """Text is held back until it is known to overflow the screen; then a pager gets it."""

    def __init__(self, color: str = "auto", *, page: bool = True, into: IO[bytes] | None = None) -> None:
        """`into` takes the place of stdout, and is written to like a pipe."""
        self.is_terminal = not into and sys.stdout.isatty()
        self.is_preview = not (into or self.is_terminal) and os.environ.get("FZF_PREVIEW_COLUMNS", "").isdecimal()
        self.width: int | None = None
        """None in a pipe, where nothing is wrapped or cut."""
        self._height = 0
        if self.is_terminal:
            import shutil

            self.width, self._height = shutil.get_terminal_size()
        elif self.is_preview:
            self.width = int(os.environ["FZF_PREVIEW_COLUMNS"])
        if self.width is not None:
            self.width = max(self.width, 20)
        self.colour = wants_colour(color, is_terminal=self.is_terminal)
        self._stream: IO[bytes] = into or sys.stdout.buffer
        self._pager: Popen[bytes] | None = None
        self._held: list[bytes] | None = [] if page and self.is_terminal else None
        self._held_lines = 0
        self._start = time.monotonic()

    def __enter__(self) -> Output:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()
        if self._pager is None:
            self._stream.flush()
            return
        import signal

        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the pager's now
        try:
            self._stream.close()
        finally:
            self._pager.wait()

    def line(self, text: str = "") -> None:
        self.write(text + "\n")

    def write(self, text: str) -> None:
        self.write_bytes(text.encode(errors="replace"))

    def write_bytes(self, data: bytes) -> None:
        if self._held is None:
            self._stream.write(data)
            return
        self._held.append(data)
        self._held_lines += max(data.count(b"\n"), len(data) // (4 * (self.width or 80)))
        if self._held_lines >= self._height:
            self._start_pager()

    def flush(self) -> None:
        """Show what there is so far, for results that come one by one."""
        if self._held and time.monotonic() - self._start > _PATIENCE_SECONDS:
            self._start_pager()
        self._stream.flush()

    def _start_pager(self) -> None:
        import shlex
        import subprocess

        try:
            command = shlex.split(os.environ.get("PAGER", "less"))
            if command and os.path.basename(command[0]) == "less":
                command.append("-R")  # whatever $LESS says, our colours have to come through
            environment = {"LESS": "FRX", "LESSCHARSET": "utf-8", **os.environ}
            self._pager = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
            self._stream = self._pager.stdin or self._stream
        except (OSError, ValueError, IndexError):
            pass  # no pager is set, or it is not installed
        self._release()

    def _release(self) -> None:
        held, self._held = self._held, None
        self._stream.writelines(held or ())


def wants_colour(color: str, *, is_terminal: bool) -> bool:
    """`color` is the value of --color."""
    if color != "auto":
        return color == "always"
    return is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def id_line(session: Session) -> str:
    """The full id; the short one if that would not come through a pipe as it is."""
    id = session.id
    return id if id.isprintable() and id == id.strip() else session.short


def print_for_shell(text: str) -> None:
    """Byte for byte for a program that reads it; without control characters for a terminal."""
    sys.stdout.buffer.write((printable(text) if sys.stdout.isatty() else text).encode(errors="surrogateescape") + b"\n")
