"""How much of the index a command needs."""

from __future__ import annotations


class Plan:
    def __init__(
        self,
        *,
        ledger: bool = True,
        sieve: bool = False,
        edits: bool = False,
        full: bool = False,
        report: bool = False,
        save: bool = True,
        wanted: tuple[str, ...] = (),
        budget: int | None = None,
    ) -> None:
        self.ledger = ledger
        """False if the lines of the index are enough."""
        self.sieve = sieve
        """Bring the sieve up to date too."""
        self.edits = edits
        """A refresh skims nothing, and reads again what was skimmed, to learn which files were changed."""
        self.full = full
        """Trust nothing in the cache."""
        self.report = report
        """Go through a whole refresh, which counts what it reads."""
        self.save = save
        self.wanted = wanted
        """Full or short ids. If much is unread, only these sessions are read."""
        self.budget = budget
        """Read about this many bytes at most, the most recently changed first."""
