"""`History`: the one way in to the sessions, for the commands, the picker and other programs."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Literal, Unpack

from sessctl.base.console import Reporter
from sessctl.base.errors import NotFoundError, SessctlError, reason_with_path
from sessctl.base.roles import DEFAULT_ROLES, parse_roles
from sessctl.index.data import Row
from sessctl.index.index import Index, RefreshOptions, parse_row
from sessctl.index.loader import IndexLoader
from sessctl.index.session import Session
from sessctl.index.transcript import Transcript
from sessctl.providers.model import Message
from sessctl.selection.filters import FilterArguments, Filters, filters_from, narrows, session_test
from sessctl.settings.settings import Settings, load_settings

if TYPE_CHECKING:
    from sessctl.index.prefetch import Prefetch
    from sessctl.search.blame import Blame
    from sessctl.search.engine import Search
    from sessctl.search.hits import Query, Result, Timeout
    from sessctl.search.matches import BlameResult, SearchResult
    from sessctl.search.ranked.finder import Finder, Ranking

Order = Literal["recent", "oldest", "dir", "size"]


class History:
    """The sessions of every agent, under the user's settings, as they are at each call.

    It writes only the cache, prints nothing, and can be shared between threads. Keep it for as long as you like:
    while nothing changes, a call costs one look at the stores. Its methods raise `SessctlError`.

    `on_warning` is told once of each fault that may hide sessions, such as a folder that cannot be read.
    """

    def __init__(self, *, on_warning: Callable[[str], None] | None = None) -> None:
        self._loader = IndexLoader(Reporter(on_warning))

    def sessions(
        self, *words: str, sort: Order = "recent", limit: int | None = None, **filters: Unpack[FilterArguments]
    ) -> list[Session]:
        """What `sessctl ls` lists: the sessions that pass the filters and have the words in their title or place."""
        with plain_errors():
            return list(map(parse_row, self.rows(filters_from(filters), list(words), limit, sort)))

    def session(self, id: str | os.PathLike[str]) -> Session:
        """By anything that names a session on the command line, such as an id, a name, `@last` or a file."""
        with plain_errors():
            return self.transcript(os.fspath(id)).session

    def messages(self, id: str | os.PathLike[str], *, roles: str | Iterable[str] = ()) -> list[Message]:
        """What `sessctl show` prints: by default prompts, replies and tool calls, and with `roles="all"` everything."""
        return list(self.iter_messages(id, roles=roles))

    def iter_messages(self, id: str | os.PathLike[str], *, roles: str | Iterable[str] = ()) -> Iterator[Message]:
        """The same one at a time, for a session that is too large to hold."""
        with plain_errors():
            wanted, transcript = _roles(roles), self.transcript(os.fspath(id))
            transcript.require_readable()
            messages: Iterable[Message] = (message for message in transcript.messages() if message.role in wanted)
            if self.settings.redact:
                from sessctl.base.secrets import Masker
                from sessctl.views.masking import masked

                messages = masked(messages, Masker())
            yield from messages

    def grep(
        self,
        *terms: str,
        any: bool = False,
        regex: bool = False,
        word: bool = False,
        case_sensitive: bool = False,
        roles: str | Iterable[str] = (),
        max_hits: int | None = 3,
        limit: int | None = None,
        **filters: Unpack[FilterArguments],
    ) -> list[SearchResult]:
        """What `sessctl grep` finds: the sessions that hold every term, newest first, each with its matches."""
        from sessctl.search.hits import Query
        from sessctl.search.matches import search_result
        from sessctl.search.terms import Term

        if not terms:
            raise SessctlError("give a term to search for")
        query = Query(
            [Term(text, regex=regex, word=word, respect_case=case_sensitive) for text in dict.fromkeys(terms)],
            _roles(roles),
            any_term=any,
            in_labels=not roles or roles == "all",
            most_hits=max_hits or 1 << 62,
        )
        with plain_errors(), closing(self.results(query, filters_from(filters))) as results:
            return [search_result(result, self.text_of(redact=False)) for result in islice(results, limit or None)]

    def search(self, *words: str, limit: int | None = 10, **filters: Unpack[FilterArguments]) -> list[SearchResult]:
        """What `sessctl search` finds: the sessions most likely meant, best first, each with its best passage."""
        from sessctl.search.matches import search_result

        with plain_errors():
            finder, ranking = self.ranking(" ".join(words), filters_from(filters), limit=max(limit or 0, 0))
            text_of = self.text_of(redact=False)
            return [search_result(finder.result(ranking, position), text_of) for position in range(len(ranking.rows))]

    def blame(self, file: str | os.PathLike[str], line: int | None = None) -> list[BlameResult]:
        """What `sessctl blame` finds: the sessions that wrote a file or one line of it, those with most lines first."""
        with plain_errors():
            return list(self.find_blame(os.path.expanduser(file), line).results(self.text_of(redact=False)))

    # The rest serves sessctl's own commands, and may change in any release.

    @classmethod
    def for_command(cls, reporter: Reporter, prefetch: Prefetch | None = None) -> History:
        history = cls()
        history._loader = IndexLoader(reporter, prefetch)
        return history

    @property
    def reporter(self) -> Reporter:
        return self._loader.reporter

    @property
    def latest_index(self) -> Index | None:
        """The one that answered the last call."""
        return self._loader.latest

    @property
    def settings(self) -> Settings:
        """As of the last call; before the first, as they are now."""
        return self._loader.latest.settings if self._loader.latest else load_settings()

    @property
    def is_read_only(self) -> bool:
        return self._loader.read_only

    def make_read_only(self) -> None:
        """From now on not even the cache is written, as Tab and previews promise."""
        self._loader.read_only = True

    def index(self, options: RefreshOptions | None = None) -> Index:
        """All sessions at once, for work such as statistics and archiving."""
        return self._loader.load(options)

    def growing_indexes(self, *, need_edited_files: bool = False) -> Iterator[Index]:
        """The newest sessions first, if much is unread. Each reaches further back, and the last has them all."""
        from sessctl.selection.recent import FIRST_BUDGET_BYTES, growing_indexes

        return growing_indexes(self._loader, FIRST_BUDGET_BYTES, need_edited_files=need_edited_files)

    def rows(self, filters: Filters, words: list[str], limit: int | None = None, sort: Order = "recent") -> list[Row]:
        """The sessions that pass, each as the JSON object that `ls --json` prints."""
        from sessctl.selection.recent import newest

        if sort not in ("recent", "oldest", "dir", "size") or (limit or 0) < 0:
            raise SessctlError("sort is recent, oldest, dir or size, and limit is not negative")
        rows = newest(self._loader, filters, words, limit or None if sort == "recent" else None)
        self.warn_of_stores()
        if sort == "dir":
            rows.sort(key=lambda row: ((cwd := parse_row(row).cwd) is None, cwd))
        elif sort == "size":
            rows.sort(key=lambda row: -parse_row(row).bytes)
        return (rows[::-1] if sort == "oldest" else rows)[: limit or None]

    def transcript(self, reference: str, *, with_current: bool = False) -> Transcript:
        found = self.transcripts([reference], with_current=with_current)
        if len(found) > 1:
            raise SessctlError(f"this takes one session, and {len(found)} were given")
        return found[0]

    def transcripts(
        self, references: list[str], filters: Filters | None = None, *, with_current: bool = False
    ) -> list[Transcript]:
        """At least one: the sessions that are named and pass the filters, or with none named, all that pass."""
        from sessctl.selection.references import transcripts

        if filters is None or (references and not narrows(filters)):
            return transcripts(self._loader, references, with_current=with_current)
        index = self.index(RefreshOptions(need_edited_files=filters.file is not None))
        filters.hidden |= bool(references)
        filters.obeys_hide_settings = False
        found = list(map(index.transcript, filter(session_test(filters, index), index.sessions())))
        if references:
            named = {t.summary.key for t in transcripts(self._loader, references, with_current=with_current)}
            found = [transcript for transcript in found if transcript.summary.key in named]
        if not found:
            raise NotFoundError("no session passes these filters")
        return found

    def exact_search(self, roles: frozenset[str] = DEFAULT_ROLES, *, need_edited_files: bool = False) -> Search:
        """The search behind `results`, for many queries in these roles over the sessions of one moment."""
        from sessctl.search.engine import Search

        return Search(self._loader, roles, need_edited_files=need_edited_files)

    def results(
        self,
        query: Query,
        filters: Filters,
        keep: Callable[[Session], bool] = lambda _: True,
        on_timeout: Callable[[Timeout], None] | None = None,
        *,
        by_relevance: bool = False,
    ) -> Generator[Result, None, None]:
        """The sessions that hold the terms and pass, newest first, as they are found. Close it to end the search."""
        search = self.exact_search(query.roles, need_edited_files=filters.file is not None)
        self.warn_of_stores()
        passes = session_test(filters, search.index)
        query.subagents_apart = filters.subagents_apart
        first: list[int] = []
        if by_relevance:
            from sessctl.search.ranked.query import Query as Words

            texts = [text for term in query.terms for text in (term.literals if term.is_pattern else [term.text])]
            finder = self.finder(search.index, subagents_apart=query.subagents_apart)
            first = finder.rank(Words(" ".join(texts), plain=True), passes).rows
        return search.results(query, lambda session: passes(session) and keep(session), on_timeout, first)

    def secrets(self, query: Query, filters: Filters) -> Generator[Result, None, None]:
        """The same for secrets in place of the query's terms. An audit leaves out nothing that lists hide."""
        from sessctl.search.audit import audit

        index = self.index(RefreshOptions(need_edited_files=filters.file is not None))
        self.warn_of_stores()
        query.subagents_apart = filters.subagents_apart
        filters.hidden = True
        return audit(index, query, session_test(filters, index), self.reporter.warn)

    def ranking(
        self, text: str, filters: Filters, keep: Callable[[Session], bool] = lambda _: True, limit: int = 0
    ) -> tuple[Finder, Ranking]:
        """The sessions most likely meant by a query, and the finder that has their passages."""
        from sessctl.search.ranked.query import Query as Words

        query = Words(text)
        if query.is_empty:
            raise SessctlError("search needs a word; for punctuation, use: sessctl grep")
        index = self.index(RefreshOptions(with_words=True, need_edited_files=filters.file is not None))
        self.warn_of_stores()
        passes = session_test(filters, index)
        finder = self.finder(index, subagents_apart=filters.subagents_apart)
        return finder, finder.rank(query, lambda session: passes(session) and keep(session), limit)

    def finder(self, index: Index, *, subagents_apart: bool = False, complete: bool = True) -> Finder:
        """Ranked search over an index. Without `complete` it opens at once, and the caller completes it."""
        from sessctl.index.word_corpus import IndexCorpus
        from sessctl.search.ranked.finder import Finder

        def show(done: int, total: int) -> None:
            progress.total = total
            progress.advance(done - progress.done)

        corpus = IndexCorpus(index, subagents_apart=subagents_apart, may_write=not self.is_read_only)
        finder = Finder(corpus, lambda filters: session_test(filters, index))
        if complete:
            with closing(self.reporter.progress("indexing words", 1)) as progress:
                finder.complete(show)
        return finder

    def unindexed_count(self, index: Index) -> int:
        """How many sessions the word index lacks."""
        from sessctl.index.word_corpus import IndexCorpus
        from sessctl.index.words.index import WordIndex

        return len(WordIndex(IndexCorpus(index, subagents_apart=True, may_write=False)).missing)

    def find_blame(self, name: str, line: int | None, *, redact: bool = False) -> Blame:
        """Who wrote which lines. The sessions are read only when their prompts are asked for."""
        from sessctl.changes.lines import SourceFile, attribute
        from sessctl.search.blame import Blame

        file = SourceFile(name, line)
        index, lines = self.index(), file.lines
        self.warn_of_stores()
        if redact or index.settings.redact:
            from sessctl.views.masking import masked_lines

            lines = masked_lines("\n".join(lines)).split("\n")
        return Blame(index, lines, attribute(file, index, self.reporter, save=not self.is_read_only))

    def text_of(self, *, redact: bool) -> Callable[[Message], str]:
        """How to get a message's text: masked if this or the setting asks for it."""
        if not (redact or self.settings.redact):
            return lambda message: message.text
        from sessctl.views.masking import masked_text

        return masked_text

    def warn_of_stores(self) -> None:
        for warning in self._loader.latest.store_warnings() if self._loader.latest else ():
            self.reporter.warn(warning)


def _roles(roles: str | Iterable[str]) -> frozenset[str]:
    return parse_roles([roles] if isinstance(roles, str) else list(roles), everything=False)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SessctlError(reason_with_path(error)) from error
