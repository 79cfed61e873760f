"""A handoff says nothing that the transcript does not show."""

import pytest
from support.notes import sections_of
from support.transcripts import Claude, Codex

from sessctl.handoff.constraints import constraints_in

FAILURE = "error: a line that the test logs\nfatal: another\n--- FAIL: TestLogin (0.1s)\nFAIL\nFAIL shop/e2e 1.9s\nFAIL"


def sections(home, session):
    empty = dict.fromkeys(["Next", "Do not change", "Dead ends", "Last good command"], "")
    return empty | sections_of(home.out("handoff", session.id))


def edited(session):
    return session.edit(f"{session.cwd}/a.py")


@pytest.mark.parametrize(
    "prompt",
    [
        "Which is better?\n1. Don't change the config\n2. Ask each time",
        "Ask at setup, and if it is in the config, do not ask again.",
        "I am lost, shouldn't it be two now:\nbatch=1",
        "Post 1:\nBut a backup should not take all night.",
        "Session 1 was discarded, so it must not be counted.",
        "it asks for a password. i dont want that.",
        "Remove it, no need to deprecate it",
        "Write a script that would:\n- start a session, do not commit but check the branch",
        "Do this:\n\n# Plan\n\nBoth types must stay in sync. Keep the tag unchanged. Never retries twice.",
        "# 方案\n\n两个类型必须保持一致。",
        'The dialog says "careful, do not unplug"',
        "Don't forget the docs",
    ],
)
def test_what_is_no_order_is_no_constraint(prompt):
    assert list(constraints_in(prompt)) == []


def test_a_pasted_plan_can_still_forbid_a_change():
    assert list(constraints_in("# Plan\n\n- Add a flag\n- Do NOT modify the schema.")) == ["Do NOT modify the schema."]


def test_an_order_to_change_nothing_is_about_its_own_request(home):
    session = Codex(home).turn("Review it. Do not make changes.", "It leaks.")
    assert "Do not make changes." in sections(home, session)["Do not change"]
    assert not sections(home, session.prompt("can you fix it?"))["Do not change"]


def test_an_order_not_to_commit_lapses_with_a_commit(home):
    session = Claude(home).turn("Don't commit, just show me.").prompt("Ship it")
    assert sections(home, session)["Do not change"]
    assert not sections(home, session.run("git commit -am a", "[main 1111111] A"))["Do not change"]


def test_a_failure_that_edits_followed_stays_only_while_it_is_unsolved(home):
    def failed(command):
        return edited(Claude(home).prompt("Go").run(command, "error: bad key", failed=True))

    assert "edited afterwards" in sections(home, failed("./validate a.py").reply("Made."))["Dead ends"]
    for command in ("./validate a.py", "make test"):
        assert not sections(home, failed(command).reply("Made.").turn("Where do I get a token?"))["Dead ends"]
    assert sections(home, failed("./deploy").reply("Made.").turn("Why?"))["Dead ends"]
    assert not sections(home, failed("./deploy").reply("Made.").turn("A?").turn("B?").turn("C?"))["Dead ends"]
    assert sections(home, failed("pytest").run("pytest a.py").reply("Two tests are failing."))["Dead ends"]
    assert not sections(home, failed("pytest").run("pytest a.py").reply("Fixed."))["Dead ends"]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ('which yq && yq . a.yml && echo valid || echo "skipping"', "skipping"),
        ("go test ./... | grep files", ""),
        ("pytest | head -3", "collecting"),
        ("./server &", ""),
        ("./deploy | tail -1", "Giving up"),
        ("./deploy; echo done", "error: no route\ndone"),
        ("git push 2>&1 | tail -1", "error: failed to push some refs"),
    ],
)
def test_a_command_whose_status_says_nothing_is_not_good(home, command, output):
    assert not sections(home, Claude(home).prompt("Go").run(command, output).reply("So."))["Last good command"]


