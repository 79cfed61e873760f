"""One store's part in a refresh: from its sources to the summaries that are listed, and what the archive lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Raw, msgpack, structs

from sessctl.base.text import as_utf8
from sessctl.index.data import CachedStore
from sessctl.index.snapshot import Store
from sessctl.index.sources import SourceState, by_source, find_originals, provider_failure, share_strings, source_state
from sessctl.index.summary import Summary, identity_of
from sessctl.index.summary_builder import as_title
from sessctl.providers.model import Link

if TYPE_CHECKING:
    from sessctl.index.archived import ArchivedSession
    from sessctl.index.copies import Comparison


class StoreRefresh:
    """The refresh reads `states` as far as it wants to, runs `comparisons`, and then calls `finish`."""

    def __init__(self, store: Store, before: CachedStore, context_hash: str, *, check_archive: bool) -> None:
        self.store, self.before, self._context_hash = store, before, context_hash
        cached = by_source(before)
        self._cached_copies = {key: group for key, group in cached.items() if store.is_archived(group[0].source)}
        """Those of the archive. An original's summaries are held by its state alone, so new ones free the old."""
        self._has_same_files = before.files_hash == store.files_hash
        self._is_unfinished = False
        """Something has to be tried again, even if no file changes."""
        self.read_now: list[SourceState] = []
        if self._has_same_files:
            self._faults = dict(before.faults)
            self.originals = [
                SourceState(store, group[0].source, group, [])
                for key, group in cached.items()
                if key not in self._cached_copies
            ]
            self.originals.sort(key=lambda state: store.root_order(state.source))
        else:
            self._faults = dict(store.scan.unreadable_dirs)
            self.originals, self._is_unfinished = find_originals(store, cached, self._faults)
        self._archive, self._archive_faults = self._read_archive(thorough=check_archive)
        self._archive_states: dict[str, SourceState] = {}
        self._comparisons: dict[str, Comparison] = {}
        self._gone: set[str] = set()
        """After `finish`, the keys of the summaries that have left the cache."""
        self.has_new_context = before.context_hash != context_hash

    @property
    def states(self) -> list[SourceState]:
        return [*self.originals, *self._archive_states.values()]

    def add_archived(self) -> list[SourceState]:
        """Take up the archived versions that may hold more than the originals read so far. Returns the new ones."""
        if not self._archive:
            return []
        originals = _by_id(self.originals)
        unread = {state.source.id for state in self.originals if state.summaries is None}
        new = {
            source.path: source_state(self.store, source, self._cached_copies)
            for session in self._archive.values()
            if (session.within or session.id) not in unread
            for source in session.sources(self.store, originals.get(session.id, []))
            if source.path not in self._archive_states
        }
        self._archive_states |= new
        return list(new.values())

    def take(self, state: SourceState, outcome: list[Summary] | str) -> None:
        """`outcome` is what reading the source gave: its summaries, or why it is busy."""
        if isinstance(outcome, str):
            self._faults[state.source.path], self._is_unfinished = outcome, True
            state.summaries = state.summaries or state.outdated
        else:
            own, source = outcome[0], state.source
            if (own.id, own.source) == (source.id, source):  # a worker sends back copies, which need not be held too
                own.id, own.source = source.id, source
            share_strings(own)
            state.summaries = outcome
            self.read_now.append(state)

    def comparisons(self) -> Iterator[tuple[Callable[[], "Comparison | None"], list[Summary]]]:
        """A job for each session with several copies that have not been compared yet, and those copies."""
        several = {id: copies for id, copies in _by_id(self.states).items() if len(copies) > 1}
        if not several:
            return
        from sessctl.index.copies import Comparison, compare

        earlier = msgpack.decode(self.before.packed_comparisons, type=dict[str, Comparison])
        for id, copies in several.items():
            copies = self._comparable(copies)
            if id in earlier and earlier[id].compared == [copy.key for copy in copies]:
                self._comparisons[id] = earlier[id]
            elif len(copies) > 1:
                yield partial(compare, self.store, copies), copies

    def take_comparison(self, id: str, comparison: "Comparison | None") -> None:
        if comparison:
            self._comparisons[id] = comparison

    def finish(self) -> tuple[CachedStore, set[str]]:
        """What to cache, and the ids of the sessions whose rows have to be made anew."""
        before, unread = self.before, [state for state in self.states if state.summaries is None]
        summaries, listed = self._summaries_and_listed(unread)
        read_now = {summary.key for state in self.read_now for summary in state.summaries or ()}
        links = before.links if self._has_same_files and not read_now else self._links()
        unread_ids = {state.source.id for state in unread}
        # An agent's list may name deleted sessions.
        links = {id: link for id, link in links.items() if id in listed or id in unread_ids}
        packed_listed = Raw(msgpack.encode(listed, order="sorted"))  # so that the same sessions give the same bytes
        earlier = listed if packed_listed == before.packed_listed else before.listed
        changed = self._changed_ids(earlier, listed, links, read_now)
        new = read_now.union(s.key for s in summaries if s.copies or s.key not in before.summaries)
        self._gone = before.summaries.keys() - (summary.key for summary in summaries)
        after = CachedStore(
            files_hash="" if unread or self._is_unfinished else self.store.files_hash,
            context_hash=self._context_hash,
            live=self.store.live,
            faults={as_utf8(path): as_utf8(why) for path, why in self._faults.items()},
            archive_faults={as_utf8(name): as_utf8(why) for name, why in self._archive_faults.items()},
            checkpoints={identity_of(summary.key): summary.checkpoint for summary in summaries if summary.checkpoint},
            has_skimmed=any(summary.is_skimmed for summary in summaries),
            damaged={s.key for s in summaries if (_is_damaged(s) if s.key in new else s.key in before.damaged)},
            packed_summaries=before.repacked(summaries, new | self._gone),
            packed_listed=packed_listed,
            packed_links=_pack(links),
            packed_archive=_pack(self._archive),
            packed_comparisons=_pack(self._comparisons),
        )
        return after, changed

    def _summaries_and_listed(self, unread: list[SourceState]) -> tuple[list[Summary], dict[str, str]]:
        """All that are to be cached, and by session id the key of the one to list."""
        copies = _by_id(self.states)
        listed = {id: group[0] if len(group) == 1 else self._combined(group) for id, group in copies.items()}
        summaries = [summary for group in copies.values() for summary in group]
        summaries += [summary for state in unread for summary in state.kept_while_unread]
        summaries += [summary for summary in listed.values() if summary.copies]
        return summaries, {id: summary.key for id, summary in listed.items()}

    def _changed_ids(
        self, earlier: dict[str, str], listed: dict[str, str], links: dict[str, Link], read_now: set[str]
    ) -> set[str]:
        """`earlier` is what was listed before."""
        before = self.before
        if self.has_new_context:
            return listed.keys() | earlier.keys()
        changed = {id for id, key in listed.items() if key in read_now or key != earlier.get(id)}
        changed.update(id for id in earlier if id not in listed)
        changed.update(id for id, _ in before.live.items() ^ self.store.live.items())
        changed.update(id for id in links | before.links if links.get(id) != before.links.get(id))
        return changed

    def has_lost_text(self, after: CachedStore) -> bool:
        """Whether a title, path or name that was cached has left the store."""
        return (
            bool(self._gone - {summary.key for state in self.read_now for summary in state.outdated})
            or any(_texts(state.outdated) - _texts(state.summaries or []) for state in self.read_now)
            or any(after.links.get(id) != link for id, link in self.before.links.items())
        )

    def _read_archive(self, *, thorough: bool) -> tuple[dict[str, "ArchivedSession"], dict[str, str]]:
        scan = self.store.archive_scan
        if not (scan.files or scan.unreadable_dirs):
            return {}, {}
        from sessctl.index.archived import archived_sessions, read_archive

        if self.before.context_hash == self._context_hash and not thorough:
            return archived_sessions(self.before), self.before.archive_faults
        return read_archive(self.store, archived_sessions(self.before), thorough=thorough)

    def _comparable(self, copies: list[Summary]) -> list[Summary]:
        from sessctl.index.copies import comparable

        return comparable(self.store, sorted(copies, key=lambda copy: self.store.root_order(copy.source)))

    def _combined(self, copies: list[Summary]) -> Summary:
        from sessctl.index.copies import combined

        copies = self._comparable(copies)
        if comparison := self._comparisons.get(copies[0].id):
            return combined(self.store, copies, comparison)
        self._is_unfinished |= len(copies) > 1
        return copies[0]

    def _links(self) -> dict[str, Link]:
        summaries = [summary for state in self.originals for summary in state.summaries or ()]
        if not summaries:
            return {}
        try:
            self.store.provider.earlier_links = earlier = self.before.links
            links = self.store.provider.link(summaries)
            self._faults |= self.store.provider.faults
            return {id: link if link == earlier.get(id) else _sanitized(link) for id, link in links.items()}
        except Exception as error:  # a plugin may raise anything; `scan` and `doctor` report it
            self._faults |= provider_failure(self.store, error)
            return {}


def _by_id(states: list[SourceState]) -> dict[str, list[Summary]]:
    copies = defaultdict(list)
    for state in states:
        for summary in state.summaries or ():
            copies[summary.id].append(summary)
    return copies


def _is_damaged(summary: Summary) -> bool:
    return bool(summary.problem or summary.detail.skipped_lines)


def _texts(summaries: list[Summary]) -> set[object]:
    texts: set[object] = set()
    for summary in summaries:
        detail = summary.detail
        texts.update((summary.title, summary.name, summary.cwd), summary.titles_for_others.values(), summary.branches)
        texts.update(summary.tags, detail.files, detail.pull_requests, (use.model for use in detail.activity))
    return texts - {None, ""}


def _sanitized(link: Link) -> Link:
    return structs.replace(
        link, name=as_title(link.name), title=as_title(link.title), cwd=link.cwd and as_utf8(link.cwd)
    )


def _pack(value: object) -> Raw:
    return Raw(msgpack.encode(value))
