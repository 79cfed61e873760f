"""A session in a few facts, as `ls -l` gives them: what was asked, how it ended, and what came of it."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

from msgspec import Struct

from sessctl.base.path_names import lies_in
from sessctl.base.secrets import Masker
from sessctl.base.text import clip
from sessctl.base.workers import parallel_map
from sessctl.handoff.digest import Digest, Ending, read_digest
from sessctl.handoff.language import is_assent
from sessctl.handoff.quotes import Quote, Quoter
from sessctl.index.index import Index
from sessctl.index.session import Session
from sessctl.index.transcript import UnreadableError
from sessctl.providers.titles import gist
from sessctl.stats.members import dated
from sessctl.stats.prices import Prices

_QUOTED_CHARACTERS = 4000
_LENGTH = 300


class Commit(Struct):
    hash: str
    subject: str


class Outline(Struct):
    """Its fields are the keys that `-l` adds to `ls --json`. All text is masked, and one line."""

    asked: list[str] = []
    """The first request, the later ones that led to a command or an edit, and the last."""
    ending: Ending | None = None
    last_words: str | None = None
    """What shows how it ended: the closing reply, the open question, or the request that got no answer."""
    commits: list[Commit] = []
    pull_requests: list[int] = []
    files: list[str] = []
    """Those in the session's directory first, and the latest change first."""
    cost: float | None = None
    unpriced: list[str] = []
    problem: str | None = None
    """Why it could not be read, or not all of it."""


def outlines(sessions: list[Session], index: Index) -> Generator[tuple[Session, Outline], None, None]:
    """Each as soon as it has been read. Files and cost include those of its subagents."""
    prices = Prices(index)
    with closing(parallel_map(partial(_read, index), iter(sessions))) as results:
        for session, outline in zip(sessions, results, strict=True):
            family = [session, *index.subagents_of(session)]
            cost = prices.cost(use for member in family for use in dated(index.activity(member), member))
            outline.cost, outline.unpriced = cost.dollars, cost.unpriced
            yield session, outline


def _read(index: Index, session: Session) -> Outline:
    transcript, quoter = index.transcript(session), Quoter(Masker(), _QUOTED_CHARACTERS)
    if session.kind == "note":
        return Outline()
    try:
        digest = read_digest(transcript, lambda: index, quoter)
    except UnreadableError as error:
        return Outline(problem=_line(quoter.clean(str(error))))
    problem, last_words = transcript.summary.problem, _last_words(digest)
    files = [path for path in digest.files if not digest.undone_at(path)]
    files.sort(key=lambda path: (not lies_in(path, session.recorded_cwd or "/"), -digest.files[path]))
    return Outline(
        asked=[text for request in _requests(digest) if (text := _line(request.text))],
        ending=digest.ending if digest.exchanges or digest.last_reply else None,
        last_words=(last_words and _line(last_words.text)) or None,
        commits=[Commit(commit.hash, clip(commit.subject, _LENGTH)) for commit in digest.repository.commits],
        pull_requests=digest.pull_requests,
        files=list(map(quoter.clean, files)),
        problem=problem and _line(quoter.clean(problem)),
    )


def _requests(digest: Digest) -> list[Quote]:
    later = [e for e in digest.exchanges[1:] if e.was_taken_up and not e.continues]
    later = [e for e in later if (e.effect or e is later[-1]) and not is_assent(e.request.text)]
    return [exchange.request for exchange in digest.exchanges[:1] + later]


def _last_words(digest: Digest) -> Quote | None:
    if digest.ending == "unanswered":
        return digest.exchanges[-1].request
    if digest.ending == "waiting":
        return digest.open_question or (digest.plan[0] if digest.plan else None)
    if digest.ending != "answered":
        return digest.last_reply if digest.last_reply and digest.last_reply.n > digest.task_start else None
    for exchange in reversed(digest.exchanges):
        is_thanks = not (exchange.effect or exchange.continues) and is_assent(exchange.request.text)
        if exchange.reports and not is_thanks:
            return exchange.reports[0]
    return digest.last_reply


def _line(masked: str) -> str:
    return clip(gist(masked), _LENGTH)
