"""The sessions that wrote a file's lines, each with the prompts and edits that did it."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from sessctl.base.times import to_utc
from sessctl.changes.lines import Attribution
from sessctl.index.index import Index
from sessctl.index.session import Session
from sessctl.providers.model import Message
from sessctl.search.hits import Hit, Result
from sessctl.search.matches import BlameResult, search_result

_TELLING_BYTES = 24
"""A shorter prompt, such as "yes, do it", comes with the last longer one before it."""


class Share(Struct):
    """What one session and its subagents wrote."""

    session: Session
    lines: dict[int, Attribution]


class Blame:
    def __init__(self, index: Index, lines: list[str], attributions: dict[int, Attribution]) -> None:
        """`lines` are the file's, as they may be shown."""
        self._index, self.lines = index, lines
        found: dict[tuple[str, str], Share] = {}
        for number, attribution in attributions.items():
            root = attribution.author.root
            found.setdefault((root.provider, root.id), Share(root, {})).lines[number] = attribution
        self.shares = sorted(found.values(), key=lambda share: (len(share.lines), share.session.updated), reverse=True)
        """Those with most lines first."""

    def result(self, share: Share) -> Result:
        """Its hits are the prompts and the edits, in order. A subagent's edits follow the person's prompt too."""
        edits = sorted(self._edits(share), key=lambda hit: (hit.message.time or "", hit.message.n), reverse=True)
        hits, prompts = [], _Prompts()
        for message in self._index.transcript(share.session).messages():
            while edits and _has_reached(message, edits[-1]):
                hits += [*prompts.untold(), edits.pop()]
            if not edits:
                break
            if message.role == "user" and not message.call:
                prompts.see(message)
        return Result(share.session, [*hits, *(prompts.untold() if edits else ()), *reversed(edits)], [], [])

    def results(self, text_of: Callable[[Message], str]) -> Iterator[BlameResult]:
        for share in self.shares:
            yield BlameResult(share.session, search_result(self.result(share), text_of).matches, list(share.lines))

    def _edits(self, share: Share) -> list[Hit]:
        """Each with the first of its lines as its text."""
        found: dict[tuple[str, int], Hit] = {}
        for number, attribution in share.lines.items():
            member, written = attribution.author.session, attribution.written
            if not (hit := found.get((member.id, written.n))) or not hit.message.text:
                call = Message("tool", self.lines[number - 1].strip(), to_utc(written.time), n=written.n)
                found[member.id, written.n] = Hit(call, [], None if member == share.session else member)
        return list(found.values())


def _has_reached(message: Message, edit: Hit) -> bool:
    return (message.time or "") > (edit.message.time or "") if edit.subagent else message.n >= edit.message.n


class _Prompts:
    """The latest, and the latest that says something."""

    def __init__(self) -> None:
        self._latest: list[Message] = []
        self._told = 0

    def see(self, prompt: Message) -> None:
        is_telling = len(prompt.text.encode(errors="replace")) >= _TELLING_BYTES
        self._latest = [prompt] if is_telling else [*self._latest[:1], prompt]

    def untold(self) -> Iterator[Hit]:
        for prompt in self._latest:
            if prompt.n > self._told:
                self._told = prompt.n
                yield Hit(prompt, [], None)
