"""Registering the server with an agent, through the agent's own command."""

import os
import shutil
import subprocess

from sessctl.base.errors import SessctlError
from sessctl.base.processes import own_command
from sessctl.base.text import clip, squeeze
from sessctl.providers.agent import Agent
from sessctl.providers.registry import agent_with, all_agents

_OWN_VARIABLES = ("SESSCTL_CONFIG", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
_MOST_SECONDS = 60


def hosts() -> list[Agent]:
    return [agent for agent in all_agents() if agent.mcp_add]


def host_named(name: str) -> Agent:
    advice = "in any other client, add a stdio server whose command is: sessctl mcp"
    return agent_with(lambda agent: agent.mcp_add, name, "--install", advice)


def register(agent: Agent) -> None:
    command = []
    for word in agent.mcp_add.split():
        command += [f"--env={name}={value}" for name, value in _folder_variables()] if word == "{variables}" else [word]
    command += [*own_command(), "mcp"]
    refusal = _run(agent, command)
    if refusal and not _run(agent, agent.mcp_remove.split()):  # some clients refuse a name that they have
        refusal = _run(agent, command)
    if refusal:
        raise SessctlError(f"{agent.label} did not add the server: {refusal}")


def unregister(agent: Agent) -> None:
    if refusal := _run(agent, agent.mcp_remove.split()):
        raise SessctlError(f"{agent.label} did not remove the server: {refusal}")


def _folder_variables() -> list[tuple[str, str]]:
    """Those that are set now and move a store, or one of our own folders."""
    names = {*_OWN_VARIABLES, *(name for agent in all_agents() for name in agent.folder_variables())}
    return [(name, os.environ[name]) for name in sorted(names) if os.environ.get(name)]


def _run(agent: Agent, command: list[str]) -> str | None:
    """Why it failed, if it did."""
    if not shutil.which(command[0]):
        raise SessctlError(f"{command[0]} is not on PATH; install {agent.label} first")
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MOST_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise SessctlError(f"{agent.label} did not answer in {_MOST_SECONDS} seconds") from None
    said = clip(squeeze((done.stderr or done.stdout).decode(errors="replace")), 300)
    return said or f"exit status {done.returncode}" if done.returncode else None
