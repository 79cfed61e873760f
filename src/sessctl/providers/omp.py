"""Oh My Pi: Pi's records, after a line that holds the title, and an editing tool of its own."""

import re
from collections.abc import Iterator
from itertools import islice

from sessctl.base.path_names import absolute
from sessctl.providers.model import Edit, Facts, Source
from sessctl.providers.pi.provider import Pi
from sessctl.providers.pi.reader import PiReader
from sessctl.providers.shared.calls import text_of
from sessctl.providers.shared.edits import NO_FILE, LazyEdits, unified
from sessctl.providers.shared.lookups import at, object_at, objects_at, text_at
from sessctl.providers.shared.results import answers_of
from sessctl.stores.jsonl import Json, read_objects
from sessctl.stores.scan import FileStat

_NUMBERED_LINE = r"(?m)^([-+ ]) *(\d+)\|(.*)"
_SESSION_IN_PATH = r"/\d{4}-[\dT-]+Z_([^/]+?)(?:/|\.jsonl$)"


class OhMyPi(Pi):
    known_types = Pi.known_types + " title model_usage session_init reset_boundary ttsr_injection credential_pin"

    def adopt(self, file: FileStat) -> Source | None:
        for record in islice(read_objects(file[0]), 2):
            if record.get("type") == "session" and (id := text_at(record, "id")):
                return Source(id, file[0], [file])
        return None

    def reader(self, source: Source, facts: Facts) -> PiReader:
        return OhMyPiReader(source, facts)


class OhMyPiReader(PiReader):
    def feed(self, record: Json) -> None:
        kind, facts = record.get("type"), self.facts
        is_current = kind in ("title", "title_change") or (kind == "session" and not facts.title)
        if is_current and (title := text_at(record, "title")):
            by_person = "user" in (record.get("source"), record.get("titleSource"))
            facts.title, facts.name = title, title if by_person else None
        if kind == "model_usage":  # a request on the side, as for a title, often to a smaller model
            model, facts.model = facts.model, text_at(record, "model") or facts.model
            super().feed(record)
            facts.model = model
        elif record.get("customType") == "skill-prompt" and record.get("attribution") == "user":
            super().feed(record | {"content": ""})
            skill = object_at(record, "details")
            self.prompt(text_at(skill, "prompt") or f"/skill:{skill['name']} {skill.get('args') or ''}".rstrip())
            self.say("system", text_of(record.get("content")))
        elif kind != "title":
            super().feed(record)

    def _header(self, header: Json) -> None:
        super()._header(header)
        if self.facts.kind == "subagent" and (caller := re.search(_SESSION_IN_PATH, header.get("parentSession") or "")):
            self.facts.parent = caller[1]  # its folder may be a fork's, which gets copies of the subagents

    def message(self, message: Json) -> None:
        role, first = message.get("role"), len(self.out)
        is_injected = message.get("synthetic") or message.get("attribution") == "agent"
        if role == "user" and is_injected and self.facts.kind != "subagent":
            return self.say("system", text_of(message.get("content")))
        if role == "pythonExecution":
            self.say("system", f"${message['code']}")
            return self.say("output", message.get("output"))
        super().message(message)
        if role == "toolResult":
            self._read_details(message, first)
        return None

    def _read_details(self, result: Json, index: int) -> None:
        details, output = object_at(result, "details"), self.out[index]
        if result.get("toolName") == "edit":  # its arguments are a script, which may name lines by number alone
            changes = objects_at(details, "perFileResults") or [details]
            changes = [change for change in changes if text_at(change, "path") and not change.get("isError")]
            if changes:
                output.files = tuple(absolute(change["path"], self.facts.cwd) for change in changes)
                output.edits = LazyEdits(_edits, (changes, self.facts.cwd))
                output.failed = False  # some of its files may have failed, but these were written
        elif result.get("toolName") == "ask" and not output.failed and not details.get("timedOut"):
            answers = objects_at(details, "results") or [details]
            typed = [at(answer, key) for answer in answers for key in ("selectedOptions", "customInput")]
            self.say("user", answers_of({"answers": typed}))
            self.out[-1].call = output.call


def _edits(changes: list[Json], cwd: str | None) -> Iterator[Edit]:
    for change in changes:
        old = absolute(text_at(change, "sourcePath") or change["path"], cwd)
        new = absolute(text_at(change, "move") or change["path"], cwd)
        hunks, operation = "".join(_hunks(text_at(change, "diff") or "")), change.get("op")
        if hunks or old != new or operation == "delete":
            yield unified(NO_FILE if operation == "create" else old, NO_FILE if operation == "delete" else new, hunks)


def _hunks(diff: str) -> Iterator[str]:
    """From lines such as `-12|old`. An added line has its number in the new file, any other that in the old."""
    hunks: list[tuple[int, int, list[str]]] = []
    old = new = 0
    for mark, number, text in re.findall(_NUMBERED_LINE, diff):
        skipped = int(number) - (new if mark == "+" else old)
        if skipped or not hunks:
            old, new = old + skipped, new + skipped
            hunks.append((old, new, []))
        hunks[-1][2].append(f"{mark}{text}\n")
        old, new = old + (mark != "+"), new + (mark != "-")
    for old, new, lines in hunks:
        before, after = sum(line[0] != "+" for line in lines), sum(line[0] != "-" for line in lines)
        if any(line[0] != " " for line in lines):
            yield f"@@ -{old - (not before)},{before} +{new - (not after)},{after} @@\n" + "".join(lines)
