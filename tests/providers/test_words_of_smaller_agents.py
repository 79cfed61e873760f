"""Refusals, answers, images and notices, each in the words and fields of the agent that writes it."""

import json

import pytest
from support import exchanges as agents
from support.exchanges import FILE, Exchange
from support.published import text

WHY = "keep it"
IMAGE = {"type": "image", "data": ""}
STEP = "Created At: 1\nCompleted At: 2\n\n\t\tEncountered error in step execution: user denied permission for write(a)"
INSTEAD = "The following instruction was provided by the user as an alternative:"
DENIED = {"kind": "toolInvocationSerialized", "toolCallId": "c", "isConfirmed": {"type": 0}}


def error(result, **more):
    return Exchange(result, is_error=True, **more)


def typed(home, id):
    return [(m["text"], "call" in m) for m in home.messages(id, "--in", "user")]


@pytest.mark.parametrize(
    ("build", "exchange"),
    [
        (agents.amp, Exchange(fields={"status": "rejected-by-user"})),
        (agents.amp, Exchange(fields={"status": "cancelled"})),
        (agents.antigravity, Exchange(STEP)),
        (agents.antigravity, Exchange(f"{STEP}. {INSTEAD} {WHY}")),
        (agents.auggie, error("Tool execution denied by user: write")),
        (agents.cline, error('Tool "write" was denied by user')),
        (agents.cline, error("Tool execution was cancelled because the user sent a follow-up message.")),
        (agents.cline, error(f"The user denied this edit. The following feedback:\n<feedback>\n{WHY}\n</feedback>")),
        (agents.codebuddy, error("", fields={"providerData": {"error": "No (tell CodeBuddy what to do differently)"}})),
        (agents.continue_dev, error("Permission denied by user")),
        (agents.crush, error("User denied permission")),
        (agents.droid, error("Error: Tool execution cancelled by user")),
        (agents.droid, error("Error: Tool cancelled: Spec mode is active")),
        (agents.gemini, Exchange(f"Plan rejected. User feedback: {WHY}\n\nThe plan is stored at:", "exit_plan_mode")),
        (agents.grok, error("The user elected to avoid running the write tool.")),
        (agents.grok, error("Tool `write` was not executed: a rule")),
        (agents.grok, Exchange(f"The user wants to revise the plan. The user said:\n{WHY}", "exit_plan_mode")),
        (agents.hermes, error(f'BLOCKED: Denied. Reason given by the user: "{WHY}". The user has NOT consented')),
        (agents.kimi, Exchange(f"User rejected the plan. Feedback:\n\n{WHY}", "ExitPlanMode")),
        (agents.kimi_cli, error(f"The tool call is rejected by the user. User feedback: {WHY}")),
        (agents.kimi_cli, Exchange(f"User wants to revise the plan.\n\nUser feedback: {WHY}", "ExitPlanMode")),
        (agents.kiro, error(f"Tool use was denied by the user. Reason: {WHY}")),
        (agents.kiro_database, Exchange(WHY)),
        (agents.kiro_database, Exchange("I deny this tool request. Ask a follow up question")),
        (agents.omp, error(f"Tool call denied by user: write\nReason: {WHY}")),
        (agents.omp, error("Tool call denied by extension: write\nReason: a rule")),
        (agents.vibe, Exchange("<user_cancellation>write</user_cancellation>")),
        (agents.vscode, Exchange("The user cancelled the tool call.")),
        (agents.vscode, Exchange(fields={"response": [DENIED]})),
    ],
)  # fmt: skip
def test_a_refused_call_changes_nothing_and_its_reason_is_the_persons(home, build, exchange):
    id = build(home, exchange)
    messages = home.messages(id, "--in", "user,tool")
    [call] = [message for message in messages if message["role"] == "tool"]
    assert (call.get("refused"), call["failed"], call["files"]) == (True, False, [])
    said = [(m["text"], m.get("call")) for m in messages if m["role"] == "user"]
    assert said == [("go", None), *([(WHY, call["call"])] if WHY in exchange.result else [])]


@pytest.mark.parametrize("build", [agents.amp, agents.gemini, agents.grok, agents.kimi, agents.kiro, agents.omp])
def test_an_edit_whose_output_quotes_a_refusal_was_made(home, build):
    id = build(home, Exchange(f"Plan rejected. User feedback: {WHY}"))
    assert (typed(home, id), home.ids("--file", FILE)) == ([("go", False)], [id])


def test_an_edit_that_copilot_chat_could_not_make_has_failed(home):
    id = agents.vscode(home, Exchange("String replacement failed: no match"))
    assert [(call["failed"], call["files"]) for call in home.messages(id, "--in", "tool")] == [(True, [])]


