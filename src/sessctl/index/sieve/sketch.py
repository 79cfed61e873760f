"""The filters and the table of one session, built as its messages go by."""

from collections.abc import Callable, Iterable, Iterator

from sessctl.base.folding import fold_beyond_ascii
from sessctl.base.roles import ROLES
from sessctl.index.sieve import grams
from sessctl.index.sieve.filters import filter_of
from sessctl.index.sieve.shard import PLACE
from sessctl.providers.model import Message

Emit = Callable[[int, int, bytes, int, int], None]
"""Takes a filter: its scope, width, bytes, and first and last message."""


class _Block:
    def __init__(self, scope: int, emit: Emit) -> None:
        self._scope, self._emit = scope, emit
        self.room = self._limit = grams.BLOCK_BYTES[scope]
        self.texts: list[bytes] = []
        self._first = 1

    def flush(self, last: int) -> None:
        text = b"\n".join(self.texts)
        pieces = max(round(len(text) / self._limit), 1)
        step = len(text) // pieces + 1
        for start in range(0, len(text) or 1, step):
            piece = text[start : start + step + grams.OVERLAP_BYTES]
            width = grams.width_for(self._scope, len(piece))
            self._emit(self._scope, width, filter_of(piece, self._scope, width), self._first, last)
        self.texts, self.room, self._first = [], self._limit, last + 1


class Sketch:
    def __init__(self, emit: Emit) -> None:
        self._blocks = _Block(grams.TALK, emit), _Block(grams.REST, emit)
        self.table = bytearray()
        self.is_seekable = True

    def tap(self, messages: Iterable[Message]) -> Iterator[Message]:
        roles = {role: (code, self._blocks[grams.scope_of(role)]) for code, role in enumerate(ROLES)}
        table, pack = self.table, PLACE.pack
        try:
            for message in messages:
                (code, block), text = roles[message.role], message.text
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
            for block in self._blocks:
                if block.texts:
                    block.flush(message.n)