@pytest.mark.parametrize(
    ("failed", "later", "stays"),
    [
        ("go test -tags=e2e ./e2e | tail", "make test", True),
        ("go test -tags=e2e ./e2e | tail", "go test ./...", True),
        ("mise run test:ci | tail", "mise run test", True),
        ("go test -tags=e2e ./e2e | tail", "go test -tags e2e ./...", False),
        ("go test -tags=e2e ./e2e | tail", "mise run test:e2e", False),
    ],
)
def test_a_plain_run_does_not_clear_tests_that_it_leaves_out(home, failed, later, stays):
    session = Claude(home).prompt("Go").run(failed, FAILURE).run(later, "ok").reply("So.")
    assert ("Output: `--- FAIL: TestLogin" in sections(home, session)["Dead ends"]) is stays


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("pytest", "...\n3 passed", "`Bash: pytest`, passed. Its output ends [5]: `... ⏎ 3 passed`"),
        ("pytest | tail", "1 failed", "`Bash: pytest | tail`, failed. Output [5]: `1 failed`"),
        ("./try || true", "no", "`Bash: ./try || true`, ran. Its output ends [5]: `no`"),
    ],
)
def test_the_last_call_comes_with_its_result(home, command, output, expected):
    page = sections(home, edited(Claude(home).prompt("Fix the test")).run(command, output))
    assert expected in page["Where it stopped"] and "no closing reply" in page["Next"]
    assert ("[4], after the last change: `pytest` passed" in page["State"]) is (command == "pytest")


def test_work_that_the_person_may_have_saved_is_not_called_unsaved(home):
    session = edited(Claude(home).prompt("Go")).run("git status", "nothing to commit, working tree clean")
    assert "ran no" not in sections(home, session.reply("Made."))["Next"]
    session = edited(Claude(home).prompt("Go")).reply("Made.").turn("Review commit 1a2b3c4")
    assert "`git status` shows whether anyone has" in sections(home, session)["Next"]
    session.prompt("commit").run("git commit -am a", "[main 1111111] A").reply("Committed.").turn("Why is CI red?")
    assert "ran no" not in sections(home, session)["Next"]


def test_a_commit_in_a_scratch_repository_is_not_the_projects(home):
    session = edited(Claude(home).prompt("Go")).run("cd /tmp/try && git commit -m x", "[main 1111111] Trial")
    page = sections(home, session.reply("Made."))
    assert "1111111" not in page["Done"] and "no commit" in page["Next"]


def test_a_pasted_log_keeps_its_error(home):
    log = "create mode 100644 a/file.txt\n" * 50
    session = Claude(home).turn("Go").turn(f"Now I get\n{log}fatal: the server returned 403\n{log}Why?")
    goal = sections(home, session)["Goal"]
    assert all(words in goal for words in ("Now I get", "returned 403", "Why?"))


def test_all_three_is_not_the_third(home):
    session = Codex(home).turn("Look", "Shall I add tests for these?\n1. Adds\n2. Moves\n3. Edges").turn("yes, all 3")
    assert "1. Adds" in sections(home, session)["Goal"]


@pytest.mark.parametrize(
    ("reply", "request_"),
    [
        ("1. Keep it\n2. Use Redis", "is the data of session 2 still there?"),
        ("1. Use Redis\n2. Keep it\n3. Drop it", "let's start by doing suggestions 1-3"),
        ("It goes:\n1. Start\n2. Use Redis", "for option 2: would that be enough?"),
        ("Ways:\n1. Keep\n2. Drop\n\nSteps:\n1. Start\n2. Use Redis\n\nThat is all.\n\nShall I start on one now?", "2"),
    ],
)
def test_a_choice_in_doubt_is_not_quoted(home, reply, request_):
    assert "Redis" not in sections(home, Codex(home).turn("Look", reply).turn(request_))["Goal"]


def test_every_choice_that_is_named_is_quoted(home):
    session = Codex(home).turn("Look", "1. Use Redis\n2. Add a lock\n3. Drop it").turn("integrate 1 and 2")
    assert "1. Use Redis 2. Add a lock”" in sections(home, session)["Goal"]
