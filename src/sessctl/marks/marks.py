"""The marks of all sessions: what a name or tag may be, and changing them so that no writer loses another's."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from sessctl.base.errors import SessctlError, reason
from sessctl.base.files import exclusively, replacing, sweep_drafts
from sessctl.base.folding import fold
from sessctl.base.path_names import with_tilde
from sessctl.base.paths import data_path
from sessctl.base.text import clip, printable, split_at_commas
from sessctl.base.versioned import FormatError, Versioned, decode_document, encode_document
from sessctl.marks.file import marks_path, read_marks_file
from sessctl.providers.registry import find_agent

_FORMAT = Versioned("sessctl-marks", 1)
_MAX_LENGTH = 120


class MarksError(SessctlError):
    pass


class Marks(Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str | None = None
    tags: list[str] = []
    pinned: bool = False


class AllMarks(Versioned, forbid_unknown_fields=True):
    sessions: dict[str, Marks]
    """By `provider:id`."""

    def of(self, provider: str, id: str) -> Marks:
        return self.sessions.setdefault(f"{provider}:{id}", Marks())


def parse_marks(content: bytes | str | None) -> AllMarks:
    """From what `read_marks_file` returns."""
    if content is None:
        return AllMarks(_FORMAT.format, _FORMAT.version, {})
    try:
        if isinstance(content, str):
            raise FormatError(content)
        return decode_document(content, AllMarks, _FORMAT)
    except FormatError as error:
        path = with_tilde(marks_path())
        raise MarksError(f"cannot use the marks in {path}: {error}; it is kept as it is for you to mend") from error


@contextmanager
def editing() -> Iterator[AllMarks]:
    with exclusively(data_path("marks.lock")):
        content = read_marks_file()
        all_marks = parse_marks(content)
        yield all_marks
        all_marks.sessions = {key: marks for key, marks in all_marks.sessions.items() if marks != Marks()}
        data, path = encode_document(all_marks), os.path.realpath(marks_path())  # it may be a link into a synced folder
        if data == content:
            return
        sweep_drafts(os.path.dirname(path))
        try:
            with replacing(path, durable=True) as file:
                file.write(data)
        except OSError as error:
            raise MarksError(f"cannot write {with_tilde(path)}: {reason(error)}; no mark was changed") from error


def give_name(provider: str, id: str, name: str) -> list[str]:
    """A name belongs to one session. Returns the keys of those that lose it."""
    with editing() as all_marks:
        own = all_marks.of(provider, id)
        holders = [key for key, m in all_marks.sessions.items() if m is not own and fold(m.name or "") == fold(name)]
        for key in holders:
            all_marks.sessions[key].name = None
        own.name = name
    return holders


def checked_name(text: str) -> str:
    """A name has to work as an ID."""
    name = _checked(text, "name")
    provider, colon, _ = name.partition(":")
    if name == "[]" or name.startswith(("@", "-", '{"', '[{"')) or (colon and find_agent(provider)):
        raise SessctlError(f"{name!r} would be taken for another kind of ID; start the name differently")
    return name


def checked_tags(texts: list[str]) -> list[str]:
    """Each text is a tag, or several with commas between them."""
    return list(dict.fromkeys(_checked(tag, "tag") for tag in split_at_commas(texts)))


def _checked(text: str, what: str) -> str:
    label = unicodedata.normalize("NFC", text.strip())
    if not label:
        raise SessctlError(f"a {what} cannot be empty")
    if printable(label) != label or "\n" in label or "\t" in label:
        raise SessctlError(f"a {what} is one line of text without control characters, and {clip(label, 40)!r} is not")
    if len(label) > _MAX_LENGTH:
        raise SessctlError(f"a {what} has at most {_MAX_LENGTH} characters, and this one has {len(label):,}")
    return label
