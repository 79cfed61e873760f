"""The command that continues a session, and running it in this terminal."""

import os
import shutil
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from sessctl.base.console import open_terminal
from sessctl.base.errors import SessctlError
from sessctl.launch.quoting import cd_command, quote
from sessctl.providers.agent import Agent

_ENDING_SIGNALS = signal.SIGTERM, signal.SIGHUP


class Invocation:
    def __init__(self, agent: Agent, argv: list[str], directory: str | None, variables: dict[str, str]) -> None:
        self.agent, self.argv, self.directory, self.variables = agent, argv, directory, variables

    def shell_line(self) -> str:
        settings = [f"{name}={value}" for name, value in self.variables.items()]
        command = " ".join(map(quote, (["env", *settings] if settings else []) + self.argv))
        return f"{cd_command(self.directory)} && {command}" if self.directory else command


def find_program(invocation: Invocation) -> str:
    """Its absolute path. Looked up before changing directory, so that the project cannot supply it."""
    name = invocation.argv[0]
    program = shutil.which(os.path.expanduser(name))
    if program is None:
        raise SessctlError(f"{name} is not on PATH; install {invocation.agent.label}, or see the command with --print")
    return os.path.abspath(program)


def environment_for(invocation: Invocation) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in invocation.agent.unset}
    return environment | invocation.variables | ({"PWD": invocation.directory} if invocation.directory else {})


def _reopen_stdin() -> None:
    if not os.isatty(0):
        with suppress(OSError):  # no terminal at all: the agent will say what it needs
            os.dup2(open_terminal(), 0)


def run_as_child(invocation: Invocation, *, stdin_was_used: bool) -> int:
    """Give the agent the terminal, and return its exit status as a shell would."""
    import subprocess

    program, environment = find_program(invocation), environment_for(invocation)
    if stdin_was_used:
        _reopen_stdin()
    received: list[int] = []
    for to_end in _ENDING_SIGNALS:  # one may come before the agent's pid is known
        signal.signal(to_end, lambda number, _: received.append(number))
    agent = subprocess.Popen(invocation.argv, executable=program, cwd=invocation.directory, env=environment)
    for from_the_keyboard in signal.SIGINT, signal.SIGQUIT:  # the agent gets these itself
        signal.signal(from_the_keyboard, signal.SIG_IGN)
    for to_end in _ENDING_SIGNALS:
        signal.signal(to_end, lambda number, _: os.kill(agent.pid, number))
    for number in received:
        os.kill(agent.pid, number)
    while os.WIFSTOPPED(status := os.waitpid(agent.pid, os.WUNTRACED)[1]):
        signal.raise_signal(signal.SIGTSTP)  # on Ctrl-Z an agent may stop only itself, and the shell waits for us
    agent.returncode = os.waitstatus_to_exitcode(status)
    return agent.returncode if agent.returncode >= 0 else 128 - agent.returncode


def run_in_place(invocation: Invocation, *, stdin_was_used: bool) -> NoReturn:
    program, environment = find_program(invocation), environment_for(invocation)
    if invocation.directory:
        os.chdir(invocation.directory)
    if stdin_was_used:
        _reopen_stdin()
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    sys.stdout.flush()
    sys.stderr.flush()
    os.execve(program, invocation.argv, environment)
