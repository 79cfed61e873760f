"""Asking the sieve which messages may hold a term, and reading just those."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache

from sessctl.base.roles import ROLES
from sessctl.index.records import Records
from sessctl.index.sieve.grams import ROLES_OF, bits_of, scope_of
from sessctl.index.sieve.shard import PLACE, Shard
from sessctl.index.storage import SHARDS, shard_of
from sessctl.index.summary import Summary
from sessctl.index.transcript import Transcript
from sessctl.providers.model import Message
from sessctl.providers.provider import MALFORMED

Block = tuple[int, int, int]
"""The scope, and the numbers of the first and last message."""
Found = dict[str, set[Block]]
"""By key, the blocks that may hold a term."""


class Sieve:
    def __init__(self, cache_folder: str, *, all_roles: bool, enabled: bool) -> None:
        """Without `all_roles`, it may be asked only about the roles that are searched by default."""
        self._shards = [Shard(cache_folder, n, all_roles=all_roles) for n in range(SHARDS)] if enabled else []
        self.keys = {key for shard in self._shards for key in shard.keys}

    def covers(self, summary: Summary) -> bool:
        return bool(self._shards) and self._shards[shard_of(summary.key)].covers(summary)

    def lookup(self, needles: list[bytes], roles: frozenset[str]) -> Found:
        """The blocks that may hold at least one of the needles."""
        scopes, bits = set(map(scope_of, roles)), cache(bits_of)
        found = defaultdict(set)
        for shard in self._shards:
            for region in shard.directory.regions:
                for needle in needles if region.scope in scopes else ():
                    for slot, first, last in shard.blocks_with(region, bits(needle, region.scope, region.width)):
                        found[shard.keys[slot]].add((region.scope, first, last))
        return found

    def messages(self, transcript: Transcript, found: list[Found], roles: frozenset[str]) -> Iterator[Message]:
        """In order, the messages of these roles that lie in the blocks found, or that the sieve does not cover."""
        summary = transcript.summary
        done, from_checkpoint = 0, False  # `done` is the number of the last message that has been dealt with
        if entry := self._entry(summary, found):
            key, table, blocks = entry
            # A large file that has grown since is covered as far as its checkpoint.
            covered = 1 << 62 if key == summary.key else transcript.detail.checkpoint_count
            try:
                for message in _replay(transcript, table, blocks, roles):
                    if message.n > covered:
                        break
                    done = message.n
                    yield message
            except (OSError, *MALFORMED):
                pass  # the records cannot be decoded alone, or have changed, so the rest is read from the start
            else:
                if key == summary.key:
                    return
                done, from_checkpoint = covered, True
        for message in transcript.messages(from_checkpoint=from_checkpoint):
            if message.n > done and message.role in roles:
                yield message

    def likely_messages(
        self, transcript: Transcript, found: list[Found], roles: frozenset[str], needles: list[bytes]
    ) -> Iterator[Message]:
        """Some of `messages`, found quickly: those whose records hold a needle before they are decoded.

        They can prove a match but not rule one out, since JSON may spell the same text in other ways.
        """
        key, table, blocks = self._entry(transcript.summary, found) or ("", None, [])
        if key == transcript.summary.key:
            with suppress(OSError, *MALFORMED):
                yield from _replay(transcript, table, blocks, roles, needles)

    def _entry(self, summary: Summary, found: list[Found]) -> tuple[str, bytes | None, list[Block]] | None:
        """If the sieve covers the session: the key that it had then, its table of messages, and its blocks found."""
        shard = self._shards[shard_of(summary.key)] if self._shards else None
        if shard is None or (slot := shard.slot_of(summary)) is None:
            return None
        key = shard.keys[slot]
        blocks = [block for blocks in found for block in blocks.get(key, ())]
        return key, shard.table(slot) if blocks else None, blocks


def _replay(
    transcript: Transcript,
    table: bytes | None,
    blocks: list[Block],
    roles: frozenset[str],
    needles: list[bytes] | None = None,
) -> Iterator[Message]:
    """Decode the records of the blocks, or only those that hold one of the needles.

    Raises LookupError unless each gives the message that it gave before.
    """
    if not blocks:
        return
    if not table:
        raise LookupError
    with closing(Records(transcript)) as records:
        last_record, first = -1, 0
        decoded: list[Message] = []
        for n, record, role, length, text_length in _places(table, blocks, roles):
            if record != last_record:
                lines = records.lines_at(record & 0xFFF, record >> 12, length)
                if needles and not any(map(lines.lower().__contains__, needles)):
                    continue
                last_record, first, decoded = record, n, records.messages_in(lines)
                # One record can give several messages, so find the number of its first.
                while first > 1 and PLACE.unpack_from(table, (first - 2) * PLACE.size)[0] >> 4 == record:
                    first -= 1
            message = decoded[n - first]
            if message.role != role or len(message.text) != text_length:
                raise LookupError
            message.n = n
            yield message


def _places(table: bytes, blocks: list[Block], roles: frozenset[str]) -> Iterator[tuple[int, int, str, int, int]]:
    """For each message of the blocks: its number, record, role, the record's length and the text's.

    They come in order and each once, though blocks overlap.
    """

    def in_scope(scope: int) -> Iterator[tuple[int, int, str, int, int]]:
        wanted, done = ROLES_OF[scope] & roles, 0
        for _, first, last in sorted(block for block in blocks if block[0] == scope):
            for n in range(max(first, done + 1), last + 1):
                where, length, text_length = PLACE.unpack_from(table, (n - 1) * PLACE.size)
                if (role := ROLES[where & 15]) in wanted:
                    yield n, where >> 4, role, length, text_length
            done = max(done, last)

    by_scope = list(map(in_scope, {block[0] for block in blocks}))
    return heapq.merge(*by_scope) if by_scope[1:] else by_scope[0]
