"""Cutting one session's text into blocks as its messages go by, and noting where each message lies."""

from collections.abc import Callable, Iterable, Iterator

from sessctl.base.folding import fold_beyond_ascii
from sessctl.base.roles import ROLES
from sessctl.index.sieve import grams
from sessctl.index.sieve.shard import PLACE
from sessctl.providers.model import Message

Emit = Callable[[int, bytes, int, int], None]
"""Takes a block: its scope, its folded text, and the numbers of its first and last message."""


class _Block:
    """The texts of one scope that have come since its last block."""

    def __init__(self, scope: int, emit: Emit) -> None:
        self._scope, self._emit = scope, emit
        self.room = self._limit = grams.BLOCK_BYTES[scope]
        self.texts: list[bytes] = []
        self._first = 1

    def flush(self, last: int) -> None:
        """Much more text than a block holds is cut into several, which all name the same messages."""
        text = b"\n".join(self.texts)
        pieces = max(round(len(text) / self._limit), 1)
        step = len(text) // pieces + 1
        for start in range(0, len(text) or 1, step):
            piece = text[start : start + step + grams.OVERLAP_BYTES]
            self._emit(self._scope, piece, self._first, last)
        self.texts, self.room, self._first = [], self._limit, last + 1


class BlockCutter:
    def __init__(self, emit: Emit, *, all_roles: bool) -> None:
        scopes = (grams.CONVERSATION, grams.OTHER) if all_roles else (grams.CONVERSATION,)
        self._blocks = {scope: _Block(scope, emit) for scope in scopes}
        self.table = bytearray()
        """A `PLACE` for each message, whatever its role."""
        self.is_seekable = True
        """Whether every message has a place. If not, the table is of no use."""

    def tap(self, messages: Iterable[Message]) -> Iterator[Message]:
        roles = {role: (code, self._blocks.get(grams.scope_of(role))) for code, role in enumerate(ROLES)}
        table, pack = self.table, PLACE.pack
        try:
            for message in messages:
                (code, block), text = roles[message.role], message.text
                if block:
                    block.texts.append(text.encode() if text.isascii() else fold_beyond_ascii(text))
                    block.room -= len(text) + 1
                    if block.room <= 0:
                        block.flush(message.n)
                if message.place:
                    file, start, length = message.place
                    table += pack(start << 16 | file << 4 | code, length, len(text))
                else:
                    self.is_seekable = False
                yield message
        finally:
            for block in self._blocks.values():
                if block.texts:
                    block.flush(message.n)
