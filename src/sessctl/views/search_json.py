"""A result of `search` or `grep` as JSON."""

from collections.abc import Callable, Sequence

from msgspec import json, structs

from sessctl.base.text import one_line
from sessctl.providers.model import Message
from sessctl.search.hits import Result
from sessctl.search.matches import search_result
from sessctl.search.snippets import Findable


def result_json(
    result: Result, terms: Sequence[Findable], text_of: Callable[[Message], str], *, with_counts: bool
) -> bytes:
    fields = structs.asdict(result.session) | {"matches": search_result(result, text_of).matches}
    if with_counts:
        fields["counts"] = {one_line(term.text): count for term, count in zip(terms, result.counts, strict=True)}
    return json.encode(fields)
