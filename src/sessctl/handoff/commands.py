"""What became of the shell commands that a session ran: the last checks, and failures that still stand."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sessctl.handoff import shell
from sessctl.handoff.outcomes import SILENT, Verdict, error_in, outcome_of
from sessctl.handoff.quotes import Quote, Quoter
from sessctl.index.session import Session
from sessctl.providers.model import Message

_MOST_KEPT = 100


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
        if not (steps := shell.steps_of(call.command or "")):  # a search that finds nothing is no dead end
            return
        outcome = outcome_of(call.command or "", steps, output)
        if outcome.verdicts[0].words == SILENT and self.has_passed(call):  # a last, empty poll of a test run
            return
        if outcome.suspects:
            self._add_failure(call, list(outcome.suspects), self._quoter.quote(output.n, output.text, error_in))
        if outcome.clears_failures:
            self._clear_failures(call, steps)
        if outcome.ran:
            self.ran_at = call.n
            self.undone.extend((call.n, path) for step in steps for path in shell.undone_by(step))
            if outcome.worked or outcome.verdicts[0].checks:  # after a doubtful check, an earlier pass is outdated
                self.last_good = call if outcome.worked else None
        if outcome.hooks_passed:
            self.hooks_passed_at = call.n
        for verdict in outcome.verdicts:
            if verdict.checks:
                self._add_check(call, output, verdict)

    def _add_check(self, call: Message, output: Message, verdict: Verdict) -> None:
        """A test run replaces all before it, and a build or lint leaves the last test run."""
        command = self._quoter.steps(call, partial(_is_like, verdict.checks))
        is_test = verdict.printed_tests or any(map(shell.is_test, verdict.checks))
        lines = self._quoter.quote(output.n, output.text, verdict.excerpt) if verdict.excerpt else None
        kept = [check for check in self.last_checks if check.is_test and not is_test]
        self.last_checks = [*kept, Check(call, command, is_test, verdict.words, lines)]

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


def _is_like(suspects: list[str], step: str) -> bool:
    """By its family, since the step that is quoted has been masked."""
    return shell.family_of(step) in map(shell.family_of, suspects)
