"""The State section holds what tool calls show, whatever the agent says."""

import re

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
        ("pytest", "", "`pytest` had printed nothing when the call returned."),
        ("pytest", "Command running in background with ID: b1", "`pytest` was left running or stopped."),
        ("ruff check", "", "last build or lint [4], after the last change: `ruff check` passed."),
        ("ls", "", "ran no known test runner, build tool or linter.\n- The agent ran no `git commit` in"),
        ("git commit -qam 'Add a lock'", "", "[4], after the last change: `Add a lock`.\n- The agent ran no push"),
        ("git commit -m a", f"[main (root-commit) {'1' * 64}] Add a lock", "last change: `Add a lock`."),
        ("git commit -m a", "", "`git commit` was started [4], and its result is not recorded."),
        ("git rebase main", "Current branch topic is up to date.", "The agent ran no `git commit` in"),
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
        ("rtk git add . && rtk git commit -m Lock", "ok, 2 files changed", "commit [4], after the last change: `Lock`"),
        ("git -C ../lock commit -m a", "[lock 1111111] Add a lock", "commit [4], after the last change: `Add a lock`"),
        ("rtk git commit -m Lock", "ok", "commit [4], after the last change: `Lock`"),
        ("S=/tmp/try\ngit -C $S commit -qm a", "", "The agent ran no `git commit` in"),
        ("pnpm --filter api test", "9 passed", "The last test run [4]"),
        ("S=/tmp/try\ngit commit -qam Lock\ncd $S && make", "", "commit [4], after the last change: `Lock`"),
        (
            "bun test && bun run lint | cat",
            "error: logged\n9 pass\n0 fail\nFound 2 errors.",
            "Output: `Found 2 errors.`",
        ),
        ("make lint", "ok  shop/pay  0.2s", "The last test run [4], after the last change: `make lint` passed."),
        ("echo git push", "git push", "The agent ran no `git commit` in"),
        ("git commit -am a | cat", "error: hook", "command with `git commit` [4], after the last change: it failed"),
        ("bun test | tail", "log: Item 3 failed\n9 pass\n0 fail", "`bun test` passed."),
        ("node tools.js commit 'Add a lock'", "done", "commit 'Add a lock'` [4] may have made a commit."),
        ("git commit -m a", "error: as tested\n9 pass\n[main 1111111] a", "hooks ran tests [4], after the last change"),
        ("bun test | tail -1", "error: no module", "`bun test` ran, with no clear result. Output: `error: no module`"),
        ("bun test | tail -2", "3 pass\n2 fail", "`bun test` failed. Output: `3 pass ⏎ 2 fail`"),
        ("go test -v", "--- SKIP: TestA\nPASS\nok shop", "`go test -v` skipped its tests."),
        (
            "bun test; bun run lint",
            "9 pass\nFound 2 errors.",
            "`bun test` passed.\n- The last build or lint [4], after the last change: `bun run lint` failed.",
        ),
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


def test_what_a_hook_logs_before_a_commit_is_no_failure(home):
    session = edited(home).run("git commit -m a\ngit status", "error: as tested\n[main 1111111] a").reply("Done.")
    assert "Dead ends" not in sections(home, session)


def test_a_quiet_commit_is_listed_by_its_subject(home):
    session = edited(home).run("git commit -qm 'Add a lock'").reply("Done.")
    assert "- [5] Commit: Add a lock" in sections(home, session)["Done"]


def test_a_pull_request_is_named_with_its_own_branch(home):
    session = edited(home).run("git checkout -b lock").run("gh pr create -f", "https://example.org/shop/pull/7")
    branch = sections(home, session.run("git checkout -b cache").reply("Done."))["Branch"]
    assert "`cache`, when git last named it" in branch and "pull request #7 (from `lock`)." in branch


def test_a_diff_cannot_show_a_file_that_an_earlier_request_created(home):
    session = Claude(home).prompt("Go")
    path = f"{session.cwd}/a.py"
    session.edit(path, "timeout_seconds = 1").reply("Done.").prompt("Longer")
    session.tool("Edit", {"file_path": path, "old_string": "timeout_seconds = 1", "new_string": "timeout_seconds = 9"})
    session.reply("Done.").prompt("Look").run("git diff", "diff --git a/b.py b/b.py\n+import itertools").reply("Fine.")
    assert "none of the last edits" not in sections(home, session)["State"]


