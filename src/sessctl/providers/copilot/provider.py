"""Copilot CLI's store: a folder for each session, with its events and a small file that holds its name."""

import os
from collections.abc import Iterator

from sessctl.providers.copilot.reader import CopilotReader
from sessctl.providers.model import Facts, Source
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.stores.jsonl import read_objects
from sessctl.stores.scan import FileStat


class Copilot(FilePerSession):
    known_types = "session.* user.message system.* assistant.* tool.* subagent.* hook.* skill.* permission.* abort"

    def sources(self) -> Iterator[Source]:
        for path, file in self.file_at.items():
            folder, name = os.path.split(path)
            if name == "events.jsonl":
                workspace = self.file_at.get(f"{folder}/workspace.yaml")
                yield Source(os.path.basename(folder), path, [file, workspace] if workspace else [file])
            elif name.endswith(".jsonl"):  # before sessions had folders
                yield Source(name.removesuffix(".jsonl"), path, [file])

    def adopt(self, file: FileStat) -> Source | None:
        first = next(read_objects(file[0]), {})
        return Source(first["data"]["sessionId"], file[0], [file]) if first.get("type") == "session.start" else None

    def reader(self, source: Source, facts: Facts) -> CopilotReader:
        return CopilotReader(source, facts)
