"""What a provider hands over: sources, messages and facts."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, Literal

from msgspec import Struct, field

from sessctl.stores.scan import FileStat

Role = Literal["user", "assistant", "tool", "output", "thinking", "system"]

Slot = tuple[str, str, str, str, int]
"""What requests have in common that are counted together: quarter of an hour, model, branch, tier and context."""

CONTEXTS = (0, 100_000, 128_000, 200_000, 256_000, 272_000, 512_000)
"""The lengths of input above which some vendor charges more. A slot has the greatest that its requests exceed."""

_size_of, _mtime_of = itemgetter(1), itemgetter(2)
_QUARTERS = {f"{minute:02}": f"{minute - minute % 15:02}" for minute in range(60)}


def quarter_of(time: str | None) -> str:
    """2026-12-01T10:47:05Z lies in 2026-12-01T10:45. Empty if there is no time."""
    return time[:14] + _QUARTERS.get(time[14:16], "00") if time else ""


class Source(Struct, array_like=True, gc=False):
    """Where one session is stored. It is read again whenever any of this changes."""

    id: str
    path: str
    """The file or database that the user is shown."""
    files: list[FileStat]
    """The files that are this session's alone; none for a session in a shared database."""
    stamp: str = ""
    """For a session in a database: anything that changes when it does."""
    modified: float = 0
    """For a session in a database: its last change in epoch seconds."""
    part: str = ""
    """Set when one of `Facts.parts` is to be read instead of the session itself."""

    @property
    def size(self) -> int:
        return sum(map(_size_of, self.files))

    @property
    def last_change(self) -> float:
        return self.modified or max(map(_mtime_of, self.files), default=0) / 1e9


class Edit(Struct, gc=False):
    """What a tool call did to one file."""

    path: str
    patch: str
    """A unified diff."""


class Message(Struct, gc=False):
    role: Role
    text: str
    time: str | None = None
    """ISO 8601 in UTC; see `to_utc`."""
    turn: int = 0
    """Any number that groups the messages that a rewind discards together; see `Facts.rewound`."""
    call: str | None = None
    """The id that pairs a tool call with its output, and with what the person typed in answer to it."""
    failed: bool = False
    name: str | None = None
    """A tool's name."""
    command: str | None = None
    files: tuple[str, ...] = ()
    """The absolute paths that a tool call wrote or edited."""

    # These three are filled in after the provider.
    n: int = 0
    abandoned: bool = False
    place: tuple[int, int, int] | None = None
    """The record that it came from: the number of the file, and the offset and length of its line.

    In a skim, those of a run of lines that holds it.
    """

    # Providers give these by name.
    input: Any = None
    """A tool call's arguments as the agent stored them. `text` is `shared.calls.call_text` of them."""
    edits: Iterable[Edit] = ()
    """A tool call's changes. The diffs may be made only when this is iterated.

    A reader that finds them in the result puts them on the output, from which the call gets them.
    """
    refused: bool = False
    """The person or a permission rule did not let the call run. Like `failed`, it is set on the output."""
    is_summary: bool = False
    """A `system` message that holds what a compaction kept of the turns before it."""
    images: Sequence[object] = ()
    """The parts of its record that hold images, as they are stored. Only `shared.images` looks into them."""


