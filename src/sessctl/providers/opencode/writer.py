"""A conversation for OpenCode, whose import command takes one document: of one shape in version 1, another in 2."""

import re
import secrets

from sessctl.providers.writer import Client, Conversation, RefusedImportError, Turn, json_lines
from sessctl.stores.jsonl import Json

_MODEL = "imported"
_NO_USE = {"cost": 0, "tokens": {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}}


def write(conversation: Conversation, client: Client) -> list[str]:
    first, last = conversation.turns[0], conversation.turns[-1]
    id = _id("ses", ~(first.milliseconds << 12))  # sessions sort newest first
    info = {"id": id, "projectID": "global", "title": conversation.title}
    times = {"time": {"created": first.milliseconds, "updated": last.milliseconds}}
    if re.search(r"(?m)^\D*[01]\.\d+\.\d", client.run("--version")):
        command, document = ["import"], _first_generation(info | times, conversation)
    else:
        command, document = ["session", "import"], _second_generation(info | times, conversation)
    said = client.run(*command, client.import_file("session.json", json_lines([document])))
    if id not in said:  # asked for a session that it lacks, it would open an empty one without a word
        raise RefusedImportError(said.strip() or "it named no new session")
    return ["--session", id]


def _id(prefix: str, order: int) -> str:
    return f"{prefix}_{order % (1 << 48):012x}{secrets.token_hex(7)}"


def _message_ids(turn: Turn) -> tuple[str, str]:
    """Messages are sorted by their ids."""
    return _id("msg", turn.milliseconds << 12), _id("msg", (turn.milliseconds << 12) + 1)


def _second_generation(info: Json, conversation: Conversation) -> Json:
    messages: list[Json] = []
    for turn in conversation.turns:
        (prompt, reply), time = _message_ids(turn), turn.milliseconds
        messages.append({"id": prompt, "type": "user", "time": {"created": time}, "text": turn.prompt})
        messages.append({
            "id": reply, "type": "assistant", "time": {"created": time, "completed": time}, "agent": "build",
            "model": {"id": _MODEL, "providerID": _MODEL}, "content": [{"type": "text", "text": turn.reply}],
        })  # fmt: skip
    return {"info": info | _NO_USE | {"location": {"directory": conversation.cwd}}, "messages": messages}


def _first_generation(info: Json, conversation: Conversation) -> Json:
    messages: list[Json] = []
    session, model = {"sessionID": info["id"]}, {"providerID": _MODEL, "modelID": _MODEL}
    for turn in conversation.turns:
        (prompt, reply), time = _message_ids(turn), turn.milliseconds
        asked: Json = {"id": prompt, "role": "user", "time": {"created": time}, "model": model}
        answered: Json = {
            "id": reply, "role": "assistant", "time": {"created": time, "completed": time}, "parentID": prompt,
            "mode": "build", "path": {"cwd": conversation.cwd, "root": conversation.cwd}, "finish": "stop",
            **model, **_NO_USE,
        }  # fmt: skip
        for message, text in (asked, turn.prompt), (answered, turn.reply):
            part = {"id": _id("prt", time << 12), "messageID": message["id"], "type": "text", "text": text}
            messages.append({"info": message | session | {"agent": "build"}, "parts": [part | session]})
    return {"info": info | {"slug": _MODEL, "directory": conversation.cwd, "version": "1.0.0"}, "messages": messages}
