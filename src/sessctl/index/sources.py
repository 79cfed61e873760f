"""Which sources a store has now, and which of them the cached summaries still describe."""

from collections.abc import Iterable
from sys import intern

from msgspec import Struct

from sessctl.base.path_names import is_within
from sessctl.base.text import as_utf8
from sessctl.index.data import CachedStore
from sessctl.index.snapshot import Store
from sessctl.index.summary import Summary, revision_in, revision_of, unpack_summary
from sessctl.providers.model import Source

LEAST_COST = 32 << 10  # what a session costs however small it is, or when its size is unknown

SummariesBySource = dict[tuple[str, str], list[Summary]]
"""By the path and id of their source: the session's own summary, then those of the subagents within it."""


class SourceState(Struct, gc=False):
    """A source during a refresh."""

    store: Store
    source: Source
    summaries: list[Summary] | None
    """None for as long as it has to be read."""
    outdated: list[Summary]
    """Those from before it changed. They stand in while the source is busy."""

    @property
    def revision(self) -> str:
        return revision_in(self.summaries[0].key) if self.summaries else revision_of(self.store.agent.name, self.source)

    @property
    def cost(self) -> int:
        return max(self.source.size, LEAST_COST)

    @property
    def has_checkpoint(self) -> bool:
        return bool(self.outdated and self.outdated[0].checkpoint)

    def outdate(self) -> None:
        """Have it read again, though it has not changed."""
        self.summaries, self.outdated = None, self.summaries or self.outdated

    @property
    def kept_while_unread(self) -> list[Summary]:
        """Other outdated summaries are dropped, since they may hold text that has left the source."""
        is_unchanged = bool(self.outdated) and self.outdated[0].key == self.revision
        return self.outdated if is_unchanged or self.has_checkpoint else []


def by_source(cached: CachedStore) -> SummariesBySource:
    grouped: SummariesBySource = {}
    for key, packed in cached.summaries.items():
        summary = unpack_summary(packed)
        if not summary.copies:
            summary.key, source = key, summary.source
            share_strings(summary)
            group = grouped.setdefault((source.path, source.id), [])
            group.insert(len(group) if source.part else 0, summary)
    return grouped


def share_strings(summary: Summary) -> None:
    """A refresh holds all of a store's summaries at once, and these strings are a fifth of their memory."""
    summary.provider, summary.kind = intern(summary.provider), intern(summary.kind)
    summary.status = intern(summary.status)
    summary.model, summary.cwd = summary.model and intern(summary.model), summary.cwd and intern(summary.cwd)
    source = summary.source
    if summary.id == source.id:
        summary.id = source.id
    if source.files and source.files[0][0] == source.path:
        source.path = source.files[0][0]


def find_originals(store: Store, cached: SummariesBySource, faults: dict[str, str]) -> tuple[list[SourceState], bool]:
    """Ask the provider for its sources, adding to `faults`. Also returns whether to ask again though no file changes.

    Sessions last seen in a file or folder that cannot be read now stay as they were.
    """
    states: dict[tuple[str, str], SourceState] = {}
    is_busy = False
    try:
        for source in store.provider.sources() if store.files else ():
            if source.id == as_utf8(source.id):
                states[source.path, source.id] = source_state(store, source, cached)
            else:
                faults[source.path] = "its name is not valid UTF-8"
        if store.files:
            faults |= store.provider.faults
            is_busy = store.provider.busy
    except Exception as error:  # a plugin may raise anything; `scan` and `doctor` report it
        faults |= provider_failure(store, error)
        is_busy = True
    for key, summaries in cached.items() if faults else ():
        if key not in states and any(is_within(key[0], path) for path in faults):
            states[key] = SourceState(store, summaries[0].source, summaries, [])
    _check_parent_files(store, states.values())
    return list(states.values()), is_busy


def source_state(store: Store, source: Source, cached: SummariesBySource) -> SourceState:
    before = cached.get((source.path, source.id), [])
    if before and before[0].source == source:  # nearly always so, and far quicker to tell than by a revision
        return SourceState(store, before[0].source, before, [])
    revision = revision_of(store.agent.name, source)
    is_current = before and revision_in(before[0].key) == revision
    return SourceState(store, source, before, []) if is_current else SourceState(store, source, None, before)


def provider_failure(store: Store, error: Exception) -> dict[str, str]:
    return dict.fromkeys(store.roots, f"its provider failed: {error!r}")


def _check_parent_files(store: Store, states: Iterable[SourceState]) -> None:
    """A fork is read again when a file that it reads of its parent has changed, or may have come back."""
    forks = [s for s in states if s.summaries and (s.summaries[0].parent_files or s.summaries[0].lacks_files)]
    files = set(store.files) if forks else set()
    for fork in forks:
        if fork.summaries and (fork.summaries[0].lacks_files or not files.issuperset(fork.summaries[0].parent_files)):
            fork.outdate()
