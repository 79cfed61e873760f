"""What a session's commands show of its git repository: commits, pushes, the branch and the last status."""

import re
from collections import deque
from typing import NamedTuple

from sessctl.changes.shell import commits_in, subjects_in
from sessctl.handoff import shell
from sessctl.handoff.quotes import Quote, Quoter
from sessctl.index.session import Session
from sessctl.providers.model import Message

_MOST_KEPT = 100
_COMMITS = re.compile(r"git (?:commit|(?:cherry-pick|revert)(?!.* (?:--abort|--no-commit|-n))|\w+ --continue)\b")
_SAVES = re.compile(r"(?m)(?:^|&& |; )git (?:-C \S+ )?(commit|push)\b")
_REWRITES = re.compile(r"\bgit (?:rebase(?! --abort)|reset (?:--soft|--hard|--mixed|HEAD[~^]))")
_REBASED = re.compile(r"(?m)(?:^|\r|\[K)Successfully rebased")
_MOVES_WORK = re.compile(
    r"git (?:stash|merge|rebase|revert|clean|reset (?:--\w|HEAD[~^])"
    r"|restore(?! --staged)|checkout(?! -b)|switch(?! -c))"
)
_QUIET = re.compile(r" -q|--quiet|> ?/dev/null")
_AFTER_A_COMMIT = re.compile(r"\d files? changed|create mode |Successfully rebased| -> ")
_PUSH_FAILED = re.compile(r"(?m)^error: failed to push|^ ! \[|^fatal: ")
_BRANCH = re.compile(
    r"(?m)^(?:Switched to (?:a new )?branch '|Already on '|On branch |## (?=\S+\.\.\.))([^\s']+?)(?:'|\.\.\.|$)"
)
_NEW_BRANCH = re.compile(r"\bgit (?:checkout|switch)(?: -q)? -q?[bBcC] (?:-q )?([\w./-]+)")
_WHOLE_STATUS = re.compile(r"(?m)\bgit status(?: -[-\w=]+)*(?: 2>&1)? *(?:$|&&|;)")
_SHORT_ENTRY = re.compile(r"(?m)(?:^(?:[MADRU][ MDUA]| [MD]|\?\?)|\AM) (\S+(?: -> \S+)?)$")
_LONG_ENTRY = re.compile(r"(?m)^\t(?:[a-z ]+: +)?(\S+(?: -> \S+)?)$")
_TRACKING = re.compile(
    r"(?m)^Your branch (?:is|and) .*[^.,\n]|^(?:interactive )?rebase in progress|^You have unmerged paths"
    r"|(?<=\[)(?:ahead|behind) \d+(?:, behind \d+)?(?=\]$)"
)


class Commit(NamedTuple):
    n: int
    hash: str
    branch: str
    subject: str


class Status(NamedTuple):
    """What `git status` printed."""

    n: int
    """The number of the call."""
    files: list[str]
    remarks: list[str]
    """On the upstream branch, or a merge that is under way."""


