"""What became of the shell commands that a session ran: the last checks, and failures that still stand."""

import re
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sessctl.handoff import shell
from sessctl.handoff.quotes import Quote, Quoter
from sessctl.index.session import Session
from sessctl.providers.model import Message
from sessctl.providers.phrases import has_no_outcome

_MOST_KEPT = 100
_FAILED_TEST = re.compile(r"(?m)^\s*(?:--- )?FAIL(?:ED)?\b|(?<![A-Za-z] )\b[1-9]\d* (?:fail|failed|failing)\b")
_FAILED_CHECK = re.compile(
    rf"{_FAILED_TEST.pattern}|\berror(?: TS\d+|\[E\d+\])|^npm (?:ERR!|error)|^make: \*\*\*|ERROR task failed"
    r"|^[^\s:]+:\d+:\d+: (?!warning|note)|^Found [1-9]\d* errors?\b"
)
_PASS_COUNT = re.compile(r"\b\d+ pass(?:ed|ing)?\b|\bok\s+\S+\s+(?:[\d.]+s|\(cached\))")
_PASSED_TEST = re.compile(rf"(?m)^ok\s|^(?:PASS|OK)\b|{_PASS_COUNT.pattern}")
_PASSED = re.compile(rf"{_PASSED_TEST.pattern}|\b0 issues\b|^All checks passed")
_SKIPPED = re.compile(r"(?m)^--- SKIP")
_SILENT = "had printed nothing when the call returned"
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


@dataclass
class Failure:
    command: Quote
    error: Quote
    tries: int
    suspects: list[str]
    """The steps of the command that may have caused it, in order. It stands until the last of them succeeds."""
    similar: Quote | None = None
    """The latest command of its kind that succeeded since."""

    @property
    def is_check(self) -> bool:
        return all(map(shell.is_check, self.suspects))


class Check(NamedTuple):
    """A run of tests, or of a build or lint. One command can be both."""

    call: Message
    command: Quote
    is_test: bool
    outcome: str
    output: Quote | None = None
    """The lines that tell most, unless it passed."""


