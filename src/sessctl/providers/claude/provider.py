"""Claude Code's store: a file a session, beside a folder of its subagents and large outputs."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sessctl.providers.claude.reader import ClaudeReader
from sessctl.providers.model import Facts, Link, Source
from sessctl.providers.provider import Known, LineProvider
from sessctl.stores.finding import File


class Claude(LineProvider):
    is_typed = True

    def sources(self) -> Iterator[Source]:
        saved_outputs = defaultdict(list)
        for file in self.files:
            if "/tool-results/" in file[0]:
                saved_outputs[file[0].rpartition("/tool-results/")[0]].append(file)
        for file in self.files:
            stem, _, extension = file[0].rpartition(".")
            folder, _, name = stem.rpartition("/")
            if extension != "jsonl":
                continue
            if name.startswith("agent-"):
                # Its large outputs lie among its parent's. Those that are younger than it are not its own.
                outputs = saved_outputs.get(folder.partition("/subagents")[0], ())
                stamp = str(sum(output[1] + output[3] for output in outputs if output[2] <= file[2]) or "")
                yield Source(name.removeprefix("agent-"), file[0], [file], stamp)
            elif folder.rpartition("/")[0].endswith("/projects"):
                yield Source(name, file[0], [file, *sorted(saved_outputs.get(stem, ()))])

    def reader(self, source: Source, facts: Facts) -> ClaudeReader:
        return ClaudeReader(source, facts)

    def raw(self, source: Source) -> Iterator[bytes]:
        return super().raw(Source(source.id, source.path, source.files[:1]))

    def adopt(self, file: File) -> Source:
        return Source(os.path.basename(file[0]).partition(".")[0].removeprefix("agent-"), file[0], [file])

    def lenders_folder(self, session: Known) -> str | None:
        return os.path.dirname(session.source.path) if session.hints else None

    def link(self, sessions: Sequence[Known]) -> dict[str, Link]:
        """Up to version 2.0, a session's title was written into whichever session started next."""
        titles: dict[str, dict[str, str]] = defaultdict(dict)
        for session in sessions:
            if session.titles_for_others:
                titles[os.path.dirname(session.source.path)].update(session.titles_for_others)
        links = {}
        for session in sessions:
            if session.hints and (nearby := titles.get(os.path.dirname(session.source.path))):
                anchors = reversed(session.hints["anchors"].split())
                if title := next(filter(None, map(nearby.get, anchors)), None):
                    links[session.id] = Link(title=title)
        return links
