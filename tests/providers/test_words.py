"""Who said what: the person's words wherever they are stored, and nobody else's."""

import json
import sqlite3
from datetime import timedelta

import pytest
from support.transcripts import Claude, Codex

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
REASON = "keep the old table"


def typed(home, id):
    """Each prompt, and whether it answers a call."""
    return [(m["text"], "call" in m) for m in home.messages(id, "--in", "user") if not m.get("abandoned")]


def copilot(home, *events):
    lines = [json.dumps({"type": kind, "data": data, "timestamp": "2026-03-10T09:00:00Z"}) for kind, data in events]
    home.write(".copilot/session-state/one/events.jsonl", "\n".join(lines) + "\n")
    return "copilot:one"


def opencode(home, tool, state):
    database = sqlite3.connect(home.folder(".local/share/opencode") / "opencode.db", isolation_level=None)
    database.executescript("""
        CREATE TABLE session (id, title, directory, time_created, time_updated);
        CREATE TABLE message (id, session_id, time_created, time_updated, data);
        CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data);
        INSERT INTO session VALUES ('ses_1', 'One', '/app', 1773133200000, 1773133200000);
    """)
    parts = {
        "user": {"type": "text", "text": "go"},
        "assistant": {"type": "tool", "tool": tool, "callID": "c", "state": state},
    }
    for number, (role, part) in enumerate(parts.items()):
        time = 1773133200000 + number
        database.execute("INSERT INTO message VALUES (?, 'ses_1', ?2, ?2, ?)", (role, time, json.dumps({"role": role})))
        database.execute("INSERT INTO part VALUES (?1, ?1, 'ses_1', ?2, ?2, ?3)", (role, time, json.dumps(part)))
    database.close()
    return "opencode:ses_1"


