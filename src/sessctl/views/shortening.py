"""Shortening a conversation, for `show --brief` and `--max-chars`."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from sessctl.base.text import clip
from sessctl.providers.model import Message

_NOTE_CHARACTERS = 80
_BRIEF_LENGTHS = {"user": 500, "assistant": 300}
_BRIEF_OTHER_LENGTH = 200


def briefly(message: Message) -> Message:
    message.text = clip(message.text, _BRIEF_LENGTHS.get(message.role, _BRIEF_OTHER_LENGTH))
    message.command = message.command and clip(message.command, _BRIEF_OTHER_LENGTH)
    return _without_arguments(message)


def _without_arguments(message: Message) -> Message:
    """A call's input and edits are dropped, since they would bring back all that was cut from its text."""
    message.input, message.edits = None, ()
    return message


def lines_within(lines: Iterable[str], most: int) -> Iterator[str]:
    """At most `most` characters, with a note in place of the middle."""
    half = max(most - _NOTE_CHARACTERS, 0) // 2
    start, rest, total = "", "", 0
    for line in lines:
        total += len(line) + 1
        if len(start) <= most:
            start += line + "\n"
        rest += line + "\n"
        if len(rest) > 4 * half + 1024:
            rest = rest[-half - 1 :]
    if total <= most:
        yield from start.split("\n")[:-1]
        return
    head, tail = start[:half], rest[len(rest) - half : -1]
    if head.rfind("\n") > half // 2:
        head = head[: head.rfind("\n")]
    if 0 <= tail.find("\n") < half // 2:
        tail = tail[tail.find("\n") + 1 :]
    note = f"[… {total - len(head) - len(tail):,} characters left out; see them with --at N or -g TERM …]"
    yield from filter(None, (head, clip(note, max(most - 1, 1)), tail))


def messages_within(messages: Iterable[Message], most: int) -> Iterator[Message]:
    """Messages whose texts add up to `most` at most, with a system message in place of the middle."""
    rest, start, size = map(_without_arguments, messages), [], 0
    for message in rest:
        start.append(message)
        size += len(message.text)
        if size > most:
            return _both_ends(chain(start, rest), most)
    return iter(start)


def _both_ends(messages: Iterable[Message], most: int) -> Iterator[Message]:
    half = max((most - _NOTE_CHARACTERS) // 2, 1)
    tail: deque[Message] = deque()
    head_room, tail_size, left_out = half, 0, 0
    for message in messages:
        message.text = clip(message.text, half)
        message.command = message.command and clip(message.command, half)
        if not tail and len(message.text) <= head_room:
            head_room -= len(message.text)
            yield message
            continue
        tail.append(message)
        tail_size += len(message.text)
        while tail_size > half + head_room:
            tail_size -= len(tail.popleft().text)
            left_out += 1
    if left_out:
        yield Message("system", f"[… {left_out:,} messages left out …]", n=tail[0].n - 1)
    yield from tail
