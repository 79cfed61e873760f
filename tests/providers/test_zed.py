import json

import pytest
from support.clients import APP, ONE, TWO, Tables, commands, iso, report, use

from sessctl.stores.compression import zstd

SCHEMA = "CREATE TABLE threads (id, summary, updated_at, data_type, data, parent_id, folder_paths, created_at)"
NAME = APP.rpartition("/")[2]


@pytest.fixture
def store(home):
    return Tables(home.path / ".local/share/zed/threads/threads.db", SCHEMA)


def add(store, *messages, id=ONE, data=None, **thread):
    data = data or zstd.compress(json.dumps({"messages": messages, **thread}).encode())
    times = {"created_at": iso(0), "updated_at": iso(60)}
    store.add("threads", id=id, summary="Cart", data_type="zstd", data=data, folder_paths=f"{APP}\n/srv/lib", **times)


def prompt(*content):
    return {"User": {"id": "u", "content": content}}


def call(name, input, text, **result):
    use = {"ToolUse": {"id": name, "name": name, "input": input}}
    return {
        "Agent": {"content": [use], "tool_results": {name: {"tool_use_id": name, "content": {"Text": text}, **result}}}
    }


def test_a_thread(home, store):
    mention = {"Mention": {"uri": {"File": {"abs_path": "/srv/a.py"}}, "content": "print()"}}
    reply = {"Agent": {"content": [{"Thinking": {"text": "hm"}}, {"Text": "Done."}], "tool_results": {}}}
    usage = {"u": {"input_tokens": 70, "output_tokens": 5, "cache_read_input_tokens": 30}}
    messages = prompt({"Text": "fix "}, mention), "Resume", reply, {"Compaction": {"Summary": "So far."}}
    add(store, *messages, model={"model": "gpt-4o"}, cumulative_token_usage={}, request_token_usage=usage)
    session = home.session(ONE)
    assert (session["title"], session["cwd"], session["tokens"]) == ("Cart", APP, use(70, 5, 30))
    assert (session["created"], session["updated"]) == (iso(0)[:19] + "Z", iso(60)[:19] + "Z")
    said = [m["text"] for m in home.messages(ONE, "--in", "user,assistant,thinking,system")]
    assert said == ["print()", "fix @/srv/a.py", "hm", "Done.", "So far."]
    assert f"zed {APP}" in home.run("resume", ONE, status=None).stderr


def test_calls_and_paths_in_several_folders(home, store):
    add(
        store,
        prompt({"Text": "go"}),
        call("terminal", {"command": "make", "cd": NAME}, 'Command "make" failed with exit code 2.'),
        call("edit_file", {"path": "lib/a.py", "mode": "edit"}, "Edited", output={"diff": "@@ -4 +4 @@\n-a\n+b\n"}),
        call("write_file", {"path": f"{NAME}/b.py", "content": "x\n"}, "Edited"),
        call("delete_path", {"path": "lib/c.py"}, "Permission to run tool denied by user", is_error=True),
    )
    assert commands(home, ONE) == [("make", True)]
    _, edited, written, refused = home.messages(ONE, "--in", "tool")
    assert edited["edits"] == [
        {"path": "/srv/lib/a.py", "patch": "--- /srv/lib/a.py\n+++ /srv/lib/a.py\n@@ -4 +4 @@\n-a\n+b\n"}
    ]
    assert (written["edits"][0]["path"], refused["refused"]) == (f"{APP}/b.py", True)


def test_the_first_generation(home, store):
    reply = {
        "role": "assistant",
        "segments": [{"type": "text", "text": "Building."}],
        "tool_uses": [{"id": "c", "name": "terminal", "input": {"command": "make"}}],
        "tool_results": [{"tool_use_id": "c", "is_error": False, "content": "built"}],
    }
    thread = {
        "messages": [{"role": "user", "segments": [{"type": "text", "text": "go"}]}, reply],
        "initial_project_snapshot": {"worktree_snapshots": [{"worktree_path": APP}]},
        "cumulative_token_usage": {"input_tokens": 9},
        "request_token_usage": [{"input_tokens": 4}],
    }
    store.add("threads", id=ONE, summary="New Thread", updated_at=iso(0), data_type="json", data=thread)
    session = home.session(ONE)
    assert (session["title"], session["cwd"], session["tokens"]) == ("go", APP, use(9, 0))
    assert (commands(home, ONE), home.texts(ONE, "output")) == ([("make", False)], ["built"])


@pytest.mark.parametrize(
    "data", [b"no zstd", zstd.compress(b"{}" * 99)[:-3], zstd.compress(b"{"), zstd.compress(b"[]"), 7]
)
def test_a_damaged_thread_costs_only_itself(home, store, data):
    add(store, prompt({"Text": "go"}))
    add(store, id=TWO, data=data)
    assert home.texts(ONE, "user") == ["go"]
    assert ["unexpected content" in fault["reason"] for fault in report(home, "zed")["unreadable"]] == [False]


def test_a_command_that_may_not_leave_the_sandbox_was_refused(home, store):
    add(store, prompt({"Text": "go"}), call("terminal", {"command": "make"}, "Command cancelled: user denied it"))
    assert [message["refused"] for message in home.messages(ONE, "--in", "tool")] == [True]
