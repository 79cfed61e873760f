"""The skill's text, and putting it where an agent looks."""

import os
import zlib
from importlib.resources import files

from sessctl.base.errors import SessctlError
from sessctl.base.files import replacing
from sessctl.base.path_names import with_tilde
from sessctl.providers.agent import Agent
from sessctl.providers.registry import agent_with

_FOOTER = b"\n<!-- From `sessctl skill`, which replaces this file only while it is unchanged: "


def skill_text() -> bytes:
    return _checksummed(files(__package__).joinpath("SKILL.md").read_bytes())


def skill_path(name: str) -> str:
    return os.path.join(agent_with(Agent.skills_folder, name, "--install").skills_folder(), "sessctl", "SKILL.md")


def install(path: str) -> str:
    """What happened: `installed`, `updated` or `unchanged`."""
    text, outcome = skill_text(), "installed"
    if os.path.exists(path):
        with open(path, "rb") as file:
            present = file.read()
        if present == text:
            return "unchanged"
        if present != _checksummed(present.rpartition(_FOOTER)[0]):
            raise SessctlError(f"{with_tilde(path)} has changes of yours, so it stays; move it away to install anew")
        outcome = "updated"
    with replacing(os.path.realpath(path)) as draft:
        draft.write(text)
    return outcome


def _checksummed(text: bytes) -> bytes:
    """With its checksum, by which any later version knows that nobody has edited it."""
    return text + _FOOTER + b"%08x -->\n" % zlib.crc32(text)
