"""What a session wrote and committed, as checksums of lines. The cache keeps these, and so holds no code."""

import re
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from functools import partial

from msgspec import DecodeError, Struct, msgpack

from sessctl.base.console import Reporter
from sessctl.base.path_names import is_same_path
from sessctl.base.text import as_utf8, plural
from sessctl.base.workers import run_jobs
from sessctl.changes import shell
from sessctl.changes.patches import parse_patch, without_spacing
from sessctl.index.cleanup import fingerprints_path
from sessctl.index.storage import read_checksummed, write_checksummed
from sessctl.index.transcript import Transcript, UnreadableError
from sessctl.providers.model import Message

_PARALLEL_BYTES = 24 << 20


class Written(Struct, array_like=True, gc=False):
    """One edit of one file, or a shell command that holds text to write. Lines are packed `checksum`s."""

    n: int
    time: float
    path: str
    """Empty for a command."""
    added: bytes
    removed: bytes = b""
    context: bytes = b""
    """For a command, the names that it mentions."""
    words: bytes = b""
    """Those of a command that replaces text in files, such as `sed -i`."""
    is_generated: bool = False
    """The command makes all of the files that it names, as a package manager makes its lock file."""

    def is_of(self, name: str) -> bool:
        """By the file's last name alone, since its folder or the whole checkout may have moved."""
        if not self.path:
            return checksum(name) in unpacked(self.context)
        return is_same_path(self.path, self.path[: self.path.rfind("/") + 1] + name)

    def results_among(self, new: list[str], gone: list[str]) -> list[str]:
        """The new lines of a file that this command explains, though it does not hold them.

        Those of a replacement differ from a line that is gone only in its words, and the old word comes first in it.
        """
        if self.is_generated:
            return new
        place = {word: number for number, word in enumerate(unpacked(self.words))}

        def split(line: str) -> tuple[tuple[int, ...], Counter[int]]:
            words = list(map(checksum, re.findall(r"\w+", line)))
            return tuple(word for word in words if word not in place), Counter(place[w] for w in words if w in place)

        def is_result(line: str) -> bool:
            others, own = split(line)
            old = before.get(others, own)
            return old != own and min(old - own, default=-1) < min(own - old, default=len(place))

        before = {others: own for others, own in map(split, gone) if own}
        return list(filter(is_result, new))


class Committed(Struct, array_like=True, gc=False):
    """A command that made a commit."""

    n: int
    start: float
    end: float
    hashes: list[str]
    subjects: list[int]


class Fingerprints(Struct, array_like=True):
    written: list[Written] = []
    committed: list[Committed] = []


_decode = msgpack.Decoder(Fingerprints).decode


def checksum(line: str) -> int:
    return zlib.crc32(without_spacing(line).encode(errors="replace"))


def unpacked(checksums: bytes) -> Iterable[int]:
    return memoryview(checksums).cast("I")


def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def fingerprints_of(transcripts: list[Transcript], reporter: Reporter, *, save: bool) -> list[Fingerprints]:
    """From the cache, or else by reading them."""
    found = list(map(_cached, transcripts))
    missing = [number for number, known in enumerate(found) if known is None]
    sizes = [transcripts[number].session.bytes for number in missing]
    jobs = [partial(_read, transcripts[number], save) for number in missing]
    progress = reporter.progress(f"reading the edits of {plural(len(jobs), 'session')}", sum(sizes))
    with closing(progress), closing(run_jobs(jobs, parallel=sum(sizes) > _PARALLEL_BYTES)) as outcomes:
        for job, outcome in outcomes:
            if isinstance(outcome, str):
                reporter.warn(outcome)
            else:
                found[missing[job]] = outcome
            progress.advance(sizes[job])
    return [known or Fingerprints() for known in found]


def _path(transcript: Transcript) -> str:
    return fingerprints_path(transcript.store.cache_folder, transcript.summary.key)


def _cached(transcript: Transcript) -> Fingerprints | None:
    try:
        return _decode(read_checksummed(_path(transcript)) or b"")
    except DecodeError:
        return None


def _read(transcript: Transcript, save: bool) -> Fingerprints | str:
    """Or why it cannot be read."""
    found, session = Fingerprints(), transcript.session
    committing: dict[str | None, Committed] = {}
    time = seconds(session.created)
    try:
        for message in transcript.messages():
            time = seconds(message.time) if message.time else time
            if message.role == "tool" and not message.refused:
                found.written += _written(message, time)
                if message.command and shell.makes_commit(message.command):
                    subjects = [] if message.failed else list(map(checksum, shell.subjects_in(message.command)))
                    committing[message.call] = Committed(message.n, time, time, [], subjects)
                    found.committed.append(committing[message.call])
            elif message.role == "output" and (commit := committing.get(message.call)):
                commit.end = time if message.time else seconds(session.updated)
                for _, hash, subject in shell.commits_in(message.text):
                    commit.hashes.append(hash)
                    commit.subjects.append(checksum(subject))
    except UnreadableError as error:
        return str(error)
    if save:
        with suppress(OSError):  # which makes the next command slower, not wrong
            write_checksummed(_path(transcript), msgpack.encode(found))
    return found


def _written(call: Message, time: float) -> Iterator[Written]:
    for edit in call.edits:
        patch = parse_patch(edit.patch, edit.path)
        added, removed, context = (Counter(map(checksum, patch.side(mark))) for mark in "+- ")
        kept = context + (added & removed)
        yield Written(
            call.n, time, as_utf8(edit.path), _packed(added - removed), _packed(removed - added), _packed(kept)
        )
    command = "" if call.files else call.command or ""
    if lines := shell.lines_in(command):
        names, words = (_packed(map(checksum, find(command))) for find in (shell.names_in, shell.replaced_words))
        yield Written(call.n, time, "", _packed(map(checksum, lines)), context=names, words=words)
    if not call.failed and (lock_files := shell.lock_files(command)):
        yield Written(call.n, time, "", b"", context=_packed(map(checksum, lock_files)), is_generated=True)


def _packed(checksums: Iterable[int]) -> bytes:
    return array("I", dict.fromkeys(checksums)).tobytes()
