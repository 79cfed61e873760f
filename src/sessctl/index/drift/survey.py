"""The little that the check needs of an agent's sessions. Their summaries are unpacked one at a time."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Raw

from sessctl.index.data import CachedStore
from sessctl.index.snapshot import Store
from sessctl.index.summary import Summary, unpack_summary

_SAMPLED_SESSIONS = 20


class Survey:
    def __init__(self, store: Store, cached: CachedStore) -> None:
        self.paths = set(cached.faults)
        """The files that were read, or that are known to be unreadable."""
        self.ids: set[str] = set()
        """Of the sessions that have text, in the store or in the archive."""
        self.empty: list[Summary] = []
        self.last_change = 0.0
        """Of any session in the store."""
        self._readable: dict[str, list[tuple[float, Raw]]] = defaultdict(list)
        for packed in cached.summaries.values():
            summary = unpack_summary(packed)
            source = summary.source
            self.paths.update([source.path, *(file[0] for file in source.files)])
            if summary.kind != "empty":
                self.ids.add(summary.id)
            if store.is_archived(source):
                continue
            if summary.kind == "empty":
                self.empty.append(summary)
            last_change = source.last_change
            self.last_change = max(self.last_change, last_change)
            if not (summary.problem or source.part):
                root = next(filter(source.path.startswith, store.roots), "")
                self._readable[root].append((last_change, packed))

    def newest_by_root(self) -> Iterator[list[Summary]]:
        """For each root the sessions that changed last. The root with the very last comes first."""
        samples = [
            heapq.nlargest(_SAMPLED_SESSIONS, found, key=lambda pair: pair[0]) for found in self._readable.values()
        ]
        for sample in sorted(samples, key=lambda sample: -sample[0][0]):
            yield [unpack_summary(packed) for _, packed in sample]
