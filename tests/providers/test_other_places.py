"""Stores outside an agent's usual folder, and the layouts of its newest and oldest versions."""

import fcntl
import hashlib
import re

import pytest
from support.published import APP, ID, MS, OTHER_ID, EditorState, calls, document, execute, lines, text, timeline

TIME = "2026-05-28T20:26:40.000Z"
EXCHANGE = [("user", "Fix the cart"), ("assistant", "Fixed.")]


def claude_records(cwd):
    return [
        {"type": role, "uuid": role, "sessionId": ID, "cwd": cwd, "timestamp": TIME}
        | {"message": {"role": role, "content": [text(words)]}}
        for role, words in EXCHANGE
    ]


def pi_records(id):
    messages = [{"type": "message", "message": {"role": role, "content": words}} for role, words in EXCHANGE]
    return [{"type": "session", "id": id, "timestamp": TIME, "cwd": "/work/app"}, *messages]


def test_a_cowork_task_has_its_title_and_chosen_folder(home):
    task = f"{APP}/Claude/local-agent-mode-sessions/org/account/local_{OTHER_ID}"
    document(home, f"{task}.json", {"cliSessionId": ID, "title": "Receipts", "userSelectedFolders": ["/work/tax"]})
    lines(home, f"{task}/.claude/projects/-sessions-otter/{ID}.jsonl", claude_records("/sessions/otter"))
    [session] = home.json("ls")
    assert (session["title"], session["cwd"], session["resume"]) == ("Receipts", "/work/tax", None)


