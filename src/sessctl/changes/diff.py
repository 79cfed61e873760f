"""What a session and its subagents changed."""

import re
from collections.abc import Iterator
from itertools import starmap

from msgspec import Struct

from sessctl.base.repositories import project_checkout
from sessctl.changes.combine import FileChange, combined
from sessctl.changes.patches import Patch, parse_patch
from sessctl.changes.project import Project
from sessctl.changes.shell import may_write
from sessctl.index.index import Index
from sessctl.index.transcript import Transcript
from sessctl.providers.model import Edit, Message
from sessctl.providers.shared.edits import NO_FILE


class FileDiff(Struct):
    """Its fields are the keys of `diff --json`."""

    path: str
    """Relative to the project, if it lies within."""
    patch: str
    added: int
    removed: int


class SessionDiff:
    def __init__(self, transcript: Transcript, index: Index) -> None:
        self.commands = 0
        """How many shell commands may have changed files."""
        self.has_rewound_edits = False
        subagents = [] if transcript.is_external else index.subagents_of(transcript.session)
        self.members = [transcript, *map(index.transcript, subagents)]
        self._index = index
        self._projects = _projects(self.members, index)
        timed = {key: (edit, member) for member in self.members for key, edit in self._edits(member)}
        in_order = (timed[key] for key in sorted(timed, key=lambda key: key[0]))
        self._changes = list(combined(starmap(self._parsed, in_order)))

    def files(self) -> Iterator[tuple[list[str], FileDiff]]:
        """Each after its full paths, of which a renamed file has two."""
        for change in self._changes:
            hunks = change.hunks()
            if paths := [path for path in (change.old_path, change.new_path) if path]:
                added, removed = (sum(line[0] == mark for line in hunks) for mark in "+-")
                if hunks or change.old_path != change.new_path:
                    patch = "".join([self._header(change, has_hunks=bool(hunks)), *hunks])
                    yield paths, FileDiff(self._relative(paths[-1]), patch, added, removed)

    def _edits(self, member: Transcript) -> Iterator[tuple[tuple[str, str | int, int, str], Edit]]:
        """Each after a key that starts with its time, and is the same where a subagent inherited the call."""
        time = member.summary.created
        for call in _without_waiting_calls(member.messages()):
            time = max(call.time or "", time)
            for number, edit in enumerate(call.edits):
                self.has_rewound_edits |= call.abandoned
                yield (time, call.call or call.n, number, edit.patch), edit
            if call.command and not (call.refused or call.files) and may_write(call.command):
                self.commands += 1

    def _parsed(self, edit: Edit, member: Transcript) -> Patch:
        """It takes several times the memory of its text, so each is parsed only when its turn comes."""
        patch = parse_patch(edit.patch, edit.path)
        old, new = (path and self._index.relocated(path, member.session) for path in (patch.old_path, patch.new_path))
        return Patch(old, new, patch.hunks)

    def _relative(self, path: str) -> str:
        return next(filter(None, (project.relative(path) for project in self._projects)), path)

    def _header(self, change: FileChange, *, has_hunks: bool) -> str:
        old = self._relative(change.old_path or change.new_path or "")
        new = self._relative(change.new_path or change.old_path or "")
        a, b = (_quoted(path if path.startswith("/") else side + path) for side, path in (("a/", old), ("b/", new)))
        lines = [f"diff --git {a} {b}"]
        if not (change.old_path and change.new_path):
            lines.append(f"{'deleted' if change.old_path else 'new'} file mode 100644")
        elif old != new:
            lines += f"rename from {_quoted(old)}", f"rename to {_quoted(new)}"
        if has_hunks:
            lines += f"--- {a if change.old_path else NO_FILE}", f"+++ {b if change.new_path else NO_FILE}"
        return "\n".join([*lines, ""])


def _without_waiting_calls(messages: Iterator[Message]) -> Iterator[Message]:
    """Calls at the very end still wait for a permission or never ran, unless the agent stores no results at all."""
    calls: list[Message] = []
    has_results = False
    for message in messages:
        if message.role == "tool":
            calls.append(message)
        else:
            has_results |= message.role == "output"
            yield from calls
            calls = []
    yield from () if has_results else calls


def _projects(members: list[Transcript], index: Index) -> list[Project]:
    """The session's repository, or else its folder; also as it was recorded, in case it has moved."""
    projects = []
    for cwd in dict.fromkeys(filter(None, (members[0].session.cwd, members[0].summary.cwd))):
        root = None if "\0" in cwd else project_checkout(cwd)
        projects.append(Project(root or cwd.replace("\0", "")))
        for member in members:
            projects[-1].learn_worktree(index, member.session, member.summary.hints)
    return projects


def _quoted(path: str) -> str:
    """As git writes a name that could pass for more of the diff."""
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda character: f"\\{ord(character[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'
