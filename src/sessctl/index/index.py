"""All sessions as they are now: what the layers above see of the cache."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct, field, json

from sessctl.base.path_names import with_tilde
from sessctl.base.text import as_utf8
from sessctl.index.data import IndexData
from sessctl.index.session import Session
from sessctl.index.snapshot import Snapshot
from sessctl.index.summary import Activity, Summary, unpack_activity, unpack_summary
from sessctl.index.transcript import Transcript

parse_row = json.Decoder(Session).decode


class RefreshOptions(Struct, frozen=True, kw_only=True):
    """How much of the cache a caller needs. By default every session is read, as far as lists need it."""

    only_ids: tuple[str, ...] = ()
    """Full or short ids. If much is unread, only these sessions are read."""
    budget: int = 0
    """Read about this many bytes at most, the most recently active sessions first."""
    need_edited_files: bool = False
    """Skim nothing, and read again what was skimmed."""
    need_sieve: Literal["", "if missing", "whole"] = ""
    """Build the sieve too, if the settings allow one."""
    sieve_all_roles: bool = False
    """Have it cover tool output, thinking and notices too, which `grep` does not search by default."""
    with_words: bool = False
    """If much has to be read, add it to the word index on the way."""
    check_all: bool = False
    """Go through every store and every file of the archive, even where nothing seems to have changed."""
    discard_cache: bool = False
    save: bool = True


class RefreshReport(Struct):
    """What a refresh did. It stays empty if the cache was current."""

    read: Counter[str] = field(default_factory=Counter)
    """By agent, how many sources were read."""
    seconds: dict[str, float] = {}
    """By agent, the time spent on them over all cores."""
    busy: dict[str, str] = {}
    """By path, why a source that was never read before could not be read now."""
    complete_after: str | None = None
    """Set if sources were left unread: sessions last active before this time may be missing."""
    unchecked_bytes: int = 0
    """The size of those unread sources whose copies in the archive may be missing or behind."""
    save_error: str | None = None
    """Why the cache could not be written. That makes commands slower, not wrong."""


class Index:
    """It never changes; ask `History` for a newer one. Rows stay unparsed until needed, as `ls --json` copies them."""

    def __init__(self, snapshot: Snapshot, data: IndexData, report: RefreshReport | None = None) -> None:
        self.snapshot, self.data, self.report = snapshot, data, report or RefreshReport()
        self.settings, self.stores, self.cached = snapshot.settings, snapshot.stores, data.cache.stores

    @property
    def is_empty(self) -> bool:
        return not self.data.body

    def is_complete_at(self, time: str) -> bool:
        """Whether it has every session that was last active at that time or later."""
        return time > (self.report.complete_after or "")

    def sessions(self) -> Iterator[Session]:
        """Newest first, hidden ones included."""
        return map(parse_row, self.data.rows())

    def session_at(self, row: int) -> Session:
        return parse_row(self.data.row(row))

    def having(self, key: str, value: str) -> list[Session]:
        """The sessions whose text field `key` is `value`. No other row is parsed."""
        as_in_rows = json.encode({key: as_utf8(value)})[1:-1]
        return list(map(parse_row, self.data.rows_with(as_in_rows)))

    def subagents_of(self, session: Session) -> list[Session]:
        """Those that it started, and theirs."""
        family, seen = [session], {session.id}
        for parent in family:
            for child in map(self.session_at, self._subagent_rows.get((session.provider, parent.id), ())):
                if child.id not in seen:
                    seen.add(child.id)
                    family.append(child)
        return family[1:]

    @cached_property
    def _subagent_rows(self) -> dict[tuple[str, str], list[int]]:
        """By the provider and id of their parent."""
        rows: dict[tuple[str, str], list[int]] = {}
        for row, info in enumerate(self.data.row_infos):
            if info.parent:
                rows.setdefault((info.provider, info.parent), []).append(row)
        return rows

    def summary(self, session: Session) -> Summary:
        return self.cached[session.provider].summary(session.id)

    def activity(self, session: Session) -> list[Activity]:
        """Its own use, without the requests that count for another session."""
        store = self.cached[session.provider]
        activity, link = unpack_activity(store.summaries[store.listed[session.id]]), store.links.get(session.id)
        if link and link.repeated:
            for use in activity:
                input, output, read, written, hour_write = link.repeated.subtracted(use.tokens, use.slot)
                use.tokens = input, output, read, written, hour_write
        return activity

    def summary_at(self, row: int) -> Summary:
        info = self.data.row_infos[row]
        return self.cached[info.provider].summary(info.id)

    def relocated(self, path: str, session: Session) -> str:
        """Where a path is now that the session recorded."""
        relocations = self.settings.relocations
        return relocations.current(path, session.created) if relocations.may_move else path

    def transcript(self, session: Session) -> Transcript:
        return Transcript(session, self.summary(session), self.stores[session.provider])

    def originals(self) -> Iterator[Summary]:
        """The summary of every copy that lies in an agent's store, listed or not."""
        for name, store in self.stores.items():
            summaries = map(unpack_summary, self.cached[name].summaries.values())
            own = (summary for summary in summaries if not (summary.copies or store.is_archived(summary.source)))
            yield from sorted(own, key=lambda summary: store.root_order(summary.source))

    @cached_property
    def root_rows(self) -> list[int]:
        """For each row its own number, or for a subagent's that of its topmost parent which is listed."""
        infos = self.data.row_infos
        roots = list(range(len(infos)))
        parents = {row: (info.provider, info.parent) for row, info in enumerate(infos) if info.parent}
        row_of = {(info.provider, info.id): row for row, info in enumerate(infos)} if parents else {}
        for row in parents:
            seen = {row}
            while roots[row] in parents and (parent := row_of.get(parents[roots[row]], row)) not in seen:
                roots[row] = parent
                seen.add(parent)
        return roots

    @property
    def stale_archives(self) -> dict[tuple[str, str], int]:
        """By provider and id, the size of each session whose copy in the archive is missing or behind."""
        return {(name, id): size for name, store in self.cached.items() for id, size in store.stale_archives.items()}

    def data_warnings(self) -> list[str]:
        """What is wrong with the user's own data, which every command says."""
        warnings = [*self.snapshot.warnings, *filter(None, [self.data.cache.marks_fault])]
        for store in self.cached.values():
            if faults := list(store.archive_faults.values()):
                warnings.append(faults[0] + (f"; nor {len(faults) - 1} more of the archive" if faults[1:] else ""))
        return warnings

    def store_warnings(self) -> list[str]:
        """A folder or file that cannot be read just now may hide sessions, so no list passes over it in silence."""
        faults = [fault for store in self.stores.values() for fault in store.scan.unreadable_dirs.items()]
        faults += self.report.busy.items()
        more = f", and {len(faults) - 1} more; see: sessctl scan" if faults[1:] else ""
        return [f"cannot look in {with_tilde(path)}: {why}{more}" for path, why in faults[:1]]
