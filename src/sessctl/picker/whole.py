"""A whole session for the pager, and the line at which to open it."""

from collections.abc import Iterator, Sequence

from sessctl.base.roles import DEFAULT_ROLES
from sessctl.base.secrets import Masker
from sessctl.base.text import without_escapes
from sessctl.index.transcript import Transcript
from sessctl.search.snippets import Findable
from sessctl.views.calls import with_todos_spelled_out
from sessctl.views.format import Painter
from sessctl.views.masking import masked
from sessctl.views.timeline import Timeline

_LINES_ABOVE = 5


class WholeSession:
    def __init__(
        self, transcript: Transcript, width: int, paint: Painter, terms: Sequence[Findable], *, redact: bool
    ) -> None:
        transcript.require_readable()
        self._transcript, self._width, self._paint, self._terms, self._redact = transcript, width, paint, terms, redact

    def parts(self, match: int | None) -> Iterator[tuple[int, list[str]]]:
        """The header as number 0, then each message's number and lines. `match` is such a number."""
        timeline = Timeline(self._transcript.session, self._transcript.agent, self._width, self._paint, self._terms)
        yield 0, list(timeline.header())
        messages = (
            message for message in with_todos_spelled_out(self._transcript.messages()) if message.role in DEFAULT_ROLES
        )
        for message in masked(messages, Masker()) if self._redact else messages:
            yield message.n, list(timeline.lines([message], whole_calls=[match] if match else ()))

    def line_of(self, match: int) -> int:
        """The start of that message, or a little above its best line if that is far down. The first line is 1."""
        before = 0
        for number, lines in self.parts(match):
            if number == match:
                stretches = (without_escapes(" ".join(lines[start : start + 3])) for start in range(len(lines)))
                found = [sum(bool(term.spans(stretch, 1)) for term in self._terms) for stretch in stretches]
                return before + 1 + max(found.index(max(found)) - _LINES_ABOVE if found else 0, 0)
            before += len(lines)
        return 1
