"""The user's settings, with their defaults."""

from __future__ import annotations

import os
from functools import cached_property

from sessctl.base.errors import SessctlError
from sessctl.base.files import obstacle
from sessctl.base.path_names import with_tilde
from sessctl.base.paths import all_folders, config_path
from sessctl.providers.registry import all_agents
from sessctl.settings.relocations import Relocations
from sessctl.settings.roots import matching_folders, roots_in_home

TYPE_CHECKING = False  # `typing` would add 2 ms to the prefetch, which quick commands wait for
if TYPE_CHECKING:
    from typing import Any

    from sessctl.providers.agent import Agent


class Settings:
    def __init__(self, values: dict[str, Any]) -> None:
        """`values` has dotted keys, and has been validated."""
        self.values = values
        self.redact: bool = values.get("redact", False)
        self.resume_default: str = values.get("resume.default", "here")
        self.terminal: str | None = values.get("resume.terminal")
        self.terminal_templates: dict[str, str] = {
            key.removeprefix("terminals."): value for key, value in values.items() if key.startswith("terminals.")
        }
        self.prices: dict[str, dict[str, float]] = {
            key.removeprefix("prices."): value for key, value in values.items() if key.startswith("prices.")
        }
        self.archive_auto: bool = values.get("archive.auto", False)
        self.sieve: bool = values.get("search.sieve", True)
        self.hidden_dirs: list[str] = values.get("hide.dirs", [])
        self.hides_scripted: bool = values.get("hide.scripted", False)

    @cached_property
    def relocations(self) -> Relocations:
        return Relocations(self.values.get("relocations", []))

    def is_enabled(self, agent: Agent) -> bool:
        return bool(self.values.get(f"providers.{agent.name}.enabled", True))

    def roots(self, agent: Agent) -> list[str]:
        chosen = self._chosen_roots(agent)
        roots = agent.default_roots() if chosen is None else chosen
        return list(dict.fromkeys(roots + self._roots_in_homes(agent)))

    def _chosen_roots(self, agent: Agent) -> list[str] | None:
        paths = self.values.get(f"providers.{agent.name}.paths")
        return None if paths is None else [folder for path in paths for folder in matching_folders(path)]

    @cached_property
    def homes(self) -> list[str]:
        return [folder for path in self.values.get("homes", ()) for folder in matching_folders(path)]

    def _roots_in_homes(self, agent: Agent) -> list[str]:
        return [root for home in self.homes for root in roots_in_home(agent, home)]

    def added_roots(self, agent: Agent) -> dict[str, bool]:
        """The roots in which the agent itself would not look, and whether each is only a copy of a store."""
        added = {root: agent.is_copied_store(root) for root in self._chosen_roots(agent) or ()}
        added |= dict.fromkeys(self._roots_in_homes(agent), bool(agent.first_run))  # set up for another system
        own = set(map(os.path.realpath, agent.default_roots())) if added else set()
        return {root: is_copy for root, is_copy in added.items() if os.path.realpath(root) not in own}

    def resume_template(self, agent: Agent) -> str:
        return str(self.values.get(f"providers.{agent.name}.resume", agent.resume))

    def fork_template(self, agent: Agent) -> str:
        return str(self.values.get(f"providers.{agent.name}.fork", agent.fork))

    def is_set(self, key: str) -> bool:
        return key in self.values

    def in_effect(self) -> dict[str, Any]:
        """Every setting by its key, defaults included. None where there is no value."""
        values: dict[str, Any] = {
            "redact": self.redact,
            "search.sieve": self.sieve,
            "resume.default": self.resume_default,
            "resume.terminal": self.terminal,
            "archive.auto": self.archive_auto,
            "homes": self.values.get("homes", []),
            "hide.dirs": self.hidden_dirs,
            "hide.scripted": self.hides_scripted,
            "relocations": self.values.get("relocations", []),
        }
        values |= {f"terminals.{name}": template for name, template in self.terminal_templates.items()}
        values |= {f"prices.{model}": price for model, price in self.prices.items()}
        for agent in all_agents():
            values[f"providers.{agent.name}.enabled"] = self.is_enabled(agent)
            key = f"providers.{agent.name}.paths"
            values[key] = self.values[key] if key in self.values else agent.default_roots()
            values[f"providers.{agent.name}.resume"] = self.resume_template(agent) or None
            values[f"providers.{agent.name}.fork"] = self.fork_template(agent) or None
        return values


def settings_files() -> list[str]:
    """The files that exist, by precedence. One that is out of reach is an error, as it might say `redact = true`."""
    others = () if os.environ.get("SESSCTL_CONFIG") else all_folders("config")[1:]
    paths = [config_path(), *(f"{folder}/config.toml" for folder in others)]
    for path in paths:
        if (why := obstacle(path)) and why != "not a directory":
            raise SessctlError(f"cannot read the settings in {with_tilde(path)}: {why}")
    return list(filter(os.path.exists, paths))


def load_settings() -> Settings:
    values: dict[str, Any] = {}
    for path in settings_files():
        from sessctl.settings.file import read_settings_file

        more = read_settings_file(path)
        values = more | values | ({"redact": True} if more.get("redact") else {})
    return Settings(values)
