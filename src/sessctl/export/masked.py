"""Masking the messages of an export, and telling afterwards which kinds of secret stood where."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from sessctl.base.secrets import Masker
from sessctl.base.text import plural
from sessctl.index.session import Session
from sessctl.providers.model import Message
from sessctl.views.masking import masked

_MOST_PLACES = 10


class Place(Struct):
    short: str
    n: int
    kind: str


class MaskedPlaces:
    def __init__(self) -> None:
        self.places: list[Place] = []
        """One for each secret in what has been written."""

    def masking(self, session: Session, messages: Iterable[Message]) -> Iterator[Message]:
        """Write each message before asking for the next: a call's diffs are masked, and counted, when written."""
        for message in messages:
            mask = Masker()
            yield from masked([message], mask)
            self.places += [Place(session.short, message.n, kind) for kind in mask.kinds]

    def lines(self, *, with_ids: bool) -> Iterator[str]:
        if places := self.places:
            yield f"masked {plural(len(places), 'secret')}; --no-redact keeps them"
        for kind in dict.fromkeys(place.kind for place in places):
            names = list(dict.fromkeys(f"{p.short * with_ids}#{p.n}" for p in places if p.kind == kind))
            more = len(names[_MOST_PLACES:])
            rest = f" and {more:,} more; sessctl grep --secrets lists all" if more else ""
            yield f"{kind} in {', '.join(names[:_MOST_PLACES])}{rest}"
