"""The terminals that a session can be opened in, which are installed, and which one is in use.

A terminal is given `/bin/sh SCRIPT` and nothing else: several expand or even run what they find
in a directory or a title.
"""

import os
import shlex
import shutil
from contextlib import suppress
from typing import NamedTuple

from sessctl.base.errors import SessctlError
from sessctl.base.files import replacing
from sessctl.base.paths import state_path
from sessctl.settings.settings import Settings

_RUN = "/bin/sh {script}"
_REMEMBERED_FILE = "terminal"
_APPLICATION_FOLDERS = ("/Applications", "~/Applications", "/System/Applications/Utilities")


class Way(NamedTuple):
    """A command that opens a terminal."""

    command: str
    needs: str = ""
    """A variable without which it is not tried."""
    inside: bool = False
    """It talks to the terminal that we run in, through the tty."""
    on_macos: bool = False
    """It asks macOS for the application, and its success means that there is a window."""
    seconds: int = 10
    """How long the script may take to start."""


class Terminal:
    """A terminal, and how to open and recognise it.

    ways      Tried in order until one works.
    signs     `NAME` or `NAME=VALUE` of the variables that it sets.
    app       Its bundle on macOS.
    system    The operating system, if only one has this terminal.
    is_multiplexer
              It needs no display, but has to be running.
    """

    def __init__(
        self,
        name: str,
        *ways: Way,
        signs: tuple[str, ...] = (),
        app: str = "",
        system: str = "",
        is_multiplexer: bool = False,
    ) -> None:
        self.name, self.ways, self.signs, self.app = name, ways, signs, app
        self.system, self.is_multiplexer = system, is_multiplexer

    def find(self, way: Way) -> str | None:
        """The path of the program that `way` runs."""
        if way.on_macos and not shutil.which("osascript"):
            return None
        name = os.path.expanduser(shlex.split(way.command)[0])
        bundle = self._bundle()
        found = shutil.which(name) or (bundle and shutil.which(name, path=f"{bundle}/Contents/MacOS"))
        return os.path.abspath(found) if found else None

    def is_installed(self) -> bool:
        has_app = bool(self._bundle()) or terminal_in_use() is self
        return any(self.find(way) for way in self.ways if has_app or not way.on_macos)

    def _bundle(self) -> str | None:
        bundles = (os.path.expanduser(f"{folder}/{self.app}.app") for folder in _APPLICATION_FOLDERS if self.app)
        return next(filter(os.path.isdir, bundles), None)


def _applescript(application: str, statement: str) -> Way:
    """The command goes in as an argument, never as source. The wait leaves time to grant permission."""
    lines = ("on run argv", f"tell application {application}", statement, "activate", "end tell", "end run")
    return Way(" ".join(["osascript", *(f"-e '{line}'" for line in lines), f"'{_RUN}'"]), on_macos=True, seconds=30)