def pi(home, result):
    call = {"type": "toolCall", "id": "c", "name": "write", "arguments": {"path": "/app/a", "content": "x"}}
    messages = [
        {"role": "user", "content": "go"},
        {"role": "assistant", "content": [call]},
        {"role": "toolResult", "toolCallId": "c", "isError": True, "content": result},
    ]
    records = [{"type": "session", "id": "one"}, *({"type": "message", "message": message} for message in messages)]
    home.write(".pi/agent/sessions/app/one.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    return "pi:one"


def refused_in_claude(home):
    said = (
        f"{REFUSAL} To tell you how to proceed, the user said:\n{REASON}\n\nNote: The user's next message may matter."
    )
    return Claude(home).prompt("go").tool("Write", {"file_path": "/app/a", "content": "x"}, said, failed=True).id


def refused_in_copilot(home):
    request = {"toolCallId": "c", "name": "create", "arguments": {"path": "/app/a", "file_text": "x"}}
    error = {"code": "denied", "message": f"The user rejected this tool call. User feedback: {REASON}"}
    return copilot(
        home,
        ("user.message", {"content": "go"}),
        ("assistant.message", {"toolRequests": [request]}),
        ("tool.execution_complete", {"toolCallId": "c", "success": False, "error": error}),
    )


def refused_in_opencode(home):
    error = f"The user rejected permission to use this specific tool call with the following feedback: {REASON}"
    return opencode(home, "write", {"status": "error", "input": {"filePath": "/app/a", "content": "x"}, "error": error})


def refused_in_kimis_words(home):
    return pi(home, f'Tool "write" was not run because the user rejected the approval request. Reason: {REASON}')


@pytest.mark.parametrize("build", [refused_in_claude, refused_in_copilot, refused_in_opencode, refused_in_kimis_words])
def test_the_reason_for_a_refusal_is_the_persons(home, build):
    id = build(home)
    assert typed(home, id) == [("go", False), (REASON, True)]
    [call] = home.messages(id, "--in", "tool")
    assert (call["refused"], call["failed"], call["files"], call["edits"]) == (True, False, [], [])
    assert home.ids("--file", "/app/a") == []
    assert "refused" in home.out("show", id)
    assert "<b>refused</b>" in home.out("export", id)
    assert len(home.found("old table", "--in", "user")) == 1


def asked_in_claude(home):
    stored = {"answers": {"Which?": "Redis"}, "annotations": {"Which?": {"notes": "for now"}}}
    return Claude(home).prompt("go").tool("AskUserQuestion", {}, "Answered.", toolUseResult=stored).id


def asked_in_older_claude(home):
    said = 'User has answered your questions: "Which?"="Redis", "How "long"?"="for now". You can now continue.'
    return Claude(home).prompt("go").tool("AskUserQuestion", {}, said).id


def asked_in_codex(home):
    answers = {"answers": {"queue": {"answers": ["Redis", "user_note: for now"]}}}
    return Codex(home).prompt("go").call("request_user_input", {"questions": []}, json.dumps(answers)).id


def asked_in_opencode(home):
    said = 'User has answered your questions: "A?"="Redis", "B?"="Unanswered", "C?"="for now". You can now continue.'
    return opencode(home, "question", {"status": "completed", "input": {}, "output": said})


def asked_in_copilot(home):
    return copilot(
        home,
        ("user.message", {"content": "go"}),
        ("assistant.message", {"toolRequests": [{"toolCallId": "c", "name": "ask_user", "arguments": {}}]}),
        ("tool.execution_complete", {"toolCallId": "c", "result": {"content": "User responded: Redis\nfor now"}}),
    )


@pytest.mark.parametrize(
    "build", [asked_in_claude, asked_in_older_claude, asked_in_codex, asked_in_opencode, asked_in_copilot]
)
def test_an_answer_is_the_persons(home, build):
    id = build(home)
    assert [session["messages"] for session in home.json("ls")] == [2]
    assert typed(home, id) == [("go", False), ("Redis\nfor now", True)]
    assert len(home.found("redis", "--in", "user")) == 1


def test_a_file_that_quotes_a_refusal_or_an_answer_says_nothing(home):
    session = Claude(home).prompt("go").run("cat a", f"{REFUSAL} the user said:\nrm it")
    session.run("cat b", 'User has answered your questions: "Q"="rm it". You can now continue.')
    assert typed(home, session.id) == [("go", False)]


def test_a_note_on_an_approval_carries_its_call(home):
    session = Claude(home).prompt("go").answer({"type": "tool_use", "id": "c", "name": "Bash", "input": {}})
    session.prompt([{"type": "tool_result", "tool_use_id": "c"}, {"type": "text", "text": "then push"}])
    assert typed(home, session.id) == [("go", False), ("then push", True)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<system-reminder>a</system-reminder>\nFix it\n<system-reminder>b</system-reminder>", "Fix it"),
        ("Why is <system-reminder>x</system-reminder>", "Why is <system-reminder>x</system-reminder>"),
        ("<system-reminder> is in my log", "<system-reminder> is in my log"),
        ("<my-button>Go</my-button>", "<my-button>Go</my-button>"),
        ("<command-name>/goal</command-name><command-args>green tests</command-args>", "/goal green tests"),
        ("<command-name>/goal</command-name><command-args>clear</command-args>", None),
        ("<command-name>/compact</command-name><command-args>keep the SQL</command-args>", "/compact keep the SQL"),
        ("<command-name>/compact</command-name><command-args></command-args>", None),
        ("<agent-notification>done</agent-notification>\nRead the output file.", None),
        ("Stop hook feedback:\n[lint]: failed", None),
        ("Operation stopped by hook: busy", None),
        ('<teammate-message teammate_id="a">done</teammate-message>', None),
        ("A peer session sent a message while you were working:\nhello", None),
        ('<scheduled-task name="nightly">Run it</scheduled-task>', None),
    ],
)
def test_what_claude_code_wrote_is_not_the_persons(home, text, words):
    session = Claude(home).turn("go").prompt(text)
    assert home.texts(session.id, "user") == ["go", *filter(None, [words])]


