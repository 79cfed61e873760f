"""The index and its ledger as they were last written, however the stores have changed since."""

from __future__ import annotations

from functools import cached_property

from sessctl.index.index_file import read_index, word_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.index.ledger import Ledger


class Saved:
    def __init__(self) -> None:
        self.header, self.text = read_index()
        """Both are empty if the index is missing or damaged."""
        self.fingerprint = word_in(self.header, "sources")

    @cached_property
    def ledger(self) -> Ledger | None:
        """None unless it was written together with the index."""
        from sessctl.index.ledger import read_ledger

        ledger = read_ledger() if self.header else None
        return ledger if ledger and ledger.index_header == self.header else None
