"""Chats that Trae exported as Markdown. They have no id, times or tool output."""

import hashlib
import os
import re
from collections.abc import Iterator

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.provider import Provider
from sessctl.providers.shared.blocks import spoken
from sessctl.providers.shared.calls import any_call
from sessctl.providers.shared.per_file import head_of
from sessctl.stores.files import read_text
from sessctl.stores.scan import FileStat

HOW_TO_EXPORT = "export the chat from Trae as Markdown into ~/trae-exports"
_SIGNATURE = re.compile(rb"^> \*\*Workspace:\*\* |^\*\*User\*\*\s*$", re.MULTILINE)
_HEADING = re.compile(r"^(?:\*\*|## )(User|Assistant)(?:\*\*)?[ \t]*$", re.MULTILINE)
_FENCE = re.compile(r"^ *```", re.MULTILINE)
_CLOSING_FENCE = re.compile(r"^ *```[^\S\n]*$", re.MULTILINE)
_CALL = re.compile(
    r"^toolName: (\S+)\s+status: (\w+)((?:\s+^(?:filePath|command|query|file_pattern|changes): .*|\s+^/\S.*)*)",
    re.MULTILINE,
)


class Exports(Provider):
    def sources(self) -> Iterator[Source]:
        for file in self.files:
            with self.guard(file[0]):
                yield from filter(None, [self.adopt(file)])

    def adopt(self, file: FileStat) -> Source | None:
        if not _SIGNATURE.search(head_of(file[0])):
            return None
        return Source(f"export-{hashlib.sha256(os.fsencode(file[0])).hexdigest()[:16]}", file[0], [file])

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        facts.not_resumable = "it is an exported file"
        header, *turns = _turns(read_text(source.path).replace("\r\n", "\n"))
        if title := re.search(r"^# (.+)", header[1], re.MULTILINE):
            facts.title = title[1]
        if workspace := re.search(r"^> \*\*Workspace:\*\* (.+)", header[1], re.MULTILINE):
            facts.cwd = workspace[1].strip("` ")
        for number, (speaker, body) in enumerate(turns):
            text = body.strip().removesuffix("\n---").strip()
            yield from spoken("user", text) if speaker == "User" else _reply(text, number, facts.cwd)


def _turns(text: str) -> Iterator[tuple[str, str]]:
    """Speaker and text, after the header. A heading counts only in the first one's style, and outside code."""
    speaker, start, style = "", 0, None
    last_closing = max((fence.start() for fence in _CLOSING_FENCE.finditer(text)), default=0)
    fences = counted_to = 0
    for heading in _HEADING.finditer(text):
        style = style or heading[0][0]
        fences += len(_FENCE.findall(text, counted_to, heading.start()))
        counted_to = heading.end()
        in_code = fences % 2 and heading.end() < last_closing
        if heading[0][0] == style and not in_code:
            yield speaker, text[start : heading.start()]
            speaker, start, fences = heading[1], heading.end(), 0
    yield speaker, text[start:]


def _reply(text: str, turn: int, cwd: str | None) -> Iterator[Message]:
    start = 0
    for match in _CALL.finditer(text):
        yield from spoken("assistant", text[start : match.start()].strip())
        start, call = match.end(), f"{turn}.{match.start()}"
        lines = [line.strip().removesuffix(" undefined") for line in match[3].split("\n") if line.strip()]
        fields = (f"path: {line}" if line.startswith("/") else line for line in lines)
        yield any_call(match[1], dict(field.split(": ", 1) for field in fields if ": " in field), call, None, cwd)
        if match[2] in ("failed", "error"):
            yield Message("output", "", call=call, failed=True)
    yield from spoken("assistant", text[start:].strip())