def test_words_for_a_compaction_wait_for_no_reply(home):
    Claude(home).turn("go").prompt("<command-name>/compact</command-name><command-args>keep the SQL</command-args>")
    assert home.json("ls", "--json")[0]["state"] is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nFix it\n", "Fix it"),
        ('<in-app-browser-context source="x">url</in-app-browser-context>\n## My request:\nFix it', "Fix it"),
        ("# Diff comments:\nRound down\n\n## My request for Codex:\nFix it", "Fix it\n\n# Diff comments:\nRound down"),
        ('<send_user_message_question_reply>[{"answer": "Redis"}]</send_user_message_question_reply>', "Redis"),
        ("<heartbeat>\n<instructions>Look</instructions></heartbeat>", None),
        ("Automation: Triage\nAutomation ID: triage\n\nLook", None),
    ],
)
def test_what_the_codex_app_wrote_is_not_the_persons(home, text, words):
    session = Codex(home).turn("go").prompt(text)
    assert home.texts(session.id, "user") == ["go", *filter(None, [words])]
    assert home.texts(session.id, "system").count(text) == (words is None)


def test_a_codex_goal_is_said_once_and_the_models_own_is_not(home):
    session = Codex(home)
    for objective, turn in ("green tests", None), ("green tests", "t1"), ("tidy up", "t1"):
        session.event("thread_goal_updated", goal={"objective": objective}, turnId=turn)
    assert home.texts(session.id, "user") == ["/goal green tests"]


def test_a_teammate_is_a_subagent_of_its_lead(home):
    lead = Claude(home, teamName="shop").turn("Split the work")
    task = '<teammate-message teammate_id="team-lead">\nWrite the tests\n</teammate-message>'
    mate = Claude(home, start=lead.clock, teamName="shop", agentName="tester").turn(task)
    assert home.ids() == [lead.id]
    [listed] = [session for session in home.json("ls", "--hidden") if session["id"] == mate.id]
    assert (listed["kind"], listed["parent"], listed["title"]) == ("subagent", lead.id, "Write the tests")


def test_each_image_leaves_one_mark(home):
    image = {"type": "image", "source": {}}
    claude = Claude(home).prompt([image, {"type": "text", "text": "Why red?"}, image]).prompt([image])
    claude.prompt([{"type": "text", "text": "See [Image #7]"}, image])
    codex = Codex(home, paginated=False).event("user_message", message="Why red?", local_images=["/a.png"])
    assert home.texts(claude.id, "user") == ["Why red? [Image #1] [Image #2]", "[Image #1]", "See [Image #7]"]
    assert home.texts(codex.id, "user") == ["Why red? [Image #1]"]


def test_a_poll_names_its_command(home):
    claude = Claude(home).prompt("go").run("make test", "Command running in background with ID: b1. Output is…")
    claude.tool("TaskOutput", {"task_id": "b1"}).tool("TaskOutput", {"task_id": "other"})
    codex = Codex(home).prompt("go")
    codex.call("exec_command", {"cmd": "make test"}, "Wall time: 1\nProcess running with session ID 7\nOutput:\n")
    codex.call("write_stdin", {"session_id": 7}, "")
    assert home.texts(claude.id, "tool") == ["make test", "make test\ntask_id: b1", "task_id: other"]
    assert home.texts(codex.id, "tool") == ["make test", "make test\nsession_id: 7"]


def test_opencodes_invalid_tool_has_failed(home):
    id = opencode(home, "invalid", {"status": "completed", "input": {"tool": "wrte"}, "output": "No such tool"})
    assert [call["failed"] for call in home.messages(id, "--in", "tool")] == [True]


def output_tokens(home):
    return home.json("stats")["total"]["tokens"]["output"]


def copilot_run(output, total=None):
    events = [("session.resume", {}), ("user.message", {"content": "go"})]
    events.append(("assistant.message", {"content": "Done.", "model": "m", "outputTokens": output}))
    metrics = {"modelMetrics": {"m": {"usage": {"inputTokens": 1, "outputTokens": total}}}}
    return [*events, ("session.shutdown", metrics)] if total else events


