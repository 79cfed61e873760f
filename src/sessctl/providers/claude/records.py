"""The fields that are read from Claude Code's records. The parser skips all others unbuilt.

The common ones stand in the order of the files, in which the parser finds them soonest.
"""

from typing import Any, Generic, TypeVar

from msgspec import Raw, Struct, field

from sessctl.providers.shared.typed import Decoder


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: int | None = None


class Usage(Struct, gc=False):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation: CacheWrites | None = None
    iterations: "tuple[Iteration, ...] | None" = None
    """The steps of the request. The totals leave out those that are no `message`, such as an advisor's."""
    speed: str | None = None


class Iteration(Usage):
    type: str = "message"
    model: str | None = None


class SkimmedBlock(Struct, gc=False):
    tool_use_id: str | None = None
    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Raw = Raw(b"null")
    content: Raw = Raw(b"null")
    is_error: bool | None = None


class Block(SkimmedBlock):
    """With the fields that hold most of the bytes. They take any value, so a record parses as it does in a skim."""

    thinking: Any = None
    input: Any = None
    source: Raw = Raw(b"null")
    """An image, which is decoded only for a page that shows it."""
    content: Any = None


B = TypeVar("B", bound=SkimmedBlock)


class Body(Struct, Generic[B], gc=False):
    model: str | None = None
    id: str | None = None
    content: str | list[B] | None = None
    usage: Usage | None = None


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: Any = None
    command_mode: str | None = None
    origin: Origin | None = None


class Fork(Struct, rename="camel", gc=False):
    session_id: str | None = None


class Worktree(Struct, rename="camel", gc=False):
    original_cwd: str = ""
    worktree_path: str = ""


class Progress(Struct, rename="camel", gc=False):
    agent_id: str | None = None
    message: Raw = Raw(b"{}")
    """A copy of one of that subagent's records."""


class Record(Struct, Generic[B], rename="camel", gc=False):
    parent_uuid: str | None = ""
    """Empty if the field is absent; None at the root of a conversation."""
    is_sidechain: bool | None = None
    message: Body[B] | str | None = None
    attachment: Attachment | None = None
    request_id: str | None = None
    type: str = ""
    uuid: str | None = None
    timestamp: str | None = None
    tool_use_result: Raw = Raw(b"{}")
    entrypoint: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    version: str | int | None = None
    git_branch: str | None = None
    subtype: str | None = None
    content: Any = None
    operation: str | None = None
    origin: Origin | str | None = None
    prompt_source: str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    tool_denial_kind: str | None = None
    logical_parent_uuid: str | None = None
    request_session_id: str | None = None
    forked_from: Fork | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: str | None = None
    leaf_uuid: str | None = None
    relocated_cwd: str | None = None
    team_name: str | None = None
    pr_number: int | None = None
    worktree_session: Worktree | None = None
    data: Progress | None = None
    parent_call: str | None = field(name="parentToolUseID", default=None)


DECODER = Decoder(Record[Block])
SKIMMING_DECODER = Decoder(Record[SkimmedBlock])
