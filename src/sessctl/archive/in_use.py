"""Whether something has a session open. Whatever removes an agent's files asks here first; a doubt counts as yes."""

import fcntl
import os
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from sessctl.archive.inventory import Inventory, Key
from sessctl.archive.results import RefusalError
from sessctl.base.processes import open_files
from sessctl.base.times import to_utc
from sessctl.selection.resolve import current_ids
from sessctl.stores.claims import Claim

_REST_SECONDS = 24 * 3600


class InUse:
    """Looks at each store's claims, and at the processes, only once. After a wait, make a new one."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._claims: dict[str, dict[str | None, list[Claim]]] = {}

    def refuse_if_claimed(self, key: Key, it: str = "it") -> None:
        """`it` is what the refusal calls the session."""
        session, by_id = self._inventory.sessions[key], self._claims_of(key)
        claims = [*by_id.get(key[1], ()), *by_id.get(None, ())]
        has_rested = session.updated < (to_utc(time.time() - _REST_SECONDS) or "")
        for claim in claims:
            if claim.doubt and (claim.is_live or not (claim.lingers and has_rested)):
                remedy = "give yourself access to it" if os.path.isdir(claim.path) else "if none runs, remove that file"
                raise RefusalError(f"a client may have {it} open: {claim.path} {claim.doubt}; {remedy}")
        if session.live or key in current_ids() or any(claim.is_live for claim in claims):
            raise RefusalError(f"{it} is live")

    def refuse_if_open(self, paths: Iterable[str]) -> None:
        """For agents that leave no lock or live file to say that they are running."""
        for path in paths:
            has_writer = _has_writer_by_lease(path)
            if has_writer is None:
                status = os.stat(path)
                if pid := self._open_files.get((status.st_dev, status.st_ino)):
                    raise RefusalError(f"process {pid} has {path} open")
            elif has_writer:
                raise RefusalError(f"a program has {path} open")

    def _claims_of(self, key: Key) -> dict[str | None, list[Claim]]:
        if key[0] not in self._claims:
            store, by_id = self._inventory.store_of(key), defaultdict(list)
            for root in store.roots:
                for claim in store.agent.claims_in(root):
                    by_id[claim.session].append(claim)
            self._claims[key[0]] = by_id
        return self._claims[key[0]]

    @cached_property
    def _open_files(self) -> dict[tuple[int, int], int]:
        return open_files()


def _has_writer_by_lease(path: str) -> bool | None:
    """Linux grants no lease on a file that is open for writing, even in a container. None where there are no leases."""
    with open(path, "rb", buffering=0) as file:
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except BlockingIOError:
            return True
        except (AttributeError, OSError):
            return None
    return False
