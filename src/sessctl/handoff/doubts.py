"""Records that speak against the agent's account of its last edits."""

import re
from collections import deque

from sessctl.base.path_names import is_within
from sessctl.handoff import shell
from sessctl.providers.model import Message
from sessctl.providers.shared.lookups import text_at

_MOST_KEPT = 200
_SHORTEST_LINE = 12  # shorter ones, such as `return nil`, are in any diff
_WHOLE_DIFF = re.compile(r"git (?:--no-pager )?diff(?: (?:HEAD|(?:\w+/)?(?:main|master|develop|trunk)))?")
_CLIPPED = re.compile(r"(?im)^(?![-+ ]).*(?:truncated|too large|omitted|persisted-output)|tokens truncated")
_FAILED_TEST = re.compile(r"(?:--- FAIL: |FAILED \S+::)(\w+)")


class Doubts:
    def __init__(self, cwd: str | None) -> None:
        self._cwd, self._request = cwd, 0
        self._edits: deque[Message] = deque(maxlen=_MOST_KEPT)
        """Those of the last request that had any."""
        self._recent: deque[Message] = deque(maxlen=_MOST_KEPT)
        self._failed_tests: deque[str] = deque(maxlen=_MOST_KEPT)
        self.missed_at = 0
        """The number of a diff that has none of the last edits, although the agent did not commit or move them."""
        self.removed_tests: dict[str, int] = {}
        """Tests that failed, with the number of the edit that then took their names out."""

    def see_edit(self, request: int, call: Message) -> None:
        if request != self._request:
            self._edits.clear()
        self._request, self.missed_at = request, 0
        self._edits.append(call)
        self._recent.append(call)
        if self._failed_tests:
            patch = "\n".join(edit.patch for edit in call.edits)
            removed, added = (set(re.findall(r"\w+", " ".join(_signed(patch, sign)))) for sign in "-+")
            self.removed_tests |= dict.fromkeys(sorted(removed.intersection(self._failed_tests)), call.n)
            self.removed_tests = {name: n for name, n in self.removed_tests.items() if name not in added}

    def see_result(self, request: int, call: Message, output: Message) -> None:
        command = shell.without_cwd(call.command or "", self._cwd)
        if command:
            self._failed_tests.extend(_FAILED_TEST.findall(output.text[-shell.END_CHARACTERS :]))
        if not self._edits or "git " not in command:
            return
        if any(re.match(r"git (?!fetch|push)", step) for step in shell.steps_of(command)):
            self._edits.clear()  # it may have staged, committed or stashed them
            self.missed_at = 0
        elif request != self._request and self._shows_every_change(command, call, output):
            added = self._added_lines()
            self.missed_at = output.n if added and not added & _lines(output.text, "+") else 0

    def _shows_every_change(self, command: str, call: Message, output: Message) -> bool:
        folder = text_at(call.input, "workdir")
        if output.failed or folder not in (None, self._cwd) or re.search(r"[|>]|\bcd |git -C ", command):
            return False
        is_whole = any(_WHOLE_DIFF.fullmatch(step.strip()) for step in re.split(r"&&|[;\n]", command))
        return is_whole and "diff --git " in output.text and not _CLIPPED.search(output.text)

    def _added_lines(self) -> set[str]:
        """No diff would show a new file, or a line that was only put back."""
        edits = [edit for call in self._edits for edit in call.edits if is_within(edit.path, self._cwd or "/")]
        new_files = {
            e.path for call in self._recent for e in call.edits if not re.search(r"(?m)^(?: |-(?!-- ))", e.patch)
        }
        patch = "\n".join(edit.patch for edit in edits if edit.path not in new_files)
        return _lines(patch, "+") - _lines(patch, "-")


def _signed(patch: str, sign: str) -> list[str]:
    return [line[1:] for line in patch.split("\n") if line.startswith(sign) and not line.startswith(f"{sign * 3} ")]


def _lines(patch: str, sign: str) -> set[str]:
    """Without white space, which a formatter may have changed."""
    return {bare for line in _signed(patch, sign) if len(bare := "".join(line.split())) >= _SHORTEST_LINE}
