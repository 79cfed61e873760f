"""The entry point: the one place where outcomes become exit statuses."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

from sessctl.cli.fastparse import command_module, options_of, parse_quickly

TYPE_CHECKING = False  # `typing` would delay the fork of the prefetch by 2 ms
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from sessctl.cli.fastparse import Parsed
    from sessctl.index.prefetch import Prefetch

_INTERRUPTED = 130
_NEEDING_NO_ID = ("ls", "search", "grep", "stats", "pick", "blame")
_WITHOUT_HISTORY = ("config", "init", "man", "skill", "mcp", "__hook")


def main() -> NoReturn:
    if sys.platform == "win32":
        print("sessctl: Windows is not supported; run it in WSL, where it can read Windows' sessions", file=sys.stderr)
        sys.exit(2)
    gc.set_threshold(50_000)  # by default, imports alone set off dozens of collections
    _fill_closed_streams()
    arguments = sys.argv[1:] or (["pick", "--resume"] if all(map(os.isatty, (0, 1, 2))) else [])
    afterwards: list[Callable[[], None]] = []
    status = _guarded(lambda: _dispatch(arguments, afterwards), debug="--debug" in arguments)
    if status and _is_for_eval(arguments):
        print("false")
    with suppress(OSError):
        sys.stdout.flush()
    for step in afterwards:
        _guarded(step, debug="--debug" in arguments)
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # tearing the interpreter down would take a tenth of a quick command


def _fill_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed stream's place."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def _guarded(work: Callable[[], None], *, debug: bool) -> int:
    try:
        work()
        sys.stdout.flush()
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        return _report(error, debug=debug)
    return 0


def _dispatch(arguments: list[str], afterwards: list[Callable[[], None]]) -> None:
    """`afterwards` gets what has to be done once the answer is out, however the command ends."""
    if not (parsed := _parse(arguments)):
        return None
    name, values = parsed
    if name in _WITHOUT_HISTORY or (name == "__complete" and not values.get("parameter")):
        return command_module(name).run(options_of(name, values))  # type: ignore[no-any-return]
    if prefetch := _start_prefetch(name, values):
        afterwards.append(prefetch.close)
    from sessctl.base.console import ConsoleReporter
    from sessctl.commands.catching_up import catch_up
    from sessctl.history import History

    options, history = options_of(name, values), History.for_command(ConsoleReporter(), prefetch)
    if not options.copies_nothing():
        afterwards.append(lambda: catch_up(history))
    return command_module(name).run(options, history)  # type: ignore[no-any-return]


def _parse(arguments: list[str]) -> Parsed | None:
    """None if that was all there was to do, as for `--help`."""
    if arguments[:1] == ["__complete"]:
        from sessctl.cli.tab import completion_request

        return "__complete", completion_request(arguments[1:])
    if parsed := parse_quickly(arguments):
        return parsed
    from sessctl.cli.typer_app import parse

    return parse(arguments)


def _start_prefetch(name: str, values: dict[str, Any]) -> Prefetch | None:
    """Only for a command that waits for nobody first, so that an early snapshot stays true."""
    from sessctl.base.processes import usable_cores
    from sessctl.index.prefetch import Prefetch

    ids = values.get("ids") or [values.get("id", "-")]
    is_named = name in ("show", "cd", "handoff", "export", "diff") and "-" not in ids
    starts_at_once = is_named or name in _NEEDING_NO_ID or values.get("placeholder") == "ID"
    with suppress(OSError):  # the system allows no more processes
        return Prefetch() if starts_at_once and usable_cores() > 1 else None
    return None


def _report(error: Exception, *, debug: bool) -> int:
    from sessctl.base.errors import SessctlError, reason_with_path, warn

    if debug:
        import traceback

        traceback.print_exception(error)
    if isinstance(error, SessctlError):
        if str(error):
            warn(str(error))
        if error.details:
            print(error.details, file=sys.stderr)
        return error.status
    if isinstance(error, FileNotFoundError) and not error.filename:
        warn("the current directory no longer exists")
    elif isinstance(error, OSError):
        warn(reason_with_path(error))
    else:
        warn(f"unexpected {type(error).__name__}: {error}; --debug shows where")
    return 2


def _is_for_eval(arguments: list[str]) -> bool:
    """`eval` of nothing succeeds, so a failed `cd` has to print a command that fails."""
    return arguments[:1] == ["cd"] and not {"--path", "--copy", "--json"}.intersection(arguments)
