"""Requests that several files repeat, and that must count once.

Newer clients mark what a fork copied, and the reader sees that. Here are the copies that bear no mark.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from sessctl.providers.claude.reader import ClaudeReader
from sessctl.providers.claude.records import SKIMMING_DECODER, Body, Record, SkimmedBlock
from sessctl.providers.model import Facts, Link, Repeated, Slot, Source
from sessctl.providers.provider import MALFORMED, LinkInput
from sessctl.stores.files import StoreError, open_bytes
from sessctl.stores.jsonl import Lines


def replies_of_parent(path: str) -> frozenset[str]:
    """The client's side questions and compactions are subagents whose files repeat the conversation so far."""
    side_file = re.fullmatch(r"(.*)/subagents/agent-a[a-z_]+-[0-9a-f]+\.jsonl", path)
    return _replies_in(f"{side_file[1]}.jsonl") if side_file else frozenset()


def repeated_use(sessions: Sequence[LinkInput], earlier: Mapping[str, Link]) -> Iterator[tuple[str, Repeated]]:
    """Of sessions that open with a request of another, what each has in common with those before it.

    That takes reading their files again, but only once, as the start of a file does not change.
    """
    families = _families([session for session in sessions if "starts" in session.hints])
    for family in (family for family in families if len(family) > 1):
        members = sorted(family.values(), key=lambda session: (session.kind == "subagent", session.updated, session.id))
        ids = {member.id for member in members}
        known = {id: link.repeated for id in ids if (link := earlier.get(id)) and link.repeated}
        if len(known) == len(ids) - 1 and all(repeated.of in ids for repeated in known.values()):
            yield from known.items()
            continue
        replies: set[str] = set()
        for number, member in enumerate(members[1:]):
            replies |= _replies_in(members[number].source.path)
            yield member.id, Repeated(members[number].id, _use_of(member.source, replies))


def _families(sessions: list[LinkInput]) -> Iterable[dict[str, LinkInput]]:
    """A fork copies its parent from the start or from the last compaction, so it opens with one of its `starts`."""
    first = {session.id: session.hints["starts"].partition("\n")[0] for session in sessions}
    earlier = {later: first[s.id] for s in sessions for later in s.hints["starts"].split("\n")[1:]}
    families: dict[str, dict[str, LinkInput]] = defaultdict(dict)
    for session in sessions:
        request, parents = session.hints["starts"].partition("\n")[0], first.get(session.parent or "", "")
        if parents.partition(" ")[0] == request.partition(" ")[0]:  # a subagent's replay has new request ids
            request = parents
        seen = set()
        while request in earlier and request not in seen:  # back through forks of forks
            seen.add(request)
            request = earlier[request]
        families[request].setdefault(session.id, session)
    return families.values()


def _records(path: str) -> Iterator[Record[SkimmedBlock]]:
    with suppress(OSError, StoreError), open_bytes(path) as file:
        yield from Lines(file, SKIMMING_DECODER.decode)


def _replies_in(path: str) -> frozenset[str]:
    bodies = (record.message for record in _records(path))
    return frozenset(body.id for body in bodies if isinstance(body, Body) and body.id)


def _use_of(source: Source, replies: set[str]) -> list[tuple[Slot, list[int]]]:
    reader = ClaudeReader(source, Facts())
    reader.skim()
    for record in _records(source.path):
        if isinstance(record.message, Body) and record.message.id in replies:
            with suppress(*MALFORMED):
                reader.feed(record)  # type: ignore[arg-type]
            reader.out.clear()
    return list(reader.facts.use.items())
