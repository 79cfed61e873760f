"""The entry point: the one place where outcomes become exit statuses."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

from sessctl.base.ahead import end_ahead
from sessctl.index.backlog import OUTGROWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_INTERRUPTED = 130


def main() -> NoReturn:
    gc.disable()  # commands are short, and make next to no cycles
    _fill_closed_streams()
    arguments = sys.argv[1:] or (["pick", "--resume"] if all(map(os.isatty, (0, 1, 2))) else [])
    status = _guarded(_dispatch, arguments)
    if status and _is_for_eval(arguments):
        print("false")
    with suppress(OSError):
        sys.stdout.flush()
    if OUTGROWN and status != _INTERRUPTED:
        _guarded(_follow_archives, arguments)
    with suppress(OSError):
        sys.stderr.flush()
    end_ahead()
    os._exit(status)  # tearing the interpreter down would take a tenth of a quick command


def _fill_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed stream's place."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def _guarded(work: Callable[[list[str]], None], arguments: list[str]) -> int:
    try:
        work(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        return _report(error, debug="--debug" in arguments)
    return 0


def _dispatch(arguments: list[str]) -> None:
    from sessctl.cli.quick import parse_quickly, run_command

    parsed = parse_quickly(arguments)
    if parsed is None:
        from sessctl.cli.app import parse

        parsed = parse(arguments)
    if parsed:
        from sessctl.cli.head_start import get_ahead

        get_ahead(*parsed)
        run_command(*parsed)


def _follow_archives(_: list[str]) -> None:
    """Archived sessions that the command found grown are copied again, once its answer is out."""
    from sessctl.archive.following import follow_backlog

    follow_backlog()


def _report(error: Exception, *, debug: bool) -> int:
    from sessctl.base.errors import SessctlError, reason, tell

    if debug:
        import traceback

        traceback.print_exception(error)
    if isinstance(error, SessctlError):
        if str(error):
            tell(str(error))
        if error.details:
            print(error.details, file=sys.stderr)
        return error.status
    if isinstance(error, FileNotFoundError) and not error.filename:
        tell("the current directory no longer exists")
    elif isinstance(error, OSError):
        tell(f"{error.filename}: {reason(error)}" if error.filename else reason(error))
    else:
        tell(f"unexpected {type(error).__name__}: {error}; --debug shows where")
    return 2


def _is_for_eval(arguments: list[str]) -> bool:
    """`eval` of nothing succeeds, so a failed `cd` has to print a command that fails."""
    return arguments[:1] == ["cd"] and not {"--path", "--copy", "--json"}.intersection(arguments)
