"""What the exit status and the output of one shell command say about its parts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sessctl.handoff import shell
from sessctl.providers.model import Message
from sessctl.providers.phrases import has_no_outcome

_FAILED_TEST = re.compile(r"(?m)^\s*(?:--- )?FAIL(?:ED)?\b|(?<![A-Za-z] )\b[1-9]\d* (?:fail|failed|failing)\b")
_FAILED_CHECK = re.compile(
    rf"{_FAILED_TEST.pattern}|\berror(?: TS\d+|\[E\d+\])|^npm (?:ERR!|error)|^make: \*\*\*|ERROR task failed"
    r"|^[^\s:]+:\d+:\d+: (?!warning|note)|^Found [1-9]\d* errors?\b"
)
_PASS_COUNT = re.compile(r"\b\d+ pass(?:ed|ing)?\b|\bok\s+\S+\s+(?:[\d.]+s|\(cached\))")
_PASSED_TEST = re.compile(rf"(?m)^ok\s|^(?:PASS|OK)\b|{_PASS_COUNT.pattern}")
_PASSED = re.compile(rf"{_PASSED_TEST.pattern}|\b0 issues\b|^All checks passed")
_SKIPPED = re.compile(r"(?m)^--- SKIP")
SILENT = "had printed nothing when the call returned"
_UNCLEAR = "ran, with no clear result"
_SLIP = re.compile(
    r"(?im)(?:unknown|unrecognized|invalid) (?:flag|option|argument|command|shorthand|json field)|^usage:|: unmatched "
    r"|syntax error near|parse error|unexpected EOF|no matches found|bad substitution|cd:.*no such file"
    r"|nothing to commit|no changes added to commit|already exists|<tool_use_error>"
)
_ERROR = re.compile(
    r"(?i)(?:error|exception)\b[:\] ]|\b(?:fail|failed|fatal|panic|denied|not found|no such|cannot|unknown|invalid"
    r"|not permitted|timed out|refused)\b|错误|失败"
)
_CHATTER = ("hint:", "at ", "Exit code ", "===", "npm warn")


class Verdict(NamedTuple):
    """On some of a command's tests, builds and lints."""

    checks: list[str]
    words: str
    excerpt: Callable[[str], str] | None = None
    """It picks the lines of the output that show why."""
    printed_tests: bool = False
    """Its output counts tests, as that of `make check` may."""


class Outcome(NamedTuple):
    verdicts: Sequence[Verdict]
    suspects: Sequence[str] = ()
    """The steps that may have made it fail, if that is a dead end."""
    ran: bool = False
    """It did not fail, though it may not have worked."""
    worked: bool = False
    clears_failures: bool = False
    hooks_passed: bool = False
    """Git's hooks ran tests."""


def outcome_of(command: str, steps: tuple[str, ...], output: Message) -> Outcome:
    end, checks = output.text[-shell.END_CHARACTERS :], list(filter(shell.is_check, steps))
    if has_no_outcome(output):
        return Outcome([Verdict(checks, "was left running or stopped")])
    if output.failed and _only_the_look_failed(command, end):
        return Outcome([Verdict(checks, _UNCLEAR, end_of)], clears_failures=True)
    status_is_hidden, runs_git = shell.hides_status(command), all(step.startswith("git ") for step in steps)
    check_failed = bool(checks and _FAILED_CHECK.search(end))
    if output.failed or (status_is_hidden and (check_failed or (runs_git and shell.git_failed(end)))):
        suspects = _suspects(steps, checks, end)
        is_noise = not check_failed and (_SLIP.search(end) or (not checks and shell.is_probe(command)))
        return Outcome(_verdicts_on_failure(checks, suspects, end), () if is_noise else suspects)
    return _success(command, steps, output.text, could_hide_failure=status_is_hidden and not runs_git)


def _success(command: str, steps: tuple[str, ...], text: str, *, could_hide_failure: bool) -> Outcome:
    """Where a failure need not have shown, a test has to say that it passed."""
    end, checks = text[-shell.END_CHARACTERS :], list(filter(shell.is_check, steps))
    has_tests, has_errors = any(map(shell.is_test, checks)), bool(_ERROR.search(end[-500:]))
    is_doubtful = shell.hides_outcome(command) or (could_hide_failure and (has_tests or has_errors))
    counts_tests = bool(_PASS_COUNT.search(end))
    if has_tests and not end.strip():  # it may still be running
        verdict = Verdict(checks, SILENT)
    elif has_tests and _SKIPPED.search(end) and "--- PASS" not in text:
        verdict = Verdict(checks, "skipped its tests", end_of)
    elif is_doubtful and not (checks and _PASSED.search(end)):
        verdict = Verdict(checks, _UNCLEAR, end_of)
    else:
        verdict = Verdict(checks, "passed", printed_tests=counts_tests)
    return Outcome(
        [verdict],
        ran=True,
        worked=verdict.words == "passed" or (verdict.words == SILENT and not is_doubtful),
        clears_failures=not (has_tests and has_errors and verdict.words == _UNCLEAR),
        hooks_passed=counts_tests and not checks and bool(shell.saves_in(command)),
    )


def _verdicts_on_failure(checks: list[str], suspects: list[str], end: str) -> list[Verdict]:
    """A command can fail although its checks, or just its tests, have passed."""
    if not all(map(shell.is_check, suspects)):
        return [Verdict(checks, "ran in a command that failed, perhaps in another part", error_in)]
    cleared = [] if any(map(shell.is_test, suspects)) else list(filter(shell.is_test, checks))
    return [Verdict(cleared, "passed" if _PASSED_TEST.search(end) else _UNCLEAR), Verdict(suspects, "failed", error_in)]


def _suspects(steps: tuple[str, ...], checks: list[str], end: str) -> list[str]:
    """The steps of a failed command that its output points to, or else all."""
    tests = list(filter(shell.is_test, checks))
    if _FAILED_TEST.search(end):
        return tests or checks or list(steps)
    others = [step for step in checks if step not in tests]
    if checks and (_FAILED_CHECK.search(end) or (tests and others and _PASSED_TEST.search(end))):
        return others or checks
    return list(steps)


def _only_the_look_failed(command: str, end: str) -> bool:
    program = shell.closing_look(command)
    if program is None or _FAILED_CHECK.search(end):
        return False
    errors = [line for line in end.split("\n") if _ERROR.search(line) and not line.startswith(_CHATTER)]
    is_silenced = command.rstrip().endswith("/dev/null") or program in ("grep", "rg")
    return all(line.startswith(f"{program}:") for line in errors) if errors else is_silenced


def end_of(output: str) -> str:
    return " ⏎ ".join(line.strip()[-100:] for line in output.rstrip().split("\n")[-3:] if line.strip())


def error_in(output: str) -> str:
    """The lines that name an error, else the last ones."""
    end = re.split(r"(?m)^ *0 fail$", output[-shell.END_CHARACTERS :])[-1]  # tests that passed may log errors
    lines = [line.strip() for line in (end.strip() or output[-shell.END_CHARACTERS :]).split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith(_CHATTER) or _FAILED_CHECK.search(line)] or lines
    named = list(dict.fromkeys(line for line in lines if len(line) < 400 and _ERROR.search(line)))
    if any(map(_FAILED_TEST.search, named)):  # what a test logs on its way may look like an error too
        first = next(index for index, line in enumerate(named) if _FAILED_TEST.search(line))
        named = [line for line in named[first:] if line != "FAIL"] or named
    if len(lines) <= 3:
        return " ⏎ ".join(lines)
    return " ⏎ ".join((named if len(named) <= 3 else [*named[:2], named[-1]]) or lines[-3:])
