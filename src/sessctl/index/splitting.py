"""The lines below the index's header, split only as far as they are asked for."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sessctl.index.index_file import Text

_STEP_BYTES = 32 << 10


class SplitOnDemand:
    def __init__(self, text: Text) -> None:
        self._text, self._position = text, text.find(b"\n", 0) + 1
        self._lines: list[bytes] = []

    def __bool__(self) -> bool:
        return bool(self._lines) or self._split_more()

    def __len__(self) -> int:
        while self._split_more():
            pass
        return len(self._lines)

    def __getitem__(self, number: int) -> bytes:
        while number >= len(self._lines) and self._split_more():
            pass
        return self._lines[number]

    def __iter__(self) -> Iterator[bytes]:
        done = 0
        while done < len(self._lines) or self._split_more():
            more = self._lines[done:]
            done += len(more)
            yield from more

    def _split_more(self) -> bool:
        start = self._position
        self._position = self._text.find(b"\n", start + _STEP_BYTES) + 1 or len(self._text)
        self._lines += self._text[start : self._position].split(b"\n")[:-1]
        return self._position > start
