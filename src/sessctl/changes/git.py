"""Asking git. No revision or path is read as an option, and no diff driver or monitor of the repository is run."""

import os
import re
import subprocess
from collections.abc import Iterator

from msgspec import Struct

from sessctl.base.errors import SessctlError, reason
from sessctl.base.text import clip
from sessctl.changes.patches import Patch, parse_patch
from sessctl.providers.shared.edits import NO_FILE

_OPTIONS = ("--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_DIFF_OPTS")  # git sets these for its hooks
_WHOLE_FILES = "--unified=10000000"
_FILES_AT_ONCE = 32
_HASH = "[0-9a-f]{40,64}"


class Commit(Struct):
    hash: str
    authored: float = 0
    """Epoch seconds. A rebase keeps it."""
    committed: float = 0
    subject: str = ""
    parents: list[str] = []


class Origin(Struct):
    """Some lines of a file, and the commit that brought them."""

    commit: Commit
    path: str = ""
    """The file's name then."""
    previous: str = ""
    """The file before that commit, as `REVISION:PATH`; empty if it was new."""
    lines: list[int] = []


class Git:
    def __init__(self, root: str) -> None:
        self._root = root

    def commit(self, revision: str) -> Commit:
        found = self._look_up([revision])[0]  # `:/text` takes no suffix, so a tag is followed in a second step
        if found[1:2] == ["tag"]:
            found = self._look_up([f"{found[0]}^{{commit}}"])[0]
        hash = found[0]
        if found[1:2] != ["commit"] or not re.fullmatch(_HASH, hash):
            raise SessctlError(f"{clip(revision, 80)!r} is no commit of this repository; see: git log --oneline")
        text = self._text("rev-list", "--max-count=1", "--format=%at%n%ct%n%P%n%s", hash, "--")
        _, authored, committed, parents, subject, *_ = [*text.split("\n"), ""]
        return Commit(hash, int(authored or 0), int(committed or 0), subject, parents.split())

    def existing(self, hashes: list[str]) -> list[str]:
        return [
            hash for hash, found in zip(hashes, self._look_up(hashes), strict=True) if found[:2] == [hash, "commit"]
        ]

    def patches(self, commit: Commit) -> list[Patch]:
        """Against its first parent, with all of each file as context."""
        options = ("-r", "-p", "-M", "--root", "--no-commit-id", "--no-ext-diff", "--no-textconv", "--no-prefix")
        text = self._text("diff-tree", *options, _WHOLE_FILES, *commit.parents[:1], commit.hash, "--")
        patches = []
        for part in f"\n{text}".split("\ndiff --git "):
            if names := re.search(r"\n--- (.+?)\t?\n\+\+\+ (.+?)\t?\n", part):
                patches.append(parse_patch(part, _unquoted(names[1] if names[2] == NO_FILE else names[2])))
        return patches

    def origins(self, path: str, line: int | None) -> list[Origin]:
        """Of one line of a file as it is on disk, or of all. Empty if the file was never committed."""
        if self._look_up([f"HEAD:{path}"])[0][1:2] != ["blob"] and not self._is_staged(path):
            return []
        only = [f"-L{line},{line}"] if line else []
        options = ("--incremental", "-w", "-M100", "--no-textconv", "--no-ignore-revs-file")
        commits: dict[str, Commit] = {}
        origins: dict[tuple[str, str], Origin] = {}
        for row in self._text("blame", *options, *only, "--", path).split("\n"):
            key, _, value = row.partition(" ")
            if re.fullmatch(_HASH, key):
                _, first, count = map(int, value.split())
                commit, previous = commits.setdefault(key, Commit(key)), ""
            elif key == "author-time":
                commit.authored = int(value)
            elif key == "committer-time":
                commit.committed = int(value)
            elif key == "previous":
                previous = f"{value.partition(' ')[0]}:{_unquoted(value.partition(' ')[2])}"
            elif key == "filename":
                origin = origins.setdefault((commit.hash, value), Origin(commit, _unquoted(value), previous))
                origin.lines += range(first, first + count)
        return list(origins.values())

    def contents(self, names: list[str]) -> Iterator[str]:
        """The text of each `REVISION:PATH`; empty for one that does not exist."""
        for start in range(0, len(names), _FILES_AT_ONCE):
            batch = names[start : start + _FILES_AT_ONCE]
            data, position = self._run("cat-file", "--batch", stdin=_as_lines(batch)), 0
            for _ in batch:
                end = data.index(b"\n", position) + 1
                size = re.fullmatch(rb"[0-9a-f]+ \w+ (\d+)\n", data[position:end])
                position = end + int(size[1]) + 1 if size else end
                yield data[end:position].decode(errors="replace")

    def _is_staged(self, path: str) -> bool:
        """False in a repository that has no commit yet, where `git blame` fails."""
        return bool(self._run("ls-files", "--", path)) and self._look_up(["HEAD"])[0][1:2] == ["commit"]

    def _look_up(self, names: list[str]) -> list[list[str]]:
        """The hash, type and size of each. Names go through stdin, where none can be an option."""
        rows = self._run("cat-file", "--batch-check", stdin=_as_lines(names)).decode(errors="replace").split("\n")
        return [row.split(" ") for row in rows[: len(names)]]

    def _text(self, *arguments: str) -> str:
        return self._run(*arguments).decode(errors="replace")

    def _run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        command = ["git", "-C", self._root, *_OPTIONS, *arguments]
        try:
            done = subprocess.run(command, input=stdin, capture_output=True, env=environment | _ENVIRONMENT)
        except OSError as error:
            raise SessctlError(f"this needs git, which cannot be run: {reason(error)}") from error
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise SessctlError(f"git failed: {complaint.removeprefix('fatal: ') or f'status {done.returncode}'}")
        return done.stdout


def _as_lines(names: list[str]) -> bytes:
    return b"".join(re.sub(rb"[\0\r\n]", b"?", os.fsencode(name)) + b"\n" for name in names)


def _unquoted(path: str) -> str:
    """Git puts a name in quotes, with C's escapes, if it holds a quote, a backslash or a control character."""
    if not path.startswith('"'):
        return path
    return path[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
