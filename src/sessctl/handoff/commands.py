"""What became of the shell commands that a session ran: the last checks, and failures that still stand."""

import re
from collections import deque
from dataclasses import dataclass
from functools import partial

from sessctl.handoff import shell
from sessctl.handoff.quotes import Quote, Quoter
from sessctl.index.session import Session
from sessctl.providers.model import Message
from sessctl.providers.phrases import has_no_outcome

_MOST_KEPT = 100
_FAILED_TEST = re.compile(r"(?m)^\s*(?:--- )?FAIL(?:ED)?\b|\b[1-9]\d* (?:failed|failing)\b")
_FAILED_CHECK = re.compile(
    rf"{_FAILED_TEST.pattern}|\berror(?: TS\d+|\[E\d+\])|^npm (?:ERR!|error)|^make: \*\*\*|ERROR task failed"
    r"|^[^\s:]+:\d+:\d+: (?!warning|note)|^Found [1-9]\d* errors?\b"
)
_PASSED = re.compile(r"(?m)^ok\s|^PASS$|\b\d+ pass(?:ed|ing)\b|\b0 issues\b")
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


class Commands:
    def __init__(self, session: Session, quoter: Quoter) -> None:
        self._session, self._quoter = session, quoter
        self._failures: dict[tuple[str, ...], Failure] = {}
        self.last_good: Message | None = None
        self.last_test: Message | None = None
        self.last_checks: list[tuple[Message, str]] = []
        """The last test run and any build or lint after it, each with its outcome."""
        self.undone: deque[tuple[int, str]] = deque(maxlen=_MOST_KEPT)
        """Paths and patterns that were deleted or restored from git, each after the number of its call."""
        self.ran_at = 0
        """The number of the last call that did something and did not fail."""

    @property
    def failures(self) -> list[Failure]:
        return list(self._failures.values())

    def quote(self, call: Message) -> Quote:
        return self._quoter.quote(call.n, call.command or "", partial(shell.abridged, cwd=self._session.recorded_cwd))

    def see_result(self, call: Message, output: Message) -> None:
        command, end = call.command or "", output.text[-shell.END_CHARACTERS :]
        if not (steps := shell.steps_of(command)):  # a search that finds nothing is no dead end
            return
        checks = list(filter(shell.is_check, steps))
        if has_no_outcome(output):
            self._add_check(call, checks, "was left running or stopped")
            return
        status_is_hidden = re.search(r"[|;\n]", command)  # as in `pytest | tail`
        runs_git = all(step.startswith("git ") for step in steps)
        shows_failure = (checks and _FAILED_CHECK.search(end)) or (runs_git and shell.FAILED_GIT.search(end))
        outcome = "ran, with no clear result"
        if output.failed and _only_the_look_failed(command, end):
            self._clear_failures(call, steps)
        elif output.failed or (status_is_hidden and shows_failure):
            outcome = "failed"
            if (checks and shows_failure) or not (_SLIP.search(end) or (not checks and shell.is_probe(command))):
                self._add_failure(call, steps, checks, output)
        else:
            self.ran_at = call.n
            is_in_doubt = shell.hides_outcome(command) and not (checks and _PASSED.search(end))
            if not (is_in_doubt or (status_is_hidden and not checks and _ERROR.search(end[-500:]) and not runs_git)):
                self.last_good, outcome = call, "passed"
            elif checks:  # an earlier pass is no longer the latest word
                self.last_good = None
            self.undone.extend((call.n, path) for step in steps for path in shell.undone_by(step))
            self._clear_failures(call, steps)
        if outcome == "passed" and not end.strip() and any(map(shell.is_test, checks)):  # it may still be running
            if (call, "passed") in self.last_checks:
                return
            outcome = "printed nothing"
        self._add_check(call, checks, outcome)

    def _add_check(self, call: Message, checks: list[str], outcome: str) -> None:
        """A test run replaces all before it, and a build or lint leaves the last test run."""
        if any(map(shell.is_test, checks)):
            self.last_test, self.last_checks = call, []
        if checks:
            self.last_checks = [*(run for run in self.last_checks if run[0] is self.last_test), (call, outcome)]

    def _add_failure(self, call: Message, steps: tuple[str, ...], checks: list[str], output: Message) -> None:
        end, tests = output.text[-shell.END_CHARACTERS :], list(filter(shell.is_test, checks))
        suspects = list(steps)
        if checks and _FAILED_CHECK.search(end):
            suspects = (tests if _FAILED_TEST.search(end) else [step for step in checks if step not in tests]) or checks
        key = tuple(suspects)
        earlier, error = self._failures.pop(key, None), self._quoter.quote(output.n, output.text, error_in)
        self._failures[key] = Failure(self.quote(call), error, earlier.tries + 1 if earlier else 1, suspects)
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
    lines = [line.strip() for line in output[-shell.END_CHARACTERS :].split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith(_CHATTER) or _FAILED_CHECK.search(line)] or lines
    named = list(dict.fromkeys(line for line in lines if len(line) < 400 and _ERROR.search(line)))
    if any(map(_FAILED_TEST.search, named)):  # what a test logs on its way may look like an error too
        first = next(index for index, line in enumerate(named) if _FAILED_TEST.search(line))
        named = [line for line in named[first:] if line != "FAIL"] or named
    if len(lines) <= 3:
        return " ⏎ ".join(lines)
    return " ⏎ ".join((named if len(named) <= 3 else [*named[:2], named[-1]]) or lines[-3:])
