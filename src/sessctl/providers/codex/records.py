"""The fields that are read from Codex's records. The parser skips all others unbuilt."""

from functools import cache
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from sessctl.stores.documents import parse_json


class Tokens(Struct, gc=False):
    input_tokens: int | None = None
    cached_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None
    output_tokens: int | None = None


class TokenInfo(Struct, gc=False):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens | None = None


class Git(Struct, gc=False):
    branch: str | None = None


class HistoryBase(Struct, gc=False):
    thread_id: str
    """Despite its name, a rollout's id: the last UUID in a file name."""
    end_ordinal_exclusive: int


class Payload(Struct, gc=False):
    """The union of response items, events and headers, told apart by `type`."""

    type: str = ""
    id: str | None = None
    info: TokenInfo | None = None
    name: str | None = None
    role: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    output: Any = None
    content: Any = None
    summary: Any = None
    message: Any = None
    turn_id: str | None = None
    item: dict[str, Any] | None = None
    action: Any = None
    error: Any = None
    changes: Any = None
    success: bool | None = None
    invocation: Any = None
    result: Any = None
    num_turns: int | None = None
    thread_name: str | None = None
    cwd: str | None = None
    model: str | None = None
    timestamp: str | None = None
    source: Any = None
    git: Git | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    agent_path: str | None = None
    history_base: HistoryBase | None = None
    subagent_history_start_ordinal: int | None = None


class Record(Struct, gc=False):
    timestamp: str | None = None
    ordinal: int | None = None
    """Present in paginated rollouts only."""
    type: str = ""
    payload: Payload | None = None


class _SkimmedPayload(Payload):
    """Leaves the fields that hold most of the bytes unparsed."""

    output: Raw = Raw(b"null")
    result: Raw = Raw(b"null")
    arguments: Raw = Raw(b"null")
    input: Raw = Raw(b"null")
    content: Raw = Raw(b"null")
    summary: Raw = Raw(b"null")


class _SkimmedRecord(Record):
    payload: _SkimmedPayload | None = None


@cache
def skimming_decoder() -> Decoder[Any]:
    return Decoder(_SkimmedRecord)


def parse_bulk(item: Payload) -> None:
    """Fill in what skimming left unparsed."""
    for field in _SkimmedPayload.__annotations__:
        raw = bytes(getattr(item, field))
        setattr(item, field, None if raw == b"null" else parse_json(b'{"value":%s}' % raw)["value"])


DECODER = Decoder(Record)
decode_payload = Decoder(Payload).decode
