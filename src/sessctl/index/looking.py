"""Looking at an agent's files: here, or ahead of time in a child process."""

from __future__ import annotations

import marshal
import os
import zlib

from sessctl.base.ahead import answer_ahead
from sessctl.base.folders import FOLDERS, cache_path, own_folders
from sessctl.index.index_file import as_value, mapped, word_in
from sessctl.providers.agent import Agent, load
from sessctl.providers.registry import all_agents
from sessctl.settings.settings import load_settings
from sessctl.stores.finding import Finder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.base.ahead import Answers

Look = tuple[list[str], bytes, dict[str, str], list[str], str]
"""The roots that exist, the marshalled files, the folders that refused, the live ids, and a fingerprint."""


def look_at(agent: Agent, roots: list[str]) -> Look:
    """A store that the child has not come to yet is sooner looked at here."""
    has_begun = answer_ahead(("begun", agent.name), wait=False)
    return (answer_ahead((agent.name, *roots)) if has_begun else None) or _look(agent, roots)


def look_ahead(id_or_short: str | None) -> Answers:
    """Work for `run_ahead`. The agent of a session that is named comes first, as it may be the only one needed."""
    yield FOLDERS, own_folders()
    settings, owner = load_settings(), _likely_owner(id_or_short) if id_or_short else ""
    for agent in sorted(filter(settings.is_enabled, all_agents()), key=lambda agent: agent.name != owner):
        roots = settings.roots(agent)
        yield ("begun", agent.name), True
        yield (agent.name, *roots), _look(agent, roots)


def _likely_owner(id_or_short: str) -> str:
    text = mapped(cache_path("index.jsonl"))
    found = text.find(as_value(id_or_short), 0)
    return word_in(text[text.rfind(b"\n", 0, found) + 1 : text.find(b"\n", found)], "provider") if found > 0 else ""


def _look(agent: Agent, looked_in: list[str]) -> Look:
    roots, finder = [root for root in looked_in if os.path.exists(root)], Finder()
    for root in roots:
        for pattern in agent.watch:
            finder.find(root, pattern)
    files = _packed(finder.files)
    live = sorted(id for root in roots if agent.live for id in load(agent.live)(root))
    return roots, files, finder.refusals, live, checksum((roots, zlib.crc32(files), finder.refusals))


def checksum(value: object) -> str:
    return f"{zlib.crc32(_packed(value)):08x}"


def _packed(value: object) -> bytes:
    # Later marshal versions write equal values differently, depending on how they are shared.
    return marshal.dumps(value, 2)  # type: ignore[arg-type]