def test_a_project_that_was_renamed_with_its_transcripts(home):
    old, new = f"{home.path}/shop", str(home.folder("store"))
    lines(home, f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', new)}/{ID}.jsonl", claude_records(old))
    assert home.session(ID)["cwd"] == new
    home.folder("shop")
    home.run("scan", "--full")
    assert home.session(ID)["cwd"] == old


def test_a_session_of_xcode_resumes_in_xcodes_store(home):
    root = "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig"
    lines(home, f"{root}/projects/-app/{ID}.jsonl", claude_records(str(home.path)))
    assert f"CLAUDE_CONFIG_DIR={home.path}/{root}" in home.out("resume", ID, "--print")


@pytest.mark.parametrize("server", [".vscode-server/data", ".vscode-remote/data", ".local/share/code-server"])
def test_the_agents_on_an_editors_server(home, server):
    chat = {"requests": [{"message": {"text": "Fix the cart"}, "timestamp": MS}]}
    document(home, f"{server}/User/workspaceStorage/0a/chatSessions/{ID}.json", chat)
    task = f"{server}/User/globalStorage/saoudrizwan.claude-dev/tasks/{MS}/api_conversation_history.json"
    document(home, task, [{"role": "user", "content": [text("<task>Fix the tax</task>")]}])
    assert sorted(session["provider"] for session in home.json("ls")) == ["cline", "vscode"]


def test_copilots_transcript_stands_in_for_a_missing_or_empty_chat(home):
    storage = f"{APP}/Code/User/workspaceStorage/0a"
    document(home, f"{storage}/workspace.json", {"folder": "file:///work/app"})
    events = [{"type": f"{role}.message", "timestamp": TIME, "data": {"content": words}} for role, words in EXCHANGE]
    lines(home, f"{storage}/GitHub.copilot-chat/transcripts/{ID}.jsonl", events)
    assert (timeline(home, ID), home.session(ID)["cwd"]) == (EXCHANGE, "/work/app")
    document(home, f"{storage}/chatSessions/{ID}.json", {"requests": []})
    assert timeline(home, ID) == EXCHANGE
    document(home, f"{storage}/chatSessions/{ID}.json", {"requests": [{"message": {"text": "As shown"}}]})
    assert (home.ids(), timeline(home, ID)) == ([ID], [("user", "As shown")])


def test_kiros_session_folders_below_kiro_home(home):
    home.env["KIRO_HOME"] = f"{home.path}/moved"
    folder, id = f"moved/sessions/0a/sess_{ID}", f"sess_{ID}"
    events = [
        {"type": "user", "content": "Fix the cart"},
        {"type": "assistant", "operationType": "Reasoning", "content": "Try make."},
        {"type": "tool_call", "toolCallId": "c", "toolName": "execute_bash", "args": {"command": "make"}},
        {"type": "tool_result", "toolCallId": "c", "content": "Output:\nno rule\n\nExit Code: 2", "success": True},
        {"type": "assistant", "operationType": "Say", "content": "It failed."},
    ]
    lines(home, f"{folder}/messages.jsonl", [{"timestamp": TIME, "payload": event} for event in events])
    lines(home, f"{folder}/sub-executions/{OTHER_ID}.jsonl", [{"timestamp": TIME, "payload": events[-1]}])
    document(home, f"{folder}/session.json", {"title": "Cart", "workspacePaths": ["/work/app"]})
    [session] = home.json("ls")
    assert (session["id"], session["title"], session["cwd"]) == (id, "Cart", "/work/app")
    assert (calls(home, id), home.texts(id, "assistant")) == ([("make", True)], ["It failed."])
    assert home.session(OTHER_ID)["parent"] == id


def test_a_run_below_a_pi_session_is_its_subagent(home):
    parent = f".pi/agent/sessions/--work-app--/2026-05-28T20-26-40-000Z_{ID}"
    lines(home, f"{parent}.jsonl", pi_records(ID))
    lines(home, f"{parent}/51b4/run-0/session.jsonl", pi_records(OTHER_ID))
    assert (home.ids(), home.session(OTHER_ID)["parent"]) == ([ID], ID)


def test_an_openclaw_checkpoint_is_no_session(home):
    lines(home, f".openclaw/agents/main/sessions/{ID}.jsonl", pi_records(ID))
    lines(home, f".openclaw/agents/main/sessions/{ID}.checkpoint.{OTHER_ID}.jsonl", pi_records(OTHER_ID))
    assert home.ids() == [ID]


def test_a_cursor_workspace_that_lists_its_chats_as_headers(home):
    EditorState(home, "Cursor").composer(ID, [{"type": 1, "text": "Fix the cart"}])
    workspace = EditorState(home, "Cursor", "0a", "file:///work/app")
    workspace.item("composer.composerHeaders", {"allComposers": [{"composerId": ID}]})
    assert home.session(ID)["cwd"] == "/work/app"


@pytest.mark.parametrize(("worktree", "cwd"), [("/work/app", "/work/app"), ("/", None)])
def test_an_old_opencode_session_has_its_projects_directory(home, worktree, cwd):
    document(home, ".local/share/opencode/storage/project/0a.json", {"worktree": worktree})
    document(home, ".local/share/opencode/storage/session/0a/ses_1.json", {"id": "ses_1", "time": {"created": MS}})
    assert home.session("ses_1")["cwd"] == cwd


def test_a_hermes_file_is_read_until_the_database_has_it(home):
    messages = [{"role": role, "content": words} for role, words in EXCHANGE]
    document(home, f".hermes/sessions/session_{ID}.json", {"session_start": TIME, "messages": messages})
    assert timeline(home, ID) == EXCHANGE
    execute(
        home.path / ".hermes/state.db",
        f"""CREATE TABLE sessions (id, started_at); CREATE TABLE messages (session_id, role, content, timestamp);
        INSERT INTO sessions VALUES ('{ID}', 1780000000);
        INSERT INTO messages VALUES ('{ID}', 'user', 'From a row', 1780000000)""",
    )
    assert timeline(home, ID) == [("user", "From a row")]


def test_a_grok_folder_with_only_the_models_messages(home):
    records = [
        {"type": "system", "content": "You are Grok."},
        {"type": "user", "content": [text("<user_query>\nFix the cart\n</user_query>")]},
        {"type": "assistant", "content": "Fixed."},
    ]
    lines(home, f".grok/sessions/%2Fwork%2Fapp/{ID}/chat_history.jsonl", records)
    assert (timeline(home, ID), home.session(ID)["cwd"]) == (EXCHANGE, "/work/app")


def test_a_migrated_kimi_session_is_listed_once_unless_the_old_one_went_on(home):
    def old_session(*seconds):
        turn = {"type": "TurnBegin", "payload": {"user_input": "Fix the cart"}}
        lines(home, f".kimi/sessions/{'0a' * 16}/{ID}/wire.jsonl", [{"timestamp": s, "message": turn} for s in seconds])

    old_session(MS / 1000)
    assert home.session(ID)["resume"] == ["kimi", "--session", ID]
    home.folder(".kimi-code")
    assert "kimi migrate" in home.run("resume", ID, "--print", status=2).stderr
    folder = f".kimi-code/sessions/wd_app/ses_{ID}"
    prompt = {"type": "context.append_message", "message": {"role": "user", "content": [text("Fix the cart")]}}
    lines(home, f"{folder}/agents/main/wire.jsonl", [prompt])
    document(home, f"{folder}/state.json", {"updatedAt": TIME, "custom": {"imported_at": "2026-06-01T00:00:00Z"}})
    assert home.ids() == [f"ses_{ID}"]
    old_session(MS / 1000, MS / 1000 + 30 * 86400)
    assert home.ids() == [ID, f"ses_{ID}"]


VIBE = f".vibe/logs/session/unified/{ID}"


def said(role, words, id):
    return {"type": "message", "id": id, "turnId": "t", "createdAt": MS, "role": role, "content": [text(words)]}


def vibe_session(home, entries, changes=()):
    chunk, usage = hashlib.sha256(b"").hexdigest(), {"inputTokens": 100, "cachedInputTokens": 30, "outputTokens": 5}
    current = {"generation": f"{7:016}", "store_format": "mistral.vibe.unified-session-store/v1"}
    document(home, f"{VIBE}/CURRENT", current)
    document(home, f"{VIBE}/meta.json", {"environment": {"working_directory": "/work/app"}})
    document(home, f"{VIBE}/chunks/{chunk}.json", entries)
    manifest = {"snapshot_sequence": 7, "projection_state": {"chunks": [chunk]}}
    document(home, f"{VIBE}/generations/{7:016}/manifest.json", manifest)
    snapshot = {"history": {"entries": []}, "session": {"tokenUsage": usage}}
    document(home, f"{VIBE}/generations/{7:016}/projection-state.json", {"snapshot": snapshot})
    journal = [{"type": "projection_delta", "payload": {"delta": [change]}} for change in changes]
    lines(home, f"{VIBE}/journal/{8:016}.jsonl", journal)


def test_vibe_3_is_its_snapshot_and_then_its_journal(home):
    detail = {"toolName": "file_system.bash", "input": {"command": "make"}}
    state = {"status": "completed", "output": {"structured_content": {"returncode": 2, "stderr": "no rule"}}}
    changes = [
        {"op": "append_entry", "entry": said("assistant", "It fa", "a")},
        {"op": "append_entry", "entry": said("assistant", "Dropped", "b")},
        {"op": "replace_entry", "id": "a", "entry": said("assistant", "It failed.", "a")},
        {"op": "remove_entry", "id": "b"},
    ]
    effect = {"type": "effect", "id": "c", "detail": detail, "state": state}
    vibe_session(home, [said("user", "build", "u"), effect], changes)
    [session] = home.json("ls")
    assert (session["cwd"], session["resume"]) == ("/work/app", ["vibe", "--resume", ID])
    assert list(session["tokens"].values()) == [70, 5, 30, 0]
    assert timeline(home, ID) == [
        ("user", "build"),
        ("tool", "make"),
        ("output", "no rule"),
        ("assistant", "It failed."),
    ]
    assert calls(home, ID) == [("make", True)]


def test_what_vibe_3_makes_of_an_older_session_is_its_fork(home):
    vibe_session(home, [said("user", "build", "u") | {"turnId": None, "source": "harness"}])
    runtime = {"import_provenance": {"source": {"backend": "legacy", "session_id": OTHER_ID}}}
    document(home, f"{VIBE}/generations/{7:016}/runtime-state.json", runtime)
    assert [(s["kind"], s["parent"], s["title"]) for s in home.json("ls")] == [("fork", OTHER_ID, "build")]


def test_vibe_3_is_live_while_it_holds_its_lock(home):
    vibe_session(home, [said("user", "build", "u")])
    with home.write(f".vibe/logs/session/active/{ID}.lock", "").open("a") as lock:
        assert not home.session(ID)["live"]
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert home.session(ID)["live"]


def test_a_refusal_and_an_answer_in_vibe_3(home):
    denied = {"status": "failed", "error": {"code": "tool_denied", "message": "outside the project"}}
    answered = {"status": "completed", "output": {"structured_content": {"answers": [{"answer": "Redis"}]}}}
    effects = [
        {"type": "effect", "id": name, "detail": {"toolName": name, "input": {"path": "a"}}, "state": state}
        for name, state in (("write_file", denied), ("ask_user_question", answered))
    ]
    vibe_session(home, [said("user", "build", "u"), *effects])
    assert [call.get("refused") for call in home.messages(ID, "--in", "tool")] == [True, None]
    assert home.texts(ID, "user") == ["build", "Redis"]


def test_a_vibe_snapshot_of_the_wrong_shape_is_named(home):
    vibe_session(home, [said("user", "build", "u")])
    document(home, f"{VIBE}/generations/{7:016}/manifest.json", {"snapshot_sequence": [7]})
    assert "its snapshot is damaged" in home.out("scan")


def test_a_vibe_session_of_a_later_format_is_named(home):
    vibe_session(home, [said("user", "build", "u")])
    document(home, f"{VIBE}/CURRENT", {"store_format": "mistral.vibe.unified-session-store/v2"})
    assert "unknown layout" in home.out("scan")
