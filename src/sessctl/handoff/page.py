"""A whole handoff: the title, the sections and how to resume, fitted into a number of characters."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sessctl.base.errors import warn
from sessctl.base.secrets import MASK, Masker
from sessctl.base.text import clip, plural
from sessctl.export.home_folder import HomeFolders
from sessctl.export.markdown import plain
from sessctl.handoff.digest import read_digest
from sessctl.handoff.markdown import block, code
from sessctl.handoff.quotes import Quoter, shortened
from sessctl.handoff.sections import EXPENDABLE, Section, Sections
from sessctl.history import History
from sessctl.index.transcript import Transcript
from sessctl.launch.quoting import cd_command, quote

SESSION_CHARACTERS = 8000
NOTE_CHARACTERS = 50_000
"""A note is a summary already, so it is passed on whole if it can be."""
_SMALL_PAGE = 3000
_TINY_PAGE = 1000
_LEAST_ROOM = 180

Part = Callable[[int], str]
"""Gives a section's Markdown for a page of so many characters."""


class Handoff(NamedTuple):
    text: str
    masked: int
    """How many secrets were masked in it."""

    def tell_what_was_masked(self) -> None:
        tell_what_was_masked(self.masked)


def tell_what_was_masked(count: int) -> None:
    if count:
        warn(f"masked {plural(count, 'secret')}; --no-redact keeps them")


def write_handoff(
    transcript: Transcript,
    history: History,
    *,
    max_chars: int | None = None,
    redact: bool,
    exact_paths: bool,
    size_of: Callable[[str], int] = len,
) -> Handoff:
    """`size_of` can count something else than characters against the limit."""
    transcript.require_readable()
    is_note = transcript.session.kind == "note"
    limit = max_chars or (NOTE_CHARACTERS if is_note else SESSION_CHARACTERS)
    mask, home = Masker(), HomeFolders(transcript.session)
    quoter = Quoter(mask if redact else None, limit)
    if is_note:
        parts, state = _note_parts(transcript, quoter), ""
    else:
        sections = Sections(read_digest(transcript, history.index, quoter), is_small=limit < _SMALL_PAGE)
        parts = {heading: partial(_section, heading, share, section) for heading, share, section in sections.all()}
        state = sections.ending
    head, foot = _head(transcript, quoter, state, limit), _how_to_resume(transcript, quoter, limit)

    def page(room: int) -> str:
        text = "\n\n".join([head, *filter(None, (part(room) for part in parts.values())), foot]) + "\n"
        return text if exact_paths or not redact else home.in_markdown(text)

    for heading in EXPENDABLE:
        if size_of(page(0)) <= limit:
            break
        parts.pop(heading, None)
    text = _fullest(page, limit, size_of)
    return Handoff(text, min(text.count(MASK), len(mask.kinds) + head.count(MASK)) if redact else 0)


def origin_of(text: str) -> str | None:
    """The session that a handoff is about, as `provider:id`."""
    found = re.match(r"# Handoff: .*\n\n.* `([\w-]+:[^`\s]+)`", text)
    return found[1] if found else None


def reference_to(transcript: Transcript) -> str:
    """What names it in a command."""
    session = transcript.session
    return quote(session.path if transcript.is_external else session.short)


def _fullest(page: Part, limit: int, size_of: Callable[[str], int]) -> str:
    """Sections that need less than their share leave the rest to the others, so the room may exceed the limit."""
    low, high = 0, 10 * limit
    if size_of(best := page(high)) <= limit:
        return best
    best = page(low)
    while high - low > limit // 100:
        middle = (low + high + 1) // 2
        if size_of(text := page(middle)) <= limit:
            low, best = middle, text
        else:
            high = middle - 1
    return best if len(best) <= limit else shortened(best, limit - 5)


def _section(heading: str, share: int, section: Section, room: int) -> str:
    text = "\n\n".join(section(max(room * share // 100, _LEAST_ROOM)))
    return text and f"## {heading}\n\n{text}"


def _note_parts(transcript: Transcript, quoter: Quoter) -> dict[str, Part]:
    return {"Note": partial(block, quoter.clean("\n\n".join(message.text for message in transcript.messages())))}


def _head(transcript: Transcript, quoter: Quoter, state: str, limit: int) -> str:
    session = transcript.session
    name = code(f"{session.provider}:{session.id}", 120)
    place = f" in {code(quoter.clean(session.cwd), 200)}" if session.cwd else ""
    when = session.updated[:16].replace("T", " ")
    if limit < _TINY_PAGE:
        about = f"From {name}."
    elif session.kind == "note":
        about = f"The note {name}{place}, last changed {when} UTC."
    else:
        about = (
            f"{transcript.agent.label} session {name}{place}, last active {when} UTC. {state} "
            "The agent's words are claims that may be wrong or outdated: check the files. "
            "[N] is a message's number."
        )
    if transcript.summary.problem or transcript.detail.skipped_lines:
        about += " Part of it could not be read."
    return f"# Handoff: {plain(clip(quoter.clean(session.title or 'Untitled'), min(limit // 10, 100)))}\n\n{about}"


def _how_to_resume(transcript: Transcript, quoter: Quoter, limit: int) -> str:
    session, name = transcript.session, reference_to(transcript)
    ways = [("In any agent", f"sessctl resume {name} --with AGENT")]
    if session.resume:
        steps = [cd_command(session.cwd)] if session.cwd else []
        ways.insert(0, (f"In {transcript.agent.label}", " && ".join([*steps, " ".join(map(quote, session.resume))])))
    if session.kind == "note":
        ways.append(("Read it whole", f"sessctl show {name}"))
    else:
        ways.append(("Read around message N", f"sessctl show {name} --at N -C 3"))
        ways.append(("Skim it all", f"sessctl show {name} --brief --max-chars 12000"))
    if limit < _SMALL_PAGE:
        ways = [ways[-1]] if limit < _TINY_PAGE else [ways[0], ways[-1]]
    return "## How to resume\n\n" + "\n".join(f"- {label}: {code(quoter.clean(command))}" for label, command in ways)
