"""The pieces of a session that can go over: prompts, replies, calls and outputs, each masked before it is cut."""

import re
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from sessctl.base.secrets import Masker
from sessctl.base.text import clip, one_line, printable
from sessctl.providers.model import Message
from sessctl.providers.origin import origin_in
from sessctl.views.masking import masked_text

LONGEST_STEP = 40_000
"""The bytes of one call or output that go over at most. The agents cut their own outputs at about this size."""
SHORTEST_STEP = 160
"""The bytes of one that go over at least, unless it is left out."""
_NO_PROMPT = "[The session began without a prompt.]"
_GAP = "\n[… clipped …]\n"
_REMEMBERED_CALLS = 500


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def clipped(text: str, size: int) -> str:
    """The start and the end, in at most `size` bytes."""
    data = text.encode()
    if len(data) <= size:
        return text
    half = max(size - size_of(_GAP), 2) // 2
    return data[:half].decode(errors="ignore") + _GAP + data[-half:].decode(errors="ignore")


class Part:
    """A message. Its text is masked when first read, since little of a very long session goes over."""

    def __init__(self, message: Message, mask: Masker | None, label: str = "") -> None:
        self.n, self.length, self.label = message.n, len(message.text), label
        self.kind: Literal["said", "call", "output"] = (
            "said" if not label else "output" if message.role == "output" else "call"
        )
        message.edits = ()  # they can hold whole files
        self._unread, self._mask = [message], mask
        if label and self.length > LONGEST_STEP:  # too long to hold on to
            self.length = len(self.text)

    @cached_property
    def text(self) -> str:
        message, mask = self._unread.pop(), self._mask
        text = printable(masked_text(message, mask) if mask and message.role == "tool" else message.text)
        text = mask(text) if mask else text
        return clipped(text.strip("\n"), LONGEST_STEP) if self.label else text

    def is_clipped(self, size: int) -> bool:
        return _GAP in clipped(self.text, size)

    def fenced(self, size: int) -> str:
        """A call or an output, in a fence that nothing in it can close."""
        if not (text := clipped(self.text, size)):
            return f"[{self.label}]"
        fence = "`" * max(map(len, re.findall("`{3,}", text)), default=2) + "`"
        return f"[{self.label}]\n{fence}\n{text}\n{fence}"


class Parts:
    """The end of a session: somewhat more of it than `budget` bytes can hold."""

    def __init__(self, messages: Iterable[Message], mask: Masker | None, budget: int) -> None:
        self.turns: deque[list[Part]] = deque()
        """Each is a prompt and then its replies."""
        self.steps: deque[Part] = deque()
        """Calls and outputs."""
        self.turn_count = self.step_count = 0
        """Of the whole session."""
        self._mask, self._most_held = mask, 3 * budget  # masking and cleaning may shrink a text
        self._turns_length = self._steps_length = 0
        self._calls: dict[str, int] = {}
        for message in messages:
            if not message.abandoned:
                self._take(message)

    def _take(self, message: Message) -> None:
        role, text = message.role, message.text
        if role == "user" or (message.is_summary and not self.turns):  # a later summary only repeats earlier turns
            self._begin_turn(message)
        elif role == "assistant" and not origin_in(text):
            self._in_turn(message).append(Part(message, self._mask))
            self._turns_length += len(text)
        elif label := self._label(message):
            self._in_turn(message)
            self._add_step(Part(message, self._mask, f"#{message.n} {label}"))

    def _add_step(self, step: Part) -> None:
        self.steps.append(step)
        self.step_count += 1
        self._steps_length += _least_length(step)
        while self._steps_length > self._most_held:
            self._steps_length -= _least_length(self.steps.popleft())

    def _label(self, message: Message) -> str | None:
        outcome = ", refused" if message.refused else ", failed" if message.failed else ""
        if message.role == "tool":
            if message.call:
                self._calls.setdefault(message.call, message.n)
                if len(self._calls) > _REMEMBERED_CALLS:
                    del self._calls[next(iter(self._calls))]
            name = one_line(message.name or "tool")
            return f"call to {clip(self._mask(name) if self._mask else name, 80)}{outcome}"
        if message.role == "output":
            call = self._calls.get(message.call or "")
            return f"output{f' of #{call}' if call else ''}{outcome}"
        return "command that the person ran" if message.role == "system" and message.text.startswith("!") else None

    def _in_turn(self, message: Message) -> list[Part]:
        if not self.turns:
            self._begin_turn(Message("user", _NO_PROMPT, n=message.n - 1))
        return self.turns[-1]

    def _begin_turn(self, prompt: Message) -> None:
        self.turns.append([Part(prompt, self._mask)])
        self.turn_count += 1
        self._turns_length += len(prompt.text)
        while len(self.turns) > 1 and self._turns_length > self._most_held:
            self._turns_length -= sum(part.length for part in self.turns.popleft())


def _least_length(step: Part) -> int:
    return len(step.label) + min(step.length, SHORTEST_STEP)
