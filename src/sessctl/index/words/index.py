"""The word index of a corpus: the shards on disk, and in memory whatever they lack."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial

from sessctl.base.cancelling import Cancelled, never, until
from sessctl.base.errors import SessctlError
from sessctl.base.files import remove
from sessctl.index.sources import LEAST_COST
from sessctl.index.storage import SHARDS, shard_of
from sessctl.index.words.corpus import Corpus, Part
from sessctl.index.words.passages import Passages
from sessctl.index.words.shard import HASH_SHIFT, SLOTS, WEIGHT_BITS, WEIGHTS, Document, Shard, store

Progress = Callable[[int, int], None]
"""Is told the bytes read so far, and those to read in all."""

_SETTLED_SECONDS = 120  # a session that changed more recently is taken to be at work
_MOST_UNSAVED = 8  # with more at work, reading them for every search would be slower than saving them
_BULK_BYTES = 32 << 20


class WordIndex:
    """It does not change, so any thread may ask it. Every method may raise `DamagedError`."""

    def __init__(self, corpus: Corpus, in_memory: Iterable[Shard] = ()) -> None:
        self._corpus, self._in_memory = corpus, list(in_memory)
        folder = corpus.folder
        on_disk = [Shard.open(folder, number) for number in range(SHARDS)] if folder else []
        self._shards = [shard for shard in on_disk + self._in_memory if shard.keys]
        # A document's address is its shard's place in that list, times SLOTS, plus its slot.
        addresses: dict[str, int] = {}
        for number, shard in enumerate(self._shards):
            addresses.update(zip(shard.keys, range(number * SLOTS, (number + 1) * SLOTS), strict=False))
        self._last_parts = list(map(addresses.get, corpus.keys))
        self._first_parts = {
            number * SLOTS + slot: addresses.get(base)
            for number, shard in enumerate(self._shards)
            for slot, base in shard.bases.items()
        }
        self._addresses = addresses
        self._rows = [[-1] * len(shard.keys) for shard in self._shards]
        self.lengths = [0] * len(corpus.keys)
        """By row, the sum of the weights of its terms."""
        self.missing: list[int] = []
        """The rows that are not indexed, or not whole."""
        for row, address in enumerate(self._last_parts):
            if address is None or self._first_parts.get(address, 0) is None:
                self.missing.append(row)
                continue
            for part in self._parts_of(row) if address in self._first_parts else (address,):
                number, slot = divmod(part, SLOTS)
                self._rows[number][slot] = row
                self.lengths[row] += self._shards[number].lengths[slot]

    def weights(self, hashes: range) -> dict[int, dict[int, int]]:
        """For each term in the range that occurs: by row, its weight."""
        found: dict[int, dict[int, int]] = defaultdict(dict)
        slot_mask, weight_mask = SLOTS - 1, len(WEIGHTS) - 1
        for shard, rows in zip(self._shards, self._rows, strict=True):
            for posting in shard.postings(hashes):
                if (row := rows[posting >> WEIGHT_BITS & slot_mask]) >= 0:
                    by_row = found[posting >> HASH_SHIFT]
                    by_row[row] = by_row.get(row, 0) + WEIGHTS[posting & weight_mask]
        return found

    def passages(self, row: int) -> Passages:
        places = (divmod(address, SLOTS) for address in self._parts_of(row))
        return Passages(b"".join(self._shards[number].passages(slot) for number, slot in places))

    def _parts_of(self, row: int) -> list[int]:
        last = self._last_parts[row]
        return [] if last is None else [part for part in (self._first_parts.get(last), last) if part is not None]

    def without(self, damaged: Shard) -> WordIndex:
        """The index without a shard. If that cannot be deleted, nothing on disk is used from now on."""
        if self._corpus.may_write:
            with suppress(OSError):
                remove(damaged.path)
        if os.path.exists(damaged.path):
            self._corpus.folder = None
        return WordIndex(self._corpus, self._in_memory)

    def completed(self, progress: Progress | None = None, cancelled: Cancelled = never) -> WordIndex:
        """An index that also has the missing rows: on disk where possible, and the rest in memory.

        What is saved before it is cancelled stays.
        """
        index, folder = self, self._corpus.folder
        if self.missing and folder and self._corpus.may_write:
            parts = self._missing_parts()
            # A session at work would be erased again by the next command, so it is only read.
            at_work = [key for key, (part, _) in parts.items() if abs(time.time() - part.changed) < _SETTLED_SECONDS]
            for key in at_work if self._shards and len(at_work) <= _MOST_UNSAVED else ():
                del parts[key]
            if parts:
                index = self._with(parts.values(), folder, progress, cancelled)
        return index._with(index._missing_parts().values(), None, progress, cancelled) if index.missing else index

    def _missing_parts(self) -> dict[str, tuple[Part, str]]:
        """By key, each with the key of the part before it."""
        parts = {}
        for row in self.missing:
            base = ""
            for part in self._corpus.parts(row):
                if part.key not in self._addresses:
                    parts[part.key] = part, base
                base = part.key
        return parts

    def _with(
        self, parts: Iterable[tuple[Part, str]], folder: str | None, progress: Progress | None, cancelled: Cancelled
    ) -> WordIndex:
        from sessctl.index.words.document import document_of
        from sessctl.index.words.vocabulary import BulkVocabulary, Vocabulary

        def read(group: list[tuple[Part, str]]) -> Iterator[tuple[Part, Document]]:
            for part, base in group:
                with suppress(SessctlError):  # it has gone, or is busy; the next search tries again
                    yield part, document_of(part.key, until(cancelled, part.messages()), vocabulary, base=base)

        def job(number: int) -> bytes:
            """The documents as a shard for memory, or nothing if they were saved."""
            documents = list(read(groups[number]))
            if folder:
                with suppress(OSError):
                    store(folder, number, [document for part, document in documents if part.is_current()])
                    return b""
            return b"".join(Shard().rebuilt(bool, [document for _, document in documents]))

        groups, sizes = defaultdict(list), defaultdict[int, int](int)
        for part, base in parts:
            groups[shard_of(part.key)].append((part, base))
            sizes[shard_of(part.key)] += max(part.size, LEAST_COST)
        numbers = sorted(groups, key=sizes.__getitem__, reverse=True)
        in_memory, done, total = list(self._in_memory), 0, sum(sizes.values())
        vocabulary = BulkVocabulary() if total > _BULK_BYTES else Vocabulary()
        with closing(self._corpus.run([partial(job, number) for number in numbers], total)) as results:
            for finished, packed in until(cancelled, results):
                in_memory.append(Shard(packed))
                done += sizes[numbers[finished]]
                if progress:
                    progress(done, total)
        return WordIndex(self._corpus, in_memory)
