"""Running jobs on all cores."""

from __future__ import annotations

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from sessctl.base.errors import SessctlError
from sessctl.base.processes import usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")

_MAX_WORKERS = 12
_jobs: Sequence[Callable[[], Any]] = ()  # workers inherit them by forking, so nothing but results is pickled


def run_jobs(jobs: Sequence[Callable[[], T]], *, parallel: bool) -> Generator[tuple[int, T], None, None]:
    """Yield each job's number and result as it finishes. No worker outlives the iteration, or us."""
    with _workers_for(jobs, parallel) as pool:
        if pool is None:
            yield from ((number, job()) for number, job in enumerate(jobs))
            return
        from concurrent.futures import as_completed

        futures = {pool.submit(_run, number): number for number in range(len(jobs))}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()


def run_in_order(jobs: Sequence[Callable[[], T]]) -> Generator[T, None, None]:
    """The results in the order of the jobs. The workers keep only a little ahead of whoever takes them."""
    with _workers_for(jobs, parallel=True) as pool:
        if pool is None:
            yield from (job() for job in jobs)
            return
        submitted = (pool.submit(_run, number) for number in range(len(jobs)))
        pending = deque(islice(submitted, 4 * usable_cores()))
        while pending:
            pending.extend(islice(submitted, 1))
            yield pending.popleft().result()


@contextmanager
def _workers_for(jobs: Sequence[Callable[[], Any]], parallel: bool) -> Iterator[Executor | None]:
    workers = min(usable_cores(), len(jobs), _MAX_WORKERS)
    pool = _pool(workers) if parallel and workers > 1 else None
    if pool is None:
        yield None
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor

    global _jobs
    _jobs = jobs
    try:
        yield pool
    except BrokenExecutor as error:
        raise SessctlError("a reading process was killed, perhaps for lack of memory; run the command again") from error
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
            worker.join()
        pool.shutdown(wait=False, cancel_futures=True)


def _pool(workers: int) -> Executor | None:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    try:
        return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    except (OSError, NotImplementedError):  # a sandbox without semaphores, such as an agent's
        return None


def _run(number: int) -> Any:
    return _jobs[number]()


def _start_worker() -> None:
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
