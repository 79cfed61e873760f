"""A handoff tells the state in which a session ended, and nothing that later turns overtook."""

import pytest
from support.notes import sections_of
from support.transcripts import Claude, Codex

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
REASON = f"{REFUSAL} To tell you how to proceed, the user said:\n"
STOP = "[Request interrupted by user]"
QUESTION = {"questions": [{"question": "Which store?", "options": [{"label": "Redis"}, {"label": "Disk"}]}]}


def sections(home, session, *arguments):
    return {"Next": "", "Dead ends": ""} | sections_of(home.out("handoff", session.id, *arguments))


def compacted(session, summary):
    text = f"This session is being continued from a previous conversation.\nSummary:\n{summary}"
    return session.prompt(text, isCompactSummary=True)


def with_todo(session):
    return session.tool("TodoWrite", {"todos": [{"content": "Replace the parser", "status": "pending"}]})


def cut_off_in(session, name, input):
    return session.answer({"type": "tool_use", "id": "toolu_last", "name": name, "input": input})


def test_a_summary_is_quoted_while_it_is_the_latest_word(home):
    session = compacted(Claude(home).prompt("Speed it up").run("ls"), "Next step: replace the parser")
    ending = sections(home, session.prompt("continue").run("ls"))["Where it stopped"]
    assert "> Next step: replace the parser" in ending and "being continued" not in ending


@pytest.mark.parametrize(
    "later",
    [
        lambda session: session.reply("The import is quick now."),
        lambda session: session.edit(f"{session.cwd}/parser.py"),
        lambda session: session.prompt("Cache the prices").run("ls"),
        lambda session: session.prompt("算了，改用缓存"),
    ],
)
def test_an_overtaken_summary_is_left_out(home, later):
    session = later(compacted(Claude(home).prompt("Speed it up").run("ls"), "Then we replace the parser"))
    assert "replace the parser" not in home.out("handoff", session.id)


@pytest.mark.parametrize(
    "name_step",
    [
        lambda session: with_todo(session).reply("I made a list."),
        lambda session: session.reply("It is the parser.\n\n## Next steps\n\n1. Replace the parser\n\nThat is all."),
        lambda session: session.reply("问题找到了。\n\n下一步：Replace the parser"),
        lambda session: session.tool("ExitPlanMode", {"plan": "Replace the parser"}).reply("Ready."),
    ],
)
@pytest.mark.parametrize(
    ("later", "stays"),
    [
        (lambda session: session, True),
        (lambda session: session.turn("How large is the file?", "Two megabytes."), True),
        (lambda session: session.turn("谢谢", "不客气。"), True),
        (lambda session: session.turn("Write up what you found", "Here it is."), False),
        (lambda session: session.prompt("yes").edit(f"{session.cwd}/parser.py").reply("Finished."), False),
        (lambda session: session.prompt("Forget that, can you cache it instead?"), False),
        (lambda session: session.prompt("算了，不用了"), False),
    ],
)
def test_a_step_is_next_until_a_later_turn_overtakes_it(home, name_step, later, stays):
    session = later(name_step(Claude(home).prompt("Why is the import slow?")))
    assert ("Replace the parser" in sections(home, session)["Next"]) is stays


def test_a_list_that_the_agent_worked_past_is_doubted(home):
    session = with_todo(Claude(home).prompt("Go"))
    assert "may be done" in sections(home, session.edit(f"{session.cwd}/parser.py"))["Next"]


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize(
    ("reply", "answer", "expected"),
    [
        ("It is stale. Shall I rebuild the cache?", "go ahead", "Shall I rebuild the cache?"),
        ("The cache is stale. Shall I rebuild it?", "yes", "The cache is stale."),
        ("I would rebuild the cache.", "do it", "rebuild the cache"),
        ("1. Keep it\n2. Use Redis\n3. Drop it\n\nWhich one?", "2", "2. Use Redis"),
        ("Which one?\n\n- Option A: keep it\n- Option B: use Redis", "let's go with option B then", "use Redis"),
        ("Findings:\n1. A leak\n2. A race", "please fix the second too, with a test", "2. A race"),
        ("缓存过期了。需要我重建缓存吗？", "好的，继续", "需要我重建缓存吗？"),
        ("方案A：保留\n方案B：改用 Redis\n\n你选哪个？", "就按方案B来", "改用 Redis"),
    ],
)
def test_a_short_answer_comes_with_what_it_answers(home, agent, reply, answer, expected):
    page = sections(home, agent(home).turn("Look at the cache", reply).prompt(answer))
    assert expected in page["Goal"] and expected in page["Next"]


@pytest.mark.parametrize(
    "request_", ["I believe that we have 2 new comments", "what is in the first commit of the day"]
)
def test_a_count_is_no_choice(home, request_):
    session = Codex(home).turn("Look", "1. Keep it\n2. Use Redis").prompt(request_)
    assert "after the agent's" not in sections(home, session)["Goal"]


