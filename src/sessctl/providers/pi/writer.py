"""A conversation for Pi, which forks a session file from any path into its own store."""

from collections.abc import Iterator
from uuid import uuid4

from sessctl.providers.writer import Client, Conversation, Turn, json_lines

_NOTHING = {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0}
_NO_REQUEST = {
    "api": "imported",
    "provider": "imported",
    "model": "imported",  # which Pi does not know, so it goes on with the person's default
    "stopReason": "stop",
    "usage": _NOTHING | {"totalTokens": 0, "cost": _NOTHING | {"total": 0}},
}


def write(conversation: Conversation, client: Client) -> list[str]:
    began = conversation.turns[0].timestamp
    records = [{"type": "session", "version": 3, "id": str(uuid4()), "timestamp": began, "cwd": conversation.cwd}]
    parent = None
    for number, (turn, entry) in enumerate(_entries(conversation), 1):
        id = f"{number:08x}"
        records.append(entry | {"id": id, "parentId": parent, "timestamp": turn.timestamp})
        parent = id
    return ["--fork", client.import_file("session.jsonl", json_lines(records))]


def _entries(conversation: Conversation) -> Iterator[tuple[Turn, dict[str, object]]]:
    for turn in conversation.turns:
        for role, text, more in ("user", turn.prompt, {}), ("assistant", turn.reply, _NO_REQUEST):
            message = {"role": role, "content": [{"type": "text", "text": text}], "timestamp": turn.milliseconds}
            yield turn, {"type": "message", "message": message | more}
    yield conversation.turns[-1], {"type": "session_info", "name": conversation.title}
