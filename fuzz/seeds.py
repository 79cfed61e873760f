"""Scratch copies of home folders, and the files in them that some reader reads."""

import json
import os
import re
import runpy
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from mutations import walk

from sessctl.history import History
from sessctl.index.index import RefreshOptions
from sessctl.providers.registry import all_agents

LONG_AGO = 1_790_000_000  # a file that was written just now would count as half written
_LARGE_BYTES = 24 << 10
_MOST_BYTES = 2 << 20


class Seed:
    def __init__(self, original, path):
        self.original, self.path = original, path
        shutil.copytree(original, path, ignore=_unwanted, copy_function=shutil.copyfile)
        for folder, _, names in os.walk(path):
            os.chmod(folder, 0o700)
            for name in names:
                file = Path(folder, name)
                if file.suffix == ".json":  # some agents list their stores by absolute path
                    file.write_bytes(file.read_bytes().replace(bytes(original), bytes(path)))
                _prepare(file)
        config = path / ".config/sessctl/config.toml"
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text("\n".join(_project_settings(path)))
        index = self.index()
        self.files = {
            agent: [Path(file[0]) for file in store.files if self._owns(file[0])]
            for agent, store in index.stores.items()
        }
        self.files.get("aider", []).extend(path.rglob(".aider.input.history"))
        self.summaries = list(map(index.summary, index.sessions()))
        self.is_sound = not any(store.faults for store in index.cached.values())
        self.seen = set()
        """Digests of the sessions that have been through the commands."""

    def _owns(self, file):
        return os.path.isfile(file) and Path(file).resolve().is_relative_to(self.path)

    def enter(self):
        """Make this the only home folder that the process knows."""
        os.environ.clear()
        os.environ.update(HOME=str(self.path), PATH="", TZ="UTC")
        for name, folder in ("CACHE", ".cache"), ("CONFIG", ".config"), ("DATA", ".local/share"), ("STATE", ".state"):
            os.environ[f"XDG_{name}_HOME"] = f"{self.path}/{folder}"
        os.chdir(self.path)

    def index(self, only=None):
        """Read with no cache. `only` names the one agent to read."""
        self.enter()
        others = [agent.name for agent in all_agents() if only not in (None, agent.name)]
        with settings(*(f"providers.{name}.enabled = false" for name in others)):
            return History().index(RefreshOptions(discard_cache=True, save=False))


@contextmanager
def settings(*lines):
    """Use these settings in place of those of the seed that was entered last."""
    path = Path("temporary.toml")
    path.write_text("\n".join([*lines, *_project_settings(Path.cwd())]))
    os.environ["SESSCTL_CONFIG"] = str(path)
    try:
        yield
    finally:
        del os.environ["SESSCTL_CONFIG"]


@cache
def _project_settings(home):
    """Aider has no store: its histories are found only in folders that sessctl is told of."""
    folders = [str(history.parent) for history in home.rglob(".aider.chat.history.md")]
    return [f"providers.aider.paths = {json.dumps(folders, ensure_ascii=False)}"] if folders else []


def secret_texts():
    """Every form of secret that the tests know, and their look-alikes."""
    known = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/secrets.py"))
    forms = [*known["PASSWORD_FORMS"], *known["SPOKEN_FORMS"], *known["TOKEN_FORMS"]]
    placed = [*known["SECRETS"].values(), *((form, known["noise"](24)) for form in forms)]
    texts = [*(re.sub("{}|@@", secret, form) for form, secret in placed), *known["SHAPES"], *known["HARMLESS"]]
    return [*texts, *("@@ -0,0 +1 @@\n+" + text.replace("\n", "\n+") for text in texts if "\n" in text)]


def _unwanted(folder, names):
    """The seed's settings go too, as they may name folders outside it."""
    paths = [Path(folder, name) for name in names]
    return [
        path.name
        for path in paths
        if path.is_symlink()
        or path.name in (".cache", "config.toml")
        or not (path.is_dir() or (path.is_file() and path.stat().st_size < _MOST_BYTES))
    ]


def _prepare(path):
    if not path.exists():
        return
    if path.suffix == ".jsonl" and path.stat().st_size > _LARGE_BYTES:
        path.write_bytes(b"".join(_varied(path.read_bytes().splitlines(keepends=True))))
    elif os.path.exists(f"{path}-wal"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA journal_mode = DELETE")
    os.utime(path, (LONG_AGO, LONG_AGO))


def _varied(lines):
    """The lines that bring a new field or type of record."""
    seen = set()
    for line in lines:
        with suppress(ValueError, RecursionError):
            places = walk([json.loads(line)])
            shapes = {(shape[:6], str(holder[key]) if key == "type" else "") for shape, holder, key in places}
            if not shapes <= seen and len(line) < _LARGE_BYTES:
                seen |= shapes
                yield line
