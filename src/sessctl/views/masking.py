"""Sessions, messages and raw records with their secrets masked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import json, structs

from sessctl.base.secrets import Masker, find_secrets
from sessctl.base.secrets.arguments import masked_arguments
from sessctl.base.text import without_escapes, without_lone_surrogates
from sessctl.index.session import Session
from sessctl.providers.model import Edit, Message
from sessctl.providers.shared.calls import call_text, storable
from sessctl.providers.shared.edits import LazyEdits

_JSON_STRING = r'"(?>[^"\\\n]++|\\.)*+"?'  # a string that is cut short matches too, or each quote in it would be tried


def masked_session(session: Session) -> Session:
    """A copy to show above masked messages. The index holds its title and its name masked already."""
    mask = Masker()
    return structs.replace(
        session,
        cwd=session.cwd and mask(session.cwd),
        relocated_from=session.relocated_from and mask(session.relocated_from),
        branches=list(map(mask, session.branches)),
        model=session.model and mask(session.model),
        tags=list(map(mask, session.tags)),
    )


def masked(messages: Iterable[Message], mask: Masker) -> Iterator[Message]:
    """Each is changed in place. Its edits are masked only when they are read."""
    for message in messages:
        is_command = message.command == message.text
        count_before = len(mask.kinds)
        message.text, message.input = _text_and_input(message, mask)
        if message.command:  # it, the files and the edits repeat the text's secrets, which are counted once
            message.command = message.text if is_command else Masker()(message.command)
        if message.files:
            message.files = tuple(map(Masker(), message.files))
        if message.edits:
            message.edits = LazyEdits(_masked_edits, (message.edits, mask, mask.kinds[count_before:]))
        yield message


def masked_text(message: Message, mask: Masker | None = None) -> str:
    return _text_and_input(message, mask or Masker())[0]


def _text_and_input(message: Message, mask: Masker) -> tuple[str, object]:
    """A call's arguments are masked by their names, and its text is made from what is left."""
    input = storable(message.input)
    if input is not None and message.text == call_text(message.name, input):
        safe = masked_arguments(input, mask)
        return message.text if safe == input else call_text(message.name, safe), safe
    return mask(message.text), masked_arguments(input, Masker())


def _masked_edits(edits: Iterable[Edit], mask: Masker, counted: list[str]) -> Iterator[Edit]:
    """The lines around a change may hold more secrets than the call's text, of which `counted` are known."""
    own = Masker()
    yield from (Edit(Masker()(edit.path), own(edit.patch)) for edit in edits)
    if (more := len(own.kinds) - len(counted)) > 0:
        mask.kinds += list((Counter(own.kinds) - Counter(counted)).elements())[:more]


def masked_lines(text: str, *, marked: bool = False) -> str:
    """A secret that spans lines is masked in each, so that they keep their numbers, and in a diff their marks."""
    text = without_escapes(text)
    line = r"(?m)(?:\A|(?<=\n[-+ ])|(?<=\n)(?![-+ ])).+" if marked else ".+"
    spans = (
        (secret, part) for secret in find_secrets(text) for part in re.finditer(line, text[secret.start : secret.end])
    )
    return Masker().replace(text, (s._replace(start=s.start + p.start(), end=s.start + p.end()) for s, p in spans))


def masked_record(record: str, mask: Masker) -> str:
    """Escapes hide secrets from the patterns, so strings are masked as they read, and so is JSON within them."""

    def masked_string(literal: re.Match[str]) -> str:
        try:
            text = json.decode(without_lone_surrogates(literal[0]), type=str) if "\\" in literal[0] else ""
        except ValueError:
            return literal[0]
        result = text and masked_record(text, mask)
        return literal[0] if result == text else json.encode(result).decode()

    return mask(re.sub(_JSON_STRING, masked_string, record))
