"""Opening a command in a new window or tab, and seeing that it started."""

import os
import shutil
import subprocess
import tempfile
import time

from sessctl.base.errors import SessctlError, reason
from sessctl.base.files import remove
from sessctl.base.repositories import working_directory
from sessctl.base.text import clip, squeeze
from sessctl.launch.invocation import Invocation, find_program
from sessctl.launch.quoting import cd_command, quote
from sessctl.launch.terminals import TERMINALS, Terminal, Way, installed_terminals, is_over_ssh, terminal_in_use
from sessctl.providers.templates import fill

_POLL_SECONDS = 0.01
_AUTOMATION_DENIED = "(-1743)"


class LaunchError(SessctlError):
    pass


def open_window(invocation: Invocation, terminal: Terminal) -> None:
    program = find_program(invocation)
    complaints = []
    for way in {way.command: way for way in terminal.ways if _applies(way, terminal)}.values():
        if launcher := terminal.find(way):
            complaint = _attempt(way, launcher, _write_script(invocation, program), _environment(terminal))
            if complaint is None:
                return
            complaints.append(complaint)
    raise LaunchError(_diagnosis(terminal, complaints))


def _applies(way: Way, terminal: Terminal) -> bool:
    return (not way.needs or bool(os.environ.get(way.needs))) and (not way.inside or terminal_in_use() is terminal)


def _environment(terminal: Terminal) -> dict[str, str]:
    """Our environment without the variables of other terminals. A user's own template gets all of them."""
    others = [other for other in TERMINALS if other is not terminal and terminal in TERMINALS]
    foreign = {sign for other in others for sign in other.signs} | {"TERM_PROGRAM=tmux"}
    return {
        name: value
        for name, value in os.environ.items()
        if name == "TERM" or not foreign.intersection((name, f"{name}={value}"))
    }


def _attempt(way: Way, launcher: str, script: str, environment: dict[str, str]) -> str | None:
    """None if the script runs, else what went wrong."""
    arguments = fill(way.command, script=script, distro=os.environ.get("WSL_DISTRO_NAME", ""))[1:]
    has_started = False
    # A window outlives us, so it gets none of our streams: $(sessctl …) would wait for it.
    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                [launcher, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=environment,
                start_new_session=not way.inside,
            )
            has_started = _see_start(way, process, script)
        except OSError as error:
            return reason(error)
        finally:
            if not has_started:
                remove(script)  # so that a late window does not open the session a second time
        if has_started:
            return None
        if not process.returncode:
            process.terminate()
            return f"nothing started within {way.seconds} seconds"
        errors.seek(0)
        said = errors.read(4096).decode(errors="replace")
        return _AUTOMATION_DENIED if _AUTOMATION_DENIED in said else squeeze(said) or f"exit {process.returncode}"


def _see_start(way: Way, process: subprocess.Popen[bytes], script: str) -> bool:
    """A launcher's status says little: some run as long as the window, and some succeed whatever happens."""
    deadline = time.monotonic() + way.seconds
    while True:
        status = process.poll()
        if not os.path.exists(script) or (way.on_macos and status == 0):  # there a login shell may take its time
            return True
        if status or time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)


def _diagnosis(terminal: Terminal, complaints: list[str]) -> str:
    """The cause, and the fix."""
    name = "the desktop's terminal" if terminal.name == "default" else terminal.name
    if _AUTOMATION_DENIED in complaints:
        return f"macOS denied access to {terminal.app}; allow it in System Settings > Privacy & Security > Automation"
    others = ", ".join(other.name for other in installed_terminals() if other is not terminal)
    instead = f"choose another with --term: {others}" if others else "leave out -w and --term to resume here"
    if not complaints and terminal.system:
        return f"{name} opens only from {terminal.system}; {instead}"
    if not complaints:
        return f"{name} is not installed; install it, or {instead}"
    cause = clip(complaints[-1], 200).rstrip(".")
    if terminal.is_multiplexer:
        return f"{name} opened nothing ({cause}); run this inside {name}, or {instead}"
    if terminal in TERMINALS and not _has_display():
        where = "over SSH" if is_over_ssh() else "as DISPLAY is not set"
        return f"{name} has no display {where}; run this inside tmux with --term tmux, or resume here"
    return f"{name} opened nothing ({cause}); {instead}"


def _has_display() -> bool:
    is_native = os.uname().sysname == "Darwin" or "WSL_DISTRO_NAME" in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY") or (is_native and not is_over_ssh()))


_CARRIED = ("PATH", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


def _write_script(invocation: Invocation, program: str) -> str:
    """Write the script that the new terminal runs, and return its path, which needs no quoting anywhere.

    The script first removes itself, which shows that it has started.
    """
    text = _script_text(invocation, program)
    folder = tempfile.gettempdir()
    descriptor, path = tempfile.mkstemp(".sh", "sessctl-", folder if quote(folder) == folder else "/tmp")
    with open(descriptor, "wb") as file:
        file.write(os.fsencode(text))
        os.fchmod(descriptor, 0o700)
    return path


def _script_text(invocation: Invocation, program: str) -> str:
    """A terminal that is already running has its own environment, so what locates the agent and its data is set."""
    agent = invocation.agent
    names = dict.fromkeys(filter(None, (*_CARRIED, agent.home, *sorted(agent.folder_variables()))))
    variables = {name: os.environ[name] for name in names if name in os.environ} | invocation.variables
    unset = [*(name for name in names if name not in variables), *agent.unset]
    command = " ".join(map(quote, [program, *invocation.argv[1:]]))
    lines = [
        "#!/bin/sh",
        f'{quote(shutil.which("rm") or "/bin/rm")} -f -- "$0"',
        *(f"unset {name}" for name in unset),
        *(f"export {name}={quote(value)}" for name, value in variables.items()),
        "trap : INT",  # Ctrl-C is for the agent
        f"{cd_command(invocation.directory or working_directory())} && {command}",
        "status=$?",  # the window closes with the script, and would take an error with it
        """[ "$status" -eq 0 ] || { printf 'exit %s; press Enter ' "$status"; read -r _; }""",
    ]
    return "\n".join([*lines, ""])
