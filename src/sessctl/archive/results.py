"""Working through many sessions, and what happened to each."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Literal

from msgspec import Struct

from sessctl.archive.inventory import Inventory, Key
from sessctl.base.errors import reason_with_path
from sessctl.base.text import plural
from sessctl.base.versioned import FormatError
from sessctl.base.workers import run_jobs
from sessctl.stores.files import StoreError

LEAST_BYTES = 256 << 10
"""What copying a session costs, however small it is."""
_BATCH_BYTES = 16 << 20

Status = Literal["archived", "unchanged", "moved", "forgotten", "deleted", "restored", "refused", "failed"]


class Outcome(Struct):
    provider: str
    id: str
    status: Status
    bytes: int = 0
    """Of the agent's files that were copied, removed or put back."""
    stored: int = 0
    """Of the copy in the archive."""
    reason: str | None = None
    """Why it was refused or failed; otherwise something that the user should know."""

    @property
    def key(self) -> Key:
        return self.provider, self.id

    @property
    def is_failure(self) -> bool:
        return self.status in ("refused", "failed")


class RefusalError(Exception):
    pass


def attempt(key: Key, work: Callable[[], Outcome]) -> Outcome:
    """A fault costs only the session that it is in."""
    try:
        return work()
    except RefusalError as error:
        return Outcome(*key, "refused", reason=str(error))
    except (OSError, StoreError, FormatError, UnicodeError) as error:
        return Outcome(*key, "failed", reason=reason_with_path(error))


def in_batches(inventory: Inventory, keys: list[Key], doing: str, work: Callable[[Key], Outcome]) -> list[Outcome]:
    """On all cores, if there is enough to do."""
    batches: list[list[Key]] = []
    costs: list[int] = []
    for key in keys:
        if not costs or costs[-1] >= _BATCH_BYTES:
            batches.append([])
            costs.append(0)
        batches[-1].append(key)
        costs[-1] += max(inventory.sessions[key].bytes if key in inventory.sessions else 0, LEAST_BYTES)

    def run(batch: list[Key]) -> list[Outcome]:
        return [attempt(key, partial(work, key)) for key in batch]

    done, progress = {}, inventory.reporter.progress(f"{doing} {plural(len(keys), 'session')}", sum(costs))
    with closing(progress), closing(run_jobs([partial(run, batch) for batch in batches], parallel=True)) as results:
        for number, outcomes in results:
            done[number] = outcomes
            progress.advance(costs[number])
    return [outcome for number in sorted(done) for outcome in done[number]]
