"""Finding the programs that the timing scripts compare, and giving them a clean environment."""

import os
import shutil
import sys
from pathlib import Path


def program(name: str) -> str:
    """The absolute path of a program that is given by its name or its path."""
    return os.path.abspath(shutil.which(name) or sys.exit(f"{name}: not found"))


def environment(home: Path, scratch: Path) -> dict[str, str]:
    """None of the caller's variables, and the cache and the state in `scratch`."""
    variables = {"HOME": str(home.resolve()), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TERM": "xterm"}
    return variables | {"XDG_CACHE_HOME": str(scratch / "cache"), "XDG_STATE_HOME": str(scratch / "state")}
