"""Find the sessions most likely meant, best first.

Type what you remember. It forgives typos, other word forms, other spellings of an identifier, a
wrong or missing word, and Chinese without spaces. It looks in titles, prompts and replies; grep
finds exact text, in tool calls and their output too. Each session comes with the passage where
most of the words stand together. A piped line is like one of grep.

A phrase in double quotes has to occur, and a !word must not. The words agent:NAME, dir:PATH,
branch:GLOB, tag:TAG and since:WHEN are filters.

Examples:
  sessctl search why were users logged out
  sessctl search 登录超时怎么修的
  sessctl search '"connection reset" retry !nginx'
  sessctl search flaky test agent:codex since:2w
  sessctl search -l -n 1 rate limiter | sessctl resume
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sessctl.base.errors import NotFoundError
from sessctl.commands.options import Common, Current, JsonOutput, Redaction
from sessctl.commands.results import sessions_left_out, write_results
from sessctl.history import History
from sessctl.selection.filters import Filters, narrows
from sessctl.selection.resolve import current_ids

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Argument, Option


class Options(Filters, Current, JsonOutput, Redaction, Common):
    words: Annotated[list[str], Argument(metavar="WORD...", help="What you remember; one argument may hold several.")]
    ids: Annotated[bool, Option("-l", "--ids", help="Print full ids only.")] = False
    limit: Annotated[int, Option("-n", "--limit", metavar="N", min=0, help="At most N sessions; 0 for all.")] = 10


def run(options: Options, history: History) -> None:
    own = set() if options.current else current_ids()
    finder, ranking = history.ranking(
        " ".join(options.words), options, lambda s: (s.provider, s.id) not in own, options.limit
    )
    shows_passages = options.json or options.jsonl or not options.ids
    results = (
        finder.result(ranking, position) if shows_passages else ranking.bare_result(position)
        for position in range(len(ranking.rows))
    )
    write_results(results, ranking.terms, options, history.text_of(redact=options.redact), ids=options.ids)
    if not ranking.rows:
        is_narrowed = narrows(options) or ranking.query.filters is not None
        left_out = [
            "tool calls and their output (try: sessctl grep --all)",
            *sessions_left_out(options, history, is_narrowed=is_narrowed, is_inside_agent=bool(own)),
        ]
        raise NotFoundError(f"no match; not searched: {'; '.join(left_out)}")