@pytest.mark.parametrize("totals", [(10, 310), (10, 300), (None, 300), (10, None)])
def test_copilots_runs_all_count_once(home, totals):
    copilot(home, *copilot_run(10, totals[0]), *copilot_run(300, totals[1]))
    assert output_tokens(home) == 310


def test_a_side_question_does_not_count_the_replies_that_it_repeats(home):
    main = Claude(home).prompt("go").reply("Done.", id="m1", usage=(1, 1000, 0, 0))
    path = main.path.with_suffix("") / "subagents/agent-aside_question-0a1b.jsonl"
    side = Claude(home, path=path, isSidechain=True, sessionId=main.id)
    side.prompt("go").reply("Done.", id="m1", usage=(1, 1000, 0, 0)).prompt("why?").reply("So.", usage=(1, 7, 0, 0))
    assert output_tokens(home) == 1007


def test_an_advisor_counts_once_under_its_own_model(home):
    steps = [
        {"type": "message", "output_tokens": 10},
        {"type": "advisor_message", "model": "big", "output_tokens": 500},
    ]
    reply = {"id": "m", "model": "small", "content": "Done.", "usage": {"output_tokens": 10, "iterations": steps}}
    session = Claude(home).prompt("go").record("assistant", message=reply).record("assistant", message=reply)
    assert (output_tokens(home), home.session(session.id)["model"]) == (510, "small")
    assert "big" in home.out("stats", "--by", "model")


def test_a_field_of_an_odd_type_costs_only_itself(home):
    claude = Claude(home).prompt("go", gitBranch=7, isMeta=[]).reply("Done.", usage=(12.0, "5", {}, 0.5), cwd=[])
    codex = Codex(home, git="none").event("user_message", message="go", turn_id=3, images="x").reply("Done.")
    for session in claude, codex:
        assert [message["text"] for message in home.messages(session.id)] == ["go", "Done."]
    assert home.session(claude.id)["tokens"] == {"input": 12, "output": 5, "cache_read": 0, "cache_write": 0}
    assert home.session(codex.id)["cwd"] == codex.cwd


def test_an_unmarked_copy_counts_its_own_requests_only(home):
    original = Claude(home).prompt("go").reply("Done.", usage=(1, 1000, 0, 0))
    copy = Claude(home, start=original.clock + timedelta(minutes=1))
    for record in original.records():
        copy.append(record | {"sessionId": copy.id})
    original.prompt("left").reply("Done.", usage=(1, 30, 0, 0))
    copy.prompt("right").reply("Done.", usage=(1, 7, 0, 0))
    assert output_tokens(home) == 1037
    copy.prompt("more").reply("Done.", usage=(1, 2, 0, 0))
    assert {s["id"]: s["tokens"]["output"] for s in home.json("ls")} == {original.id: 1030, copy.id: 9}
    original.path.unlink()
    assert output_tokens(home) == 1009


def test_unmarked_copies_from_a_compaction_on_count_their_own_requests_only(home):
    session = Claude(home).prompt("go").reply("Done.", usage=(1, 5000, 0, 0))
    for output in 300, 20:
        start = len(session.records())
        session.record("system", subtype="compact_boundary").prompt("on").reply("Done.", usage=(1, output, 0, 0))
        copied, session = session.records()[start:], Claude(home, start=session.clock + timedelta(minutes=1))
        for record in copied:
            session.append(record | {"sessionId": session.id})
    session.prompt("last").reply("Done.", usage=(1, 1, 0, 0))
    assert output_tokens(home) == 5321


@pytest.mark.parametrize("then", ["continued", "deleted"])
def test_an_imported_session_is_listed_once_until_it_goes_its_own_way(home, then):
    original = Claude(home).turn("Fix it")
    copy = Codex(home).turn("Fix it").reply("<EXTERNAL SESSION IMPORTED>")
    imports = {"records": [{"source_path": str(original.path), "imported_thread_id": copy.id}]}
    home.write(".codex/external_agent_session_imports.json", json.dumps(imports))
    assert home.ids() == home.found("fix") == [original.id]
    if then == "continued":
        copy.turn("Go on")
    else:
        original.path.unlink()
    assert copy.id in home.ids()
