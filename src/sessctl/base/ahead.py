"""Work done in a child process while this one imports, which is most of what a quick command costs."""

from __future__ import annotations

import marshal
import os
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable
    from typing import Any

    Answers = Iterable[tuple[Hashable, Any]]

_PIPE_BYTES = 1 << 20
_SIGKILL = 9
_child = 0
_pipe: int | None = None
_unread = bytearray()
_answers: dict[Hashable, Any] = {}


def run_ahead(work: Callable[[], Answers]) -> None:
    """Start a child that sends answers by name as it finds them. It does nothing that shows, and fails in silence."""
    global _child, _pipe
    with suppress(OSError):
        reader, writer = os.pipe()
        if _child := os.fork():
            os.close(writer)
            _pipe = reader
            return
        try:
            for descriptor in {0, 1, 2, reader} - {writer}:
                with suppress(OSError):
                    os.close(descriptor)
            _send(work(), writer)
        finally:
            os._exit(0)


def answer_ahead(name: Hashable, *, wait: bool = True) -> Any:
    """The child's answer of this name, once; otherwise None, and the caller does the work itself."""
    while name not in _answers and _receive(wait=wait):
        pass
    return _answers.pop(name, None)


def is_still_ahead() -> bool:
    """Whether the child has more to say."""
    while _receive(wait=False):
        pass
    return _pipe is not None


def stop_ahead() -> None:
    """Any answer not yet taken would be stale by the time it is asked for."""
    _answers.clear()
    if _pipe is not None:
        _close(_pipe)
        with suppress(OSError):
            os.kill(_child, _SIGKILL)


def end_ahead() -> None:
    """Collect the child, since in a container nobody else may."""
    stop_ahead()
    with suppress(OSError):
        if _child:
            os.waitpid(_child, 0)


def _send(answers: Answers, writer: int) -> None:
    import fcntl

    with suppress(OSError, AttributeError):  # Linux can spare the child its waits for the reader
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    with open(writer, "wb") as pipe:
        for answer in map(marshal.dumps, answers):  # type: ignore[arg-type]
            pipe.writelines((len(answer).to_bytes(8), answer))
            pipe.flush()


def _receive(*, wait: bool) -> bool:
    if _pipe is None:
        return False
    os.set_blocking(_pipe, wait)
    try:
        data = os.read(_pipe, 64 << 10)
    except BlockingIOError:
        return False
    _unread.extend(data)
    while len(_unread) >= (end := 8 + int.from_bytes(_unread[:8])):
        name, answer = marshal.loads(_unread[8:end])
        _answers[name] = answer
        del _unread[:end]
    if not data:
        _close(_pipe)
    return bool(data)


def _close(pipe: int) -> None:
    global _pipe
    os.close(pipe)
    _pipe = None
