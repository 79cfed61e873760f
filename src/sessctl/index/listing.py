"""From readings to the lines of the index: one a session, with the facts that lie outside it."""

from __future__ import annotations

from operator import attrgetter

from msgspec import json

from sessctl.base.folding import fold
from sessctl.base.text import one_line
from sessctl.index.reading import Reading
from sessctl.index.short_ids import longer_id, short_id
from sessctl.index.survey import Survey
from sessctl.marks.book import Marks, MarksError, parse_book
from sessctl.providers.model import Link
from sessctl.providers.templates import fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.index.copies.roster import Roster
    from sessctl.index.session import Session

_NO_LINK = Link()
order_of = attrgetter("updated", "id", "provider")
"""The index has the greatest first."""


class Listing:
    def __init__(
        self,
        readings: list[Reading],
        links: dict[str, dict[str, Link]],
        survey: Survey,
        roster: Roster,
        shorts: list[str] | None = None,
    ) -> None:
        self.readings = sorted(best_copies(readings), key=order_of, reverse=True)
        self.labels: list[str] = []
        templates = {name: survey.settings.resume_template(store.agent) for name, store in survey.stores.items()}
        live = {name: set(store.live) for name, store in survey.stores.items()}
        self.body, self.line_lengths = bytearray(), []
        marks, parents = _marks(survey), {}
        # Each line is made and let go in turn: thousands of them at once cost more in page faults than in work.
        for line, (reading, short) in enumerate(zip(self.readings, shorts or _short_ids(self.readings), strict=True)):
            provider, id = reading.provider, reading.id
            link = links[provider].get(id, _NO_LINK)
            session = as_session(reading, short, templates[provider], link, id in live[provider])
            if roster and (copy := roster.get(provider, {}).get(id)):
                session["archived"] = True
                if copy.name and not session["name"]:  # it was kept outside the files that were restored
                    session["title"] = session["name"] = copy.name
            if marks and (own := marks.get(f"{provider}:{id}")):
                _add_marks(session, own)
            if reading.kind == "subagent" and session["parent"]:
                parents[line] = (provider, session["parent"])
            text = json.encode(session) + b"\n"
            self.body += text
            self.line_lengths.append(len(text))
            self.labels.append(fold(f"{session['title'] or ''}\n{session['cwd'] or ''}"))
        self.owners = _owners(self.readings, parents)


def _owners(readings: list[Reading], parents: dict[int, tuple[str, str]]) -> list[int]:
    """For each line itself, or for a subagent's the line of its topmost parent that is listed."""
    line_of = {(reading.provider, reading.id): line for line, reading in enumerate(readings)} if parents else {}
    owners = list(range(len(readings)))
    for line in parents:
        seen = {line}
        while owners[line] in parents and (parent := line_of.get(parents[owners[line]], line)) not in seen:
            owners[line] = parent
            seen.add(parent)
    return owners


def as_session(reading: Reading, short: str, template: str, link: Link = _NO_LINK, live: bool = False) -> Session:
    name, cwd, tokens = link.name or reading.name, link.cwd or reading.cwd, reading.tokens
    resumable = template and reading.kind not in ("subagent", "unreadable") and not reading.not_resumable
    return {
        "id": reading.id,
        "short": short,
        "provider": reading.provider,
        "kind": reading.kind,
        "parent": link.parent or reading.parent,
        "title": name or link.title or reading.title,
        "name": name,
        "cwd": cwd,
        "branches": reading.branches,
        "created": reading.created[:19] + "Z",
        "updated": reading.updated[:19] + "Z",
        "messages": reading.messages,
        "model": reading.model,
        "tokens": {"input": tokens[0], "output": tokens[1], "cache_read": tokens[2], "cache_write": tokens[3]}
        if tokens
        else None,
        "resume": agent_command(template, reading, cwd) if resumable else None,
        "path": reading.source.path,
        "bytes": 0 if reading.source.part else reading.source.size,
        "tags": reading.tags,
        "pinned": False,
        "archived": reading.archived,
        "live": live,
    }


def agent_command(template: str, reading: Reading, cwd: str | None) -> list[str] | None:
    """None for an id that the agent would take for an option."""
    id = reading.resume_id or reading.id
    return None if id.startswith("-") else fill(template, id=id, path=reading.source.path, cwd=cwd or ".")


def _marks(survey: Survey) -> dict[str, Marks]:
    try:
        return parse_book(survey.marks_content).sessions
    except MarksError as error:
        survey.warn(str(error))
        return {}


def _add_marks(session: Session, marks: Marks) -> None:
    if marks.name:
        session["title"] = session["name"] = one_line(marks.name)
    session["tags"] = list(dict.fromkeys([*session["tags"], *map(one_line, marks.tags)]))
    session["pinned"] = marks.pinned


def best_copies(readings: list[Reading]) -> list[Reading]:
    """Of each session, the copy that goes furthest; of equals, the one in the earliest root."""
    best: dict[tuple[str, str], Reading] = {}
    for reading in readings:
        rival = best.setdefault((reading.provider, reading.id), reading)
        if rival is not reading and reach_of(reading) > reach_of(rival):
            best[reading.provider, reading.id] = reading
    return list(best.values())


def reach_of(reading: Reading) -> tuple[bool, str, int]:
    """Of two copies of a session, the one with the greater reach goes further."""
    return reading.messages > 0, reading.updated, reading.messages


def _short_ids(readings: list[Reading]) -> list[str]:
    shorts = [short_id(reading.id) for reading in readings]
    if len(set(shorts)) < len(shorts):
        taken = set()
        for line in sorted(
            range(len(readings)), key=lambda i: (readings[i].created, readings[i].id, readings[i].provider)
        ):
            if shorts[line] in taken:
                shorts[line] = longer_id(readings[line].provider, readings[line].id)
            taken.add(shorts[line])
    return shorts
