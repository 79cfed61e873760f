"""Amp, Antigravity, Continue, Droid, Grok and Vibe."""

import json
import os

import pytest
from support.published import (
    ID,
    MS,
    OTHER_ID,
    amp_thread,
    calls,
    document,
    grok_update,
    lines,
    report,
    text,
    timeline,
    tokens,
)


def function(name, id="c", **arguments):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def test_amp(home):
    usage = {
        "model": "m1",
        "inputTokens": 3,
        "outputTokens": 8,
        "cacheReadInputTokens": 90,
        "cacheCreationInputTokens": 5,
    }
    run = {"status": "done", "result": {"output": "no rule", "exitCode": 2}}
    messages = [
        {"role": "user", "content": [text("build")], "meta": {"sentAt": MS}},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "c", "name": "Bash", "input": {"cmd": "make"}}],
            "usage": usage,
        },
        "no message",
        {"role": "user", "content": [{"type": "tool_result", "toolUseID": "c", "run": run}]},
    ]
    amp_thread(home, messages, title="Build")
    [session] = home.json("ls")
    assert (session["cwd"], session["branches"], tokens(session)) == ("/work/my app", ["topic"], (3, 8, 90, 5))
    assert session["resume"] == ["amp", "threads", "continue", f"T-{ID}"]
    assert (calls(home, f"T-{ID}"), home.found("--all", "no rule")) == ([("make", True)], [f"T-{ID}"])
    assert report(home, "amp")["skipped_lines"] == 1


def test_a_half_written_document_keeps_its_session_until_it_is_whole(home):
    path = amp_thread(home, [{"role": "user", "content": "hi"}], title="Kept")
    listed, whole = home.json("ls"), path.read_bytes()
    path.write_bytes(whole[:50])
    assert [fault["path"] for fault in report(home, "amp")["unreadable"]] == [str(path)]
    assert home.json("ls") == listed
    os.utime(path, (MS / 1000,) * 2)
    assert [s["kind"] for s in home.json("ls")] == ["unreadable"]
    path.write_bytes(whole)
    assert (home.session(f"T-{ID}")["title"], report(home, "amp")["unreadable"]) == ("Kept", [])


def test_an_unknown_layout_is_named(home):
    amp_thread(home, {"format": 2})
    assert [fault["reason"] for fault in report(home, "amp")["unreadable"]] == [
        "unknown layout: it has no list of messages"
    ]


def test_antigravity(home):
    prompt = "<USER_REQUEST>\nbuild\n</USER_REQUEST>\nChanged `Model Selection` from None to Model 3.1. Go on."
    steps = [
        {"source": "USER_EXPLICIT", "type": "USER_INPUT", "content": prompt},
        {
            "source": "MODEL",
            "type": "PLANNER_RESPONSE",
            "tool_calls": [{"name": "run_command", "args": {"CommandLine": '"make"'}}],
        },
        {"source": "MODEL", "type": "RUN_COMMAND", "content": "The command failed with exit code: 2"},
        {"source": "MODEL", "type": "PLANNER_RESPONSE", "content": "It failed."},
    ]
    for product, id in ("antigravity-cli", ID), ("antigravity", OTHER_ID):
        numbered = [{"step_index": number} | step for number, step in enumerate(steps)]
        lines(home, f".gemini/{product}/brain/{id}/.system_generated/logs/transcript.jsonl", numbered)
    lines(home, ".gemini/antigravity-cli/history.jsonl", [{"conversationId": ID, "workspace": "/work/app"}])
    session = home.session(ID)
    assert (session["title"], session["cwd"], session["model"]) == ("build", "/work/app", "Model 3.1")
    assert (session["resume"], home.session(OTHER_ID)["resume"]) == (["agy", "--conversation", ID], None)
    assert (calls(home, ID), home.texts(ID, "assistant")) == ([("make", True)], ["It failed."])


