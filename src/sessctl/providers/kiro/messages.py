"""What the CLI writes alike in its files and in its database."""

from typing import Any

from sessctl.providers.model import Message, Role
from sessctl.providers.shared.calls import text_of
from sessctl.providers.shared.lookups import text_at
from sessctl.providers.shared.results import tool_result

_INTERRUPTED = "Tool uses were interrupted, waiting for the next user prompt"


def speaker_of(reply: object) -> Role:
    return "system" if reply == _INTERRUPTED else "assistant"


def result_of(parts: list[Any], status: object, call: str | None, time: str | None) -> list[Message]:
    exits = filter(None, (text_at(part, "exit_status") for part in parts))
    failed = status in ("error", "Error") or any(exit.rpartition(" ")[2] != "0" for exit in exits)
    return tool_result("\n".join(map(text_of, parts)), call, time, failed=failed)
