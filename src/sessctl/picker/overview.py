"""What a preview shows: the match or the first prompt, and how the session ended, fitted to the pane."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import groupby, islice

from sessctl.base.cancelling import Cancelled, until
from sessctl.base.text import clip, squeeze, without_escapes
from sessctl.index.transcript import Transcript
from sessctl.providers.model import Message
from sessctl.search.hits import Hit
from sessctl.search.snippets import Findable, passage
from sessctl.selection.messages import Messages, last_messages
from sessctl.views.calls import changes_in, edits_of
from sessctl.views.edits import edit_match
from sessctl.views.format import BLUE, BOLD, CYAN, DIM, Painter, agent_colour, cut
from sessctl.views.markdown import MarkdownText
from sessctl.views.sessions import title_of
from sessctl.views.timeline import Timeline

_MOST_RECENT = 8
_MOST_CHARACTERS = 6000
_LINES_A_MESSAGE = 4
_NAME_CELLS = 6


class Overview:
    def __init__(
        self,
        transcript: Transcript,
        pane: tuple[int, int],
        paint: Painter,
        terms: Sequence[Findable],
        text_of: Callable[[Message], str],
        *,
        redact: bool,
    ) -> None:
        self._redact = redact
        self._transcript, self._paint, self._terms, self._text_of = transcript, paint, terms, text_of
        self._width, self._height = max(pane[0] - 1, 20), pane[1]  # a scroll bar may take a column
        self._text_width = self._width - _NAME_CELLS - 4
        self._prose = MarkdownText(self._text_width, paint, terms)

    def lines(self, hits: list[Hit], cancelled: Cancelled) -> list[str]:
        def conversation(messages: Messages) -> Messages:
            return _conversation(until(cancelled, messages))

        self._transcript.require_readable()
        recent = list(last_messages(self._transcript, conversation, _MOST_RECENT + 1))
        lines = self._header()
        if hits and not self._shows_in_ending(hits[0].message, recent):
            lines += self._hit(hits[0], max((self._height - len(lines)) * 2 // 5, 2))
            recent[:-1] = [message for message in recent[:-1] if message.text != hits[0].message.text]
        elif len(recent) > 2:
            first = recent.pop(0)
            if len(recent) == _MOST_RECENT:
                first = next((m for m in conversation(self._transcript.messages()) if m.role == "user"), first)
            if first.text != cut(self._transcript.session.title or "", self._width):
                lines += self._beginning(first, min(max(self._height // 6, 1), _LINES_A_MESSAGE))
        if recent:
            lines.append(self._rule("how it ended"))
            ending, whole = self._ending(recent, self._height - len(lines))
            lines += ending
            if whole:
                lines += [*[""] * (self._height - len(lines)), self._rule("the last message"), *whole]
        if hits[1:]:
            lines.append(self._rule("more matches"))
        return lines + [line for hit in hits[1:] for line in self._hit(hit, _LINES_A_MESSAGE)]

    def _header(self) -> list[str]:
        is_tall = self._height > 16
        title = cut(title_of(self._transcript.session), self._width)
        facts = Timeline(self._transcript.session, self._transcript.agent, self._width, self._paint, []).facts()
        return [self._prose.styled_alone(self._prose.mark(title), BOLD), *islice(facts, 1 + is_tall), *[""] * is_tall]

    def _shows_in_ending(self, message: Message, recent: list[Message]) -> bool:
        is_short = cut(message.text, self._text_width) == message.text
        return is_short and any(message.text == last.text for last in recent[-2:])

    def _hit(self, hit: Hit, count: int) -> list[str]:
        where = f"(subagent {hit.subagent.short}) " if hit.subagent else ""
        if lines := hit.message.role == "tool" and self._edit(hit, where, count):
            return self._turn(hit.message, lines)
        text = passage(self._text_of(hit.message), hit.terms, self._text_width // 3, 4 * count * self._text_width)
        return self._turn(hit.message, self._first_lines(where + text, count))

    def _edit(self, hit: Hit, where: str, count: int) -> list[str]:
        """The files, and their diff at the match. Empty if the match is not in a diff."""
        call, cwd = hit.message, self._transcript.session.cwd
        if self._redact:
            from sessctl.base.secrets import Masker
            from sessctl.views.masking import masked

            call = next(masked([copy(call)], Masker()))
        changes = changes_in(edits_of(call, cwd), cwd)
        lines = edit_match(changes, self._prose, hit.terms, count - 1)
        heading = cut(where + ", ".join(change.path for change in changes), self._text_width)
        return lines and [self._paint(heading, BOLD), *lines]

    def _beginning(self, message: Message, count: int) -> list[str]:
        text = squeeze(self._text_of(message)[: 4 * count * self._text_width])
        return self._turn(message, self._first_lines(text, count))

    def _first_lines(self, paragraph: str, count: int) -> list[str]:
        # A paragraph that begins like a fence would be taken for its label.
        lines = list(islice(self._prose.lines("…" * paragraph.startswith(("```", "~~~")) + paragraph), count + 1))
        if len(lines) > count:
            lines[count - 1 :] = [lines[count - 1] + self._paint("…", DIM)]
        return lines

    def _ending(self, recent: list[Message], room: int) -> tuple[list[str], list[str]]:
        """The last messages in that many lines; and the very last at length, if it had to be shortened."""
        *earlier, last = recent
        lines = self._beginning(earlier.pop(), min(max(room // 5, 1), _LINES_A_MESSAGE)) if earlier else []
        text, left = self._text_of(last), max(room - len(lines), 3)
        whole = list(self._prose.lines(clip(text, _MOST_CHARACTERS)))
        body = _with_text(whole) if len(whole) > left else whole
        if len(body) > left:
            end = _with_text(self._prose.lines(text[-_MOST_CHARACTERS:])) if text[_MOST_CHARACTERS:] else body
            tail = max(left // 3, 1)  # a reply begins with its result, and often ends in a question
            body = [*body[: left - tail - 1], self._paint("⋮", DIM), *end[-tail:]]
        else:
            whole = []
        lines += self._turn(last, body)
        for message in reversed(earlier):
            if (left := room - len(lines)) > 0:
                lines[:0] = self._beginning(message, min(left, _LINES_A_MESSAGE))
        return lines, self._turn(last, whole)

    def _turn(self, message: Message, lines: list[str]) -> list[str]:
        """Only the speaker's name stands in the margin, so no text can pass for one."""
        agent = self._transcript.session.provider
        name, colour = {"user": ("you", BLUE), "tool": ("tool", CYAN)}.get(message.role, (agent, agent_colour(agent)))
        names = [name[:_NAME_CELLS], *[""] * len(lines)]
        return [self._paint(f"{names[n]:>{_NAME_CELLS}} ▌", colour) + f" {line}" for n, line in enumerate(lines)]

    def _rule(self, label: str) -> str:
        return self._paint(f"┄┄ {label} ".ljust(self._width, "┄"), DIM)


def _with_text(lines: Iterable[str]) -> list[str]:
    """Without blank lines, rules and the bare edges of code."""
    return [line for line in lines if without_escapes(line).strip(" ┌└│|-─")]


def _conversation(messages: Messages) -> Iterator[Message]:
    """The prompts, and the last reply to each."""
    spoken = (m for m in messages if m.role in ("user", "assistant") and not m.abandoned)
    for role, run in groupby(spoken, lambda message: message.role):
        yield from deque(run, maxlen=None if role == "user" else 1)
