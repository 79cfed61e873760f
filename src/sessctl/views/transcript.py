"""A session's messages on stdout: as a timeline, as bare text, as JSON, or as the agent's own records."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from sessctl.base.text import printable
from sessctl.views.calls import card_of, changes_in, edits_of
from sessctl.views.fences import code_in
from sessctl.views.json import as_lines, dumps, message_lines, session_document, write_json
from sessctl.views.shortening import briefly, lines_within, messages_within

if TYPE_CHECKING:
    from sessctl.index.transcript import Transcript
    from sessctl.providers.model import Message
    from sessctl.search.terms import Term
    from sessctl.views.output import Output
    from sessctl.views.timeline import Timeline


class TranscriptWriter:
    """`text` and `json_lines` may be called again with later messages."""

    def __init__(
        self,
        transcript: Transcript,
        output: Output,
        terms: list[Term],
        *,
        redact: bool,
        brief: bool,
        max_chars: int | None,
    ) -> None:
        self._session, self._agent = transcript.session, transcript.agent
        if redact:
            from sessctl.views.masking import masked_session

            self._session = masked_session(self._session)
        self._output, self._terms = output, terms
        self._redact, self._brief, self._max_chars = redact, brief, max_chars
        self._timeline: Timeline | None = None
        self._last_reply = (0, "")

    def text(self, messages: Iterable[Message], whole_calls: Container[int] = ()) -> None:
        from sessctl.views.format import Painter
        from sessctl.views.timeline import Timeline

        output = self._output
        lines: Iterable[str] = ()
        if self._timeline is None:
            paint = Painter(output.colour and not self._max_chars)  # a cut could fall inside a colour code
            self._timeline = Timeline(self._session, self._agent, output.width, paint, self._terms)
            lines = self._timeline.header()
        messages = self._continued(self._prepared(messages))
        body = self._timeline.lines(
            messages, fold_calls=self._brief, whole_calls=whole_calls, short_diffs=output.is_preview
        )
        lines = chain(lines, body)
        if self._max_chars:
            lines = lines_within(lines, self._max_chars)
        for line in lines:
            output.line(line)

    def bare(self, messages: Iterable[Message], *, only_code: bool) -> bool:
        """Only the texts, with an empty line between them. Returns whether there were any."""
        texts = _bare_texts(self._prepared(messages), self._session.recorded_cwd, only_code=only_code)
        lines: Iterable[str] = ("\n" * bool(number) + text for number, text in enumerate(texts))
        is_empty = True
        for line in lines_within(lines, self._max_chars) if self._max_chars else lines:
            self._output.line(line)
            is_empty = False
        return not is_empty

    def json_lines(self, messages: Iterable[Message]) -> None:
        write_json(self._output, as_lines(message_lines(self._within_budget(messages))))

    def json_document(self, messages: Iterable[Message]) -> None:
        write_json(self._output, session_document(self._session, self._within_budget(messages)))

    def late_failure(self, call: Message) -> None:
        """Say that a call which was written while it ran has failed."""
        if self._timeline:
            self._output.line(self._timeline.late_failure(call))
        else:
            write_json(self._output, [dumps({"call": call.call, "failed": True}), b"\n"])

    def flush(self) -> None:
        self._output.flush()

    def _prepared(self, messages: Iterable[Message]) -> Iterable[Message]:
        if self._redact:
            from sessctl.base.secrets import Masker
            from sessctl.views.masking import masked

            messages = masked(messages, Masker())
        if self._brief:
            messages = map(briefly, messages)
        return messages

    def _continued(self, messages: Iterable[Message]) -> Iterable[Message]:
        """Some agents store a reply while it grows. When it comes again, only its new part is passed on."""
        for message in messages:
            if message.role == "assistant":
                (n, written), self._last_reply = self._last_reply, (message.n, message.text)
                if n == message.n:
                    message.text = message.text.removeprefix(written).lstrip(" ")
                    if not message.text:
                        continue
            yield message

    def _within_budget(self, messages: Iterable[Message]) -> Iterable[Message]:
        if not self._max_chars:
            return self._prepared(messages)
        return messages_within(self._prepared(messages), self._max_chars)


def _bare_texts(messages: Iterable[Message], cwd: str | None, *, only_code: bool) -> Iterator[str]:
    for message in messages:
        text = printable(_bare_call(message, cwd) if message.role == "tool" else message.text)
        yield from code_in(text) if only_code else filter(None, [text.strip("\n").rstrip()])


def _bare_call(call: Message, cwd: str | None) -> str:
    if card := card_of(call):
        return card.as_markdown()
    return call.command or "".join(change.patch for change in changes_in(edits_of(call, cwd), cwd)) or call.text


def write_raw(transcript: Transcript, output: Output, *, redact: bool) -> None:
    from sessctl.base.secrets import Masker
    from sessctl.views.masking import masked_record

    for record in transcript.raw():
        if redact or output.is_terminal:
            text = record.decode(errors="replace")
            output.write(printable(masked_record(text, Masker()) if redact else text))
        else:
            output.write_bytes(record)
