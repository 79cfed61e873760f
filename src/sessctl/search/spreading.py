"""A search starts in this process, and goes on in workers once it proves long."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_TRIAL_SECONDS = 0.1  # a few times what workers take to start
_JOB_SECONDS = 0.02


def spread(work: Callable[[T], R], items: Iterator[T]) -> Generator[R, None, None]:
    """`map(work, items)`. The results have to be fit for `pickle`."""
    done, spent = 0, 0.0
    for item in items:
        start = time.monotonic()
        result = work(item)
        done, spent = done + 1, spent + time.monotonic() - start
        yield result
        if spent > _TRIAL_SECONDS:
            break
    rest = list(items)
    if len(rest) <= done:
        yield from map(work, rest)
        return
    from sessctl.index.workers import run_in_order

    def job(start: int) -> list[R]:
        return list(map(work, rest[start : start + size]))

    size = int(done * _JOB_SECONDS / spent) + 1
    with closing(run_in_order([partial(job, start) for start in range(0, len(rest), size)])) as batches:
        for batch in batches:
            yield from batch
