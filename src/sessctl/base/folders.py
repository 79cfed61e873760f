"""Where sessctl keeps its own files."""

import os
from functools import cache

from sessctl.base.ahead import answer_ahead

FOLDERS = "folders"


@cache
def own_folders() -> dict[str, str]:
    return answer_ahead(FOLDERS) or _find_folders()


def _find_folders() -> dict[str, str]:
    import platformdirs

    own = platformdirs.PlatformDirs("sessctl")
    return {
        "cache": own.user_cache_dir,
        "data": own.user_data_dir,
        "state": own.user_state_dir,
        "config": own.user_config_dir,
    }


def cache_path(*names: str) -> str:
    return os.path.join(own_folders()["cache"], *names)


def data_path(*names: str) -> str:
    return os.path.join(own_folders()["data"], *names)


def state_path(*names: str) -> str:
    return os.path.join(own_folders()["state"], *names)


def config_path() -> str:
    named = os.environ.get("SESSCTL_CONFIG")
    return os.path.expanduser(named) if named else os.path.join(own_folders()["config"], "config.toml")


def with_tilde(path: str) -> str:
    """A path as people read it, with `~` for the home folder."""
    home = os.environ.get("HOME", "").rstrip("/")
    return "~" + path[len(home) :] if home and is_within(path, home) else path


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
