"""Guessing what a mistyped word meant."""

from collections.abc import Iterable


def nearest(word: str, valid: Iterable[str]) -> str | None:
    """One that is a typo or two away, or else the only one that the word begins."""
    word, valid = word.strip().lower(), list(valid)
    letters = len(word.lstrip("-").rpartition(".")[2])
    allowed = 0 if letters < 2 else 1 if letters < 7 else 2
    typos = {other: _edit_distance(word, other) for other in valid if abs(len(other) - len(word)) <= allowed}
    if near := [other for other in typos if typos[other] <= allowed and (letters > 2 or set(word) == set(other))]:
        return min(near, key=typos.__getitem__)
    begun = [other for other in valid if letters > 2 and other.startswith(word)]
    return begun[0] if len(begun) == 1 else None


def _edit_distance(word: str, other: str) -> int:
    """How many letters have to be added, dropped, changed or swapped with a neighbour."""
    rows = [list(range(len(other) + 1))]
    for i, letter in enumerate(word, 1):
        row = [i]
        for j, wanted in enumerate(other, 1):
            row.append(min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != wanted)))
            if i > 1 and j > 1 and (word[i - 2], letter) == (wanted, other[j - 2]):
                row[j] = min(row[j], rows[-2][j - 2] + 1)
        rows.append(row)
    return rows[-1][-1]


def suggest(word: str, valid: Iterable[str]) -> str:
    """The end of an error message: the nearest valid word, or else all of them."""
    valid = list(valid)
    meant = nearest(word, valid)
    return f"did you mean {meant}?" if meant else f"choose from {', '.join(valid)}"
