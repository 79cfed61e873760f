"""For each of the smaller agents, a session of one prompt, one call and its result. Each builder returns its id."""

import json
from typing import NamedTuple

from support.clients import Tables, pi_entry, pi_header
from support.published import (
    APP,
    ID,
    MS,
    amp_thread,
    document,
    execute,
    grok_update,
    kimi_event,
    kimi_message,
    lines,
    text,
)

FILE = "/work/app/a.py"
WRITE = {"file_path": FILE, "content": "x"}


class Exchange(NamedTuple):
    result: str = "ok"
    tool: str = "write"
    is_error: bool = False
    prompt: object = "go"
    """Text, or whatever the agent stores in its place."""
    fields: object = None
    """More fields of the record that holds the result."""
    prompt_fields: object = None
    """More fields of the record that holds the prompt."""


def _blocks(exchange, **result):
    result = {
        "type": "tool_result",
        "tool_use_id": "c",
        "content": exchange.result,
        "is_error": exchange.is_error,
    } | result
    return [
        {"role": "user", "content": exchange.prompt, **(exchange.prompt_fields or {})},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": exchange.tool, "input": WRITE}]},
        {"role": "user", "content": [result]},
    ]


def _function(exchange):
    return {"id": "c", "function": {"name": exchange.tool, "arguments": json.dumps(WRITE)}}


def amp(home, exchange):
    prompt, call, _ = _blocks(exchange)
    result = {"type": "tool_result", "toolUseID": "c", "run": exchange.fields or {"status": "done"}}
    amp_thread(home, [prompt, call, {"role": "user", "content": [result]}])
    return f"T-{ID}"


def antigravity(home, exchange):
    steps = [
        {"type": "USER_INPUT", "content": exchange.prompt},
        {"type": "PLANNER_RESPONSE", "tool_calls": [{"name": exchange.tool, "args": WRITE}]},
        {"type": "GENERIC", "source": "MODEL", "content": exchange.result},
    ]
    lines(home, f".gemini/antigravity-cli/brain/{ID}/.system_generated/logs/transcript.jsonl", steps)
    return ID


def auggie(home, exchange):
    use = {"tool_use_id": "c", "tool_name": exchange.tool, "input_json": json.dumps(WRITE)}
    result = {"tool_use_id": "c", "content": exchange.result, "is_error": exchange.is_error}
    history = [
        {"exchange": {"request_message": exchange.prompt, "response_nodes": [{"type": 5, "tool_use": use}]}},
        {"exchange": {"request_nodes": [{"tool_result_node": result}]}},
    ]
    document(home, f".augment/sessions/{ID}.json", {"chatHistory": history})
    return ID


def cline(home, exchange):
    content = json.dumps({"error": exchange.result}) if exchange.is_error else exchange.result
    messages = _blocks(exchange, name=exchange.tool, content=content)
    document(home, f".cline/data/sessions/{ID}/{ID}.messages.json", {"messages": messages})
    return ID


def codebuddy(home, exchange):
    call, status = {"callId": "c", "name": exchange.tool}, "incomplete" if exchange.is_error else "completed"
    records = [
        {"type": "message", "role": "user", "content": exchange.prompt},
        {"type": "function_call", "arguments": json.dumps(WRITE), **call},
        {
            "type": "function_call_result",
            "output": exchange.result,
            "status": status,
            **call,
            **(exchange.fields or {}),
        },
    ]
    lines(home, f".codebuddy/projects/app/{ID}.jsonl", records)
    return ID


def continue_dev(home, exchange):
    state = {"toolCallId": "c", "status": "canceled" if exchange.is_error else "done"}
    history = [
        {"message": {"role": "user", "content": exchange.prompt}},
        {
            "message": {"role": "assistant", "toolCalls": [_function(exchange)]},
            "toolCallStates": [state | {"output": [{"content": exchange.result}]}],
        },
    ]
    document(home, f".continue/sessions/{ID}.json", {"history": history})
    return ID


def crush(home, exchange):
    schema = """CREATE TABLE sessions (id, title, created_at, updated_at);
        CREATE TABLE messages (id, session_id, role, parts, created_at)"""
    tables = Tables(home.path / "data/crush.db", schema)
    document(home, ".local/share/crush/projects.json", {"projects": [{"path": "/", "data_dir": f"{home.path}/data"}]})
    tables.add("sessions", id=ID, title="One", created_at=MS, updated_at=MS)
    result = {"tool_call_id": "c", "name": exchange.tool, "content": exchange.result, "is_error": exchange.is_error}
    for role, kind, data in [
        ("user", "text", {"text": exchange.prompt}),
        ("assistant", "tool_call", {"id": "c", "name": exchange.tool, "input": json.dumps(WRITE)}),
        ("tool", "tool_result", result),
    ]:
        tables.add("messages", session_id=ID, role=role, parts=[{"type": kind, "data": data}], created_at=MS)
    return ID


def droid(home, exchange):
    messages = [{"type": "message", "message": message} for message in _blocks(exchange)]
    lines(home, f".factory/sessions/{ID}.jsonl", [{"type": "session_start"}, *messages])
    return ID


