"""Reading the Markdown for a note, and writing it with its front matter."""

import os
import re
import sys
import time
import uuid
from typing import Any

import yaml

from sessctl.base.errors import SessctlError, warn
from sessctl.base.files import replacing
from sessctl.base.repositories import checkout_root, working_directory
from sessctl.base.secrets import Masker
from sessctl.base.text import clip, squeeze
from sessctl.base.times import to_seconds
from sessctl.notes.suggestions import suggest_summary, suggest_tags, suggest_type
from sessctl.providers.note.front_matter import MAX_NOTE_BYTES, Note
from sessctl.providers.registry import NOTES

_HEADER_ROOM = 64 << 10
_TITLE_LENGTH = 160
_SLUG_LENGTH = 40


def read_markdown(path: str | None) -> str:
    """Read a file, or stdin. Text that could not be stored unchanged is refused."""
    name, limit = path or "stdin", MAX_NOTE_BYTES - _HEADER_ROOM
    with open(os.path.expanduser(path), "rb") if path else sys.stdin.buffer as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise SessctlError(f"{name} is too large; a note holds up to {MAX_NOTE_BYTES >> 20} MiB")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SessctlError(f"{name} is not UTF-8 text; convert it first, such as with iconv")
    if not text.strip():
        raise SessctlError(f"{name} is empty, so no note was saved")
    return text


def save_note(text: str, chosen: dict[str, Any], implied: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Returns its path and fields. Each field comes from `chosen`, the front matter, `implied`, or else a guess."""
    note, now, id = Note(text), to_seconds(time.time()), str(uuid.uuid4())

    def field(key: str) -> Any:
        return chosen.get(key) or note.text(key) or implied.get(key)

    title = field("title") or clip(Masker()(squeeze(note.title or "Untitled")), _TITLE_LENGTH)
    directory = field("project_path") or checkout_root(here := working_directory()) or here
    name = None if chosen.get("project_path") else note.text("project")
    fields = {
        "id": id,
        "title": title,
        "project": chosen.get("project") or name or os.path.basename(directory),
        "project_path": directory,
        "branch": field("branch"),
        "created_at": to_seconds(note.created) or now,
        "updated_at": now,
        "type": field("type") or suggest_type(title, note.body),
        "tags": chosen.get("tags") or note.words("tags", "keywords") or suggest_tags(title, note.body),
        "summary": field("summary") or suggest_summary(Masker()(note.body)),
        "session": field("session"),
        "related": list(dict.fromkeys([*chosen["related"], *note.words("related"), *note.words("id")])),
    }
    fields = {key: value for key, value in fields.items() if value is not None}
    others = note.fields_besides(fields)
    header = yaml.safe_dump(
        fields | others, allow_unicode=True, sort_keys=False, default_flow_style=None, width=1 << 20
    )
    if len(header.encode()) > _HEADER_ROOM - 100:
        raise SessctlError(f"the front matter would be over {_HEADER_ROOM >> 10} KiB; move long text into the body")
    body = note.body if _is_carried_over(note, others) else text
    path = os.path.join(NOTES.default_roots()[0], f"{(now or '')[:10]}-{_slug(title)}-{id[:8]}.md")
    with replacing(path, durable=True) as file:
        file.write(f"---\n{header}---\n\n{body.rstrip()}\n".encode())
    if problem := note.date_problem:
        warn(problem)
    return path, fields


def _is_carried_over(note: Note, others: dict[str, Any]) -> bool:
    """Whether the new front matter loses nothing of the text's own. If it does, that stays in the body."""
    has_comments = note.header.count("#") > repr(note.fields).count("#")
    replaced = {key: value for key, value in note.fields.items() if key not in others}
    are_read = all(
        isinstance(value, str) or (key.lower() in ("tags", "related") and value == note.words(key))
        for key, value in replaced.items()
    )
    return note.is_well_formed and are_read and not has_comments and not note.date_problem


def _slug(title: str) -> str:
    return re.sub(r"[\W_]+", "-", Masker()(title).lower())[:_SLUG_LENGTH].strip("-") or "note"
