"""From summaries to the rows of the index, with the facts that lie outside a session: links, marks and live state."""

import heapq
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter

from msgspec import json

from sessctl.base.folding import fold
from sessctl.base.text import as_utf8, one_line
from sessctl.index.data import CachedStore, IndexData, Row, RowInfo
from sessctl.index.placement import Placement
from sessctl.index.session import HIDDEN_KINDS, STATES, Session, Tokens, longer_id, short_id
from sessctl.index.snapshot import Snapshot, Store
from sessctl.index.summary import Summary
from sessctl.marks.marks import Marks
from sessctl.providers.model import Link

_NO_LINK = Link()
_TIME_SLACK_SECONDS = 5


def update_rows(
    previous: IndexData,
    changed: set[tuple[str, str]],
    snapshot: Snapshot,
    stores: dict[str, CachedStore],
    marks: dict[str, Marks],
) -> Iterator[tuple[RowInfo, Row]]:
    """All rows, newest first. Those of the changed sessions, and of any that share a short id with one, are made anew.

    `changed` has providers and ids.
    """
    originals, ids = _originals(stores), {id for _, id in changed}
    changed = changed | {copy for copy, original in originals.items() if original in ids}
    shorts = {short_id(id) for _, id in changed}
    remade = changed | {(info.provider, info.id) for info in previous.row_infos if info.short in shorts}
    previous.release_pages()
    kept = (pair for pair in zip(previous.row_infos, previous.rows(), strict=True) if pair[0].short not in shorts)
    duplicates = {copy for copy, original in originals.items() if any(original in s.listed for s in stores.values())}
    builders = {name: _RowBuilder(snapshot, store, stores[name], marks) for name, store in snapshot.stores.items()}
    made = (
        builders[name].row(id, is_short_taken=is_short_taken, is_duplicate=(name, id) in duplicates)
        for name, id, is_short_taken in _newest_first(remade, stores)
    )
    yield from heapq.merge(kept, made, key=itemgetter(0), reverse=True)
    previous.release_pages()


def _newest_first(sessions: Iterable[tuple[str, str]], stores: dict[str, CachedStore]) -> list[tuple[str, str, bool]]:
    """Each listed one's provider and id, and whether an older one has its short id."""
    times = []
    for name, id in sessions:
        if name in stores and id in stores[name].listed:
            summary = stores[name].summary(id)
            times.append((summary.updated, summary.created, id, name))
    oldest = {short_id(id): (name, id) for _, _, id, name in sorted(times, key=itemgetter(1, 2, 3), reverse=True)}
    times.sort(key=itemgetter(0, 2, 3), reverse=True)
    return [(name, id, oldest[short_id(id)] != (name, id)) for _, _, id, name in times]


def _originals(stores: dict[str, CachedStore]) -> dict[tuple[str, str], str]:
    """For each session that is only an imported copy, the id of its original."""
    return {
        (name, id): link.copy_of for name, store in stores.items() for id, link in store.links.items() if link.copy_of
    }


class _RowBuilder:
    def __init__(self, snapshot: Snapshot, store: Store, cached: CachedStore, marks: dict[str, Marks]) -> None:
        self._store, self._cached, self._marks = store, cached, marks
        self._placement = Placement(snapshot.settings, store)

    @cached_property
    def _archived_names(self) -> dict[str, str | None]:
        if not self._store.archive_scan.files:
            return {}
        from sessctl.index.archived import archived_sessions

        return {id: session.name for id, session in archived_sessions(self._cached).items()}

    def row(self, id: str, *, is_short_taken: bool, is_duplicate: bool) -> tuple[RowInfo, Row]:
        """A duplicate is an imported copy of another agent's session. It is hidden, so that the two are listed once."""
        summary, name, short = self._cached.summary(id), self._store.agent.name, short_id(id)
        session = self._session(summary, longer_id(name, id) if is_short_taken else short)
        if is_duplicate:
            session.kind = "empty"
        title_text = fold(f"{session.title or ''}\n{session.cwd or ''}")
        parent = session.parent if session.kind == "subagent" else None
        info = RowInfo(summary.updated, id, name, short, summary.key, title_text, parent, session.kind in HIDDEN_KINDS)
        return info, json.encode(session)

    def _session(self, summary: Summary, short: str) -> Session:
        session = as_session(summary, short, self._cached.links.get(summary.id, _NO_LINK))
        self._placement.complete(session, summary)
        if summary.id in self._store.live:
            status = _live_status(summary, *self._store.live[summary.id])
            session.live = True
            session.state, session.waiting_for = (status, None) if status in STATES else ("waiting", status)
        if summary.id in self._archived_names:
            session.archived = True
            if not session.name and (name := self._archived_names[summary.id]):
                session.title = session.name = name  # the agent kept it outside the files that were restored
        if marks := self._marks.get(f"{summary.provider}:{summary.id}"):
            if marks.name:
                session.title = session.name = one_line(marks.name)
            session.tags = list(dict.fromkeys([*session.tags, *map(one_line, marks.tags)]))
            session.pinned = marks.pinned
        return session


def _live_status(summary: Summary, told: str, opened: float) -> str:
    """What the client says, else what the transcript shows. A turn that an earlier client left open does not go on."""
    last_write = max((file[3] / 1e9 for file in summary.source.files), default=opened)
    return told or ("idle" if opened > last_write + _TIME_SLACK_SECONDS else summary.status)


def as_session(summary: Summary, short: str, link: Link = _NO_LINK) -> Session:
    """As it was recorded. `Placement` adds what depends on the settings."""
    name, cwd = link.name or summary.name, link.cwd or summary.cwd
    tokens = link.repeated.subtracted(summary.tokens) if link.repeated and summary.tokens else summary.tokens
    return Session(
        id=summary.id,
        short=short,
        provider=summary.provider,
        kind=summary.kind,
        parent=link.parent or summary.parent,
        title=name or link.title or summary.title,
        name=name,
        cwd=cwd,
        branches=summary.branches,
        created=summary.created[:19] + "Z",
        updated=summary.updated[:19] + "Z",
        messages=summary.messages,
        model=summary.model,
        tokens=Tokens(*tokens) if tokens else None,
        resume=None,
        path=as_utf8(summary.source.path),
        bytes=0 if summary.source.part else summary.source.size,
        tags=summary.tags,
        pinned=False,
        archived=summary.archived,
        live=False,
        state="unfinished" if summary.is_unfinished else None,
        scripted=summary.scripted,
    )