def gemini(home, exchange):
    result = [{"functionResponse": {"id": "c", "response": {"output": exchange.result}}}]
    call = {"id": "c", "name": exchange.tool, "args": WRITE, "status": "success", "result": result}
    messages = [{"id": "a", "type": "user", "content": exchange.prompt}, {"type": "gemini", "toolCalls": [call]}]
    document(home, ".gemini/tmp/app/chats/session-1.json", {"sessionId": ID, "messages": messages})
    return ID


def grok(home, exchange):
    chunks = exchange.prompt if isinstance(exchange.prompt, list) else [text(exchange.prompt)]
    result = {"status": "failed" if exchange.is_error else "completed", "content": [{"content": text(exchange.result)}]}
    updates = [
        *(grok_update("user_message_chunk", content=chunk) for chunk in chunks),
        grok_update("tool_call", toolCallId="c", title=exchange.tool, rawInput=WRITE),
        grok_update("tool_call_update", toolCallId="c", **result),
    ]
    lines(home, f".grok/sessions/app/{ID}/updates.jsonl", updates)
    return ID


def hermes(home, exchange):
    result = json.dumps(exchange.fields or {"error" if exchange.is_error else "output": exchange.result})
    messages = [
        {"role": "user", "content": exchange.prompt},
        {"role": "assistant", "tool_calls": [_function(exchange)]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]
    document(home, f".hermes/sessions/session_{ID}.json", {"messages": messages})
    return ID


def kimi(home, exchange):
    records = [
        kimi_message(exchange.prompt),
        kimi_event("tool.call", toolCallId="c", name=exchange.tool, args=WRITE),
        kimi_event("tool.result", toolCallId="c", result={"output": exchange.result, "isError": exchange.is_error}),
    ]
    lines(home, f".kimi-code/sessions/app/{ID}/agents/main/wire.jsonl", records)
    return ID


def kimi_cli(home, exchange):
    result = {"message": exchange.result, "is_error": exchange.is_error}
    events = [
        ("TurnBegin", {"user_input": exchange.prompt}),
        ("ToolCall", _function(exchange)),
        ("ToolResult", {"tool_call_id": "c", "return_value": result}),
    ]
    records = [{"message": {"type": kind, "payload": payload}} for kind, payload in events]
    lines(home, f".kimi/sessions/{'0' * 32}/{ID}/wire.jsonl", records)
    return ID


def kiro(home, exchange):
    status = "error" if exchange.is_error else "success"
    blocks = [
        ("Prompt", "text", exchange.prompt),
        ("AssistantMessage", "toolUse", {"toolUseId": "c", "name": exchange.tool, "input": WRITE}),
        ("ToolResults", "toolResult", {"toolUseId": "c", "content": [{"data": exchange.result}], "status": status}),
    ]
    records = [{"kind": kind, "data": {"content": [{"kind": block, "data": data}]}} for kind, block, data in blocks]
    lines(home, f".kiro/sessions/cli/{ID}.jsonl", records)
    return ID


def kiro_database(home, exchange):
    """The result is what was typed in place of approving the call."""
    result = {"tool_use_id": "c", "content": [{"Text": "Tool use was cancelled by the user"}], "status": "Error"}
    cancelled = {"CancelledToolUses": {"prompt": exchange.result, "tool_use_results": [result]}}
    reply = {"ToolUse": {"tool_uses": [{"id": "c", "name": exchange.tool, "args": WRITE}]}}
    history = [
        {"user": {"content": {"Prompt": {"prompt": exchange.prompt}}}, "assistant": reply},
        {"user": {"content": cancelled, "images": [{"format": "Png"}]}, "assistant": {}},
    ]
    path = home.path / ".local/share/kiro-cli/data.sqlite3"
    execute(path, "CREATE TABLE conversations_v2 (key, conversation_id, value, updated_at)")
    execute(path, "INSERT INTO conversations_v2 VALUES ('/', ?, ?, ?)", (ID, json.dumps({"history": history}), MS))
    return ID


def omp(home, exchange):
    call = {"type": "toolCall", "id": "c", "name": exchange.tool, "arguments": WRITE}
    entries = [
        pi_entry("a", None, 1, "user", exchange.prompt),
        pi_entry("b", "a", 2, "assistant", [call]),
        pi_entry("c", "b", 3, "toolResult", exchange.result, toolCallId="c", isError=exchange.is_error),
    ]
    lines(home, f".omp/agent/sessions/-app/2026-09-21T14-13-20-000Z_{ID}.jsonl", [pi_header(ID), *entries])
    return ID


def vibe(home, exchange):
    messages = [
        {"role": "user", "content": exchange.prompt, **(exchange.prompt_fields or {})},
        {"role": "assistant", "tool_calls": [_function(exchange)]},
        {"role": "tool", "tool_call_id": "c", "name": exchange.tool, "content": exchange.result},
    ]
    lines(home, f".vibe/logs/session/session_20260528_202640_{ID[:8]}/messages.jsonl", messages)
    return ID[:8]


def vscode(home, exchange):
    metadata = {
        "toolCallRounds": [{"toolCalls": [{"id": "c", "name": exchange.tool, "arguments": json.dumps(WRITE)}]}],
        "toolCallResults": {"c": {"content": [{"value": exchange.result}]}},
    }
    request = {"message": {"text": exchange.prompt}, **(exchange.fields or {"result": {"metadata": metadata}})}
    document(home, f"{APP}/Code/User/globalStorage/emptyWindowChatSessions/{ID}.json", {"requests": [request]})
    return ID
