"""The reading that a refresh has to do, cut into jobs."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import msgpack

from sessctl.base.errors import reason
from sessctl.base.processes import usable_cores
from sessctl.index.checkpoints import is_large
from sessctl.index.discovery import Item
from sessctl.index.plan import Plan
from sessctl.index.reading import Reading
from sessctl.index.summary import summarise
from sessctl.stores.opening import StoreBusyError

if TYPE_CHECKING:
    from sessctl.index.sieve.writer import ShardWriter

_LEAST_JOB_BYTES, _MOST_JOB_BYTES = 4 << 20, 48 << 20

Outcome = list[Reading] | str
"""An item's readings, or the reason why it is busy."""


class Job:
    def __init__(self, items: list[Item], plan: Plan, shard: int | None = None) -> None:
        self.items, self._plan, self._shard = items, plan, shard

    def __call__(self) -> bytes:
        """The packed outcomes, one for each item, with the seconds that it took."""
        if self._shard is None:
            return msgpack.encode([_timed(self._read, item, None) for item in self.items])
        from sessctl.index.sieve.shard import Shard, sieve_folder
        from sessctl.index.sieve.writer import ShardWriter

        writer = ShardWriter(Shard(sieve_folder(), self._shard))
        outcomes = [_timed(self._read_unless_covered, item, writer) for item in self.items]
        with suppress(OSError):  # without the shard, search reads more and answers the same
            writer.commit()
        return msgpack.encode(outcomes)

    def _read_unless_covered(self, item: Item, writer: ShardWriter) -> Outcome:
        outcome: Outcome | None = item.readings
        if outcome is None and is_large(item.source) and any(map(writer.old.covers, item.outdated)):
            outcome = self._read(item, None)
        if isinstance(outcome, list) and all(map(writer.old.covers, outcome)):
            for reading in outcome:
                writer.keep(reading)
            return outcome
        return self._read(item, writer)

    def _read(self, item: Item, writer: ShardWriter | None) -> Outcome:
        readings, sources = [], [item.source]
        try:
            while sources:
                sketch = writer.sketch() if writer else None
                tap, plan = sketch.tap if sketch else None, self._plan
                reading, parts = summarise(item.store, sources.pop(), tap=tap, save=plan.save, skim=not plan.edits)
                if writer and sketch:
                    writer.add(reading, sketch)
                readings.append(reading)
                sources += parts
        except StoreBusyError as error:
            return reason(error)
        return readings


def _timed(read: Callable[[Item, Any], Outcome], item: Item, writer: ShardWriter | None) -> tuple[Outcome, float]:
    start = time.monotonic()
    return read(item, writer), time.monotonic() - start


def decode_outcomes(packed: bytes) -> list[tuple[Outcome, float]]:
    return msgpack.decode(packed, type=list[tuple[Outcome, float]])


def index_jobs(items: list[Item], plan: Plan) -> Iterator[Job]:
    """They shrink towards the end, so that the workers finish together."""
    batch, cost, left, shares = [], 0, sum(item.cost for item in items), 4 * usable_cores()
    for item in items:
        batch.append(item)
        cost += item.cost
        if cost >= min(max(left // shares, _LEAST_JOB_BYTES), _MOST_JOB_BYTES):
            yield Job(batch, plan)
            batch, cost, left = [], 0, left - cost
    if batch:
        yield Job(batch, plan)


def sieve_jobs(items: list[Item], plan: Plan) -> Iterator[Job]:
    """A job for each shard that does not hold exactly the sessions that belong in it."""
    from sessctl.index.sieve.shard import Shard, shard_of, sieve_folder

    shards = defaultdict(list)
    for item in items:
        shards[shard_of(item.revision)].append(item)
    for number, members in sorted(shards.items(), key=lambda shard: -sum(item.cost for item in shard[1])):
        shard = Shard(sieve_folder(), number)
        readings = [reading for item in members for reading in item.readings or ()]
        is_read = all(item.readings is not None for item in members)
        if not (is_read and len(readings) == len(shard.keys) and all(map(shard.covers, readings))):
            yield Job(members, plan, number)