class Facts(Struct):
    """What a provider learns about a session while it reads the messages."""

    kind: Literal["main", "fork", "subagent", "note"] = "main"
    parent: str | None = None
    cwd: str | None = None
    name: str | None = None
    title: str | None = None
    """The agent's own title. Without one, the first prompt serves."""
    fallback_title: str | None = None
    """For a session with neither title nor prompt."""
    model: str | None = None
    tier: str = ""
    """The vendor's name for the speed or priority at which `model` is asked, such as `fast`, if not the usual."""
    branch: str = ""
    """The one that was last given to `on_branch`."""
    created: str | None = None
    updated: str | None = None
    """Both are used only where messages have no times."""
    last_step: str = ""
    """The time of the latest activity, if no message has it: a skim leaves out calls, and some stores omit times."""
    last_call: str | None = None
    """From a reader that skims: the tool that was called last, or empty if a prompt or a reply has come since."""
    status: str = ""
    """What an agent that has it open is doing, if the records say so: `working`, `idle`, or waiting for an `answer`."""
    by_program: bool = False
    """It was begun without the agent's own interface, as by `claude -p`."""
    branches: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    pull_requests: list[int] = field(default_factory=list)
    archived: bool = False
    rewound: set[int] = field(default_factory=set)
    """The `Message.turn`s that the person took back."""
    parts: list[str] = field(default_factory=list)
    """Ids of subagents whose records lie among this session's. Each is then read by itself."""
    resume_id: str | None = None
    """What the agent's resume command takes, if not the session's id."""
    not_resumable: str | None = None
    """Why the agent cannot resume this session."""
    parent_files: list[FileStat] = field(default_factory=list)
    """Files of other sessions that were read too, such as a fork's parent. If one changes, this is read again."""
    lacks_files: bool = False
    """One of those was missing, so this is read again whenever the store changes."""
    hints: dict[str, str] = field(default_factory=dict)
    """For `Provider.link`. They are cached, so they hold no conversation text.

    Four tell whose a deleted worktree was: `worktree` and its main `checkout`, the `remote`, and the first `commit`.
    `cwd_since` is the time at which the session went on in `cwd`, if it began elsewhere.
    """
    titles_for_others: dict[str, str] = field(default_factory=dict)
    """Titles of other sessions that were found in this one, for `Provider.link`."""
    skipped_lines: int = 0
    inheriting: bool = False
    """True while reading what a fork copied from its parent, whose tokens and messages are not counted."""
    use: dict[Slot, list[int]] = field(default_factory=dict)
    """The tokens that `charge` was given, in the order of its arguments."""
    said: dict[tuple[str, str, str], int] = field(default_factory=dict)
    """By quarter of an hour, model and branch: its own prompts and replies. Filled in after the provider."""

    def on_branch(self, branch: str | None) -> None:
        self.branch = branch if isinstance(branch, str) else ""
        if branch and branch != "HEAD" and branch not in self.branches:
            self.branches.append(branch)

    def charge(
        self,
        time: str | None,
        input: int,
        output: int,
        cache_read: int = 0,
        cache_write: int = 0,
        hour_write: int = 0,
        *,
        context: int | None = None,
    ) -> None:
        """Count one request to `self.model`. `input` leaves out cached input; `output` includes reasoning.

        `hour_write` is the part of `cache_write` that is kept for an hour. If the numbers are not those of one whole
        request, `context` is the length of its input: 0 for the sum of several, which must not pass for a long one.
        Negative numbers take a request back.
        """
        if self.inheriting:
            return
        if context is None:
            context = abs(input + cache_read + cache_write)
        exceeded = CONTEXTS[bisect_left(CONTEXTS, context, 1) - 1]
        slot = (quarter_of(time), self.model or "", self.branch, self.tier, exceeded)
        counts = self.use.get(slot)
        if counts is None:
            counts = self.use[slot] = [0, 0, 0, 0, 0]
        counts[0] += input
        counts[1] += output
        counts[2] += cache_read
        counts[3] += cache_write
        counts[4] += hour_write

    def inherit(self) -> None:
        """Count nothing that was read so far, nor until `inheriting` is cleared: it was copied from the parent."""
        self.inheriting = True
        self.use.clear()
        self.said.clear()


class Repeated(Struct):
    """Requests that are in a session's file, but count for other sessions."""

    of: str
    """The id of the latest of those sessions. Its own `Repeated` leads on to the earlier ones."""
    use: list[tuple[Slot, list[int]]]
    """The items of their `Facts.use`."""

    def subtracted(self, tokens: Iterable[int], slot: Slot | None = None) -> list[int]:
        """The session's tokens without these: in all, or those of one slot."""
        repeats = [counts for repeated, counts in self.use if slot in (None, repeated)]
        return [max(own - sum(rest), 0) for own, *rest in zip(tokens, *repeats, strict=False)]


class Link(Struct, omit_defaults=True):
    """Facts about a session that its agent keeps elsewhere, as in a list of names. They override its own."""

    name: str | None = None
    title: str | None = None
    cwd: str | None = None
    parent: str | None = None
    repeated: Repeated | None = None
    copy_of: str | None = None
    """The id of another agent's session that this was imported from, and has added nothing to."""