class Commands:
    def __init__(self, session: Session, quoter: Quoter) -> None:
        self._session, self._quoter = session, quoter
        self._failures: dict[tuple[str, ...], Failure] = {}
        self.last_good: Message | None = None
        self.last_checks: list[Check] = []
        """The last test run, and any build or lint with it or after it."""
        self.hooks_passed_at = 0
        """The number of the last git command whose hooks printed tests that passed."""
        self.undone: deque[tuple[int, str]] = deque(maxlen=_MOST_KEPT)
        """Paths and patterns that were deleted or restored from git, each after the number of its call."""
        self.ran_at = 0
        """The number of the last call that did something and did not fail."""

    @property
    def failures(self) -> list[Failure]:
        return list(self._failures.values())

    @property
    def tested_at(self) -> int:
        return max([self.hooks_passed_at, *(check.call.n for check in self.last_checks if check.is_test)])

    @property
    def checked_at(self) -> int:
        """The same for any task that may hold tests, such as `make check`."""
        tasks = (
            check for check in self.last_checks if any(map(shell.may_test, shell.steps_of(check.call.command or "")))
        )
        return max([self.tested_at, *(check.call.n for check in tasks)])

    def has_passed(self, call: Message) -> bool:
        return {check.outcome for check in self.last_checks if check.call is call} == {"passed"}

    def quote(self, call: Message) -> Quote:
        return self._quoter.quote(call.n, call.command or "", partial(shell.abridged, cwd=self._session.recorded_cwd))

    def see_result(self, call: Message, output: Message) -> None:
        command, end = call.command or "", output.text[-shell.END_CHARACTERS :]
        if not (steps := shell.steps_of(command)):  # a search that finds nothing is no dead end
            return
        checks = list(filter(shell.is_check, steps))
        if has_no_outcome(output):
            self._add_checks(call, checks, "was left running or stopped")
            return
        status_is_hidden, runs_git = shell.hides_status(command), all(step.startswith("git ") for step in steps)
        shows_failure = (checks and _FAILED_CHECK.search(end)) or (runs_git and shell.git_failed(end))
        if output.failed and _only_the_look_failed(command, end):
            self._clear_failures(call, steps)
            self._add_checks(call, checks, _UNCLEAR, self._quoter.quote(output.n, output.text, end_of))
        elif output.failed or (status_is_hidden and shows_failure):
            error = self._quoter.quote(output.n, output.text, error_in)
            suspects = _suspects(steps, checks, end)
            if (checks and shows_failure) or not (_SLIP.search(end) or (not checks and shell.is_probe(command))):
                self._add_failure(call, suspects, error)
            self._add_failed_checks(call, checks, suspects, end, error)
        else:
            self._see_success(call, output, steps, is_plain=runs_git or not status_is_hidden)

    def _see_success(self, call: Message, output: Message, steps: tuple[str, ...], *, is_plain: bool) -> None:
        """`is_plain` says that a failure would have shown. Otherwise a test has to say that it passed."""
        end, checks = output.text[-shell.END_CHARACTERS :], list(filter(shell.is_check, steps))
        has_tests, says_so = any(map(shell.is_test, checks)), bool(checks and _PASSED.search(end))
        is_doubtful = shell.hides_outcome(call.command or "") or (
            not is_plain and (has_tests or _ERROR.search(end[-500:]))
        )
        self.ran_at = call.n
        self.undone.extend((call.n, path) for step in steps for path in shell.undone_by(step))
        if has_tests and not end.strip():  # it may still be running
            outcome = "passed" if self.has_passed(call) else _SILENT
        elif has_tests and _SKIPPED.search(end) and "--- PASS" not in output.text:
            outcome = "skipped its tests"
        else:
            outcome = "passed" if says_so or not is_doubtful else _UNCLEAR
        if outcome == "passed" or (outcome == _SILENT and not is_doubtful):
            self.last_good = call
        elif checks:  # an earlier pass is no longer the latest word
            self.last_good = None
        if not (has_tests and outcome == _UNCLEAR and _ERROR.search(end[-500:])):
            self._clear_failures(call, steps)
        if not checks and _PASS_COUNT.search(end) and {"git commit", "git push"} & set(map(shell.family_of, steps)):
            self.hooks_passed_at = call.n
        quote = None if outcome == "passed" else self._quoter.quote(output.n, output.text, end_of)
        self._add_checks(call, checks, outcome, quote)
        if checks and outcome == "passed" and _PASS_COUNT.search(end):  # a task such as `make check` ran tests
            self.last_checks = [self.last_checks[-1]._replace(is_test=True)]

    def _add_failed_checks(self, call: Message, checks: list[str], suspects: list[str], end: str, error: Quote) -> None:
        """A command can fail although its checks, or just its tests, have passed."""
        if not all(map(shell.is_check, suspects)):
            return self._add_checks(call, checks, "ran in a command that failed, perhaps in another part", error)
        if not any(map(shell.is_test, suspects)):
            outcome = "passed" if _PASSED_TEST.search(end) else _UNCLEAR
            self._add_checks(call, list(filter(shell.is_test, checks)), outcome)
        return self._add_checks(call, suspects, "failed", error)

    def _add_checks(self, call: Message, checks: list[str], outcome: str, output: Quote | None = None) -> None:
        """A test run replaces all before it, and a build or lint leaves the last test run."""
        if checks:
            command, is_test = self._quoter.steps(call, partial(_is_like, checks)), any(map(shell.is_test, checks))
            kept = [check for check in self.last_checks if check.is_test and not is_test]
            self.last_checks = [*kept, Check(call, command, is_test, outcome, output)]

    def _add_failure(self, call: Message, suspects: list[str], error: Quote) -> None:
        key = tuple(suspects)
        is_whole = key == shell.steps_of(call.command or "")
        command = self.quote(call) if is_whole else self._quoter.steps(call, partial(_is_like, suspects))
        earlier = self._failures.pop(key, None)
        self._failures[key] = Failure(command, error, earlier.tries + 1 if earlier else 1, suspects)
        if len(self._failures) > _MOST_KEPT:
            del self._failures[next(iter(self._failures))]
        if self.last_good and set(suspects) & set(shell.steps_of(self.last_good.command or "")):
            self.last_good = None

    def _clear_failures(self, call: Message, steps: tuple[str, ...]) -> None:
        for key, failure in list(self._failures.items()):
            last = failure.suspects[-1]
            if any(shell.covers(step, last) for step in steps):
                del self._failures[key]
            elif any(shell.is_similar(step, last) for step in steps):
                failure.similar = self.quote(call)


def _suspects(steps: tuple[str, ...], checks: list[str], end: str) -> list[str]:
    """The steps of a failed command that its output points to, or else all."""
    tests = list(filter(shell.is_test, checks))
    if _FAILED_TEST.search(end):
        return tests or checks or list(steps)
    others = [step for step in checks if step not in tests]
    if checks and (_FAILED_CHECK.search(end) or (tests and others and _PASSED_TEST.search(end))):
        return others or checks
    return list(steps)


def _is_like(suspects: list[str], step: str) -> bool:
    """By its family, since the step that is quoted has been masked."""
    return shell.family_of(step) in map(shell.family_of, suspects)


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
