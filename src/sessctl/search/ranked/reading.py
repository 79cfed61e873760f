"""Reading the few messages in which the index says that a query's words may stand."""

from __future__ import annotations

from collections.abc import Iterator

from sessctl.base.cancelling import Cancelled, until
from sessctl.index.words.corpus import Corpus
from sessctl.index.words.hashes import hash_of
from sessctl.index.words.index import WordIndex
from sessctl.index.words.passages import ROLE_WEIGHTS, Passages, Place, place_among, place_of
from sessctl.index.words.places import read_places, write_places
from sessctl.providers.model import Message
from sessctl.search.ranked.nearness import FULL, shares, shares_by_passage
from sessctl.search.ranked.words import Cluster, Phrase, Word
from sessctl.search.terms import compose

_MOST_COMPARED, _MOST_TRIED = 3, 200
_PHRASE_TERMS = 6  # so many words of a phrase are sure to lie within two neighbouring passages


class Reader:
    def __init__(self, corpus: Corpus, index: WordIndex, cancelled: Cancelled) -> None:
        self._corpus, self._index, self._cancelled = corpus, index, cancelled
        self._places: dict[int, bytes] = {}

    def best_message(self, rows: list[int], words: list[Word], phrases: list[Phrase]) -> tuple[int, Message] | None:
        """The message with the best cluster, and its row. Of equals, a prompt, and then the earliest."""
        ranked, weighted = [], shares(words)
        for order, row in enumerate(rows):
            passages = self._index.passages(row)
            alone, with_next = shares_by_passage(passages, row, weighted)
            totals = passages.values(alone + with_next + passages.prompts())
            wanted = passages.values(_may_hold(passages, phrases[0]) if phrases else alone)
            numbers = sorted((n for n, value in enumerate(wanted) if value), key=totals.__getitem__, reverse=True)
            promised = passages.values(alone)
            ranked += [
                (-totals[n], order, n, promised[n], passages) for n in numbers[: None if phrases else _MOST_TRIED]
            ]
        ranked.sort(key=lambda candidate: candidate[:3])
        places = [(rows[order], passages.place(n)) for _, order, n, _, passages in ranked]
        cluster, compared = Cluster([*words, *phrases]), []
        # No message can do better than the filters promise, give or take the rounding of the shares.
        most = max((candidate[3] for candidate in ranked), default=0) - len(words) / 2
        enough = most / FULL * sum(word.importance for word in words) + Phrase.importance * len(phrases)
        for row, message in self._messages(places):
            text = compose(message.text)
            if (not phrases or phrases[0].spans(text, 1)) and (weight := cluster.best(text)[0]):
                compared.append((weight, row, message))
                if len(compared) == _MOST_COMPARED or weight >= enough:
                    break
        return max(compared, key=lambda found: found[0])[1:] if compared else None

    def numbered(self, row: int, message: Message) -> Message | None:
        """The message with its true number, where `best_message` gave it a negative one."""
        return message if message.n > 0 else self._from_start(row, {message.n}).get(message.n)

    def has_phrase(self, rows: list[int], phrase: Phrase) -> bool:
        places = []
        for row in rows:
            passages = self._index.passages(row)
            wanted = passages.values(_may_hold(passages, phrase))
            places += [(row, passages.place(n)) for n, value in enumerate(wanted) if value]
        return any(phrase.spans(compose(message.text), 1) for _, message in self._messages(places))

    def _messages(self, places: list[tuple[int, Place]]) -> Iterator[tuple[int, Message]]:
        """In the order given, each once."""
        read_through: dict[int, dict[int, Message]] = {}
        for row, place in until(self._cancelled, dict.fromkeys(places)):
            message = None if row in read_through else self._from_record(row, self._exact(row, place))
            if message is None:
                if row not in read_through:
                    read_through[row] = self._from_start(row, {other.number for of, other in places if of == row})
                message = read_through[row].get(place.number)
            if message:
                yield row, message

    def _from_record(self, row: int, place: Place) -> Message | None:
        if not place.record_length:
            return None
        fitting = list(
            filter(place.fits, self._corpus.messages_at(row, (place.file, place.offset, place.record_length)))
        )
        if len(fitting) != 1:
            return None
        fitting[0].n = place.number
        return fitting[0]

    def _exact(self, row: int, place: Place) -> Place:
        if place.number > 0 or not self._corpus.folder:
            return place
        if row not in self._places:
            self._places[row] = read_places(self._corpus.folder, self._corpus.keys[row])
        return place_among(self._places[row], -place.number - 1) or place

    def _from_start(self, row: int, numbers: set[int]) -> dict[int, Message]:
        """The messages with these `Place.number`s, found by reading from the start. The places met are saved."""
        found, places = dict[int, Message](), []
        for message in until(self._cancelled, self._corpus.messages(row)):
            if message.role in ROLE_WEIGHTS:
                places.append(place_of(message, message.n))
                found |= dict.fromkeys(numbers & {message.n, -len(places)}, message)
                if len(found) == len(numbers):
                    break
        folder = self._corpus.folder if self._corpus.may_write else None
        if folder and min(numbers) < 0 and len(packed := b"".join(places)) > len(self._places.get(row, b"")):
            write_places(folder, self._corpus.keys[row], packed)
        return found


def _may_hold(passages: Passages, phrase: Phrase) -> int:
    """The passages in which the phrase may begin."""
    holding = [passages.holding([hash_of(term)]) for term in phrase.terms[:_PHRASE_TERMS]] or [passages.all]
    left = holding[0]
    for others in holding[1:]:
        left &= others | others >> 8
    return left