def test_an_answer_to_a_question_tool_comes_with_the_question_and_the_task(home):
    session = Claude(home).prompt("Add a cache")
    session.tool(
        "AskUserQuestion", QUESTION, 'User has answered your questions: "Which store?"="Disk". You can now go.'
    )
    page = sections(home, session.run("ls"))
    assert "Disk (after the agent's “Which store?”)" in page["Goal"]
    assert all(words in page["Next"] for words in ("Add a cache", "Which store?", "Disk"))


@pytest.mark.parametrize(
    ("name", "input", "expected"),
    [
        ("AskUserQuestion", QUESTION, "Which store? (Redis / Disk)"),
        ("ExitPlanMode", {"plan": "Cache on disk"}, "Cache on disk"),
        ("Bash", {"command": "git push"}, "took effect"),
    ],
)
def test_a_call_without_a_result_is_next(home, name, input, expected):
    assert expected in sections(home, cut_off_in(Claude(home).prompt("Add a cache"), name, input))["Next"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Fixed.\n\nShall I:\n\nPush now? Or wait?\n\n1. Push\n2. Wait\n3. Squash\n4. Revert", "Push now?"),
        ("修好了。如果你愿意，我可以再加测试。", "再加测试"),
        ("修好了。要我提交嗎?我建議先提交。", "要我提交嗎"),
        ("Fixed:\n```\nx = a ? b : c?\n```", None),
        ("Why was it slow? The lock.\n\nI removed it.\n\nAll tests pass.", None),
    ],
)
def test_the_closing_question_is_open(home, reply, expected):
    next = sections(home, Codex(home).turn("Fix it", reply))["Next"]
    assert expected in next if expected else not next


def test_a_new_request_replaces_an_interrupted_one_but_continue_does_not(home):
    def interrupted():
        return Claude(home).turn("Hello").prompt("Port the parser").run("ls").prompt(STOP)

    assert "Port the parser" not in sections(home, interrupted().prompt("Update the docs").run("ls"))["Next"]
    assert "Port the parser" in sections(home, interrupted().prompt("继续").run("ls"))["Next"]


@pytest.mark.parametrize("reply", ["Now the tests:", "It builds. Let me run the tests.", "现在让我运行测试。"])
def test_an_announcement_is_no_outcome(home, reply):
    page = sections(home, Codex(home).turn("Port the parser", reply))
    assert "Done" not in page and "Port the parser" in page["Next"]


def test_ticking_off_the_last_item_leaves_the_task_finished(home):
    session = Claude(home).turn("Go", "The parser is ported.")
    page = sections(home, session.tool("TodoWrite", {"todos": [{"content": "Port", "status": "completed"}]}))
    assert "The parser is ported." in page["Done"] and not page["Next"]


@pytest.mark.parametrize("limit", [500, 1500, 8000])
@pytest.mark.parametrize(
    "later",
    [
        lambda session: session,
        lambda session: session.turn("thanks", "You are welcome."),
        lambda session: session.prompt("<task-notification>done</task-notification>").reply("Noted."),
        lambda session: session.prompt("Now the docs").reply("Looking.").run("ls").reply("Still looking.").run("ls"),
    ],
)
def test_the_last_outcome_is_never_dropped(home, later, limit):
    session = Claude(home)
    for number in range(30):
        session.prompt(f"Step {number}. " + "More. " * 60).edit(f"{session.cwd}/{number}.py").reply("Made. " * 90)
    session.prompt("Deploy").run("./deploy").reply("Release 7 is live.")
    assert "Release 7 is live." in home.out("handoff", later(session).id, "--max-chars", limit)


def test_only_edits_that_were_made_are_changes(home):
    session = Claude(home).prompt("Go")

    def write(name, output, failed=True):
        session.tool("Write", {"file_path": f"{session.cwd}/{name}", "content": "x"}, output, failed=failed)

    write("made.py", "written", failed=False)
    write("refused.py", f"{REASON}not there")
    write("failed.py", "<tool_use_error>File has not been read yet</tool_use_error>")
    write("stopped.py", "[Request interrupted by user for tool use]", failed=False)
    session.edit(home.path / ".claude/plans/idea.md")
    page = sections(home, cut_off_in(session, "Write", {"file_path": f"{session.cwd}/cut.py", "content": "x"}))
    assert page["Files changed"].strip().split("\n")[2:] == ["- `made.py`"]
    assert "not there (on refusing `Write: refused.py`)" in page["Goal"]


