"""What happened later in a session corrects what a handoff says of its earlier parts."""

import re

import pytest
from support.notes import sections_of
from support.transcripts import Claude, Codex

OLD, NEW = "send(the_whole_request)", "print(time_of_the_request)"
OTHER_CHANGE = "diff --git a/a.py b/a.py\n@@ -1 +1 @@\n-enabled_by_default = True\n+enabled_by_default = False"


def sections(home, session):
    return dict.fromkeys(["Next", "Dead ends"], "") | sections_of(home.out("handoff", session.id))


def timed(home):
    session = Claude(home).prompt("Time it")
    change = {"file_path": f"{session.cwd}/a.py", "old_string": OLD, "new_string": f"{OLD}\n{NEW}"}
    return session.tool("Edit", change, "updated").reply("I added timing.").prompt("Describe the changes")


@pytest.mark.parametrize(
    ("command", "output", "is_gone"),
    [
        ("git diff main --stat && git diff main", OTHER_CHANGE, True),
        ("git diff main", f"{OTHER_CHANGE}\n+    {NEW}", False),
        ("git diff main", f"{OTHER_CHANGE}\n... [90 lines truncated] ...", False),
        ("git diff main | head", OTHER_CHANGE, False),
        ("git diff b.py", OTHER_CHANGE, False),
        ("git diff main...HEAD", OTHER_CHANGE, False),
        ("cd ../other && git diff", OTHER_CHANGE, False),
        ("git stash && git diff main", OTHER_CHANGE, False),
    ],
)
def test_a_claim_goes_once_git_shows_none_of_its_edits(home, command, output, is_gone):
    page = sections(home, timed(home).run(command, output).reply("Here."))
    assert ("`git diff` [7] has none of the last edits" in page["State"]) is is_gone
    assert ("I added timing" in page["Done"]) is not (is_gone or "stash" in command)


def test_committed_edits_and_new_files_are_not_missed(home):
    committed = timed(home).run("git commit -am a", "[main 1111111] A")
    created = Claude(home).prompt("Go")
    created.edit(f"{created.cwd}/b.py", NEW).reply("Made.").prompt("Describe it")
    for session in (committed, created):
        assert "has none" not in sections(home, session.run("git diff", OTHER_CHANGE).reply("Here."))["State"]


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("word", ["exit", "Quit", ":q", "退出"])
def test_a_quit_word_is_no_request(home, agent, word):
    session = agent(home).turn("Fix it", "Fixed.").prompt(word)
    if agent is Codex:
        session.event("turn_aborted", reason="interrupted")
    page = home.out("handoff", session.id)
    assert "It ends with the agent's reply" in page and word not in page
    assert [row["state"] for row in home.json("ls")] == [None]


def test_a_quit_word_finishes_nothing(home):
    session = Claude(home).prompt("Fix it").run("make").turn("exit", "Goodbye!")
    assert "before the agent's closing reply" in home.out("handoff", session.id)
    assert "before the agent's closing reply" in home.out("ls", "-l")


def test_a_commit_that_is_polled_for_counts_and_ends_the_trouble_with_staging(home):
    session = Codex(home).prompt("Split it").run("git reset -p a.py", "fatal: no lock", failed=True)
    session.call(
        "exec_command",
        {"cmd": "git commit -m a"},
        f"Command: {'x' * 400}\nProcess running with session ID 7\nOutput:\n",
    )
    session.call(
        "write_stdin", {"session_id": 7}, "Wall time: 1\nProcess exited with code 0\nOutput:\n[main 1111111] A"
    )
    page = sections(home, session.reply("Split."))
    assert "Commit 1111111: A" in page["Done"] and not page["Dead ends"]


def test_a_cut_report_loses_its_code_before_its_sentences(home):
    reply = f"I changed it.\n\nRetry the live command:\n\n```sh\n{'run --flag ' * 900}\n```\n\nThen tell me."
    done = sections(home, Claude(home).turn("Go", reply).turn("Thanks", "Welcome."))["Done"]
    assert "Retry the live command" in done and "--flag" not in done


