import json
import os
import re
import sqlite3
from contextlib import closing

import pytest
from support.published import (
    ID,
    MS,
    OTHER_ID,
    EditorState,
    calls,
    cursor_chat,
    cursor_line,
    cursor_transcript,
    document,
    execute,
    report,
    text,
    timeline,
    tokens,
)
from support.transcripts import Claude


def asked(words, **fields):
    return {"type": 1, "text": words} | fields


def answered(words, **fields):
    return {"type": 2, "text": words} | fields


def used(name, arguments, result, **fields):
    tool = {"name": name, "toolCallId": name, "rawArgs": json.dumps(arguments), "result": json.dumps(result)}
    return {"type": 2, "toolFormerData": tool | fields}


def query(words, before=""):
    return text(f"{before}<user_query>\n{words}\n</user_query>")


def test_a_transcript_keeps_typed_text_apart(home):
    stamp = "<timestamp>Tuesday, Jul 21, 2026, 6:56 PM (UTC+5:30)</timestamp>\n"
    write = {"type": "tool_use", "name": "Write", "input": {"path": "/work/my_app/src/a.py"}}
    records = [
        cursor_line("user", text("<user_info>OS: linux</user_info>")),
        cursor_line("user", query("what does </user_query> do? 请解释", stamp)),
        cursor_line("assistant", text("It closes.\n\n[REDACTED]"), text("[REDACTED]"), write),
        {"type": "turn_ended", "status": "success"},
        cursor_line("user", query("<subagent_notification>done</subagent_notification>")),
    ]
    cursor_transcript(home, ID, records, slug="work-my-app")
    assert home.texts(ID, "user") == ["what does </user_query> do? 请解释"]
    assert home.texts(ID, "assistant") == ["It closes."]
    assert calls(home, ID) == [(["/work/my_app/src/a.py"], False)]
    session = home.session(ID)
    assert (session["cwd"], session["created"], session["resume"]) == ("/work/my_app", "2026-07-21T13:26:00Z", None)
    assert home.found("请解释") == [ID]


@pytest.mark.parametrize(("later", "updated"), [(600, "20:36:40"), (10**6, "20:26:00")])
def test_a_transcript_ends_when_it_was_written_unless_that_was_long_after(home, later, updated):
    stamp = "<timestamp>Thursday, May 28, 2026, 8:26 PM (UTC)</timestamp>"
    os.utime(cursor_transcript(home, ID, [cursor_line("user", query("hi", stamp))]), (MS / 1000 + later,) * 2)
    assert home.session(ID)["updated"] == f"2026-05-28T{updated}Z"


def test_a_slug_names_a_folder_only_if_one_fits(home):
    folder = home.folder("code/my.app")
    slug = re.sub("[^A-Za-z0-9]", "-", str(folder))[1:]
    cursor_transcript(home, ID, [cursor_line("user", query("hi"))], slug=slug)
    cursor_transcript(home, OTHER_ID, [cursor_line("user", query("hi"))], slug=slug + "-gone")
    assert (home.session(ID)["cwd"], home.session(OTHER_ID)["cwd"]) == (str(folder), None)
    home.folder("code/my/app")
    home.run("scan", "--full")
    assert home.session(ID)["cwd"] is None


def test_a_first_command_finds_the_folder_that_an_older_session_names(home):
    write = {"type": "tool_use", "name": "Write", "input": {"path": "/work/my_app/a.py"}}
    records = [cursor_line("user", query("earlier")), cursor_line("assistant", write)]
    os.utime(cursor_transcript(home, OTHER_ID, records, slug="work-my-app"), (1e9, 1e9))
    large = Claude(home).turn("fills the first reading").note("padding", text="x" * (25 << 20))
    os.utime(large.path, (MS / 1000,) * 2)
    cursor_transcript(home, ID, [cursor_line("user", query("hi"))], slug="work-my-app")
    assert home.out("cd", "--path", "@last") == "/work/my_app\n"


