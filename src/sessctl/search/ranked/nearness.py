"""How closely the words of a query stand together in a session, by the index alone."""

from __future__ import annotations

from sessctl.index.words.index import WordIndex
from sessctl.index.words.passages import Passages
from sessctl.search.ranked.words import Word

FULL = 60  # the share of all words together. Sums of shares are kept in single bytes, so it has to be small
_MOST_FORMS = 8


def shares(words: list[Word]) -> list[tuple[Word, int]]:
    total = sum(word.importance for word in words)
    return [(word, int(FULL * word.importance / total + 0.5)) for word in words]


def shares_by_passage(passages: Passages, row: int, words: list[tuple[Word, int]]) -> tuple[int, int]:
    """For each passage, the share of the words that it has; and the share that it and the next have."""
    alone = with_next = 0
    for word, share in words:
        forms = sorted((by_row[row], form) for form, by_row in word.hashes.items() if row in by_row)
        holding = passages.holding(form for _, form in forms[-_MOST_FORMS:])
        alone += share * holding
        with_next += share * (holding | holding >> 8)
    return alone, with_next


def nearness(index: WordIndex, rows: list[int], words: list[tuple[Word, int]]) -> float:
    """The greatest share of the words that stands in one place, from 0 to 1."""
    best = 0
    for row in rows:
        passages = index.passages(row)
        alone, with_next = shares_by_passage(passages, row, words)
        best = max(best, max(passages.values(alone + with_next), default=0))
    return best / (2 * FULL)
