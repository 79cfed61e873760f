"""Reading JSON Lines, where a damaged line costs only that line."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import accumulate, chain
from typing import Any, BinaryIO, Generic, TypeVar

from sessctl.stores.opening import MAX_LINE_BYTES, open_bytes

R = TypeVar("R")
Json = dict[str, Any]
Placed = tuple[R, int, int]
"""A record, and the offset and length of its line."""

_BATCH_BYTES = 128 << 10  # small enough for the records of one to stay in the processor's cache


def decode_object(line: bytes | str) -> Json:
    import orjson  # typed readers never need it

    value = orjson.loads(line)
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


class Lines(Generic[R]):
    """The records of an open file, and where in it the latest one lies."""

    def __init__(self, file: BinaryIO, decode: Callable[[bytes], R], start: int = 0) -> None:
        self._file, self._decode = file, decode
        self.start = self.end = start
        self.damaged = 0
        if start:
            file.seek(start)

    def __iter__(self) -> Iterator[R]:
        return self._one_by_one(iter(partial(self._file.readline, MAX_LINE_BYTES), b""))

    def placed(self, decode_lines: Callable[[bytes], list[R]] | None) -> Iterator[Placed[R]]:
        """The same records with their places. `decode_lines` parses many at a call, which is quicker."""
        return chain.from_iterable(self._batches(decode_lines)) if decode_lines else self._with_places(iter(self))

    def _batches(self, decode_lines: Callable[[bytes], list[R]]) -> Iterator[Iterator[Placed[R]]]:
        while batch := self._file.read(_BATCH_BYTES):
            if begun := len(batch) - 1 - batch.rfind(b"\n"):
                batch += self._file.readline(MAX_LINE_BYTES - begun)
            try:
                records = decode_lines(batch)
            except (ValueError, RecursionError):
                records = []
            lengths = list(map(len, BytesIO(batch)))
            if len(records) == len(lengths):  # in bulk, a record is let run over several lines
                yield zip(records, accumulate(lengths, initial=self.end), lengths, strict=False)
                self.end += len(batch)
            else:
                yield self._with_places(self._one_by_one(BytesIO(batch)))

    def _with_places(self, records: Iterator[R]) -> Iterator[Placed[R]]:
        return ((record, self.start, self.end - self.start) for record in records)

    def _one_by_one(self, lines: Iterable[bytes]) -> Iterator[R]:
        decode = self._decode
        for line in lines:
            self.start = start = self.end
            self.end = start + len(line)
            try:
                record = decode(line)
            except (ValueError, RecursionError):
                yield from self._recover(line)
            else:
                yield record

    def _recover(self, line: bytes) -> Iterator[R]:
        if len(line) >= MAX_LINE_BYTES:
            return self._skip_rest_of_line()
        from sessctl.stores.salvage import salvage

        still_being_written = line.startswith(b"{") and not line.endswith(b"\n")
        for piece in salvage(line):
            try:
                record = self._decode(piece or b"")
            except (ValueError, RecursionError):
                self.damaged += not still_being_written
            else:
                yield record
        return None

    def _skip_rest_of_line(self) -> None:
        self.damaged += 1
        while rest := self._file.readline(1 << 20):
            self.end += len(rest)
            if rest.endswith(b"\n"):
                return


def read_objects(path: str) -> Iterator[Json]:
    """Every whole object in a JSON Lines file."""
    with open_bytes(path) as file:
        yield from Lines(file, decode_object)
