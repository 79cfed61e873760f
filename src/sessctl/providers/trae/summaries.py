"""What a model noted of each turn in the editor or Trae Solo. These are not the conversation's words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sessctl.providers.model import Facts, Link, Source
from sessctl.providers.provider import LineProvider, LineReader, LinkInput
from sessctl.providers.shared.calls import text_of
from sessctl.providers.shared.lookups import text_at, time_at
from sessctl.providers.shared.slugs import folder_on_disk
from sessctl.providers.trae.exports import HOW_TO_EXPORT
from sessctl.stores.jsonl import Json

_LABEL = "[summary]"
_PATH = re.compile(r"/([^/]+?)(?:--p\d+-\w+)?/[^/]+/session_memory_([^/]+)\.jsonl$")


class SummaryReader(LineReader[Json]):
    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.paths = [file[0] for file in source.files]
        facts.tags = ["summary"]
        facts.not_resumable = f"it opens only in Trae, and this is a summary (for the whole, {HOW_TO_EXPORT})"

    def feed(self, record: Json) -> None:
        self.time = time_at(record, "compact_summary_meta", "created_at_ms") or time_at(record, "message_summary_time")
        if intent := text_at(record, "intent"):
            self.say("user", f"{_LABEL} {intent}")
        notes = [f"{key.title()}:\n{text_of(record[key])}" for key in ("actions", "learned") if record.get(key)]
        if reply := "\n\n".join(filter(None, [text_at(record, "outcome"), *notes])):
            self.say("assistant", f"{_LABEL} {reply}")


class Summaries(LineProvider):
    def sources(self) -> Iterator[Source]:
        """A session has a file in the folder of each day that it ran on."""
        days = defaultdict(list)
        for file in sorted(self.files, key=lambda file: file[0].split("/")[-2]):
            if place := _PATH.search(file[0]):
                days[place[2]].append(file)
        return (Source(id, files[-1][0], files) for id, files in days.items())

    def reader(self, source: Source, facts: Facts) -> SummaryReader:
        return SummaryReader(source, facts)

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        slugs = {session.id: place[1] for session in sessions if (place := _PATH.search(session.source.path))}
        folders = {slug: folder_on_disk(slug) for slug in set(slugs.values())}
        return {id: Link(cwd=folders[slug]) for id, slug in slugs.items()}
