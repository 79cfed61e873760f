"""Claude Code's store: a file a session, beside a folder of its subagents and large outputs."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from sessctl.base.path_names import lies_in
from sessctl.providers.claude.copies import repeated_use, replies_of_parent
from sessctl.providers.claude.reader import ClaudeReader, folder_name
from sessctl.providers.model import Facts, Link, Source
from sessctl.providers.provider import LineProvider, LinkInput
from sessctl.providers.shared.lookups import at, first_string, text_at
from sessctl.providers.shared.records import read_optional
from sessctl.providers.shared.slugs import folder_on_disk
from sessctl.stores.scan import FileStat

_COWORK = "/local-agent-mode-sessions/"


class Claude(LineProvider):
    known_types = """
        user assistant system attachment progress summary queue-operation custom-title ai-title last-prompt pr-link
        mode permission-mode relocated worktree-state tag agent-* file-history-* bridge-session atis-latch
        api-request* cost-state tools-used call-started attribution-snapshot content-replacement task-summary
    """
    is_typed = True

    def sources(self) -> Iterator[Source]:
        saved_outputs = defaultdict(list)
        for file in self.files:
            if "/tool-results/" in file[0]:
                saved_outputs[file[0].rpartition("/tool-results/")[0]].append(file)
        running_totals = {stem: _running_totals(outputs) for stem, outputs in saved_outputs.items()}
        for file in self.files:
            stem, _, extension = file[0].rpartition(".")
            folder, _, name = stem.rpartition("/")
            if extension != "jsonl":
                continue
            if name.startswith("agent-"):
                # Its large outputs lie among its parent's. Those that are younger than it are not its own.
                times, totals = running_totals.get(folder.partition("/subagents")[0], ([], [0]))
                stamp = str(totals[bisect_right(times, file[2])] or "")
                yield Source(name.removeprefix("agent-"), file[0], [file], stamp)
            elif folder.rpartition("/")[0].endswith("/projects"):
                yield Source(name, file[0], [file, *sorted(saved_outputs.get(stem, ()))])

    def reader(self, source: Source, facts: Facts) -> ClaudeReader:
        if _COWORK in source.path:
            facts.not_resumable = "a Cowork task opens only in Claude Desktop"
        return ClaudeReader(source, facts, replies_of_parent(source.path))

    def raw(self, source: Source) -> Iterator[bytes]:
        return super().raw(Source(source.id, source.path, source.files[:1]))

    def adopt(self, file: FileStat) -> Source:
        return Source(os.path.basename(file[0]).partition(".")[0].removeprefix("agent-"), file[0], [file])

    def lenders_folder(self, session: LinkInput) -> str | None:
        return os.path.dirname(session.source.path) if "anchors" in session.hints else None

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        links: dict[str, Link] = defaultdict(Link)
        for id, summary in _summaries(sessions):
            links[id].title = summary
        for id, directory in _moved(sessions):
            links[id].cwd = directory
        for id, lead in _team_leads(sessions):
            links[id].parent = lead
        for id, repeated in repeated_use(sessions, self.earlier_links):
            links[id].repeated = repeated
        for path in (path for path, *_ in self.files if path.endswith(".json")):  # Claude Desktop's own records
            about = read_optional(path)
            if (id := text_at(about, "cliSessionId") or "") and (title := text_at(about, "title")):
                links[id].title, links[id].name = title, title if at(about, "titleSource") == "user" else None
            if id and (folder := first_string(about, "userSelectedFolders")):
                links[id].cwd = folder  # Cowork's records have only the directory in its virtual machine
        return links


def _running_totals(outputs: list[FileStat]) -> tuple[list[int], list[int]]:
    """Their mtimes in order, and for the oldest 0, 1, 2… of them a number that changes when one of those does."""
    by_age = sorted(outputs, key=lambda file: file[2])
    return [file[2] for file in by_age], list(accumulate((file[1] + file[3] for file in by_age), initial=0))


def _summaries(sessions: Sequence[LinkInput]) -> Iterator[tuple[str, str]]:
    """Up to version 2.1.2x, a session's title was written into whichever session started next."""
    titles: dict[str, dict[str, str]] = defaultdict(dict)
    for session in sessions:
        if session.titles_for_others:
            titles[os.path.dirname(session.source.path)].update(session.titles_for_others)
    for session in sessions:
        if "anchors" in session.hints and (nearby := titles.get(os.path.dirname(session.source.path))):
            anchors = reversed(session.hints["anchors"].split())
            if title := next(filter(None, map(nearby.get, anchors)), None):
                yield session.id, title


def _moved(sessions: Sequence[LinkInput]) -> Iterator[tuple[str, str]]:
    """Whoever renames a project often renames its folder of transcripts too, and the records keep the old directory."""
    filed = defaultdict(list)
    for session in sessions:
        if session.cwd and session.kind != "subagent":
            filed[session.source.path.rsplit("/", 2)[-2], session.cwd].append(session.id)
    for (folder, recorded), ids in filed.items():
        if folder != folder_name(recorded):
            found = folder_on_disk(folder)
            if found and folder_name(found) == folder and not (lies_in(recorded, found) or os.path.isdir(recorded)):
                yield from ((id, found) for id in ids)


def _team_leads(sessions: Sequence[LinkInput]) -> Iterator[tuple[str, str]]:
    """A teammate's transcript names only its team. Its lead is the last session of that team before it."""
    leads: dict[str, str] = {}
    for session in sorted((s for s in sessions if "team" in s.hints), key=lambda s: (s.created, s.kind == "subagent")):
        if session.kind != "subagent":
            leads[session.hints["team"]] = session.id
        elif (lead := leads.get(session.hints["team"])) and "/subagents/" not in session.source.path:
            yield session.id, lead