TERMINALS = (
    Terminal("tmux", Way(f"tmux new-window -- {_RUN}"), signs=("TMUX", "TMUX_PANE"), is_multiplexer=True),
    Terminal(
        "zellij",
        Way(f"zellij action new-tab --close-on-exit -- {_RUN}"),
        Way(f"zellij run --close-on-exit -- {_RUN}"),  # before 0.44 a tab takes no command
        signs=("ZELLIJ", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID"),
        is_multiplexer=True,
    ),
    Terminal(
        "terminal",
        _applescript('"Terminal"', "do script (item 1 of argv)"),
        signs=("TERM_PROGRAM=Apple_Terminal",),
        app="Terminal",
        system="macOS",
    ),
    Terminal(
        "wt",
        Way(f"wt.exe -w 0 new-tab wsl.exe -d {{distro}} -e {_RUN}", needs="WSL_DISTRO_NAME"),
        Way(f"cmd.exe /c wt.exe -w 0 new-tab wsl.exe -d {{distro}} -e {_RUN}", needs="WSL_DISTRO_NAME"),
        signs=("WT_SESSION",),
        system="WSL",
    ),
    Terminal("default", Way(f"xdg-terminal-exec {_RUN}"), Way(f"x-terminal-emulator -e {_RUN}")),
    Terminal(
        "iterm2",
        # The name iTerm2 is known only while it runs, since its bundle is called iTerm.
        _applescript('id "com.googlecode.iterm2"', "create window with default profile command (item 1 of argv)"),
        signs=("TERM_PROGRAM=iTerm.app",),
        app="iTerm",
        system="macOS",
    ),
    Terminal(
        "kitty",
        Way(f"kitty @ launch --type=tab {_RUN}", needs="KITTY_LISTEN_ON", seconds=3),
        Way(f"kitty @ launch --type=tab {_RUN}", inside=True, seconds=3),
        Way(f"kitty {_RUN}"),
        signs=("TERM=xterm-kitty", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON"),
        app="kitty",
    ),
    Terminal(
        "ghostty",
        _applescript('"Ghostty"', "new window with configuration {command:(item 1 of argv)}"),
        Way(f"open -na Ghostty.app --args -e {_RUN}", on_macos=True),  # before 1.3 it has no AppleScript
        Way(f"ghostty -e {_RUN}"),
        signs=("TERM=xterm-ghostty", "TERM_PROGRAM=ghostty"),
        app="Ghostty",
    ),
    Terminal(
        "wezterm",
        Way(f"wezterm cli spawn -- {_RUN}", needs="WEZTERM_PANE"),
        Way(f"wezterm start -- {_RUN}"),
        signs=("TERM_PROGRAM=WezTerm", "WEZTERM_PANE"),
        app="WezTerm",
    ),
    Terminal(
        "alacritty", Way(f"alacritty -e {_RUN}"), signs=("TERM=alacritty", "ALACRITTY_WINDOW_ID"), app="Alacritty"
    ),
    Terminal("gnome-terminal", Way(f"gnome-terminal --window -- {_RUN}"), signs=("GNOME_TERMINAL_SCREEN",)),
    Terminal("konsole", Way(f"konsole -e {_RUN}"), signs=("KONSOLE_DBUS_SESSION",)),
    Terminal("foot", Way(f"foot {_RUN}"), signs=("TERM=foot", "TERM=foot-extra")),
    Terminal("xterm", Way(f"xterm -e {_RUN}"), signs=("XTERM_VERSION",)),
)
"""The multiplexers come first. Of the others, the first that is installed counts as the system's."""


def terminal_names(settings: Settings) -> list[str]:
    """What `--term` takes."""
    return sorted({*(terminal.name for terminal in TERMINALS), *settings.terminal_templates})


def terminal_named(name: str, settings: Settings) -> Terminal:
    """The user's templates come before the table."""
    if name in settings.terminal_templates:
        return _from_template(name, settings.terminal_templates[name])
    terminal = system_terminal() if name.lower() == "default" else _built_in(name.lower())
    if terminal is None:
        raise SessctlError(f"no terminal is called {name!r}; choose from {', '.join(terminal_names(settings))}")
    return terminal


def installed_terminals() -> list[Terminal]:
    return [terminal for terminal in TERMINALS if terminal.is_installed()]


def terminal_in_use() -> Terminal | None:
    """Variables leak from one terminal into those that it starts, so the most reliable count first."""
    multiplexer = next((t for t in TERMINALS if t.is_multiplexer and os.environ.get(t.signs[0])), None)
    if multiplexer or is_over_ssh():
        return multiplexer
    signs = [f"{name}={os.environ.get(name)}" for name in ("TERM", "TERM_PROGRAM")]
    signs += [sign for t in TERMINALS for sign in t.signs if not t.is_multiplexer and os.environ.get(sign)]
    return next((terminal for sign in signs for terminal in TERMINALS if sign in terminal.signs), None)


def system_terminal() -> Terminal:
    """The one that `$TERMINAL` names, else the platform's own, else any that is installed."""
    preferred = _built_in(os.path.basename(os.environ.get("TERMINAL", "")))
    candidates = (t for t in (preferred, *TERMINALS) if t and not t.is_multiplexer and t.is_installed())
    return next(candidates, next(terminal for terminal in TERMINALS if terminal.name == "default"))


def is_over_ssh() -> bool:
    return bool(os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY"))


def _built_in(name: str) -> Terminal | None:
    return next((terminal for terminal in TERMINALS if terminal.name == name), None)


def _from_template(name: str, template: str) -> Terminal:
    if "{script}" not in template:
        raise SessctlError(f'the setting terminals.{name} needs {{script}}, as in "myterm -e sh {{script}}"')
    return Terminal(name, Way(template))


def preferred_terminal(settings: Settings) -> tuple[Terminal, str]:
    """What `-w` opens, and why that one."""
    in_use = terminal_in_use()
    if in_use and is_over_ssh():  # nothing else can open where the user would see it
        return in_use, "in use"
    if settings.terminal:
        return terminal_named(settings.terminal, settings), "the setting resume.terminal"
    if (name := _remembered()) in terminal_names(settings):
        return terminal_named(name, settings), "the last --term"
    return (in_use, "in use") if in_use else (system_terminal(), "the system's")


def remember_terminal(name: str) -> None:
    with suppress(OSError), replacing(state_path(_REMEMBERED_FILE)) as file:  # the window is open all the same
        file.write(name.encode() + b"\n")


def _remembered() -> str:
    with suppress(OSError), open(state_path(_REMEMBERED_FILE), encoding="utf-8", errors="replace") as file:
        return file.readline(200).strip()
    return ""