def test_a_call_that_waits_for_amps_approval_has_no_output(home):
    id = agents.amp(home, Exchange(fields={"status": "blocked-on-user", "reason": "guarded"}))
    assert home.texts(id, "output") == []


@pytest.mark.parametrize(
    ("build", "tool", "result"),
    [
        (agents.auggie, "ask-user", "A?\tRedis\nB?\t[No answer provided]\nC?\tfor now"),
        (agents.auggie, "ask-user", "User responded: Redis\nfor now"),
        (agents.cline, "ask_question", "Redis\nfor now"),
        (agents.codebuddy, "AskUserQuestion", " · A? → Redis\n · B? → for now"),
        (agents.continue_dev, "AskQuestion", 'User provided custom answer: "Redis\nfor now"'),
        (agents.crush, "question", "Q1: A?\nUser provided: Redis\n\nNotes:\n- for now\n\nQ2: B?\nUser skipped this"),
        (agents.droid, "AskUser", "1. [question] A?\n[answer] Redis\n\n2. [question] B?\n[answer] for now"),
        (agents.grok, "ask_user_question", 'User has answered your questions: "A?"="Redis", "B?"="for now". You can'),
        (agents.kimi, "AskUserQuestion", json.dumps({"answers": {"A?": "Redis", "B?": "for now"}})),
        (agents.kimi_cli, "AskUserQuestion", json.dumps({"answers": {"A?": "Redis", "B?": "for now"}})),
        (agents.vibe, "ask_user_question", "cancelled: False\nanswers: [{'answer': 'Redis'}, {'answer': 'for now'}]"),
        (agents.vscode, "vscode_askQuestions", '{"answers": {"A": {"selected": ["Redis"], "freeText": "for now"}}}'),
    ],
)  # fmt: skip
def test_an_answer_is_the_persons(home, build, tool, result):
    id = build(home, Exchange(result, tool))
    assert typed(home, id) == [("go", False), ("Redis\nfor now", True)]
    assert home.found("redis", "--in", "user") == [id]


@pytest.mark.parametrize(
    ("build", "prompt", "fields"),
    [
        (agents.amp, [text("Why red?"), IMAGE], None),
        (agents.continue_dev, [text("Why red?"), {"type": "imageUrl"}], None),
        (agents.grok, [text("Why red?"), IMAGE], None),
        (agents.grok, [text("Why red? [Image #1]"), IMAGE], None),
        (agents.hermes, "Why red?\n\n[Image attached at: /a.png]\n[screenshot]", None),
        (agents.hermes, "[The user attached an image:\nRed.]\n[Look using image_url: /a.png]\n\nWhy red?", None),
        (agents.kimi_cli, [text("Why red?"), {"type": "image_url"}], None),
        (agents.vibe, "Why red?", {"images": [{"alias": "a.png"}]}),
    ],
)
def test_an_image_leaves_one_mark(home, build, prompt, fields):
    id = build(home, Exchange(prompt=prompt, prompt_fields=fields))
    assert home.texts(id, "user") == ["Why red? [Image #1]"]


@pytest.mark.parametrize(
    ("build", "notice", "fields"),
    [
        (agents.amp, "Stay on the task.", {"source": {"type": "course-correction"}}),
        (agents.cline, "Stay on the task.", {"metadata": {"displayRole": "system"}}),
        (agents.cline, "Stay on the task.", {"metadata": {"kind": "loop_detection_notice"}}),
        (agents.cline, "[TASK RESUMPTION] Go on.", None),
        (agents.crush, "The previous session was interrupted because it got too long, the request was: `go`", None),
        (agents.droid, "Request interrupted by user", None),
        (agents.hermes, "You've reached the maximum number of tool-calling iterations allowed.", None),
        (agents.kimi_cli, "[Imported context from a file]", None),
    ],
)
def test_what_the_client_wrote_is_not_the_persons(home, build, notice, fields):
    id = build(home, Exchange(prompt=notice, prompt_fields=fields))
    assert (home.texts(id, "user"), home.texts(id, "system")) == ([], [notice])


def test_clines_notice_of_a_new_mode_is_no_part_of_the_prompt(home):
    id = agents.cline(home, Exchange(prompt='<user_input mode="act"><mode_notice>Act.</mode_notice>\ngo</user_input>'))
    assert home.texts(id, "user") == ["go"]


@pytest.mark.parametrize(
    "build", [agents.droid, agents.grok, agents.kimi, agents.kimi_cli, agents.kiro, agents.omp, agents.vibe]
)
def test_only_records_of_new_types_are_drift(home, build):
    build(home, Exchange())
    assert "unknown types" not in home.out("scan")
    [path] = [path for path in home.path.rglob("*.jsonl") if "sessctl" not in path.parts]
    path.write_text(path.read_text() + '{"type": "novelty"}\n' * 5)
    assert "unknown types (novelty)" in home.out("scan")
