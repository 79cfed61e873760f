"""Running jobs on all cores.

Workers are forked, so they inherit the jobs and only results are pickled. They are our own children and not a
`multiprocessing` pool, which needs semaphores that agents' sandboxes lack, and looks after its host's children too.
"""

import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Any, NoReturn, TypeVar

from sessctl.base.processes import usable_cores

T = TypeVar("T")
R = TypeVar("R")

_MAX_WORKERS = 12
_TRIAL_SECONDS = 0.1  # a few times what workers take to start
_TRIAL_ITEMS = 300  # whoever takes this many results is likely to want them all
_BATCH_SECONDS = 0.02
_NUMBER_BYTES = 4


def run_jobs(jobs: Sequence[Callable[[], T]], *, parallel: bool) -> Generator[tuple[int, T], None, None]:
    """Yield each job's number and result as it finishes. No worker outlives the iteration, or this process.

    A job that raises in a worker, or whose worker dies, is run again here.
    """
    left = dict(enumerate(jobs))
    if parallel and (count := min(usable_cores(), len(jobs), _MAX_WORKERS)) > 1 and _can_fork():
        with closing(_in_workers(jobs, count)) as results:
            for number, result in results:
                del left[number]
                yield number, result
    for number, job in left.items():
        yield number, job()


def parallel_map(work: Callable[[T], R], items: Iterator[T]) -> Generator[R, None, None]:
    """`map(work, items)`, which starts in this process and goes on in workers once it proves long."""
    done, spent = 0, 0.0
    for item in items:
        start = time.monotonic()
        result = work(item)
        done, spent = done + 1, spent + time.monotonic() - start
        yield result
        if spent > _TRIAL_SECONDS or done == _TRIAL_ITEMS:
            break
    rest = list(items)
    if len(rest) * spent <= done * _TRIAL_SECONDS:  # at this pace the rest is quick
        yield from map(work, rest)
        return
    size = int(done * _BATCH_SECONDS / spent) + 1

    def batch(start: int) -> list[R]:
        return list(map(work, rest[start : start + size]))

    early: dict[int, list[R]] = {}
    turn = 0
    with closing(run_jobs([partial(batch, start) for start in range(0, len(rest), size)], parallel=True)) as batches:
        for number, results in batches:
            early[number] = results
            while turn in early:
                yield from early.pop(turn)
                turn += 1


def _can_fork() -> bool:
    """A lock that another thread holds would never be released in the worker."""
    import threading

    return threading.active_count() == 1


def _in_workers(jobs: Sequence[Callable[[], T]], count: int) -> Generator[tuple[int, T], None, None]:
    import pickle
    import selectors

    numbers = iter(range(len(jobs)))
    with ExitStack() as stack:
        busy = stack.enter_context(selectors.DefaultSelector())
        workers: list[_Worker] = []
        with suppress(OSError):  # the system allows no more processes
            while len(workers) < count:
                workers.append(stack.enter_context(closing(_Worker(jobs, workers))))

        def hand_out(worker: _Worker) -> None:
            if (number := next(numbers, None)) is not None and worker.start(number):
                busy.register(worker.results, selectors.EVENT_READ, (worker, number))

        for worker in workers:
            hand_out(worker)
        while busy.get_map():
            for ready, _ in busy.select():
                worker, number = ready.data
                busy.unregister(worker.results)
                try:
                    result = pickle.load(worker.results)
                except (EOFError, pickle.UnpicklingError):
                    continue
                hand_out(worker)
                yield number, result


class _Worker:
    """A child process that is sent the numbers of jobs, and answers each with the pickled result."""

    def __init__(self, jobs: Sequence[Callable[[], Any]], siblings: list["_Worker"]) -> None:
        (their_numbers, self._numbers), (results, their_results) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if not self._pid:
            _serve(jobs, their_numbers, their_results, unused=[worker._numbers for worker in (self, *siblings)])
        os.close(their_numbers)
        os.close(their_results)
        self.results = open(results, "rb")  # noqa: SIM115 - until `close`

    def start(self, number: int) -> bool:
        try:
            os.write(self._numbers, number.to_bytes(_NUMBER_BYTES))
        except BrokenPipeError:
            return False
        return True

    def close(self) -> None:
        import signal

        with suppress(ProcessLookupError, ChildProcessError):  # a host program may collect all its children
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        os.close(self._numbers)
        self.results.close()


def _serve(jobs: Sequence[Callable[[], Any]], numbers: int, results: int, unused: list[int]) -> NoReturn:
    import pickle
    import queue
    import signal
    import threading

    def listen() -> None:
        """The pipe ends when the parent does, even in the middle of a long job."""
        while number := os.read(numbers, _NUMBER_BYTES):
            waiting.put(int.from_bytes(number))
        os._exit(0)

    try:
        for descriptor in unused:
            os.close(descriptor)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy does no algebra here, and its threads slow the import
        waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
        threading.Thread(target=listen, daemon=True).start()
        with open(results, "wb") as pipe:
            while True:
                pipe.write(pickle.dumps(jobs[waiting.get()]()))
                pipe.flush()
    finally:
        os._exit(1)
