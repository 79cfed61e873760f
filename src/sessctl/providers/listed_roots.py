"""Stores that an agent keeps apart from its usual folder. Every command asks, so no reader is loaded."""

import os
from contextlib import suppress

from sessctl.base.path_names import absolute
from sessctl.base.systems import local_path


def crush_projects(root: str) -> dict[str, str]:
    """Each project's directory by its data folder."""
    import json  # every command waits for this in the prefetch child, where orjson would add 8 ms

    with open(f"{root}/projects.json", "rb") as file:
        projects = json.load(file)["projects"] or ()
    return {local_path(absolute(p["data_dir"], p["path"])): p["path"] for p in projects}


def crush_folders(root: str) -> list[str]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):  # `Crush` reports it
        return sorted(crush_projects(root))
    return []


def hermes_profiles(root: str) -> list[str]:
    with suppress(OSError):
        return [f"{root}/profiles/{name}" for name in sorted(os.listdir(f"{root}/profiles"))]
    return []
