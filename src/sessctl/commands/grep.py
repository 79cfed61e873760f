"""Search the text of all sessions.

Finds sessions that hold every TERM, in a message, the title or the directory. A term is a
substring in any script; case and Unicode normal form are ignored. A piped line holds the short
id, agent, last activity, directory, message number, role and snippet, with tabs between them.
With --secrets, the kinds of the secrets in a message stand in place of the snippet.

Examples:
  sessctl grep 'token refresh' --here
  sessctl grep 登录 超时
  sessctl grep -E 'ECONN(RESET|REFUSED)' --in output
  sessctl grep --any -c jwt oauth --sort relevance
  sessctl grep --secrets --since 7d
"""

from __future__ import annotations

from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING

from sessctl.base.errors import NotFoundError, SessctlError
from sessctl.base.roles import ROLES, parse_roles
from sessctl.base.text import plural
from sessctl.commands.options import Common, Current, JsonOutput, Redaction, RoleChoice
from sessctl.commands.results import sessions_left_out, write_results
from sessctl.history import History
from sessctl.providers.model import Message
from sessctl.search.hits import Query, Result, Timeout
from sessctl.search.terms import Term
from sessctl.selection.filters import Filters, narrows
from sessctl.selection.resolve import current_ids

if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import Annotated, Literal

    from typer import Argument, Option

_USUAL_HITS = 3


class Options(Filters, RoleChoice, Current, JsonOutput, Redaction, Common):
    terms: Annotated[
        list[str], Argument(metavar="[TERM]...", help="What to find; after -- it may start with a dash.")
    ] = []
    secrets: Annotated[
        bool, Option("--secrets", help="Find secrets in place of terms, and print only their kinds.")
    ] = False
    any: Annotated[bool, Option("--any", help="One of the terms is enough.")] = False
    regex: Annotated[bool, Option("-E", "--regex", help="Terms are regular expressions.")] = False
    word: Annotated[bool, Option("-w", "--word", help="Whole words only.")] = False
    case_sensitive: Annotated[bool, Option("-s", "--case-sensitive", help="Respect case.")] = False
    ignore_case: Annotated[bool, Option("-i", "--ignore-case", help="Ignore case, as by default.")] = False
    fixed: Annotated[bool, Option("-F", "--fixed-strings", help="Terms are plain text, as by default.")] = False
    ids: Annotated[bool, Option("-l", "--ids", help="Print full ids only.")] = False
    count: Annotated[bool, Option("-c", "--count", help="Count the hits of each term.")] = False
    max_hits: Annotated[
        int | None,
        Option("-m", "--max-hits", metavar="N", min=0, help="Hits to show a session, by default 3; 0 for all."),
    ] = None
    limit: Annotated[int, Option("-n", "--limit", metavar="N", min=0, help="At most N sessions; 0 for all.")] = 0
    sort: Annotated[
        Literal["recent", "relevance"], Option("--sort", help="The order; relevance is that of search.")
    ] = "recent"


def run(options: Options, history: History) -> None:
    if options.secrets:
        return _audit(options, history)
    if not options.terms:
        raise SessctlError("grep needs TERM, or --secrets; see: sessctl grep --help")
    query = _query(options)
    own = set() if options.current else current_ids()
    timeouts: list[Timeout] = []
    results = history.results(
        query,
        options,
        lambda s: (s.provider, s.id) not in own,
        timeouts.append,
        by_relevance=options.sort == "relevance",
    )
    found = _write(results, query.terms, options, history.text_of(redact=options.redact))
    if timeouts and not found:
        raise SessctlError("no match elsewhere; take repeats out of one another, as in (a+)+, and try again")
    if not found:
        raise NotFoundError(_what_was_not_searched(options, query, bool(own), history))
    return None


def _audit(options: Options, history: History) -> None:
    if options.terms or options.sort == "relevance":
        raise SessctlError("--secrets takes no terms, and ranks nothing; choose sessions with filters, such as --here")
    roles = parse_roles(options.roles, everything=options.all or not options.roles)
    results = history.secrets(Query([], roles, most_hits=options.max_hits or 1 << 62), options)
    if not _write(results, [Term("secrets")] if options.count else [], options, lambda message: message.text):
        raise NotFoundError("no secret found; one with no known shape, name or place would be missed")


def _write(
    results: Generator[Result, None, None], terms: list[Term], options: Options, text_of: Callable[[Message], str]
) -> int:
    """Returns how many sessions there were."""
    found = 0

    def counted() -> Iterator[Result]:
        nonlocal found
        for result in islice(results, options.limit or None):
            found += 1
            yield result

    with closing(results):
        write_results(counted(), terms, options, text_of, ids=options.ids, counts=options.count)
    return found


def _query(options: Options) -> Query:
    regex, respect_case = options.regex and not options.fixed, options.case_sensitive and not options.ignore_case
    most_hits = _USUAL_HITS if options.max_hits is None else options.max_hits
    shows_hits = options.json or options.jsonl or not (options.ids or options.count)
    return Query(
        [
            Term(text, regex=regex, word=options.word, respect_case=respect_case)
            for text in dict.fromkeys(options.terms)
        ],
        parse_roles(options.roles, everything=options.all),
        any_term=options.any,
        in_labels=options.all or not options.roles,
        most_hits=(most_hits or 1 << 62) if shows_hits else 0,
        count_all=options.count,
    )


def _what_was_not_searched(options: Options, query: Query, is_inside_agent: bool, history: History) -> str:
    other_roles = ", ".join(role for role in ROLES if role not in query.roles)
    unreadable = len(history.latest_index.having("kind", "unreadable")) if history.latest_index else 0
    left_out = [
        f"{plural(unreadable, 'unreadable session')} (see: sessctl scan)" if unreadable else "",
        f"{other_roles} (add --all)" if other_roles else "",
        *sessions_left_out(options, history, is_narrowed=narrows(options), is_inside_agent=is_inside_agent),
        "" if options.hidden else "sessions with no prompt (add --hidden)",
    ]
    message = "; not searched: ".join(filter(None, ("no match", "; ".join(filter(None, left_out)))))
    return message if options.regex else f"{message}; for near matches, try: sessctl search"