def test_a_command_of_the_client_adds_no_branch(home):
    session = Claude(home, gitBranch="topic").turn("Go")
    session.context["gitBranch"] = "main"
    session.prompt("<command-name>/exit</command-name>").prompt("<local-command-stdout>Bye</local-command-stdout>")
    assert sections(home, session)["Branch"].strip() == "`topic`."
    assert "`topic`, `main`" in sections(home, session.turn("More"))["Branch"]


def test_a_commit_that_a_pull_rebased_loses_its_hash(home):
    session = Claude(home).prompt("Ship").run("git commit -am a", "[main 1111111] Add a lock")
    session.run("git pull --rebase", "Rebasing (1/1)\rSuccessfully rebased and updated refs/heads/main.")
    done = sections(home, session.reply("Shipped."))["Done"]
    assert "Add a lock" in done and "1111111" not in done


@pytest.mark.parametrize("command", ["git checkout old", "git stash", "git reset --hard", "git restore a.py"])
def test_a_claim_goes_once_git_may_have_taken_its_edits_away(home, command):
    page = sections(home, timed(home).run(command).reply("Here."))
    assert f"the agent ran `{command}` [6]" in page["State"] and "I added timing" not in page["Done"]


@pytest.mark.parametrize(
    ("later", "stays"),
    [
        (lambda session: session.reply("It prints the time."), True),
        (lambda session: session.edit(f"{session.cwd}/b.py").reply("Made."), False),
        (lambda session: session.run("git mv a.py b.py").reply("Moved."), False),
        (lambda session: session.reply("You're right, that was the wrong place."), False),
        (lambda session: session.reply("So.").prompt("It still prints nothing"), False),
        (lambda session: session.reply("So.").prompt("还是报错"), False),
        (lambda session: session.reply("So.").turn("Why?").turn("And how?"), False),
    ],
)
def test_a_reply_is_quoted_until_something_may_have_overtaken_it(home, later, stays):
    page = home.out("handoff", later(timed(home)).id)
    assert ("I added timing" in page) is stays and "[1] → changed files, reply [4]" in page


def test_an_answer_goes_once_the_agent_has_acted_on_it(home):
    session = timed(home).reply("It is uncommitted.").prompt("Commit it").run("git commit -am a", "[main 1111111] A")
    done = sections(home, session.reply("Committed."))["Done"]
    assert "I added timing" in done and "uncommitted" not in done


def test_the_requests_that_are_left_out_are_the_oldest(home):
    session = Claude(home)
    for number in range(80):
        session.turn(f"Use plan {number}. " + "More. " * 40 if number % 2 else f"Or plan {number}?")
    shown = [int(number) for number in re.findall(r"plan (\d+)", sections(home, session)["Goal"])]
    assert 5 < len(shown) < 80 and shown[1:] == list(range(shown[1], 80))


def test_a_commit_that_a_rebase_applies_again_is_not_listed(home):
    session = Claude(home).prompt("Rebase").run("git rebase --continue", "[detached HEAD 1111111] Old work")
    assert "Old work" not in sections(home, session.reply("Rebased."))["Done"]


def test_a_command_to_the_client_is_no_request(home):
    assert "/help" not in home.out("handoff", Claude(home).prompt("Go").run("make").prompt("/help").reply("Made.").id)


def test_work_after_the_closing_reply_does_not_reopen_its_request(home):
    session = Claude(home).turn("Fix each bug").turn("Delete the folder", "Deleted.")
    next = sections(home, session.prompt("<task-notification>done</task-notification>").run("make"))["Next"]
    assert "Delete the folder" not in next and "[3] at [4], and then went back to work" in next


def test_an_interrupted_request_may_still_be_open(home):
    session = Claude(home).prompt("Port it").run("ls").prompt("[Request interrupted by user]")
    assert "request [1], which may be open" in sections(home, session.prompt("Use tabs").run("ls"))["Next"]


@pytest.mark.parametrize("switch", [("git checkout -q -b topic", ""), ("git status", "On branch topic")])
def test_the_branch_that_git_named_wins_over_the_one_at_the_start(home, switch):
    branch = sections(home, Codex(home).prompt("Go").run(*switch).reply("So.").turn("Why?"))["Branch"]
    assert branch.strip().startswith("`topic`, when git")
