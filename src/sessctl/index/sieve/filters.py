"""Building the filters of one session as its messages go by."""

from collections.abc import Callable, Iterable, Iterator

from sessctl.base.folding import fold_beyond_ascii
from sessctl.base.roles import ROLES
from sessctl.index.sieve import grams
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
            self._emit(self._scope, width, _filter_of(piece, self._scope, width), self._first, last)
        self.texts, self.room, self._first = [], self._limit, last + 1


class FilterBuilder:
    """The filters of one session, and the table of where its messages lie."""

    def __init__(self, emit: Emit, *, all_roles: bool) -> None:
        scopes = (grams.CONVERSATION, grams.OTHER) if all_roles else (grams.CONVERSATION,)
        self._blocks = {scope: _Block(scope, emit) for scope in scopes}
        self.table = bytearray()
        self.is_seekable = True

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


def _filter_of(text: bytes, scope: int, width: int) -> bytes:
    import numpy as np  # slow to import, and erasing needs none

    present = np.zeros(8 * grams.row_bytes(scope, width), np.uint16)  # numpy scatters single bytes more slowly
    caseless = np.frombuffer(text + b"\0\0\0", np.uint8) | grams.CASE_BIT
    # Four rows of whole words, each starting a byte later, are contiguous and so quick to copy.
    quads = np.ndarray((4, len(text) // 4), "<u4", caseless, strides=(1, 4)).copy().ravel()
    present[grams.quad_bit(quads, width).astype(np.intp)] = 1
    if scope == grams.CONVERSATION and len(text) >= 3:
        classes = np.frombuffer(text.translate(grams.LETTER_CLASSES), np.uint8).astype(np.uint16)
        present[8 * width :][grams.triple_bit(classes[:-2], classes[1:-1], classes[2:], width).astype(np.intp)] = 1
    return np.packbits(present == 0, bitorder="little").tobytes()
