"""What a session's commands show of its git repository: commits, pushes, the branch and the last status."""

import re
from collections import deque
from typing import NamedTuple

from sessctl.base.path_names import lies_in
from sessctl.changes.shell import commits_in, subjects_in
from sessctl.handoff import shell
from sessctl.handoff.quotes import Quote, Quoter
from sessctl.index.session import Session
from sessctl.providers.model import Message
from sessctl.providers.shared.lookups import text_at

_MOST_KEPT = 100
_COMMITS = re.compile(r"git (?:commit|(?:cherry-pick|revert)(?!.* (?:--abort|--no-commit|-n))|\w+ --continue)\b")
_REWRITES = re.compile(r"\bgit (?:rebase(?! --abort)|reset (?:--soft|--hard|--mixed|HEAD[~^]))")
_REBASED = re.compile(r"(?m)(?:^|\r|\[K)Successfully rebased")
_MOVES_WORK = re.compile(
    r"git (?:stash|merge|rebase|revert|clean|reset (?:--\w|HEAD[~^])"
    r"|restore(?! --staged)|checkout(?! -b)|switch(?! -c))"
)
_MOVES_OR_BRANCHES = re.compile(f"{_MOVES_WORK.pattern}|git (?:checkout|switch)")
_QUIET = re.compile(r" -q|--quiet|> ?/dev/null")
_AFTER_A_COMMIT = re.compile(r"\d files? changed|create mode |Successfully rebased| -> ")
_PUSH_FAILED = re.compile(r"(?m)^error: failed to push|^ ! \[|^fatal: ")
_SWITCHED = r"Switched to (?:a new )?branch '"
_BRANCH = re.compile(rf"(?m)^(?:{_SWITCHED}|Already on '|On branch |## (?=\S+\.\.\.))([^\s']+?)(?:'|\.\.\.|$)")
_ASKS_FOR_BRANCH = re.compile(r"git (?:branch --show-current|rev-parse --abbrev-ref HEAD)")
_STAGES = re.compile(r"git (?:add|stage|mv|rm|commit(?=.* (?:-\w*a|--all|--only|--include|-- )))")
_CHECKOUT = re.compile(r"git (?:checkout|switch)(?: -q| -f)*( -q?[bBcC])?(?: -q)? (\w[\w./-]*)(?(1)|(?: -q)?$)")
_SQUASHES = re.compile(
    r"\bgit (?:rebase.* (?:-i|--interactive|--autosquash)|reset(?: -q)? (?:--soft|--mixed|HEAD[~^]))"
)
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
    """Both are empty if git printed neither."""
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
        self.pull_requests: dict[int, Quote | None] = {}
        """Those that `gh pr create` named, each with the branch at that time."""
        self.branch: Quote | None = None
        """As git last printed it."""
        self._branches = set(session.branches)
        self.status: Status | None = None
        """The last one, unless a later git command may have changed it."""
        self.moves: deque[Quote] = deque(maxlen=2)
        """The last commands that stashed, restored, merged or switched branches."""
        self.committed_at = self.pushed_at = self.rewritten_at = self.clean_at = 0
        """The numbers of the last calls that committed, pushed, rebased or reset, and found nothing to commit."""
        self.staged_at = 0
        """The number of the last call that staged files, or committed them by name."""
        self.squashed_at = 0
        """The number of the call at which `commits` begins anew."""
        self.tried_at = 0
        """The number of the last call that has a `git commit` in it, whatever became of that."""
        self.push_failed = False
        self.subject = ""
        """That of the last commit, if it is known."""
        self.unconfirmed: Quote | None = None
        """A commit or push whose result is not recorded."""
        self.other_commit: Quote | None = None
        """The last script or tool that seems made for committing."""

    def see_call(self, call: Message) -> None:
        if call.refused:
            return
        if saves := shell.saves_in(call.command or ""):
            earlier = [self.unconfirmed.text] if self.unconfirmed and saves == ["git push"] else []
            self.unconfirmed = Quote(call.n, "; ".join(dict.fromkeys(earlier + saves)).strip)
        elif "commit" in (call.command or "") and any(map(shell.may_commit, shell.steps_of(call.command or ""))):
            self.other_commit = self._quoter.steps(call, shell.may_commit)
        elif re.search(r"(?i)(?:create|git)_?commit|push_files", call.name or ""):
            self.other_commit = self._quoter.quote(call.n, call.name or "")

    def see_result(self, call: Message, output: Message, last_edited: str | None) -> None:
        command, text = call.command or "", output.text[-shell.END_CHARACTERS :]
        if shell.saves_in(command):
            if not (text.strip() or output.failed or _QUIET.search(command)):
                return  # git would have said something, so it is still running
            self.unconfirmed = None
        if not re.search(r"\b(?:git|gh) ", command) or shell.is_in_scratch_repository(command, self._session.cwd):
            return
        command = shell.without_cwd(command, self._session.recorded_cwd)
        steps = shell.steps_of(command)
        families = list(map(shell.family_of, steps))
        worked = not (output.failed or shell.git_failed(text))
        if any(family.startswith("git ") and family != "git fetch" for family in families):
            self.status = None
        self._read_history(call, command, output, worked=worked)
        pushed = worked or " -> " in text  # whatever else in the command failed
        if "git push" in families and (pushed or _PUSH_FAILED.search(text) or len(families) == 1):
            self.pushed_at, self.push_failed = call.n, not pushed or bool(_PUSH_FAILED.search(text))
        # The agent may edit in one worktree and look at another.
        folder = text_at(call.input, "workdir") or self._session.recorded_cwd or "/"
        is_here = not re.search(r"\bgit -C |\bcd ", command) and lies_in(last_edited or folder, folder)
        if is_here:
            self._read_work_tree(call, command, output, steps if worked else ())
        elif switches := re.findall(rf"(?m)^{_SWITCHED}(\S+)'", text):
            self.branch = self._quoter.quote(output.n, switches[-1])
        if "gh pr create" in families and len(self.pull_requests) < _MOST_KEPT:
            branch = self.branch if is_here and not re.search(r" (?:--head|-H)\b", command) else None
            self.pull_requests |= dict.fromkeys(
                map(int, re.findall(r"(?m)https://\S+/pull/(\d{1,9})\s*$", text)), branch
            )

    def _read_history(self, call: Message, command: str, output: Message, *, worked: bool) -> None:
        """What the command staged, committed, squashed or rebased."""
        steps, text = shell.steps_of(command), output.text[-shell.END_CHARACTERS :]
        if re.search(r"\bgit (?:-[Cc] \S+ )*commit\b", command):  # anywhere in it, even in a loop or a script
            self.tried_at = call.n
        if any(map(_STAGES.match, steps)) or any(map(shell.commits_paths, steps)):
            self.staged_at = call.n
        if worked and self.commits and _SQUASHES.search(command):  # nothing tells which of them are left
            self.commits.clear()
            self.squashed_at = call.n
        if any(map(_COMMITS.match, steps)):
            self._read_commits(call, output, worked=worked)
        rewrites = worked and _REWRITES.search(command) and "is up to date" not in text
        if rewrites or _REBASED.search(text):  # `git pull` may rebase too
            self.rewritten_at = call.n

    def _read_commits(self, call: Message, output: Message, *, worked: bool) -> None:
        """One that git reports counts even if the command then failed, as `git commit && make` may."""
        command, text = call.command or "", output.text[-shell.END_CHARACTERS :]
        made = commits_in(self._quoter.clean(output.text))
        if worked and not made:
            if _QUIET.search(command) or _AFTER_A_COMMIT.search(text) or not shell.hides_status(command):
                self.committed_at, self.subject = call.n, ""
                has_message = re.search(r"\bcommit\b[^\n]* (?:-\w*[mF]|--message|--file)", command)
                subjects = subjects_in(self._quoter.clean(command)) if has_message else []
                made = [("", "", subject) for subject in subjects]
            else:  # a pipe may hide that a hook refused it
                self.unconfirmed = Quote(call.n, "git commit".strip)
        for branch, hash, subject in made:
            self.committed_at, self.subject = call.n, subject
            if branch == "detached HEAD" and "rebase" in command:  # an old commit, applied again
                continue
            if "--amend" in command and self.commits and self.commits[-1].branch in (branch, ""):
                self.commits.pop()
            self.commits.append(Commit(output.n, hash, branch, subject))
            self.branch = Quote(output.n, branch.strip) if branch else self.branch

    def _follow_checkouts(self, call: Message, steps: tuple[str, ...]) -> None:
        """They may be quiet. A name that is not known as a branch may be a file or a commit, so then none is named."""
        for found in filter(None, map(_CHECKOUT.match, steps)):
            is_new, name = found.groups()
            if is_new or name in self._branches:
                self._branches.add(name)
                self.branch = self._quoter.quote(call.n, name)
            elif not re.search(r"\.\w*$", name):
                self.branch = None

    def _read_work_tree(self, call: Message, command: str, output: Message, steps: tuple[str, ...]) -> None:
        text = output.text[-shell.END_CHARACTERS :]
        has_moved = bool(self.moves) and self.moves[-1].n > self.committed_at  # then a new branch is the latest word
        is_move = (_MOVES_OR_BRANCHES if has_moved else _MOVES_WORK).match
        if any(map(is_move, steps)):
            self.moves.append(self._quoter.steps(call, _MOVES_OR_BRANCHES.match))
        if not (self.branch and self.branch.n == output.n):
            self._follow_checkouts(call, steps)
        if _ASKS_FOR_BRANCH.fullmatch(command) and not output.failed and len(text.split()) == 1:
            self.branch = self._quoter.quote(output.n, text)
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
