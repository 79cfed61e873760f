"""Going through a session's records: so that a bad one costs only itself, and along a tree with rewinds."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.provider import MALFORMED, LineReader
from sessctl.providers.shared.edits import stored_diff
from sessctl.providers.shared.lookups import at
from sessctl.providers.shared.prompts import marked, split_prompt
from sessctl.stores.files import StoreBusyError, StoreError, open_bytes
from sessctl.stores.jsonl import Json, Lines, decode_object, read_json
from sessctl.stores.scan import stamp

_WRITING_SECONDS = 60
REMEMBERED_RECORDS = 100_000
R = TypeVar("R")


def converted(records: Iterable[Any], convert: Callable[[Any], Iterable[Message]], facts: Facts) -> Iterator[Message]:
    for record in records:
        messages: list[Message] = []
        try:
            messages.extend(convert(record))
        except MALFORMED:  # the messages before the fault are kept
            facts.skipped_lines += 1
        yield from messages


def line_records(path: str, facts: Facts) -> Iterator[Json]:
    """For JSON Lines that no `LineReader` fits, as one message is spread over several records."""
    record = None
    with open_bytes(path) as file:
        lines = Lines(file, decode_object)
        for record in lines:
            yield record
    facts.skipped_lines += lines.damaged
    if record is None and lines.damaged:
        raise StoreError("no line of it is a readable record")


def listed_records(document: Any, key: str) -> list[Any]:
    records = at(document, key)
    if not isinstance(records, list):
        raise StoreError(f"unknown layout: it has no list of {key}")
    return records


def read_rewritten(path: str) -> Any:
    """A JSON file that its agent writes anew on each change, and may be writing now."""
    try:
        return read_json(path)
    except StoreError as error:
        file = stamp(path)
        if file and abs(time.time() - file[2] / 1e9) < _WRITING_SECONDS:
            raise StoreBusyError(f"it may be half written: {error}") from error
        raise


def read_optional(path: str) -> Any:
    """A JSON file that only adds to a session. None if it is missing or damaged."""
    try:
        return read_json(path) if stamp(path) else None
    except (OSError, StoreError):
        return None


def joined(pieces: Iterable[Message]) -> Iterator[Message]:
    """Whole messages out of the chunks in which text was streamed."""
    for (role, _, call), run in groupby(pieces, lambda piece: (piece.role, piece.turn, piece.call)):
        if call or role in ("tool", "output"):
            yield from run
            continue
        first, *rest = run
        first.text += "".join([piece.text for piece in rest])
        first.images = [image for piece in (first, *rest) for image in piece.images] or ()
        if first.text.strip():
            yield first


class Turns:
    """A tree of turns, each begun by a typed prompt. Turn 0 is whatever precedes the first.

    Only a prompt can branch the conversation: results of parallel tool calls also leave the chain
    of records, and are not abandoned. A record whose parent is missing continues the current turn.
    """

    def __init__(self) -> None:
        self.of_record: dict[str, int] = {}
        self.parents = [0]

    def begin(self, parent: int) -> int:
        if len(self.of_record) > 2 * REMEMBERED_RECORDS:
            for record in list(islice(self.of_record, REMEMBERED_RECORDS)):
                del self.of_record[record]
        self.parents.append(parent)
        return len(self.parents) - 1

    def off_the_path_to(self, turn: int) -> set[int]:
        others = set(range(1, len(self.parents)))
        while turn:
            others.remove(turn)
            turn = self.parents[turn]
        return others


def latest(items: dict[str, Any], count: int) -> dict[str, Any]:
    """The last entries of a dict, to keep a reader's memory level in a file of any size."""
    return dict(islice(items.items(), max(len(items) - count, 0), None))


def feed_all(reader: LineReader[R], records: Iterable[R]) -> Iterator[Message]:
    """The messages that a reader makes of the records. One of an unforeseen shape is skipped."""

    def said_in(step: Callable[[], None]) -> list[Message]:
        step()
        said, reader.out = reader.out, []
        return said

    feeds = (partial(reader.feed, record) for record in records)
    yield from converted(chain(feeds, [reader.finish]), said_in, reader.facts)
    yield from reader.out


def say_prompt(reader: LineReader[Any], text: str, images: Sequence[object] = ()) -> None:
    """What the person typed, and as `system` the context that the client put around it."""
    for role, part in marked(split_prompt(text), images):
        reader.say(role, part, images)


def say_summary(reader: LineReader[Any], text: str | None) -> None:
    """What a compaction left of the turns before it, which a handoff quotes."""
    if text and text.strip():
        reader.out.append(Message("system", text, reader.time, reader.turn, is_summary=True))


class TreeReader(LineReader[Json]):
    """For records that name their parents. Turns that do not lead to the last record were rewound."""

    def __init__(self, source: Source, facts: Facts) -> None:
        super().__init__(source, facts)
        self.turns = Turns()
        self.record: str | None = None
        self.editing: dict[str | None, tuple[str, ...]] = {}
        """The files of each edit that waits for its result."""

    def enter(self, record: str | None, parent: str | None, *, at_root: bool) -> None:
        self.record = record
        self._move_to(0 if at_root else self.turns.of_record.get(parent or "", self.turn))

    def prompt(self, text: str, images: Sequence[object] = ()) -> None:
        for role, part in marked(split_prompt(text), images):
            if role == "user":
                self._move_to(self.turns.begin(self.turn))
            self.say(role, part, images)

    def add(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self.out.append(message)
            if message.files:
                self.editing[message.call] = message.files

    def add_result(self, result: list[Message], diff: object) -> None:
        """`diff` is the unified diff that the agent stored with it, if any."""
        result[0].edits = stored_diff(self.editing.pop(result[0].call, ()), diff)
        self.out += result

    def finish(self) -> None:
        self.facts.rewound = self.turns.off_the_path_to(self.turn)

    def _move_to(self, turn: int) -> None:
        self.turn = turn
        if self.record:
            self.turns.of_record[self.record] = turn
