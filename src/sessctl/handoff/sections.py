"""The wording of a handoff's sections. Each is given its room in characters, and is empty if it has nothing to say."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from sessctl.base.path_names import lies_in, shortened
from sessctl.base.text import clip, plural, squeeze
from sessctl.handoff.calls import Call
from sessctl.handoff.commands import Failure
from sessctl.handoff.digest import Digest, Effect, Exchange
from sessctl.handoff.language import closing_question, pasted_error, without_details
from sessctl.handoff.markdown import block, code, fitted_list, item, line
from sessctl.handoff.next_steps import NextSteps
from sessctl.handoff.quotes import Quote
from sessctl.handoff.repository import Commit
from sessctl.handoff.state import state_paragraphs

Section = Callable[[int], Iterator[str]]
"""Gives its paragraphs for so many characters."""

EXPENDABLE = (
    "Last good command",
    "Branch",
    "Files changed",
    "Dead ends",
    "Done",
    "Do not change",
    "State",
    "Goal",
    "Next",
)
"""What goes first from a page that is too small for every section. Where it stopped always stays."""

_STATES = {
    "answered": "It ends with the agent's reply to the last request.",
    "unanswered": "It ends before the agent has acted on the last request.",
    "unfinished": "It ends before the agent's closing reply.",
    "interrupted": "It was interrupted in the middle of a task.",
    "waiting": "It ends with the agent waiting for the person's answer.",
}
_OUTCOMES = {"unknown": "has no recorded result", "worked": "succeeded", "failed": "failed", "refused": "was refused"}


class Sections:
    def __init__(self, digest: Digest, *, is_small: bool) -> None:
        """On a small page, Where it stopped may be the only section."""
        self._is_small = is_small
        self._digest, self._quoter, self._cwd = digest, digest.quoter, digest.session.recorded_cwd
        self._exchanges, self._task, self._ending = digest.exchanges, digest.last_task, digest.ending
        self._failures, self._last_edit = digest.dead_ends, digest.changed_at
        self._call = digest.last_call and digest.quoter.call(digest.last_call.message, self._cwd)
        self._reports = digest.current_reports
        worked = [e.reports[0] for e in self._exchanges if e.effect and e.reports and e.reports[0] in self._reports]
        self._last_outcome = worked[-1] if worked else None
        self.ending = _STATES[self._ending] if self._exchanges or digest.last_reply or digest.last_call else ""

    def all(self) -> list[tuple[str, int, Section]]:
        """Each with its heading and its share of the page."""
        return [
            ("State", 0, partial(state_paragraphs, self._digest)),
            ("Goal", 28, self._goal),
            ("Done", 22, self._done),
            ("Next", 24, NextSteps(self._digest).paragraphs),
            ("Do not change", 8, self._constraints),
            ("Dead ends", 8, self._dead_ends),
            ("Files changed", 8, self._files),
            ("Branch", 3, self._branch),
            ("Last good command", 3, self._good_commands),
            ("Where it stopped", 40, self._where_it_stopped),
        ]

    def _goal(self, room: int) -> Iterator[str]:
        if not self._exchanges:
            return
        first, *later = self._exchanges
        quotation = block(first.request.text, max(room - 320 * len(later), room // 3))
        yield f"The first request [{first.request.n}]{self._result_of(first)}:\n\n{quotation}"
        if later:
            forgotten = self._digest.request_count - len(self._exchanges)
            uncounted = f" ({forgotten:,} more are not counted)" if forgotten else ""
            yield f"Later requests, of which each may replace those before it{uncounted}:"
            # With no gaps, a request is never shown without the one that took it back.
            yield fitted_list(later[::-1], room - len(quotation), self._request_item, lambda e: e.request.n, 170)

    def _request_item(self, exchange: Exchange, length: int) -> str:
        context = ""
        if exchange.refused:
            context = f" (on refusing {code(exchange.refused.text, 80)})"
        elif exchange.question and exchange.question.text:
            context = f" (after the agent's “{line(exchange.question.text, min(length, 220))}”)"
        length = max(length, 400) if exchange is self._exchanges[-1] and length >= 170 else length
        text = _with_its_error(exchange.request.text, length)
        return item(exchange.request.n, text, length, context + self._result_of(exchange))

    def _result_of(self, exchange: Exchange) -> str:
        results = ["changed files"] if exchange.effect == Effect.CHANGED else []
        results += [f"reply [{report.n}]" for report in exchange.reports[:1]]
        return f" → {', '.join(results)}" if results else ""

    def _done(self, room: int) -> Iterator[str]:
        digest, git = self._digest, self._digest.repository
        if git.commits:
            commits = [Quote(commit.n, self._commit_text(commit).strip) for commit in reversed(git.commits)]
            is_stale = git.commits[0].n < git.rewritten_at
            warning = f" (a rebase or reset [{git.rewritten_at}] may have replaced earlier ones)" if is_stale else ""
            since = f" since it rewrote its earlier ones [{git.squashed_at}]" if git.squashed_at else ""
            yield f"Commits that the agent made{since}{warning}:"
            yield _quotes(commits, room // 2)
        if claims := self._claims():
            yield "What the agent last claimed, unchecked. Each held at most until the next:"
            yield fitted_list(claims[::-1], room // 2, self._claim_item, lambda claim: claim.n, shortest=400)
        if len(digest.reports) > len(self._reports):
            yield "Earlier replies are not quoted, since later work may have overtaken them. Goal has their numbers."

    def _claims(self) -> list[Quote]:
        todos = self._digest.todos
        ticked = [] if self._digest.is_overtaken(todos.changed_at) else todos.done[::-1]
        return [Quote(todo.n, f"A to-do, since ticked off: {todo.text}".strip) for todo in ticked] + self._reports

    def _claim_item(self, claim: Quote, length: int) -> str:
        if claim is self._digest.last_reply:  # it is quoted at length further down
            return item(claim.n, _opening(claim.text), length)
        text = self._wording(claim).removesuffix(closing_question(claim.text)) or claim.text  # it was answered since
        if len(text) > length and not text.startswith("```"):  # the sentences say more than the ends of commands do
            text = re.sub(r"(?ms)^ *```.*?^ *```$", "[…]", text)
        return item(claim.n, text, length)

    def _wording(self, reply: Quote) -> str:
        reports_edits = any(e.effect == Effect.CHANGED and reply in e.reports for e in self._exchanges)
        return without_details(reply.text) if reports_edits else reply.text

    def _commit_text(self, commit: Commit) -> str:
        git = self._digest.repository
        elsewhere = (
            "" if not commit.branch or [commit.branch] == self._digest.session.branches else f" on {commit.branch}"
        )
        name = "" if commit.n < git.rewritten_at else f" {commit.hash}".rstrip()  # it may have a new hash
        return f"Commit{name}{elsewhere}: {commit.subject}"

    def _constraints(self, room: int) -> Iterator[str]:
        if stated := self._digest.constraints.standing:
            yield "In the person's words; a later request may have lifted one, and others may be under Goal."
            yield _quotes(stated[:1] + stated[:0:-1], room, shortest=240)

    def _dead_ends(self, room: int) -> Iterator[str]:
        if failures := sorted(self._failures, key=lambda f: (f.similar is not None, -f.command.n)):
            yield fitted_list(failures, room, self._failure_item, lambda failure: failure.command.n, shortest=330)

    def _failure_item(self, failure: Failure, length: int) -> str:
        n, length = failure.command.n, min(length // 3, 200)
        tries = f" {failure.tries} times" if failure.tries > 1 else ""
        since = sum(exchange.request.n > n for exchange in self._exchanges)
        age = f", {plural(since, 'request')} before the end" if since else ""
        lines = [f"- [{n}] {code(failure.command.text, length)} failed{tries}{age}"]
        if failure.error.text:
            lines.append(f"  - Output: {code(failure.error.text, length * 3 // 2)}")
        if self._last_edit > n:
            lines.append("  - Files were edited afterwards, so this may no longer hold.")
        if failure.similar:
            lines.append(
                f"  - A different run worked later: [{failure.similar.n}] {code(failure.similar.text, length)}"
            )
        return "\n".join(lines)

    def _files(self, room: int) -> Iterator[str]:
        files, cwd = self._digest.files, self._cwd or "/"
        if files:
            ranked = sorted(files, key=lambda path: (not lies_in(path, cwd), -files[path]))
            place = {path: index for index, path in enumerate(sorted(files))}
            yield "By editing tools, at any time: some edits may have been undone, and commands may have changed more."
            yield fitted_list(ranked, room, self._file_item, place.__getitem__, shortest=room + 1)

    def _file_item(self, path: str, _: int) -> str:
        remark = ""
        if undone := self._digest.undone_at(path):
            remark = f" (moved, removed or restored [{undone}])"
        elif self._ending != "answered" and len(self._task) < len(self._exchanges):
            remark = " (for the open request)" if self._digest.files[path] > self._digest.task_start else ""
        return f"- {code(shortened(self._quoter.clean(path), self._cwd), 200)}{remark}"

    def _branch(self, _: int) -> Iterator[str]:
        recorded, printed = self._digest.session.branches, self._digest.repository.branch
        names = ", ".join(code(self._quoter.clean(name), 100) for name in recorded[-5:])
        facts = [f"In the order of first use: {names}." if len(recorded) > 1 else names and f"{names}."]
        # Some agents record only the branch on which they started.
        if printed and (printed.text not in recorded or (len(recorded) > 1 and printed.n > self._digest.task_start)):
            facts = [f"{code(printed.text, 100)}, when git last named it [{printed.n}]."]
        elif printed and len(recorded) > 1:
            facts.append(f"Git last named {code(printed.text, 100)} [{printed.n}].")
        if numbers := self._digest.pull_requests[-5:]:
            facts.append(f"The session has pull request {' and '.join(map(self._pull_request, numbers))}.")
        if any(facts):
            yield " ".join(filter(None, facts))

    def _pull_request(self, number: int) -> str:
        branch = self._digest.repository.pull_requests.get(number)
        return f"#{number} (from {code(branch.text, 100)})" if branch else f"#{number}"

    def _good_commands(self, room: int) -> Iterator[str]:
        commands = self._digest.commands
        if good := commands.last_good:
            yield f"- [{good.n}] {code(commands.quote(good).text, min(max(room // 2, 100), 160))}"

    def _where_it_stopped(self, room: int) -> Iterator[str]:
        digest, reply, summary = self._digest, self._digest.last_reply, self._digest.summary
        if summary and not self._is_outdated(summary):
            quotation = block(summary.text, room * 2 // 3)
            room -= len(quotation)
            yield f"The agent's own summary of the work up to [{summary.n}]:\n\n{quotation}"
        plan = digest.plan[0] if digest.plan and digest.plan[1] is digest.last_call else None
        shows_plan = plan and self._ending == "interrupted"
        room //= 3 if shows_plan else 1
        outcome = self._last_outcome
        if outcome and outcome is not reply and self._is_small:
            yield f"The last report of work [{outcome.n}]:\n\n{block(outcome.text, room)}"
        if len(digest.progress) > 1 and not self._is_small:
            yield "What the agent last said while at work:"
            yield _quotes(list(reversed(digest.progress)), room, shortest=300)
        elif reply and (reply.n > min(self._last_edit, digest.task_start) or not self._call):
            earlier = ", before the last request" if self._task and reply.n < self._task[-1].request.n else ""
            warning = "" if self._is_small else ", in the agent's own unchecked words"
            yield f"The last reply [{reply.n}]{earlier}{warning}:\n\n{block(self._wording(reply), room)}"
        if plan and shows_plan:
            yield f"The plan that was not approved [{plan.n}]:\n\n{block(plan.text, room * 2)}"
        elif self._call and digest.last_call:
            text = code(self._call.text, min(max(room // 8, 100), 400))
            yield f"The last call [{self._call.n}], {text}, {self._outcome_of(digest.last_call)}"
        if digest.stop:
            yield f"Then [{digest.stop.n}]: {code(digest.stop.text, 160)}"
        if summary and self._is_outdated(summary) and not self._is_small:
            yield f"The work went on after the agent's summary [{summary.n}], so that is not quoted."

    def _outcome_of(self, call: Call) -> str:
        commands, outcome, result = self._digest.commands, _OUTCOMES[call.outcome], call.result
        if failure := next((f for f in commands.failures if f.command.n == call.message.n), None):
            outcome, result = "failed", failure.error
        elif call.outcome == "worked" and commands.has_passed(call.message):
            outcome = "passed"
        elif call.outcome == "worked" and not call.message.files and call.message is not commands.last_good:
            outcome = "ran"
        if not (result and result.text):
            return f"{outcome}."
        label = "Output" if outcome == "failed" else "Its output ends"
        return f"{outcome}. {label} [{result.n}]: {code(result.text, 310)}"

    def _is_outdated(self, summary: Quote) -> bool:
        latest = max([self._last_edit, self._digest.repository.committed_at, *(r.n for r in self._digest.reports)])
        new_task = any(e.request.n > summary.n and not e.is_side_remark for e in self._exchanges if e.was_taken_up)
        return latest > summary.n or new_task or self._digest.is_overtaken(summary.n)


def _quotes(by_importance: list[Quote], room: int, shortest: int = 110) -> str:
    return fitted_list(by_importance, room, lambda q, length: item(q.n, q.text, length), lambda q: q.n, shortest)


def _with_its_error(request: str, length: int) -> str:
    """A pasted log is cut around its first error, which a cut to its start and end would lose."""
    error = pasted_error(request) if len(request) > length else ""
    if not error or error in line(request, length):
        return request
    before, _, after = map(squeeze, request.partition(error))
    side = length // 4 - 4
    return " … ".join(filter(None, [before[:side], clip(error, length // 2), after[-side:]]))


def _opening(reply: str) -> str:
    paragraph = reply.partition("\n\n")[0]
    return clip(reply if len(paragraph) < 40 or paragraph.rstrip("*").endswith((":", "：")) else paragraph, 200)
