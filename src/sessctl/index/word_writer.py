"""Adding sessions to the word index while a refresh reads them, so that each file is read once."""

from collections.abc import Iterable, Iterator

from sessctl.index.summary import Summary
from sessctl.index.summary_builder import Tap
from sessctl.index.word_corpus import is_unchanged
from sessctl.index.words.document import document_of
from sessctl.index.words.passages import ROLE_WEIGHTS
from sessctl.index.words.shard import Document, store, words_folder
from sessctl.index.words.vocabulary import Vocabulary
from sessctl.providers.model import Message

_MOST_WAITING_BYTES = 2 << 20  # counting many sessions in a row is faster than counting between reads


class WordWriter:
    """Writes one shard. For each session, call `begin`, read it through the tap, and call `add`."""

    def __init__(self, cache_folder: str, shard: int, vocabulary: Vocabulary) -> None:
        self._folder, self._shard, self._vocabulary = words_folder(cache_folder), shard, vocabulary
        self._spoken: list[Message] = []
        self._waiting: list[tuple[Summary, list[Message], bool]] = []
        self._waiting_bytes = 0
        self._documents: list[tuple[Summary, Document]] = []

    def begin(self) -> Tap:
        self._spoken = []
        return self._keep_spoken

    def add(self, summary: Summary, *, is_numbered: bool) -> None:
        self._waiting.append((summary, self._spoken, is_numbered))
        self._waiting_bytes += sum(len(message.text) for message in self._spoken)
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._count_waiting()

    def commit(self) -> None:
        self._count_waiting()
        if documents := [document for summary, document in self._documents if is_unchanged(summary.source)]:
            store(self._folder, self._shard, documents)

    def _keep_spoken(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            if message.role in ROLE_WEIGHTS:
                self._spoken.append(message)
            yield message

    def _count_waiting(self) -> None:
        for summary, messages, is_numbered in self._waiting:
            document = document_of(summary.key, messages, self._vocabulary, is_numbered=is_numbered)
            self._documents.append((summary, document))
        self._waiting, self._waiting_bytes = [], 0
