"""The fields that are read from Codex's records. The parser skips all others unbuilt."""

from typing import Any, TypedDict

from msgspec import Raw, Struct, field

from sessctl.providers.shared.typed import Decoder


class Tokens(Struct, gc=False):
    input_tokens: int | None = None
    cached_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None
    output_tokens: int | None = None


class TokenInfo(Struct, gc=False):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens | None = None


class ThreadSettings(Struct, gc=False):
    service_tier: str | None = None


class Git(Struct, gc=False):
    branch: str | None = None
    commit_hash: str | None = None
    repository_url: str | None = None


class HistoryBase(Struct, gc=False):
    thread_id: str
    """Despite its name, a rollout's id: the last UUID in a file name."""
    end_ordinal_exclusive: int


class _SkimmedItem(TypedDict, total=False):
    type: Any
    content: Any
    text: Any
    summary_text: Any
    raw_content: Any


class _SkimmedPayload(Struct, gc=False):
    """The common fields come first, in the order of the files, in which the parser finds them soonest."""

    type: str = ""
    id: str | None = None
    name: str | None = None
    arguments: Raw = Raw(b"null")
    call_id: str | None = None
    output: Raw = Raw(b"null")
    info: TokenInfo | None = None
    role: str | None = None
    content: Raw = Raw(b"null")
    message: Any = None
    turn_id: str | None = None
    item: _SkimmedItem | None = None
    error: Any = None
    success: bool | None = None
    num_turns: int | None = None
    thread_name: str | None = None
    thread_settings: ThreadSettings | None = None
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
    images: list[Raw] | None = None
    local_images: list[Raw] | None = None
    goal: Any = None
    goal_turn: str | None = field(default=None, name="turnId")


class Payload(_SkimmedPayload):
    """The union of response items, events and headers, told apart by `type`.

    The fields of tool traffic take any value, so a record parses as it does in a skim.
    """

    item: dict[str, Any] | None = None  # type: ignore[assignment]
    arguments: Any = None
    input: Any = None
    output: Any = None
    content: Any = None
    summary: Any = None
    action: Any = None
    changes: Any = None
    invocation: Any = None
    result: Any = None
    status: Any = None


class Record(Struct, gc=False):
    timestamp: str | None = None
    ordinal: int | None = None
    """Present in paginated rollouts only."""
    type: str = ""
    payload: Payload | None = None


class _SkimmedRecord(Record):
    payload: _SkimmedPayload | None = None  # type: ignore[assignment]


SKIMMING_DECODER = Decoder(_SkimmedRecord)
DECODER = Decoder(Record)
decode_payload = Decoder(Payload).decode
