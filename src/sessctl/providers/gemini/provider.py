"""Gemini CLI's store: a folder of chats for each project, named by a slug or, formerly, by a hash."""

import os
import re
from collections.abc import Iterator, Sequence

from sessctl.providers.gemini.history import History
from sessctl.providers.gemini.reader import GeminiReader, project_hash
from sessctl.providers.model import Facts, Link, Message, Source
from sessctl.providers.provider import LinkInput, Provider
from sessctl.providers.shared.lookups import object_at
from sessctl.providers.shared.records import feed_all
from sessctl.stores.files import StoreError, open_bytes, read_text
from sessctl.stores.jsonl import read_json
from sessctl.stores.scan import FileStat

_SESSION_ID = re.compile(rb'"sessionId"\s*:\s*"([\w.-]+)"')
_HEADER_BYTES = 4096


class Gemini(Provider):
    known_types = "untyped main subagent user gemini info warning error"

    def sources(self) -> Iterator[Source]:
        for path, file in self.file_at.items():
            _, in_chats, name = path.rpartition("/chats/")
            if not in_chats or path + "l" in self.file_at:  # a .json is left behind when it is resumed
                continue
            with self.guard(path):
                if "/" in name:
                    yield Source(os.path.splitext(os.path.basename(name))[0], path, [file])
                elif name.startswith("session-"):
                    yield self.adopt(file)

    def replaced_files(self, source: Source) -> list[str]:
        return [source.path[:-1]] if source.path[:-1] in self.file_at else []

    def adopt(self, file: FileStat) -> Source:
        with open_bytes(file[0]) as opened:
            found = _SESSION_ID.search(opened.read(_HEADER_BYTES))
        if not found:
            raise StoreError("it does not start with a session id")
        return Source(found[1].decode(), file[0], [file])

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        history = History(source.path)
        about = history.about
        project, in_chats, name = source.path.rpartition("/chats/")
        if marker := self.file_at.get(f"{project}/.project_root"):
            facts.cwd, facts.parent_files = read_text(marker[0]).strip("\n") or None, [marker]
        if about.get("kind") == "subagent" or (in_chats and "/" in name):
            facts.kind, facts.parent = "subagent", (in_chats and os.path.basename(os.path.dirname(name))) or None
        else:
            facts.title = about.get("summary")
        facts.hints["project"] = about.get("projectHash") or os.path.basename(project)
        facts.created, facts.updated = about.get("startTime"), about.get("lastUpdated")
        facts.rewound = {turn for turn, id in enumerate(history.entries) if id in history.rewound}
        facts.skipped_lines = history.damaged
        return feed_all(GeminiReader(source, facts), enumerate(history.entries.values()))

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        """Find the directory behind a hash among all that the store names anywhere."""
        homeless = [session for session in sessions if not session.cwd]
        if not homeless:
            return {}
        folders = {session.cwd for session in sessions if session.cwd}
        for path in self.file_at:
            with self.guard(path):
                if path.endswith("/.project_root"):
                    folders.add(read_text(path).strip("\n"))
                elif path.endswith("/projects.json"):
                    folders.update(object_at(read_json(path), "projects"))
        by_hash = {project_hash(folder): folder for folder in folders}
        return {s.id: Link(cwd=cwd) for s in homeless if (cwd := by_hash.get(s.hints.get("project", "")))}
