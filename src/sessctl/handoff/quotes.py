"""Quotations from a transcript, which are always masked before they are cut, so that no half of a secret is left."""

from collections.abc import Callable
from functools import cached_property, partial

from sessctl.base.secrets import Masker
from sessctl.base.text import clip, printable
from sessctl.handoff.shell import steps_of
from sessctl.providers.model import Message
from sessctl.views.calls import call_summary
from sessctl.views.masking import masked_text

_MOST_UNMASKED_CHARACTERS = 20_000
_GAP = "\n[…]\n"


class Quote:
    """Words from message number `n`. They are masked when first read, because most are never shown."""

    def __init__(self, n: int, make_text: Callable[[], str]) -> None:
        self.n, self._make_text = n, make_text

    @cached_property
    def text(self) -> str:
        return self._make_text()


class Quoter:
    """Makes quotations of at most `longest` characters. Without a `mask`, they keep their secrets."""

    def __init__(self, mask: Masker | None, longest: int) -> None:
        self._mask, self._longest = mask, longest

    def clean(self, text: str) -> str:
        return self._mask(printable(text)) if self._mask else printable(text)

    def quote(self, n: int, text: str, excerpt: Callable[[str], str] = str.strip) -> Quote:
        """`excerpt` picks the words from the whole masked text."""
        if len(text) > _MOST_UNMASKED_CHARACTERS:  # too long to hold on to
            return Quote(n, partial(str, self._excerpt(text, excerpt)))
        return Quote(n, partial(self._excerpt, text, excerpt))

    def call(self, call: Message, cwd: str | None) -> Quote:
        """The tool's name and its command, its files or the first line of its input."""
        text = self.clean(masked_text(call, self._mask) if self._mask else call.text)
        masked = Message("tool", text, command=call.command and self.clean(call.command))
        masked.files = tuple(map(self.clean, call.files))
        return Quote(call.n, partial(str, f"{self.clean(call.name or 'tool')}: {call_summary(masked, cwd)}"))

    def steps(self, call: Message, is_wanted: Callable[[str], object]) -> Quote:
        """Some of the simple commands in a call."""
        return self.quote(call.n, call.command or "", lambda text: "; ".join(filter(is_wanted, steps_of(text))) or text)

    def _excerpt(self, text: str, excerpt: Callable[[str], str]) -> str:
        return shortened(excerpt(self.clean(text)), self._longest)


def shortened(text: str, length: int) -> str:
    """The start and the end, since replies close with what is left to do."""
    if len(text) <= length:
        return text
    if length < 200:
        return clip(text, length)
    head, tail = text[: length * 3 // 5], text[-(length * 2 // 5 - len(_GAP)) :]
    head = head[: max(head.rfind("\n"), 0)] if head.rfind("\n") > len(head) * 0.8 else head
    tail = tail[tail.find("\n" if 0 <= tail.find("\n") < len(tail) * 0.4 else " ", 0, len(tail) // 2) + 1 :]
    cut_out = text[len(head) : len(text) - len(tail)]
    # The end must stay on its side of any code fence that was cut out.
    return head + _GAP + "```\n" * (cut_out.count("```") % 2) + tail
