import json

import pytest
from support.published import APP, MS, calls, document, text, timeline, tokens

EXTENSIONS = f"{APP}/Code/User/globalStorage"


def test_the_cli(home):
    id, cwd = "1780000000000_ab1cd", str(home.folder("app"))
    folder = f".cline/data/sessions/{id}"
    run = {"type": "tool_use", "id": "c", "name": "run_commands", "input": {"commands": ["make"]}}
    result = {"type": "tool_result", "tool_use_id": "c", "content": [{"result": "no rule", "success": False}]}
    messages = [
        {"role": "user", "ts": MS, "content": [text('<user_input mode="act">build</user_input>')]},
        {
            "role": "assistant",
            "content": [run],
            "metrics": {"inputTokens": 50, "outputTokens": 2, "cacheReadTokens": 40},
        },
        {"role": "user", "content": [result]},
    ]
    document(home, f"{folder}/{id}.json", {"cwd": cwd, "metadata": {"title": "Build"}})
    document(home, f"{folder}/{id}.messages.json", {"messages": messages})
    document(home, f"{folder}/scout.messages.json", {"messages": [{"role": "user", "content": "find walruses"}]})
    [session] = home.json("ls")
    assert (session["title"], tokens(session), home.texts(id, "user")) == ("Build", (10, 2, 40, 0), ["build"])
    assert calls(home, id) == [("make", True)]
    assert home.found("--all", "no rule", "walruses") == [id]
    home.install_agent("cline")
    assert home.out("resume", id).splitlines() == [cwd, "--id", id]


def test_a_task_is_read_as_its_panel_showed_it(home):
    id, extension = str(MS), f"{EXTENSIONS}/saoudrizwan.claude-dev"
    shown = [
        {"say": "text", "text": "add a test"},
        {"say": "api_req_started", "text": json.dumps({"tokensIn": 90, "tokensOut": 5, "cacheReads": 30})},
        {"ask": "tool", "text": json.dumps({"tool": "newFileCreated", "path": "test.py"})},
        {"ask": "command", "text": "pytestREQ_APP"},
        {"say": "command_output", "text": "1 passed"},
        {"ask": "followup", "text": json.dumps({"question": "More?"})},
        {"say": "user_feedback", "text": "no"},
        {"say": "completion_result", "text": "Added."},
    ]
    document(home, f"{extension}/tasks/{id}/ui_messages.json", [entry | {"ts": MS} for entry in shown])
    document(home, f"{extension}/tasks/{id}/api_conversation_history.json", [])
    document(home, f"{extension}/state/taskHistory.json", [{"id": id, "cwdOnTaskInitialization": "/work/app"}])
    assert (home.texts(id, "user"), home.texts(id, "assistant")) == (["add a test", "no"], ["More?", "Added."])
    assert calls(home, id) == [(["/work/app/test.py"], False), ("pytest", False)]
    assert tokens(home.session(id)) == (90, 5, 30, 0)
    assert "only in its panel" in home.run("resume", id, status=2).stderr


def test_a_task_without_the_record_of_its_panel(home):
    task = f"{EXTENSIONS}/rooveterinaryinc.roo-cline/tasks/task0001"
    prompt = [text("<task>\nrename it\n</task>"), text("<environment_details/>")]
    sent = [{"role": "user", "content": prompt}, {"role": "assistant", "content": "Renamed."}]
    document(home, f"{task}/api_conversation_history.json", sent)
    document(home, f"{task}/history_item.json", {"workspace": "/work/app", "ts": MS})
    assert timeline(home, "task0001") == [
        ("system", "<environment_details/>"),
        ("user", "rename it"),
        ("assistant", "Renamed."),
    ]
    assert [(s["cwd"], s["updated"]) for s in home.json("ls")] == [("/work/app", "2026-05-28T20:26:40Z")]


@pytest.mark.parametrize("extension", ["saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline"])
def test_a_refusal_in_the_panel_is_known_from_the_next_request(home, extension):
    task, is_cline = f"{EXTENSIONS}/{extension}/tasks/task0001", extension.startswith("saoudrizwan")
    request = {"request": "[write_to_file for 'b.py'] Result:\nThe user denied this operation."} if is_cline else {}
    shown = [
        {"say": "text", "text": "go"},
        *({"ask": "tool", "text": json.dumps({"tool": "newFileCreated", "path": path})} for path in ("/a.py", "/b.py")),
        {"say": "user_feedback", "text": "not that one"},
        {"say": "api_req_started", "text": json.dumps(request)},
    ]
    result = {"type": "tool_result", "content": '{"status":"denied","feedback":"not that one"}'}
    sent = [] if is_cline else [{"role": "user", "ts": MS + 9, "content": [result]}]
    document(home, f"{task}/ui_messages.json", [entry | {"ts": MS + number} for number, entry in enumerate(shown)])
    document(home, f"{task}/api_conversation_history.json", sent)
    _, made, refused, reason = home.messages("task0001", "--in", "user,tool")
    assert (made["files"], refused["files"], refused["refused"]) == (["/a.py"], [], True)
    assert (reason["text"], reason["call"]) == ("not that one", refused["call"])