def test_continue(home):
    state = {"toolCallId": "c", "status": "done", "output": [{"content": "edited"}]}
    history = [
        {"message": {"role": "user", "content": "edit"}},
        {"message": {"role": "assistant", "toolCalls": [function("Edit", filepath="a.ts")]}, "toolCallStates": [state]},
        {"message": {"role": "tool", "toolCallId": "c", "content": "edited"}},
    ]
    usage = {"promptTokens": 100, "completionTokens": 4, "promptTokensDetails": {"cachedTokens": 60}}
    chat = {"title": "New Session", "workspaceDirectory": "file:///work/app", "history": history, "usage": usage}
    document(home, f".continue/sessions/{ID}.json", chat)
    document(home, ".continue/sessions/sessions.json", [{"sessionId": ID, "dateCreated": str(MS)}])
    [session] = home.json("ls", "--hidden")
    assert (session["title"], session["created"], tokens(session)) == ("edit", "2026-05-28T20:26:40Z", (40, 4, 60, 0))
    assert (calls(home, ID), home.texts(ID, "output")) == ([(["/work/app/a.ts"], False)], ["edited"])


def test_the_summaries_of_amp_and_continue_are_marked(home):
    amp_thread(home, [{"role": "info", "content": [{"type": "summary", "summary": {"summary": "So far."}}]}])
    item = {"message": {"role": "assistant", "content": "So far."}, "conversationSummary": "So far."}
    document(home, f".continue/sessions/{OTHER_ID}.json", {"history": [item]})
    assert timeline(home, f"T-{ID}") == timeline(home, OTHER_ID) == [("system", "So far.")]


def droid_records(cwd, **header):
    patch = {"type": "tool_use", "name": "ApplyPatch", "input": {"input": "*** Begin Patch\n*** Add File: b.ts\n+1"}}
    prompt = [
        text("<system-reminder>x</system-reminder>"),
        text("fix @a.ts"),
        text("Contents of /a.ts (lines 1-2 of 2):\n1"),
    ]
    return [
        {"type": "session_start", "sessionTitle": "New Session", "cwd": cwd} | header,
        {"type": "message", "message": {"role": "user", "content": prompt}},
        {"type": "message", "message": {"role": "assistant", "content": [patch]}},
    ]


def test_droid(home):
    cwd = str(home.folder("app"))
    lines(home, f".factory/sessions/-app/{ID}.jsonl", droid_records(cwd))
    lines(home, f".factory/sessions/{OTHER_ID}.jsonl", droid_records(cwd, callingSessionId=ID))
    usage = {"inputTokens": 6, "outputTokens": 3, "cacheReadTokens": 40, "thinkingTokens": 2}
    document(home, f".factory/sessions/-app/{ID}.settings.json", {"model": "m1", "tokenUsage": usage})
    [session] = home.json("ls")
    assert (session["title"], session["model"], tokens(session)) == ("fix @a.ts", "m1", (6, 3, 40, 0))
    assert calls(home, ID) == [([f"{cwd}/b.ts"], False)]
    home.install_agent("droid")
    assert home.out("resume", "--fork", ID).splitlines() == [cwd, "--fork", ID]


def test_an_output_that_is_marked_as_no_error_is_no_refusal(home):
    result = {"type": "tool_result", "is_error": False, "content": "The user denied it, says the log."}
    answer = {"type": "message", "message": {"role": "user", "content": [result]}}
    lines(home, f".factory/sessions/-app/{ID}.jsonl", [*droid_records("/app"), answer])
    assert not any(message.get("refused") for message in home.messages(ID, "--all"))


