"""Recent files in an agent's folders that look like conversations, and of which no session comes."""

import os
import re
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice

from sessctl.base.errors import SessctlError
from sessctl.index.drift.survey import Survey
from sessctl.index.snapshot import Store
from sessctl.index.summary import Summary
from sessctl.index.transcript import read_messages
from sessctl.providers.agent import Agent
from sessctl.stores.files import StoreError, open_bytes
from sessctl.stores.scan import stamp
from sessctl.stores.sqlite import Database

_DAY_SECONDS = 24 * 3600
_RECENT_SECONDS = 30 * _DAY_SECONDS
_MOST_FOLDERS, _MOST_OPENED, _HEAD_BYTES = 20_000, 200, 256 << 10
_LEAST_ID_LENGTH = 6

_DATABASES = (".db", ".sqlite", ".sqlite3")
_ENDINGS = (".json", ".jsonl", ".ndjson", ".json.zst", ".jsonl.zst", *_DATABASES)
_FOR_CONVERSATIONS = re.compile(r"(?i)[\w-]*(session|chat|conversation|thread|transcript|rollout)[\w-]*")
_OTHER_MATTER = re.compile(
    r"(?i)node_modules|\.git|\.?venv|(skills|\w*plugins|cache|backups?|checkpoints?|(tool-)?outputs|uploads|audit)\b.*"
)
"""Names for copies, and for the user's own files. A project's folder may hold such a word, but not start with it."""
_EXTENSION = re.compile(r"/workspaceStorage/[^/]+/[\w-]+\.[\w-]+$")
_SPEAKER = rb'"(?:role|type|kind|event|speaker|sender|author|who|from|source|sessionUpdate)":\s*"'
_ASKS = re.compile(
    rb'(?i)%s(?:user|human|person|prompt)|"(?:prompt|user|(?:user|request)_?(?:message|input))":' % _SPEAKER
)
_ANSWERS = re.compile(
    rb'(?i)%s(?:assistant|agent|model|bot\b|ai\b|gemini|reply)|"(?:assistant\w*|reply|response(?:_?text)?)":' % _SPEAKER
)
_SURELY_ASKS = re.compile(rb'"role":\s*"user"')
_SESSION_ID = re.compile(rb'(?i)"(?:session|thread|conversation)_?id":\s*"([\w-]+)"')


class UnreadFiles:
    """A file counts as read if it is a source of any agent, or if its path or its records name a session with text."""

    def __init__(self, surveys: list[Survey]) -> None:
        self._paths = {path for survey in surveys for path in survey.paths}
        self._ids = {id for survey in surveys for id in survey.ids if len(id) >= _LEAST_ID_LENGTH}
        self._since = time.time() - _RECENT_SECONDS

    def by_area(self, store: Store, survey: Survey) -> list[list[str]]:
        """The files, newest first, grouped by the folder directly below a root."""
        areas = defaultdict(list)
        watched = {file[0] for file in store.files}
        last_session = survey.last_change
        for root in store.roots:
            empty = {s.source.path: s for s in survey.empty if s.source.path.startswith(root + "/")}
            files = filter(None, map(stamp, {*self._unclaimed(store.agent, root), *empty}))
            recent = sorted(((file[2] / 1e9, file[0]) for file in files if file[2] / 1e9 > self._since), reverse=True)
            for modified, path in recent[:_MOST_OPENED]:
                if path.endswith(_DATABASES):  # many agents keep an index beside their transcripts
                    is_unread = path not in watched and modified > last_session + _DAY_SECONDS and _has_messages(path)
                else:
                    is_unread = self._is_conversation(path) and (path not in empty or _is_silent(store, empty[path]))
                if is_unread:
                    areas[root, os.path.dirname(path.removeprefix(root + "/")).partition("/")[0]].append(path)
        return list(areas.values())

    def _unclaimed(self, agent: Agent, root: str) -> Iterator[str]:
        """In the root itself, below the folders that are watched, and below others whose names suggest sessions."""
        if all(pattern.startswith(".") for pattern in agent.watch):  # hidden files in a folder that is the user's own
            return
        files, folders = self._listing(root)
        watched = {os.path.dirname(re.split(r"[*{]", pattern)[0]) for pattern in agent.watch if "/" in pattern}
        watched.discard("User/globalStorage")  # an editor's extensions are not the agent
        waiting = deque(f"{root}/{folder}".rstrip("/") for folder in watched)
        waiting += [folder for folder in folders if _FOR_CONVERSATIONS.fullmatch(os.path.basename(folder))]
        seen: set[str] = set()
        while waiting and len(seen) < _MOST_FOLDERS:
            if (folder := waiting.popleft()) not in seen:
                seen.add(folder)
                more, folders = self._listing(folder)
                files += more
                waiting += folders
        for path in files:
            below = path.removeprefix(root + "/")
            if not any(fnmatchcase(below, log) or below.startswith(log + "/") for log in agent.prompt_logs):
                yield path

    def _listing(self, folder: str) -> tuple[list[str], list[str]]:
        files, folders = [], []
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.path in self._paths or _OTHER_MATTER.fullmatch(entry.name) or self._names_session(entry.name):
                    continue
                if entry.name.endswith(_ENDINGS):
                    files.append(entry.path)
                elif entry.is_dir(follow_symlinks=False) and not _EXTENSION.search(entry.path):
                    folders.append(entry.path)
        return files, folders

    def _names_session(self, name: str) -> bool:
        """Whether an id stands in it, between any of its separators."""
        cuts = [-1, *(match.start() for match in re.finditer(r"[._-]", name)), len(name)]
        return any(name[start + 1 : end] in self._ids for n, start in enumerate(cuts) for end in cuts[n + 1 :])

    def _is_conversation(self, path: str) -> bool:
        try:
            with open_bytes(path) as file:
                head = file.read(_HEAD_BYTES)
        except (OSError, StoreError):
            return False
        if any(id.decode() in self._ids for id in _SESSION_ID.findall(head)):
            return False
        return bool(_SURELY_ASKS.search(head) or (_ASKS.search(head) and _ANSWERS.search(head)))


def _is_silent(store: Store, summary: Summary) -> bool:
    """A session in which only a command was run still has messages of the system."""
    try:
        return not list(islice(read_messages(store, summary), 1))
    except SessctlError:
        return False


def _has_messages(path: str) -> bool:
    with suppress(OSError, StoreError), Database(path) as database:
        tables = [
            table for table in database.tables() if re.fullmatch(r"(?i)\w*(messages?|turns|conversations)", table)
        ]
        return any(database.value(f'SELECT 1 FROM "{table}" LIMIT 1') for table in tables)
    return False
