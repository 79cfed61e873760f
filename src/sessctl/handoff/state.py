"""The wording of a handoff's State section: what tool calls and their results show, and nothing that was only said."""

from collections.abc import Iterator

from sessctl.base.text import plural
from sessctl.handoff.digest import Digest
from sessctl.handoff.markdown import code

_MOST_NAMES = 4


def state_paragraphs(digest: Digest, _: int) -> Iterator[str]:
    if facts := [*_changes(digest), *_checks(digest), *_commit_and_push(digest), *_status(digest)]:
        yield "From the agent's own tool calls. Scripts, subagents and the person may have done more."
        yield "\n".join(f"- {fact}" for fact in facts)


def _changes(digest: Digest) -> Iterator[str]:
    if not (change := digest.last_change):
        return
    whose = "The" if digest.delegated_at <= change.n else "Apart from later subagents, the"
    yield f"{whose} last change to files [{change.n}]: {code(change.text, 120)}."
    if n := digest.doubts.missed_at:
        yield f"A later `git diff` [{n}] has none of the last edits: they are undone, untracked, staged or committed."
    for name, n in list(digest.doubts.removed_tests.items())[-_MOST_NAMES:]:
        if n > digest.request_before(change.n):
            yield f"The test {code(digest.quoter.clean(name), 100)} failed, and was then removed or renamed [{n}]."


def _checks(digest: Digest) -> Iterator[str]:
    runs = digest.commands.last_checks
    for run in runs:
        kind, command = "test run" if run.is_test else "build or lint", code(run.command.text, 120)
        output = f" Output: {code(run.output.text, 200)}" if run.output and run.output.text else ""
        output += "" if run.outcome == "passed" else _later_work(digest, run.call.n)
        yield f"The last {kind} [{run.call.n}]{_order(digest, run.call.n)}: {command} {run.outcome}.{output}"
    if (n := digest.commands.hooks_passed_at) and n == digest.commands.tested_at:
        yield f"Git's hooks ran tests [{n}]{_order(digest, n)}, and they passed."
    shown = {run.call.n for run in runs}
    for failed in [f.command for f in digest.failing_checks if f.command.n not in shown][-2:]:
        outcome = f"{code(failed.text, 120)} failed, and no later run passed.{_later_work(digest, failed.n)}"
        yield f"An earlier check [{failed.n}]{_order(digest, failed.n)}: {outcome}"
    if not (runs or digest.commands.tested_at) and digest.commands.ran_at < digest.changed_at:
        yield "The agent itself ran no known test runner, build tool or linter."


def _later_work(digest: Digest, n: int) -> str:
    last = digest.worked_at
    return f" The agent worked on until [{last}], and may have solved it by other means." if last > n else ""


def _commit_and_push(digest: Digest) -> Iterator[str]:
    git = digest.repository
    if git.committed_at:
        subject = f": {code(git.subject, 100)}" if git.subject else ""
        yield f"The last commit [{git.committed_at}]{_order(digest, git.committed_at)}{subject}."
        if digest.is_last_edit_unstaged:
            yield "The agent ran no `git add` after the last change, so that commit may lack it."
    elif digest.last_change and digest.is_in_repository and not (git.unconfirmed or git.other_commit or git.tried_at):
        yield "The agent ran no `git commit` in the project."
    if git.tried_at > max(git.committed_at, git.unconfirmed.n if git.unconfirmed else 0):
        yield f"A command with `git commit` [{git.tried_at}]{_order(digest, git.tried_at)}: it failed, or did not say."
    if git.other_commit and git.other_commit.n > git.committed_at:
        yield f"{code(git.other_commit.text, 100)} [{git.other_commit.n}] may have made a commit."
    if git.unconfirmed:
        yield f"{code(git.unconfirmed.text)} was started [{git.unconfirmed.n}], and its result is not recorded."
    elif git.pushed_at >= max(git.committed_at, 1):
        outcome = "failed" if git.push_failed else "worked"
        yield f"The last push [{git.pushed_at}]{_order(digest, git.pushed_at)}: it {outcome}."
    elif git.committed_at:
        yield "The agent ran no push after that."
    for move in git.moves:
        if move.n > max(digest.changed_at, git.committed_at) > 0:
            yield f"After the last change or commit, the agent ran {code(move.text, 100)} [{move.n}]."
    if digest.delegated_at >= max(digest.changed_at, git.committed_at) > 0:
        yield f"A subagent [{digest.delegated_at}] may have edited, tested or committed since."


def _status(digest: Digest) -> Iterator[str]:
    status = digest.repository.status
    if status and status.n >= (digest.changed_at or digest.task_start):
        names = ", ".join(code(name, 80) for name in status.files[:_MOST_NAMES])
        more = ", …" if len(status.files) > _MOST_NAMES else ""
        tree = f"{plural(len(status.files), 'path')} changed or untracked: {names}{more}" if names else "a clean tree"
        remarks = "".join(f"; {code(remark, 150)}" for remark in status.remarks[:2])
        yield f"`git status` [{status.n}]{_order(digest, status.n)}: {tree}{remarks}."


def _order(digest: Digest, n: int) -> str:
    return f", {'before' if n < digest.changed_at else 'after'} the last change" if digest.last_change else ""