def test_grok(home):
    def said(kind, words, **fields):
        return grok_update(f"{kind}_message_chunk", content=text(words), **fields)

    usage = {"inputTokens": 100, "outputTokens": 7, "cachedReadTokens": 60, "cacheCreationTokens": 10}
    updates = [
        said("user", "bu"),
        said("user", "ild"),
        grok_update("tool_call", toolCallId="c", title="run_terminal_command", rawInput={"command": "make"}),
        grok_update(
            "tool_call_update",
            toolCallId="c",
            status="completed",
            content=[{"content": text("no rule")}],
            rawOutput={"exit_code": 2},
        ),
        said("agent", "It fai"),
        said("agent", "led."),
        grok_update("turn_completed", usage={"modelUsage": {"g4": usage}}),
        said("user", "oops"),
        grok_update("rewind_marker", target_prompt_index=1),
        said("user", "thanks"),
    ]
    lines(home, f".grok/sessions/%2Fwork%2Fapp/{ID}/updates.jsonl", updates)
    lines(
        home,
        f".grok/sessions/x/{OTHER_ID}/updates.jsonl",
        [*updates, grok_update("turn_completed", 99, usage={"outputTokens": 1})],
    )
    about = {
        "info": {"cwd": "/work/copy"},
        "parent_session_id": ID,
        "forked_at": "2026-05-28T20:27:00Z",
        "generated_title": "Copy",
    }
    document(home, f".grok/sessions/x/{OTHER_ID}/summary.json", about)
    assert timeline(home, ID) == [
        ("user", "build"),
        ("tool", "make"),
        ("output", "no rule"),
        ("assistant", "It failed."),
        ("user", "thanks"),
    ]
    assert calls(home, ID) == [("make", True)]
    assert [(s["kind"], s["title"], s["cwd"], tokens(s)) for s in home.json("ls")] == [
        ("main", "build", "/work/app", (30, 7, 60, 10)),
        ("fork", "Copy", "/work/copy", (0, 1, 0, 0)),
    ][::-1]


def test_vibe(home):
    folder = f".vibe/logs/session/session_20260528_202640_{ID[:8]}"
    messages = [
        {"role": "user", "content": "build", "injected": False},
        {"role": "user", "content": "a reminder", "injected": True},
        {"role": "assistant", "reasoning_content": "use make", "tool_calls": [function("bash", command="make")]},
        {"role": "tool", "tool_call_id": "c", "content": "<tool_error>no rule</tool_error>"},
    ]
    lines(home, f"{folder}/messages.jsonl", messages)
    lines(
        home,
        f"{folder}/agents/explore_20260528_202700_0badcafe/messages.jsonl",
        [{"role": "user", "content": "walruses"}],
    )
    stats = {"session_prompt_tokens": 50, "session_completion_tokens": 5}
    about = {"session_id": ID, "end_time": "2026-05-28T21:00:00+00:00", "git_branch": "topic", "stats": stats}
    document(home, f"{folder}/meta.json", about | {"config": {"headers": "hush-hush"}})
    [session] = home.json("ls")
    assert (session["updated"], session["branches"], tokens(session)) == (
        "2026-05-28T21:00:00Z",
        ["topic"],
        (50, 5, 0, 0),
    )
    assert session["resume"] == ["vibe", "--resume", ID]
    assert [role for role, _ in timeline(home, ID)] == ["user", "system", "thinking", "tool", "output"]
    assert (calls(home, ID), home.found("walruses")) == ([("make", True)], [ID])
    assert list(map(json.loads, home.out("show", "--raw", ID).splitlines())) == messages


@pytest.mark.parametrize(
    ("provider", "records"),
    [
        ("droid", droid_records("/work/app")),
        ("grok", [grok_update("user_message_chunk", content=text("hi"))]),
        ("cursor", [{"role": "user", "message": {"content": "hi"}}]),
        ("amp", [{"id": f"T-{ID}", "messages": [{"role": "user", "content": "hi"}]}]),
    ],
)
def test_a_file_outside_any_store_is_told_by_its_start(home, provider, records):
    path = lines(home, "from-a-colleague.json" + "l" * (provider != "amp"), records)
    assert home.session(path)["provider"] == provider
