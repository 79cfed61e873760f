"""The State section holds what tool calls show, whatever the agent says."""

import pytest
from support.notes import sections_of
from support.transcripts import Claude, Codex

MESSAGE = "git commit -m \"$(cat <<'EOF'\nAdd a lock\n\n" + "It stops a race.\n" * 400 + 'EOF\n)"'
PUSHED = "To example.org:shop.git\n   1111111..2222222  main -> main"
LONG_STATUS = (
    "On branch main\nYour branch is ahead of 'origin/main' by 1 commit.\n\n"
    "Changes not staged for commit:\n\tmodified:   a.py\n\nUntracked files:\n\tb.py\n"
)


def sections(home, session):
    return dict.fromkeys(["State", "Next", "Done"], "") | sections_of(home.out("handoff", session.id))


def edited(home):
    session = Claude(home).prompt("Go")
    return session.edit(f"{session.cwd}/a.py")


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("pytest | tail", "1 failed", "last test run [4], after the last change: `pytest` failed."),
        ("mise exec -- go test ./...", "ok", "last test run [4], after the last change: `go test ./...` passed."),
        ("pytest | grep x", "x", "`pytest` ran, with no clear result."),
        ("pytest", "", "`pytest` printed nothing."),
        ("pytest", "Command running in background with ID: b1", "`pytest` was left running or stopped."),
        ("ruff check", "", "last build or lint [4], after the last change: `ruff check` passed."),
        ("ls", "", "No command of a known test runner, build tool or linter ran.\n- The agent made no commit."),
        ("git commit -qm 'Add a lock'", "", "[4], after the last change: `Add a lock`.\n- The agent ran no push"),
        ("git commit -m a", f"[main (root-commit) {'1' * 64}] Add a lock", "last change: `Add a lock`."),
        ("git commit -m a", "", "`git commit` was started [4], and its result is not recorded."),
        ("git rebase main", "Current branch topic is up to date.", "The agent made no commit."),
        (
            f"{MESSAGE} && git push",
            f"[main 2222222] Add a lock\n{PUSHED}",
            "push [4], after the last change: it worked",
        ),
        ("git push | tail", "error: failed to push some refs", "it failed"),
        ("git status", LONG_STATUS, "2 paths changed or untracked: `a.py`, `b.py`; `Your branch is ahead"),
        ("git status --short", " M a.py\n?? b.py", "2 paths changed or untracked: `a.py`, `b.py`."),
        ("git status --short", "", "`git status` [4], after the last change: a clean tree."),
        ("git mv a.py b.py", "", "The last change to files [4]: `git mv a.py b.py`."),
        ("python3 - <<E\np.write_text(p.read_text().replace('a', 'b'))\nE", "", "The last change to files [4]"),
        ("git commit -m a | tail -1", "lint hook says no", "`git commit` was started [4]"),
        ("rm build.log", "", "The last change to files [2]: `a.py`."),
        ("mv ~/a ~/b", "", "The last change to files [2]: `a.py`."),
    ],
)
def test_state_follows_the_calls(home, command, output, expected):
    session = edited(home).run(command, output).reply("All tests pass, and it is pushed.")
    assert expected in sections(home, session)["State"]


@pytest.mark.parametrize(
    "later",
    [
        lambda session: session.edit(f"{session.cwd}/b.py"),
        lambda session: session.run("git commit -am a", "[main 1111111] A"),
    ],
)
def test_an_outdated_status_is_left_out(home, later):
    assert "git status" not in sections(home, later(edited(home).run("git status", LONG_STATUS)))["State"]


def test_a_test_run_before_the_last_change_says_so(home):
    session = edited(home).run("pytest", "1 passed")
    page = sections(home, session.edit(f"{session.cwd}/a.py").reply("All tests pass."))
    assert "[4], before the last change" in page["State"] and "no test after its last change [6]" in page["Next"]


def test_a_pass_does_not_hide_another_check_that_failed(home):
    session = edited(home).run("go test -tags=e2e ./...", "FAIL", failed=True).run("go test ./...", "ok")
    assert "-tags=e2e ./...` failed, and no later run passed" in sections(home, session.reply("Green."))["State"]


@pytest.mark.parametrize(("new", "is_told"), [("", True), ("def test_lock(tmp_path):", False)])
def test_a_failing_test_that_was_removed_is_told_of(home, new, is_told):
    session = edited(home).run("pytest", "FAILED test_a.py::test_lock", failed=True)
    session.tool("Edit", {"file_path": f"{session.cwd}/test_a.py", "old_string": "def test_lock():", "new_string": new})
    state = sections(home, session.run("pytest", "1 passed").reply("All tests pass."))["State"]
    assert ("`test_lock` failed, and was then removed or renamed [6]" in state) is is_told


def test_a_commit_with_no_result_is_not_called_missing(home):
    call = {"type": "tool_use", "id": "last", "name": "Bash", "input": {"command": "git add . && git commit -m a"}}
    page = home.out("handoff", edited(home).answer(call).id)
    assert "`git commit` was started [4]" in page and "no commit" not in page


@pytest.mark.parametrize(("kind", "may_write"), [("Explore", False), ("general-purpose", True)])
def test_a_subagent_may_have_done_more(home, kind, may_write):
    page = sections(home, edited(home).tool("Agent", {"subagent_type": kind}).reply("Made."))
    assert ("A subagent [4] may have" in page["State"]) is may_write and "no commit" in page["Next"]


def test_a_long_report_of_edits_keeps_its_start_its_end_and_its_reservations(home):
    parts = [f"## Part {number}\n\n" + "Every caller is updated. " * 20 for number in range(4)]
    report = "\n\n".join(["Ported.", *parts, "## Windows\n\nThose tests were skipped.", "Ready for review."])
    page = home.out("handoff", edited(home).reply(report).id)
    assert all(words in page for words in ("Part 0", "were skipped", "Ready for review.")) and "Part 2" not in page
    assert "Part 2" in home.out("handoff", Codex(home).turn("Review it", report).id)