def test_a_refused_plan_is_not_next(home):
    session = Claude(home).prompt("Plan it").tool("ExitPlanMode", {"plan": "Use Redis"}, REFUSAL, failed=True)
    page = sections(home, session)
    assert (
        "Use Redis" not in page["Next"] and "not approved" in page["Next"] and "Use Redis" in page["Where it stopped"]
    )
    session = Claude(home).prompt("Plan it").tool("ExitPlanMode", {"plan": "Use Redis"}, f"{REASON}no", failed=True)
    assert not sections(home, session.reply("I will leave it."))["Next"]


def test_a_plan_that_was_met_with_a_question_is_still_to_be_decided(home):
    session = Claude(home).prompt("Plan it")
    session.tool("ExitPlanMode", {"plan": "Use Redis"}, f"{REASON}Why not a file?", failed=True).reply("It is slower.")
    assert "was not approved, and it has edited nothing since" in sections(home, session)["Next"]


@pytest.mark.parametrize(
    ("failed", "output", "later", "stays"),
    [
        ("tool --jsno", "Error: unknown flag: --jsno", "ls", False),
        ("python3 -c 'import x'", "ModuleNotFoundError: x", "ls", False),
        ("go test ./... | grep FAIL", "", "ls", False),
        ("git commit -m x", "nothing to commit", "ls", False),
        ("gh pr checks 3", "build pending", "ls", False),
        ("git push", "fatal: no upstream branch", "git push -u origin topic", False),
        ("git fetch && git rebase main", "error: could not apply", "git rebase --continue", False),
        ("git merge topic", "Automatic merge failed", "git commit --no-edit", False),
        ("go test -run TestA ./cmd/a", "--- FAIL: TestA", "go test ./cmd/...", False),
        ("go test ./a", "--- FAIL: TestA", "mise run test:ci", False),
        ("make lint && make test", "a.go:1:2: unused", "make lint", False),
        ("make lint && make test", "--- FAIL: TestA", "make lint", True),
        ("go test ./a", "--- FAIL: TestA", "go test -run TestB ./a", True),
        ("pytest", "1 failed", "npm test", True),
        ("git add . && git push", "rejected", "git add .", True),
        ("docker build .", "docker: command not found", "ls", True),
    ],
)
def test_noise_is_no_dead_end(home, failed, output, later, stays):
    session = Claude(home).prompt("Go").run(failed, output, failed=True).run(later, "fine").reply("So.")
    assert bool(sections(home, session)["Dead ends"]) is stays


def test_a_test_that_still_fails_is_next(home):
    session = Codex(home).prompt("Go").run("pytest", "1 failed", failed=True).reply("I could not fix it.")
    assert "`pytest` failed" in sections(home, session)["Next"]


def test_next_follows_edits_to_their_commit_and_push(home):
    session = Claude(home).prompt("Go")
    assert "no commit" in sections(home, session.edit(f"{session.cwd}/a.py").reply("Made."))["Next"]
    session.prompt("commit").run("git commit -am a", "[main 1111111] Early")
    page = sections(home, session.run("git commit --amend", "[main 2222222] Late").reply("Committed."))
    assert "no push" in page["Next"] and "2222222" in page["Done"] and "1111111" not in page["Done"]
    assert "ran no" not in sections(home, session.prompt("push").run("git push").reply("Pushed."))["Next"]


@pytest.mark.parametrize(
    ("constraint", "later", "stays"),
    [
        ("Don't touch the schema.", "You can change the schema now.", False),
        ("Don't touch the schema.", "You can change the tests.", True),
        ("Don't touch the schema.", "Can you change the schema?", True),
        ("Write a plan, don't commit.", "commit", False),
        ("Never push to main.", "Push to main", True),
        ("Don't commit yet.", "Commit it.", False),
        ("Don't change anything, just look.", "Fix the leak.", False),
        ("不要改数据库。", "现在可以改数据库了。", False),
        ("不要改数据库。", "可以改接口。", True),
    ],
)
def test_a_lifted_constraint_is_left_out(home, constraint, later, stays):
    session = Claude(home).turn(constraint).prompt(later)
    assert ("Do not change" in sections(home, session.edit(f"{session.cwd}/a.py"))) is stays


def test_excerpts_are_cut_from_masked_text(home):
    key = (
        "-----BEGIN RSA PRIVATE KEY-----\n"
        + "MIIEowIBAAKCAQEA7a1B2c3D4e5F6g7H8\n" * 40
        + "-----END RSA PRIVATE KEY-----"
    )
    session = Claude(home).turn("Go", f"Use {key}").prompt("yes").run("./deploy", key, failed=True)
    session.tool("TodoWrite", {"todos": [{"content": f"Use {TOKEN}", "status": "pending"}]})
    cut_off_in(session, "AskUserQuestion", {"questions": [{"question": f"Use {TOKEN}?"}]})
    assert "a1B2" not in home.out("handoff", session.id)
