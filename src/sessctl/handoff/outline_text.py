"""Outlines as text: a few lines a session, and a line of totals."""

from collections.abc import Iterator
from itertools import islice

from sessctl.base.path_names import shortened, with_tilde
from sessctl.base.secrets import Masker
from sessctl.base.text import one_line, plural
from sessctl.handoff.outline import Outline
from sessctl.index.session import Session
from sessctl.stats.prices import Cost, added, in_dollars
from sessctl.views.format import (
    BLUE,
    BOLD,
    CYAN,
    DIM,
    YELLOW,
    Painter,
    agent_colour,
    cut,
    cut_start,
    local_time,
    width_of,
    wrap,
)
from sessctl.views.sessions import branch_of, directory_of, live_state, marked_title

_MARGIN = 10
_MOST_LATER_REQUESTS, _MOST_COMMITS, _MOST_FILES = 2, 3, 5
_ENDINGS = {
    "answered": "",
    "unanswered": "with no answer to",
    "unfinished": "before the agent's closing reply",
    "interrupted": "interrupted",
    "waiting": "waiting for an answer",
}


def outline_lines(session: Session, outline: Outline, width: int | None, paint: Painter) -> Iterator[str]:
    """Without a `width`, as in a pipe, each fact is one line."""
    room = width and width - _MARGIN
    about = _about(session, outline, width and width - len(session.short) - 2, paint)
    yield f"{paint(session.short, YELLOW)}  {about}"
    is_prompt = outline.asked and outline.asked[0].startswith((session.title or "").removesuffix("…"))
    if not is_prompt or session.pinned or session.tags or session.kind != "main":
        yield paint("  title".ljust(_MARGIN), DIM) + marked_title(session, paint, room, BOLD)
    for label, text, most_lines in _facts(session, outline):
        for line in _fitted(text, room, most_lines):
            yield paint(f"  {label}".ljust(_MARGIN), DIM) + line
            label = ""


def total_lines(outlines: list[Outline], width: int | None) -> Iterator[str]:
    counts = {
        "session": len(outlines),
        "commit": len({commit.hash for outline in outlines for commit in outline.commits}),
        "file": len({path for outline in outlines for path in outline.files}),
    }
    text = ", ".join(plural(count, noun) for noun, count in counts.items() if count) + "."
    cost = added(Cost(outline.cost, outline.unpriced) for outline in outlines)
    if cost.dollars is not None:
        text += f" An estimated {in_dollars(Cost(cost.dollars, []))} at API prices."
    if cost.unpriced:
        text += f" No price is known for {one_line(', '.join(cost.unpriced))}."
    return wrap(text, width) if width else iter([text])


def _about(session: Session, outline: Outline, room: int | None, paint: Painter) -> str:
    """Where room is short, the directory is shortened, and then what does not fit is left out."""
    cost = "no price" if outline.unpriced else ""
    if outline.cost is not None:
        cost = in_dollars(Cost(outline.cost, outline.unpriced))
    when = live_state(session) if session.live else (local_time(session.updated), DIM)
    parts = [when, (session.provider, agent_colour(session.provider)), (cost, "")]
    directory, branch = Masker()(directory_of(session)), Masker()(branch_of(session))
    if room:
        left = room - sum(width_of(text) + 2 for text, _ in parts if text)
        directory = cut_start(directory, max(left - width_of(branch) - 2, left // 2, 10))
        branch = cut(branch, max(left - width_of(directory) - 2, 10))
    parts = [part for part in (*parts, (directory, BLUE), (branch, CYAN)) if part[0]]
    while room and width_of("  ".join(text for text, _ in parts)) > room:
        parts.pop()
    return "  ".join(paint(*part) for part in parts)


def _facts(session: Session, outline: Outline) -> Iterator[tuple[str, str, int]]:
    """Each with its label, and the most lines that it may take on a terminal."""
    for request in outline.asked[:1]:
        yield "asked", request, 2
    yield from _latest("then", outline.asked[1:], _MOST_LATER_REQUESTS, "request")
    if outline.ending:
        is_at_work = session.state == "working"
        words = "" if is_at_work else _ENDINGS[outline.ending], outline.last_words
        if any(words):
            yield "now" if is_at_work else "ended", ": ".join(filter(None, words)), 2
    commits = [f"{commit.hash} {one_line(commit.subject)}" for commit in outline.commits]
    yield from _latest("commits", commits, _MOST_COMMITS, "commit")
    if outline.pull_requests:
        yield "PRs", ", ".join(f"#{number}" for number in outline.pull_requests), 2
    if files := outline.files:
        names = ", ".join(with_tilde(shortened(path, session.recorded_cwd)) for path in files[:_MOST_FILES])
        yield "files", one_line(f"{len(files):,} in all: {names}, …" if len(files) > _MOST_FILES else names), 2
    if outline.problem:
        yield "problem", outline.problem, 2


def _latest(label: str, items: list[str], most: int, noun: str) -> Iterator[tuple[str, str, int]]:
    if len(items) > most + 1:
        items = [f"({plural(len(items) - most, f'earlier {noun}')})", *items[-most:]]
    return ((label if place == 0 else "", item, 1) for place, item in enumerate(items))


def _fitted(text: str, room: int | None, most: int) -> list[str]:
    if room is None:
        return [text]
    lines = list(islice(wrap(text, room), most + 1))
    if len(lines) > most:
        lines[most - 1 :] = [cut(f"{lines[most - 1]} {lines[most].lstrip()}…", room)]
    return lines