def test_a_very_deep_path_still_names_the_folder(home):
    """Quadratic work on it would run into the harness's time-out."""
    write = {"type": "tool_use", "name": "Write", "input": {"path": "/work/my_app" + "/a" * 60_000}}
    cursor_transcript(home, ID, [cursor_line("user", query("hi")), cursor_line("assistant", write)], slug="work-my-app")
    assert home.session(ID)["cwd"] == "/work/my_app"


def test_text_transcripts_and_subagents(home):
    body = "user:\n<user_query>\nlist it\n</user_query>\n\nassistant:\n[Thinking] easy\n"
    body += "[Tool call] Shell\n  command: ls -l\n[Tool result]\n  a.txt\nOne file.\n"
    home.write(f".cursor/projects/w/agent-transcripts/{ID}.txt", body)
    document(home, ".cursor/projects/w/.workspace-trusted", {"workspacePath": "/w"})
    cursor_transcript(home, OTHER_ID, [cursor_line("user", query("count the walruses"))], slug="w", parent=ID)
    assert timeline(home, ID) == [
        ("user", "list it"),
        ("thinking", "easy"),
        ("tool", "ls -l"),
        ("output", "a.txt"),
        ("assistant", "One file."),
    ]
    assert home.ids() == home.found("walruses") == [ID]
    assert home.session(ID)["cwd"] == "/w"


def test_a_cli_chat_follows_its_root_and_resumes(home):
    cwd = str(home.folder("app"))
    again = {"role": "user", "content": [query("again")]}
    call = {"type": "tool-call", "toolCallId": "c", "toolName": "Shell", "args": {"command": "make"}}
    messages = [
        {"role": "system", "content": "be good"},
        again,
        {"role": "assistant", "content": [call], "providerOptions": {"cursor": {"modelName": "m1"}}},
        {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "c", "result": "built"}]},
        again,
    ]
    cursor_chat(
        home,
        ID,
        cwd,
        messages,
        [{"role": "user", "content": "taken back"}],
        summarised=3,
        blobEncryptionKey="hush-hush",
    )
    cursor_transcript(home, ID, [cursor_line("user", query("again"))])
    before = home.contents(".cursor")
    assert timeline(home, ID) == [("user", "again"), ("tool", "make"), ("output", "built"), ("user", "again")]
    assert [(s["title"], s["model"], s["cwd"]) for s in home.json("ls")] == [("again", "m1", cwd)]
    home.install_agent("cursor-agent")
    assert home.out("resume", ID).splitlines() == [cwd, "--resume", ID]
    raw = home.out("show", "--raw", ID)
    assert list(map(json.loads, raw.splitlines())) == messages
    assert not any(b"hush-hush" in content for content in home.contents(".cache").values())
    assert home.contents(".cursor") == before


def test_the_transcript_stands_in_for_a_database_without_messages(home):
    cursor_chat(home, ID, "/work/app", []).write_bytes(b"no database" * 100)
    EditorState(home, "Cursor").composer(OTHER_ID, [], name="Named in the editor")
    for id in ID, OTHER_ID:
        cursor_transcript(home, id, [cursor_line("user", query("from the transcript"))])
        assert home.texts(id, "user") == ["from the transcript"]
    assert sorted(s["title"] for s in home.json("ls", "--hidden")) == ["Named in the editor", "from the transcript"]


