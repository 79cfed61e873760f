"""Lists of sessions: a table for terminals, and lines for pipes."""

from __future__ import annotations

import os
from collections.abc import Iterator

from sessctl.base.path_names import with_tilde
from sessctl.base.text import one_line
from sessctl.index.session import Session
from sessctl.views.format import (
    BLUE,
    BOLD,
    CYAN,
    DIM,
    GREEN,
    MAGENTA,
    YELLOW,
    Painter,
    agent_colour,
    cut,
    cut_start,
    local_time,
    pad,
    relative_time,
    width_of,
)

_HEADINGS = ("ID", "AGENT", "ACTIVE", "DIRECTORY", "BRANCH", "ROOT", "TITLE")
_WIDTH_FOR_BRANCHES = 100
_STATE_COLOURS = {"waiting": YELLOW, "idle": CYAN}
_NEEDS = {"permission": "[permission] ", "answer": "[question] ", "unfinished": "[unfinished] "}


def directory_of(session: Session) -> str:
    return one_line(with_tilde(session.cwd or "")) or "-"


def root_label(root: str | None) -> str:
    """`~/synced/laptop/.claude` is `laptop`: the last name that is not the agent's own hidden folder."""
    parent, name = os.path.split(root or "-")
    return one_line(os.path.basename(parent) if name[:1] == "." and with_tilde(parent) not in ("~", "/") else name)


def branch_of(session: Session) -> str:
    return one_line(session.branches[-1]) if session.branches else ""


def title_of(session: Session) -> str:
    """The title, after the kind of session unless that is an ordinary one."""
    kind = "" if session.kind == "main" else f"[{session.kind}] "
    return (kind + (session.title or "")).strip() or "(untitled)"


def live_state(session: Session) -> tuple[str, str]:
    """What stands in place of the time while an agent has the session open, and its colour."""
    return f"● {session.state}", _STATE_COLOURS.get(session.state or "", GREEN)


def marked_title(session: Session, paint: Painter, width: int | None = None, colour: str = "") -> str:
    """The title with its marks, after what the session needs of the person if there is room for that."""
    need = _NEEDS.get(session.waiting_for or session.state or "", "")
    if not need or (width is not None and width < len(need) + 4):
        return _title_with_marks(session, paint, width, colour)
    title = _title_with_marks(session, paint, width and width - len(need), colour)
    return paint(need, YELLOW if session.live else DIM) + title


def _title_with_marks(session: Session, paint: Painter, width: int | None = None, colour: str = "") -> str:
    """The title between a star, if pinned, and the tags. The tags take up to half of the width."""
    if not (session.pinned or session.tags):
        return paint(cut(title_of(session), width), colour)
    star = "★ " if session.pinned else ""
    tags = cut("".join(f" #{one_line(tag)}" for tag in session.tags), width and max(width // 2, 1))
    title = cut(title_of(session), width and max(width - width_of(star + tags), 1))
    return paint(star, YELLOW) + paint(title, colour) + paint(tags, MAGENTA)


def piped_line(session: Session, paint: Painter) -> str:
    return "\t".join(
        (
            paint(session.short, YELLOW),
            paint(session.provider, agent_colour(session.provider)),
            paint(local_time(session.updated), DIM),
            paint(directory_of(session), BLUE),
            paint(branch_of(session) or "-", CYAN),
            _title_with_marks(session, paint),
        )
    )


def table(sessions: list[Session], width: int, paint: Painter) -> Iterator[str]:
    """A heading line, then a line for each session."""
    rows = [
        (
            s.short,
            s.provider,
            live_state(s)[0] if s.live else relative_time(s.updated),
            directory_of(s),
            branch_of(s),
            root_label(s.root),
        )
        for s in sessions
    ]
    widths = [max(map(width_of, column)) for column in zip(_HEADINGS[:-1], *rows, strict=True)]
    widths[5] = min(widths[5], width // 8) if any(session.root for session in sessions) else 0
    room = width - sum(widths[:3]) - 6 - (widths[5] and widths[5] + 2)
    has_branches = width >= _WIDTH_FOR_BRANCHES and any(row[4] for row in rows)
    widths[3] = min(widths[3], max(room * 3 // 10, 9)) if room >= 30 else 0
    widths[4] = min(widths[4], room // 6) if has_branches else 0
    title_width = max(width - sum(w + 2 for w in widths if w), 4)

    def line(cells: tuple[str, ...], colours: tuple[str, ...], title: str) -> str:
        fitted = (*cells[:3], cut_start(cells[3], widths[3]), cut(cells[4], widths[4]), cut(cells[5], widths[5]))
        columns = [paint(pad(text, w), colour) for text, w, colour in zip(fitted, widths, colours, strict=False) if w]
        return "  ".join([*columns, title])

    yield line(_HEADINGS, (DIM,) * 6, paint(cut(_HEADINGS[6], title_width), DIM))
    for session, row in zip(sessions, rows, strict=True):
        time_colour, title_colour = live_state(session)[1] if session.live else DIM, BOLD if session.name else ""
        title = marked_title(session, paint, title_width, title_colour)
        yield line(row, (YELLOW, agent_colour(row[1]), time_colour, BLUE, CYAN, MAGENTA), title)
