"""A Markdown table in aligned columns, which wrap to fit the terminal."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile, zip_longest
from typing import NamedTuple

from sessctl.views.format import width_of, wrap

_CELL = r"((?>\\.?|`[^`]{1,200}`|[^|])*+)\|"
_DELIMITER = r":?-+:?"
_NARROWEST = 10
_MOST_COLUMNS, _LONGEST_HEADINGS = 30, 1000
_GAP = len(" │ ")


class Table(NamedTuple):
    rows: list[list[str]]
    """The headings first. Each has a cell for every column."""
    delimiters: list[str]


def table_at(lines: list[str], start: int) -> Table | None:
    """It takes one line more than it has rows."""
    if "|" not in lines[start] or start + 1 == len(lines) or "|" not in lines[start + 1]:
        return None
    headings, delimiters = _cells(lines[start]), _cells(lines[start + 1])
    if len(headings) > _MOST_COLUMNS or len(lines[start]) > _LONGEST_HEADINGS:  # each row may have to repeat them
        return None
    if len(headings) != len(delimiters) or not all(re.fullmatch(_DELIMITER, cell) for cell in delimiters):
        return None
    last = len(headings) - 1
    body = takewhile(lambda line: "|" in line, map(lines.__getitem__, range(start + 2, len(lines))))
    rows = [[*(cells + [""] * last)[:last], " | ".join(cells[last:])] for cells in map(_cells, body)]
    return Table([headings, *rows], delimiters)


def _cells(line: str) -> list[str]:
    line = line.strip().removeprefix("|")
    cells = re.findall(_CELL, line if line.endswith("|") and not line.endswith("\\|") else line + " |")
    return [cell.strip().replace("\\|", "|") for cell in cells] or [""]


def table_lines(table: Table, width: int, styled: Callable[[str], str], dim: Callable[[str], str]) -> Iterator[str]:
    """`styled` gets the parts of each cell in their order. Where the columns do not fit, a row becomes a list."""
    widths = _fitted([max(max(map(width_of, column)), 1) for column in zip(*table.rows, strict=True)], width)
    if widths is None:
        yield from _as_lists(table, width, styled)
        return
    rule = dim("─┼─".join("─" * cells for cells in widths))
    rows = [
        [
            [_aligned(styled(part), cells - width_of(part), delimiter) for part in wrap(cell, cells)]
            for cell, cells, delimiter in zip(row, widths, table.delimiters, strict=True)
        ]
        for row in table.rows
    ]
    has_tall_rows = any(len(cell) > 1 for row in rows[1:] for cell in row)
    for number, row in enumerate(rows):
        if number == 1 or (number and has_tall_rows):
            yield rule
        for parts in zip_longest(*row):
            padded = [part or " " * cells for part, cells in zip(parts, widths, strict=True)]
            yield f" {dim('│')} ".join(padded).rstrip(" ")


def _fitted(widths: list[int], width: int) -> list[int] | None:
    """The widest columns give way."""
    room = width - _GAP * (len(widths) - 1)
    for widest in range(width, _NARROWEST - 1, -1):
        if sum(fitted := [min(cells, widest) for cells in widths]) <= room:
            return fitted
    return None


def _aligned(text: str, spare: int, delimiter: str) -> str:
    before = 0 if not delimiter.endswith(":") else spare // 2 if delimiter.startswith(":") else spare
    return " " * before + text + " " * (spare - before)


def _as_lists(table: Table, width: int, styled: Callable[[str], str]) -> Iterator[str]:
    headings, *rows = table.rows
    for number, row in enumerate(rows or [[""] * len(headings)]):
        if number:
            yield ""
        for heading, cell in zip(headings, row, strict=True):
            first, *rest = wrap(f"{heading}: {cell}" if width_of(heading) else cell, width - 2)
            yield styled(first)
            yield from ("  " + styled(part) for part in rest)
