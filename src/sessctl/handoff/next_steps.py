"""The wording of a handoff's Next section: what is still open, and only that."""

from collections.abc import Iterator

from sessctl.handoff.digest import Digest
from sessctl.handoff.language import remaining_steps
from sessctl.handoff.markdown import block, code, fitted_list, item
from sessctl.handoff.shell import steps_of
from sessctl.handoff.todos import Todo

_RECENT = 3


class NextSteps:
    def __init__(self, digest: Digest) -> None:
        self._digest, self._question, self._last_edit = digest, digest.open_question, digest.changed_at
        self._exchanges, self._task, self._ending = digest.exchanges, digest.last_task, digest.ending

    def paragraphs(self, room: int) -> Iterator[str]:
        if self._ending != "answered":
            yield from self._open_task(room // 2)
        elif self._exchanges and (self._digest.files or self._digest.repository.committed_at) and not self._question:
            yield "No request awaits a reply. The last reply, under Where it stopped, says how the work ended."
        if self._question and self._question.text:
            yield f"The agent's last question or offer [{self._question.n}] is open:"
            yield block(self._question.text, room // 2)
        yield from self._plan(room * 2 // 3)
        yield from self._named_steps(room // 2)
        yield from self._open_todos(room // 2)
        if facts := list(self._loose_ends()):
            yield " ".join(facts)

    def _open_task(self, room: int) -> Iterator[str]:
        if self._task and self._task[-1].reports:
            request, reply = self._task[-1].request.n, self._task[-1].reports[-1].n
            yield f"The agent answered the last request [{request}] at [{reply}], and then went back to work."
            return
        shown = self._task[:1] + self._task[1:][-_RECENT:]
        for exchange in shown:
            n, share = exchange.request.n, room // (1 if exchange is shown[0] else min(len(shown), 3))
            if exchange is not shown[0]:
                refusal = f", on refusing {code(exchange.refused.text, 70)}" if exchange.refused else ""
                yield f"The person added [{n}]{refusal}{'' if exchange.was_taken_up else ', and got no answer'}:"
            elif exchange.was_taken_up:
                yield f"This request [{n}] was taken up, and has no closing reply:"
            else:
                yield f"This request [{n}] got no answer:"
            yield block(exchange.request.text, min(share, 400) if exchange is self._exchanges[0] else share)
            if exchange.question and exchange.question.text:
                yield f"It answers the agent's [{exchange.question.n}]:"
                yield block(exchange.question.text, share)
        before = self._exchanges[: -len(self._task)][-1:]
        if before and before[0].was_taken_up and not (before[0].is_closed or self._task[0].changes_course):
            yield f"It interrupted the work on request [{before[0].request.n}], which may be open too."

    def _plan(self, room: int) -> Iterator[str]:
        if not self._digest.plan or self._digest.is_overtaken(self._digest.plan[0].n):
            return
        plan, call = self._digest.plan
        if call.outcome == "refused":
            if call is self._digest.last_call and self._ending == "interrupted":
                yield (
                    f"The agent's plan [{plan.n}], quoted under Where it stopped, was not approved in this session. "
                    "It was turned down or taken to a new session: check the files, and ask before starting on it."
                )
            elif max(self._last_edit, self._digest.delegated_at) < plan.n and self._ending == "answered":
                yield f"The agent's plan [{plan.n}] was not approved, and it has edited nothing since. Ask about it:"
                yield block(plan.text, room)
        elif plan.n > self._digest.task_start and self._ending != "answered" and call.outcome == "worked":
            yield f"The person approved this plan for it [{plan.n}]:\n\n{block(plan.text, room)}"
        elif max(self._last_edit, self._digest.delegated_at) < plan.n:
            yield f"The agent proposed this plan [{plan.n}], and has edited nothing since:\n\n{block(plan.text, room)}"

    def _named_steps(self, room: int) -> Iterator[str]:
        """What the latest report that names any says is left to do."""
        for report in reversed(self._digest.current_reports):
            if self._digest.is_overtaken(report.n):
                return
            if steps := remaining_steps(report.text):
                yield f"The agent named these steps [{report.n}]:\n\n{block(steps, room)}"
                return

    def _open_todos(self, room: int) -> Iterator[str]:
        todos = self._digest.todos
        n, items = todos.changed_at, todos.open
        if self._digest.is_overtaken(n):
            return
        doubt = ""
        if max(self._last_edit, self._digest.repository.committed_at) > min([n, *(t.wording.n for t in items)]):
            if self._ending == "answered":  # agents forget to tick items off, and the reply is the later word
                return
            doubt = " (the agent has worked since it wrote these, so some may be done)"
        elif self._digest.task_start > n:
            doubt = ", before the last request"
        if todos.as_text:
            yield f"The agent's to-do list as of [{n}]{doubt}:\n\n{block(todos.as_text.text, room)}"
        if items:
            yield f"Open on the agent's to-do list as of [{n}]{doubt}:"
            yield fitted_list(items, room, _todo_item, items.index)

    def _loose_ends(self) -> Iterator[str]:
        digest = self._digest
        if digest.last_call and self._ending != "unanswered":
            call = digest.last_call
            if call.outcome == "unknown" and (call.message.files or steps_of(call.message.command or "")):
                yield f"Check whether the last call [{call.message.n}] took effect; its result is not recorded."
            elif call.outcome == "refused" and not (self._question or (digest.plan and digest.plan[1] is call)):
                yield f"The last call [{call.message.n}] was refused with no reason given; ask before trying it again."
        dead_ends = digest.dead_ends
        failing = [f.command for f in digest.failing_checks if f.command.n > digest.task_start and f in dead_ends]
        if failing:
            edits = "; files were edited afterwards" if self._last_edit > failing[-1].n else ""
            yield f"{code(failing[-1].text, 100)} failed when it was last run [{failing[-1].n}]{edits}."
        elif digest.commands.tested_at and max(digest.commands.checked_at, digest.delegated_at) < self._last_edit:
            yield f"The agent ran no test after its last change [{self._last_edit}]."
        yield from self._unsaved_work()

    def _unsaved_work(self) -> Iterator[str]:
        """Between turns, people commit and push unseen. So a missing push counts only since the last request."""
        digest, git = self._digest, self._digest.repository
        asked_at = self._exchanges[-1].request.n if self._exchanges else 0
        if any(call and call.n > digest.changed_at for call in (git.unconfirmed, git.other_commit)):
            return
        if git.tried_at >= digest.changed_at > max(git.committed_at, git.clean_at):
            yield f"It is not clear that the last change [{digest.changed_at}] is committed; see `git status`."
        elif digest.changed_at > max(git.committed_at, git.clean_at) and digest.is_in_repository:
            n = digest.changed_at
            who = "The agent itself" if digest.delegated_at > n else "The agent"
            yield f"{who} made no commit after its last change [{n}]; `git status` shows whether anyone has."
        elif digest.is_last_edit_unstaged:
            yield f"The last change [{digest.changed_at}] may be unstaged and uncommitted; look at `git status` first."
        elif (n := max(git.committed_at, git.rewritten_at)) > max(asked_at, git.pushed_at):
            step = "commit" if n == git.committed_at else "rebase or reset"
            yield f"The agent ran no push after its last {step} [{n}]."


def _todo_item(todo: Todo, length: int) -> str:
    return item(todo.wording.n, todo.wording.text, length, " (in progress)" if todo.is_active else "")
