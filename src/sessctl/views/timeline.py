"""A session as a header and a timeline of turns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from sessctl.base.text import one_line, plural, squeeze
from sessctl.base.times import to_utc
from sessctl.providers.model import Message
from sessctl.providers.shared.plans import Todo
from sessctl.views.calls import TODO_MARKS, Card, call_summary, card_of, changes_in, edits_of, outcome_of
from sessctl.views.format import (
    BLUE,
    BOLD,
    CYAN,
    DIM,
    GREEN,
    ITALIC,
    RED,
    YELLOW,
    Painter,
    agent_colour,
    cut,
    local_time,
    relative_time,
    width_of,
    wrap,
)
from sessctl.views.markdown import MarkdownText
from sessctl.views.sessions import branch_of, directory_of, live_state, title_of

if TYPE_CHECKING:
    from sessctl.index.session import Session
    from sessctl.providers.agent import Agent
    from sessctl.search.snippets import Findable

_PIPED_CALL_WIDTH = 200
_INDENT = "  "
"""Only the heading of a turn starts at the margin, so no message can pass for one."""
_PREVIEWED_DIFF_LINES = 12
_TODO_COLOURS = {"done": GREEN, "active": YELLOW, "pending": "", "dropped": DIM}


class Timeline:
    def __init__(
        self, session: Session, agent: Agent, width: int | None, paint: Painter, terms: Sequence[Findable]
    ) -> None:
        self._session, self._agent = session, agent
        self._width, self._paint, self._terms = width, paint, terms
        self._prose = MarkdownText(width and width - 2, paint, terms)
        self._speaker: tuple[str, bool] | None = None
        self._after_call = False
        self._day = ""
        self._todos: tuple[Todo, ...] = ()

    def header(self) -> Iterator[str]:
        yield from (self._paint(line, BOLD) for line in wrap(title_of(self._session), self._width or 1000))
        yield from self.facts()
        if self._width:
            yield self._paint("─" * self._width, DIM)

    def facts(self) -> Iterator[str]:
        session = self._session
        when = relative_time(session.updated) if self._width else local_time(session.updated)
        yield from self._facts(
            (session.short if self._width else one_line(session.id), YELLOW),
            (session.provider, agent_colour(session.provider)),
            (directory_of(session), BLUE),
            (branch_of(session), CYAN),
            live_state(session) if session.live and self._width else ("live", GREEN) if session.live else (when, DIM),
            (plural(session.messages, "message"), DIM),
            (one_line(session.model or ""), DIM),
            (" ".join(f"#{one_line(tag)}" for tag in session.tags), GREEN),
        )

    def _facts(self, *facts: tuple[str, str]) -> Iterator[str]:
        line: list[str] = []
        used = 0
        for text, colour in ((cut(text, self._width), colour) for text, colour in facts if text):
            if line and self._width and used + width_of(text) > self._width:
                yield "  ".join(line)
                line, used = [], 0
            line.append(self._paint(text, colour))
            used += width_of(text) + 2
        yield "  ".join(line)

    def lines(
        self,
        messages: Iterable[Message],
        *,
        fold_calls: bool = False,
        whole_calls: Container[int] = (),
        short_diffs: bool = False,
    ) -> Iterator[str]:
        """`whole_calls` has the numbers of the calls to show in full. `short_diffs` adds the start of other edits."""
        for is_run, group in groupby(messages, lambda message: fold_calls and message.role == "tool"):
            if is_run:
                yield from self._folded_calls(list(group))
            else:
                for message in group:
                    yield from self._message(message, message.n in whole_calls, short_diffs)

    def late_failure(self, call: Message) -> str:
        """The line that says that a call has failed, when the call was printed while it still ran."""
        self._after_call = True
        return _INDENT + self._paint(f"✗ #{call.n} failed", RED)

    def _message(self, message: Message, whole: bool, short_diffs: bool = False) -> Iterator[str]:
        role = message.role
        speaker = ("agent" if role in ("assistant", "tool", "thinking", "output") else role, message.abandoned)
        if speaker != self._speaker or role == "user":
            yield from self._heading(message, speaker)
        elif not (self._after_call and role in ("tool", "output")):
            yield ""
        self._after_call = role in ("tool", "output")
        body: Iterable[str]
        if role == "tool":
            card = card_of(message)
            yield self._call(message, card)
            body = self._card(card, whole) if card else self._input(message, whole, short_diffs)
        elif role == "output":
            colour = RED if message.failed else DIM
            body = self._prose.lines(message.text, colour, is_code=True) if message.text.strip() else ()
        elif role == "thinking":
            body = self._prose.lines(f"(thinking) {message.text}", f"{DIM};{ITALIC}")
        else:
            body = self._prose.lines(message.text, DIM if role == "system" or message.abandoned else "")
        yield from (line and _INDENT + line for line in body)

    def _heading(self, message: Message, speaker: tuple[str, bool]) -> Iterator[str]:
        self._speaker = speaker
        name, colour = {
            "user": ("You", f"{BOLD};{BLUE}"),
            "agent": (self._agent.label, f"{BOLD};{agent_colour(self._agent.name)}"),
            "system": ("System", DIM),
        }[speaker[0]]
        time = to_utc(message.time)
        day, _, clock = local_time(time).partition(" ") if time else (self._day, "", "")
        notes = [
            f"#{message.n}",
            clock if day == self._day else f"{day} {clock}",
            "answer" if message.role == "user" and message.call and self._width else "",
            "rewound" if message.abandoned else "",
        ]
        self._day = day
        yield ""
        heading = self._paint(f"▌ {name}", colour)
        yield heading + "  " + self._paint("  ".join(filter(None, notes)), DIM)

    def _call(self, call: Message, card: Card | None) -> str:
        name = cut(one_line(call.name or "tool"), self._width and self._width // 3)
        end = f"  #{call.n}"
        failure = f"  {outcome}" if (outcome := outcome_of(call)) else ""
        room = (self._width or _PIPED_CALL_WIDTH) - width_of(f"{_INDENT}▸ {name} {failure}{end}")
        summary = self._prose.mark(
            cut(card.summary if card else call_summary(call, self._session.recorded_cwd), max(room, 2))
        )
        mark = self._paint(f"✗ {name}", RED) if failure else self._paint(f"▸ {name}", CYAN)
        notes = self._paint(failure, RED) + self._paint(end, DIM)
        return f"{_INDENT}{mark}{summary and ' '}{self._prose.styled_alone(summary)}{notes}"

    def _card(self, card: Card, whole: bool) -> Iterator[str]:
        """A to-do list that comes again has only the items that changed."""
        prose = MarkdownText(self._width and self._width - 4, self._paint, self._terms)
        if card.markdown:
            yield from (line and _INDENT + line for line in prose.lines(card.markdown))
        known = {(todo.wording, todo.state) for todo in self._todos} if not (whole or self._terms) else ()
        self._todos = card.todos if card.summary else self._todos
        for todo in (todo for todo in card.todos if (todo.wording, todo.state) not in known):
            mark, colour = TODO_MARKS[todo.state], _TODO_COLOURS[todo.state]
            lines = wrap(prose.mark(squeeze(todo.wording)), self._width - 6 if self._width else 1 << 30)
            for number, line in enumerate(lines):
                text = prose.styled(line, DIM if todo.state in ("done", "dropped") else "")
                yield f"{_INDENT}{' ' if number else self._paint(mark, colour)} {text}"

    def _input(self, call: Message, whole: bool, short_diffs: bool) -> Iterator[str]:
        if not (whole or short_diffs or (self._terms and self._width)):
            yield from self._matching_lines(call)
            return
        from sessctl.views.edits import edit_lines, edit_match, edit_start

        cwd, prose = self._session.recorded_cwd, self._prose
        changes = changes_in(edits_of(call, cwd), cwd)
        if not whole:
            match = edit_match(changes, prose, self._terms, _PREVIEWED_DIFF_LINES) or list(self._matching_lines(call))
            yield from match or (edit_start(changes, prose, _PREVIEWED_DIFF_LINES) if short_diffs else ())
            return
        is_on_its_line = self._width and call.text == cut(call_summary(call, cwd), self._width // 2)
        if (call.command or not changes) and not is_on_its_line:
            yield from prose.lines(call.text, is_code=True, language="sh" if call.command else "")
        yield from edit_lines(changes, prose)

    def _matching_lines(self, call: Message) -> Iterable[str]:
        """What a search found in a call's input, unless its one line shows that."""
        if not self._terms:
            return ()
        from sessctl.search.snippets import snippet
        from sessctl.search.terms import compose

        shown = cut(call_summary(call, self._session.recorded_cwd), (self._width or _PIPED_CALL_WIDTH) * 2 // 3)
        text, shown = compose(call.text), compose(shown)
        hidden = [term for term in self._terms if term.spans(text, 1) and not term.spans(shown, 1)]
        return self._prose.lines(snippet(call.text, hidden), is_code=True) if hidden else ()

    def _folded_calls(self, calls: list[Message]) -> Iterator[str]:
        if len(calls) == 1:
            yield from self._message(calls[0], whole=False)
            return
        if self._speaker != (speaker := ("agent", calls[0].abandoned)):
            yield from self._heading(calls[0], speaker)
        names = ", ".join(f"{squeeze(name or 'tool')} ×{n}" for name, n in Counter(c.name for c in calls).most_common())
        failed = sum(call.failed for call in calls)
        text = (
            f"▸ {len(calls)} tool calls{f', {failed} failed' if failed else ''} (#{calls[0].n}–{calls[-1].n}): {names}"
        )
        self._after_call = True
        yield _INDENT + self._paint(cut(text, (self._width or _PIPED_CALL_WIDTH) - 2), CYAN)