def test_the_status_of_another_worktree_is_left_out(home):
    session = Claude(home).prompt("Go")
    session.edit("/srv/lock/a.py").run("git status --short", " M unrelated.py").reply("Done.")
    assert "unrelated.py" not in sections(home, session)["State"]


@pytest.mark.parametrize(("reply", "stands"), [("Fixed and committed.", False), ("It still fails.", True)])
def test_a_failure_before_a_commit_is_open_only_if_the_agent_says_so(home, reply, stands):
    session = edited(home).run("ruff check", "Found 1 error.", failed=True).run("./tidy.sh")
    page = sections(home, session.run("git commit -am a", "[main 1111111] a").reply(reply))
    assert "may have solved it by other means" in page["State"]
    assert ("ruff check" in page["Next"], "Dead ends" in page) == (stands, stands)


def test_a_list_that_the_agent_forgot_to_tick_off_is_left_out(home):
    session = Claude(home).prompt("Go").tool("TodoWrite", {"todos": [{"content": "Add a lock", "status": "pending"}]})
    assert "Add a lock" not in sections(home, session.edit(f"{session.cwd}/a.py").reply("All done."))["Next"]


def test_a_shortened_request_keeps_its_negation(home):
    request = "Tidy the docs. " * 90 + "Do not, " + "on any page, " * 6 + "name the wiki"
    session = Claude(home)
    for text in ["Tidy the docs. " * 90] * 60 + [request, "Go"]:
        session.turn(text)
    assert re.search("… not, .*name the wiki", sections(home, session)["Goal"])


def test_a_switch_of_branches_counts_after_a_cd_too(home):
    session = edited(home).run("git checkout -b lock").run("cd /d/shop && git switch next", "Switched to branch 'next'")
    assert "`next`, when git last named it" in sections(home, session.reply("Done."))["Branch"]


@pytest.mark.parametrize(
    ("command", "is_doubtful"),
    [
        ("git commit --no-edit", True),
        ("git commit -m 'Fix a.py'", True),
        ("git add . && git commit -m a", False),
        ("git commit -am a", False),
        ("git commit a.py -m a", False),
    ],
)
def test_a_commit_may_lack_an_edit_that_was_not_staged(home, command, is_doubtful):
    page = sections(home, edited(home).run(command, "[main 1111111] a").reply("Committed."))
    assert ("may lack it" in page["State"], "may be unstaged" in page["Next"]) == (is_doubtful, is_doubtful)


def test_the_branch_that_git_was_asked_for_outranks_the_first(home):
    session = Codex(home).prompt("Review").run("git branch --show-current", "hotfix\n").reply("Fine.")
    assert "`hotfix`, when git last named it" in sections(home, session)["Branch"]


@pytest.mark.parametrize(("name", "expected"), [("lock", "`lock`, when git last named it"), ("v2", "`main`.")])
def test_a_quiet_checkout_leaves_the_branch_before_it(home, name, expected):
    session = edited(home).run("git checkout -qb lock").run("git checkout -qb trial").run(f"git checkout -q {name}")
    assert expected in sections(home, session.reply("Done."))["Branch"]


def test_commits_that_may_have_been_squashed_are_not_listed(home):
    session = edited(home).run("git commit -am a", "[main 1111111] WIP").run("git reset --soft HEAD~1")
    done = sections(home, session.run("git commit -m a", "[main 2222222] Add a lock").reply("Done."))["Done"]
    assert "Add a lock" in done and "since it rewrote" in done and "WIP" not in done


def test_a_check_is_not_blamed_for_another_part_of_its_command(home):
    session = edited(home).run("golangci-lint run && node schema.js", "0 issues.\nError: ENOENT", failed=True)
    assert "`golangci-lint run` ran in a command that failed" in sections(home, session.reply("Done."))["State"]


@pytest.mark.parametrize(("command", "is_untested"), [("make check", False), ("ruff check", True)])
def test_a_task_that_may_hold_tests_leaves_it_open_whether_any_ran(home, command, is_untested):
    session = edited(home).run("pytest", "9 passed")
    session.edit(f"{session.cwd}/b.py").run(command, "fine").reply("Done.")
    assert ("ran no test" in sections(home, session)["Next"]) is is_untested
