"""Printing the results of `search` and `grep`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from sessctl.providers.model import Message
from sessctl.search.hits import Result
from sessctl.search.snippets import Findable
from sessctl.views.output import Output, id_line


class _Printing(Protocol):
    json: bool
    jsonl: bool
    no_pager: bool

    @property
    def color(self) -> str: ...


def write_results(
    results: Iterable[Result],
    terms: Sequence[Findable],
    options: _Printing,
    mask: Callable[[Message], str],
    *,
    ids: bool,
    counts: bool = False,
) -> None:
    with Output(options.color, page=not options.no_pager) as output:
        if options.json or options.jsonl:
            from sessctl.views.json import as_array, as_lines, write_json
            from sessctl.views.search_json import result_json

            objects = (result_json(result, terms, mask, with_counts=counts) for result in results)
            write_json(output, as_lines(objects) if options.jsonl else as_array(objects), flush=True)
        elif ids:
            for result in results:
                output.line(id_line(result.session))
                output.flush()
        else:
            from sessctl.views.format import Painter
            from sessctl.views.search import ResultLines

            view = ResultLines(terms, output.width, Painter(output.colour), mask)
            for number, result in enumerate(results):
                gap = [""] if number and output.is_terminal else []
                output.line("\n".join([*gap, *(view.counts(result) if counts else view.hits(result))]))
                output.flush()