def test_an_editor_chat(home):
    state = EditorState(home, "Cursor").item("cursorAuth/accessToken", "hush-hush")
    bubbles = [
        asked("fix it", createdAt="2026-05-28T20:00:00Z"),
        answered("", thinking={"text": "hmm"}),
        used("run_terminal_cmd", {"command": "make"}, {"output": "no rule", "exitCodeV2": 2}),
        used("search_replace", {"file_path": "a.py"}, {}),
        b"{broken",
        answered("Fixed.", tokenCount={"inputTokens": 30, "outputTokens": 4}, modelInfo={"modelName": "m2"}),
    ]
    workspace = {"uri": {"fsPath": "/work/app"}}
    state.composer(ID, bubbles, name="Repair", workspaceIdentifier=workspace, blobEncryptionKey="hush-hush")
    state.composer("empty", []).put("composerData:null", None)
    cursor_transcript(home, ID, [cursor_line("user", query("fix it"))])
    [session] = home.json("ls", "--hidden")
    assert (session["title"], session["cwd"], session["model"], tokens(session)) == (
        "Repair",
        "/work/app",
        "m2",
        (30, 4, 0, 0),
    )
    assert calls(home, ID) == [("make", True), (["/work/app/a.py"], False)]
    assert home.found("--all", "no rule") == [ID]
    assert "cursor /work/app" in home.run("resume", ID, status=2).stderr
    raw = home.out("show", "--raw", ID)
    assert "Fixed." in raw
    assert "hush-hush" not in raw


@pytest.mark.parametrize("place", ["table", "item", "workspace", "request"])
def test_each_generation_of_the_editor_names_the_folder(home, place):
    state = EditorState(home, "Cursor").composer(ID, [], conversation=[asked("hi")])
    workspace = EditorState(home, "Cursor", "abc", "file:///work/%E9%A1%B9%E7%9B%AE")
    header = {"composerId": ID, "workspaceIdentifier": {"id": "abc"}}
    if place == "table":
        execute(state.path, "CREATE TABLE composerHeaders (composerId, isArchived, isSubagent, value)")
        execute(state.path, "INSERT INTO composerHeaders VALUES (?, 0, 0, ?)", (ID, json.dumps(header)))
    elif place == "item":
        state.item("composer.composerHeaders", {"allComposers": [header]})
    elif place == "workspace":
        workspace.item("composer.composerData", {"allComposers": [{"composerId": ID}]})
    else:
        layout = {"listDirV2Result": {"directoryTreeRoot": {"absPath": "/work/项目"}}}
        state.put(f"messageRequestContext:{ID}:x", {"projectLayouts": [json.dumps(layout)]})
    assert home.session(ID)["cwd"] == "/work/项目"


def test_a_change_rereads_one_chat(home):
    state = EditorState(home, "Cursor").composer(OTHER_ID, [asked("other")]).composer(ID, [asked("hi")], name="One")
    assert report(home, "cursor")["changed"] == 2
    state.item("workbench.layout", 1)
    assert report(home, "cursor")["changed"] == 0
    state.composer(ID, [asked("hi")], name="Two")
    assert (report(home, "cursor")["changed"], home.session(ID)["title"]) == (1, "Two")
    state.composer(ID, [asked("hi"), answered("Hel")])
    assert report(home, "cursor")["changed"] == 1
    state.put(f"bubbleId:{ID}:b98", answered("Hello"))
    assert (report(home, "cursor")["changed"], home.texts(ID, "assistant")) == (1, ["Hello"])


@pytest.mark.parametrize("fault", ["locked", "schema", "garbage"])
def test_a_bad_database_keeps_its_chats_listed(home, fault):
    state = EditorState(home, "Cursor").composer(ID, [asked("hi")], name="Kept")
    cursor_transcript(home, OTHER_ID, [cursor_line("user", query("apart"))])
    listed = home.json("ls")
    with closing(sqlite3.connect(state.path, isolation_level=None)) as owner:
        if fault == "locked":
            state.item("touched", 1)
            owner.executescript("BEGIN EXCLUSIVE; DELETE FROM cursorDiskKV")
        elif fault == "schema":
            owner.execute("ALTER TABLE cursorDiskKV RENAME TO other")
        else:
            state.path.write_bytes(b"garbage" * 1000)
        assert [fault["path"] for fault in report(home, "cursor")["unreadable"]] == [str(state.path)]
        assert home.json("ls") == listed
