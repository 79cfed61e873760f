"""Printing the results of `search` and `grep`, or what they left out if there are none."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from sessctl.history import History
from sessctl.providers.model import Message
from sessctl.search.hits import Result
from sessctl.search.snippets import Findable
from sessctl.selection.filters import Filters, hides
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


def sessions_left_out(filters: Filters, history: History, *, is_narrowed: bool, is_inside_agent: bool) -> list[str]:
    index = history.latest_index
    reasons = {
        "sessions outside the filters": is_narrowed,
        "this agent's own session (add --current)": is_inside_agent,
        "what the settings hide (add --hidden)": index and hides(filters, index),
    }
    return [text for text, applies in reasons.items() if applies]
