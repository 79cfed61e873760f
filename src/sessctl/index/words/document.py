"""A session's prompts and replies as a document of the word index."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator

from sessctl.index.words.hashes import FILTER_BYTES
from sessctl.index.words.passages import ROLE_WEIGHTS, place_of
from sessctl.index.words.shard import Document
from sessctl.index.words.terms import spaced
from sessctl.index.words.vocabulary import Vocabulary
from sessctl.providers.model import Message

_PASSAGE_BYTES, _DENSE_PASSAGE_BYTES = 400, 160  # Chinese has about two terms for every three bytes
_MOST_WAITING, _MOST_KNOWN = 200_000, 150_000  # in words; they bound the memory
_WIDE_STOPS = tuple(stop.encode() for stop in "，。、")


def document_of(
    key: str, messages: Iterable[Message], vocabulary: Vocabulary, *, base: str = "", is_numbered: bool = True
) -> Document:
    """`is_numbered` is false if tool traffic was skimmed past, which leaves `Message.n` too low."""
    builder = _Builder(vocabulary)
    for count, message in enumerate((message for message in messages if message.role in ROLE_WEIGHTS), 1):
        builder.add(message, message.n if is_numbered else -count)
    builder.count()
    return Document(key, builder.length, builder.postings, builder.passages, base)


class _Builder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.postings, self.passages, self.length = array("Q"), bytearray(), 0
        # The passages that wait to be counted.
        self._words: list[int] = []
        self._starts: list[int] = []
        self._factors: list[int] = []
        self._places: list[bytes] = []

    def add(self, message: Message, number: int) -> None:
        place = place_of(message, number)
        for words in filter(None, _passages(message.text)):
            self._starts.append(len(self._words))
            self._factors.append(ROLE_WEIGHTS[message.role])
            self._places.append(place)
            self._words += map(self._vocabulary.__getitem__, words)
            if len(self._words) > _MOST_WAITING:
                self.count()

    def count(self) -> None:
        """In a long session a term may so get several postings. They add up."""
        if not self._words:
            return
        filters, postings, length = self._vocabulary.count(self._words, self._starts, self._factors)
        self.postings.frombytes(postings)
        self.length += length
        for start, place in zip(range(0, len(filters), FILTER_BYTES), self._places, strict=True):
            self.passages += filters[start : start + FILTER_BYTES] + place
        self._words, self._starts, self._factors, self._places = [], [], [], []
        if len(self._vocabulary) > _MOST_KNOWN:
            self._vocabulary.clear()


def _passages(text: str) -> Iterator[list[bytes]]:
    """The words of each stretch of a few lines."""
    data, step = spaced(text), _PASSAGE_BYTES
    if len(data) > 1.2 * len(text):
        step = _DENSE_PASSAGE_BYTES
        for stop in _WIDE_STOPS:
            data = data.replace(stop, b" ")
    start = 0
    while (end := data.find(b" ", start + step)) >= 0:
        yield data[start:end].split()
        start = end
    yield data[start:].split()