class Repository:
    def __init__(self, session: Session, quoter: Quoter) -> None:
        self._session, self._quoter = session, quoter
        self.commits: deque[Commit] = deque(maxlen=_MOST_KEPT)
        self.pull_requests: deque[int] = deque(maxlen=_MOST_KEPT)
        """Those that `gh pr create` named."""
        self.branch: Quote | None = None
        """As git last printed it."""
        self.status: Status | None = None
        """The last one, unless a later git command may have changed it."""
        self.moves: deque[Quote] = deque(maxlen=2)
        """The last commands that stashed, restored, merged or switched branches."""
        self.committed_at = self.pushed_at = self.rewritten_at = self.clean_at = 0
        """The numbers of the last calls that committed, pushed, rebased or reset, and found nothing to commit."""
        self.push_failed = False
        self.subject = ""
        """That of the last commit, if it is known."""
        self.unconfirmed: Quote | None = None
        """A commit or push whose result is not recorded."""

    def see_call(self, call: Message) -> None:
        if found := not call.refused and _SAVES.search(call.command or ""):
            self.unconfirmed = Quote(call.n, f"git {found[1]}".strip)

    def see_result(self, call: Message, output: Message) -> None:
        command, text = call.command or "", output.text[-shell.END_CHARACTERS :]
        if _SAVES.search(command):
            if not (text.strip() or output.failed or _QUIET.search(command)):
                return  # git would have said something, so it is still running
            self.unconfirmed = None
        if not re.search(r"\b(?:git|gh) ", command) or shell.is_in_scratch_repository(command, self._session.cwd):
            return
        command = shell.without_cwd(command, self._session.recorded_cwd)
        steps = shell.steps_of(command)
        families = list(map(shell.family_of, steps))
        worked = not (output.failed or shell.FAILED_GIT.search(text))
        if any(family.startswith("git ") and family != "git fetch" for family in families):
            self.status = None
        if any(map(_COMMITS.match, steps)):
            self._read_commits(call, output, worked=worked)
        rewrites = worked and _REWRITES.search(command) and "is up to date" not in text
        if rewrites or _REBASED.search(text):  # `git pull` may rebase too
            self.rewritten_at = call.n
        pushed = worked or " -> " in text  # whatever else in the command failed
        if "git push" in families and (pushed or _PUSH_FAILED.search(text) or len(families) == 1):
            self.pushed_at, self.push_failed = call.n, not pushed or bool(_PUSH_FAILED.search(text))
        if "gh pr create" in families:
            self.pull_requests.extend(map(int, re.findall(r"(?m)^https://\S+/pull/(\d{1,9})\s*$", text)))
        if not re.search(r"\bgit -C |\bcd ", command):
            self._read_work_tree(call, command, output, steps if worked else ())

    def _read_commits(self, call: Message, output: Message, *, worked: bool) -> None:
        """One that git reports counts even if the command then failed, as `git commit && make` may."""
        command, text = call.command or "", output.text[-shell.END_CHARACTERS :]
        if worked and (_QUIET.search(command) or _AFTER_A_COMMIT.search(text)):
            subjects = subjects_in(self._quoter.clean(command))
            self.committed_at, self.subject = call.n, subjects[-1] if subjects else ""
        elif worked and not commits_in(text):  # a pipe may hide that a hook refused it
            self.unconfirmed = Quote(call.n, "git commit".strip)
        for branch, hash, subject in commits_in(self._quoter.clean(output.text)):
            self.committed_at, self.subject = call.n, subject
            if branch == "detached HEAD" and "rebase" in command:  # an old commit, applied again
                continue
            if "--amend" in command and self.commits and self.commits[-1].branch == branch:
                self.commits.pop()
            self.commits.append(Commit(output.n, hash, branch, subject))

    def _read_work_tree(self, call: Message, command: str, output: Message, steps: tuple[str, ...]) -> None:
        text = output.text[-shell.END_CHARACTERS :]
        if any(map(_MOVES_WORK.match, steps)):
            self.moves.append(self._quoter.steps(call, _MOVES_WORK.match))
        if steps and _NEW_BRANCH.search(command):
            self.branch = self._quoter.quote(call.n, command, lambda text: "".join(_NEW_BRANCH.findall(text)[-1:]))
        if self.commits and self.commits[-1].n == output.n:
            self.branch = Quote(output.n, self.commits[-1].branch.strip)
        if branches := _BRANCH.findall(text):
            self.branch = self._quoter.quote(output.n, branches[-1])
        asked = _WHOLE_STATUS.search(command)
        if asked and not output.failed and not shell.steps_of(command[asked.end() :]):
            is_long = "On branch " in text
            listing = self._quoter.clean(output.text).rpartition("On branch ")[2].partition("\ndiff ")[0]
            files = list(dict.fromkeys((_LONG_ENTRY if is_long else _SHORT_ENTRY).findall(listing)))
            if files or "working tree clean" in listing or re.fullmatch(r"\s*(?:## .*\s*)?", listing):
                self.status = Status(call.n, files, _TRACKING.findall(listing))
                self.clean_at = self.clean_at if files else call.n
