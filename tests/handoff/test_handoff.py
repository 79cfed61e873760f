import re

import pytest
from support.notes import sections_of
from support.transcripts import Claude, Codex

from sessctl.handoff.constraints import constraints_in

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def sections(home, session, *arguments):
    return sections_of(home.out("handoff", session.id, *arguments))


def todos(**statuses):
    return {"todos": [{"content": text, "status": status, "activeForm": "x"} for text, status in statuses.items()]}


def test_every_section_quotes_the_session(home):
    session = Claude(home, gitBranch="fix/refresh").prompt("Fix the token refresh. Do not touch the public API.")
    session.tool("TodoWrite", todos(Reproduce="completed", Backport="pending"))
    session.run("make deploy", "Error: no route to staging", failed=True).edit(f"{session.cwd}/auth.py")
    session.run("git commit -am x", "[fix/refresh 1a2b3c4] Refresh early\n 1 file changed").run("pytest", "3 passed")
    session.reply("The token now refreshes early.").run("ls")
    session.reply("All is in place.").prompt("Now add a changelog entry")
    page = sections(home, session)
    assert list(page) == [
        *("State", "Goal", "Done", "Next", "Do not change", "Dead ends", "Files changed", "Branch"),
        *("Last good command", "Where it stopped", "How to resume"),
    ]
    assert "> Fix the token refresh." in page["Goal"] and "changelog" in page["Goal"]
    assert "Reproduce" in page["Done"] and "1a2b3c4: Refresh early" in page["Done"] and "Backport" not in page["Done"]
    assert "Backport" in page["Next"] and "no answer:\n\n> Now add a changelog entry" in page["Next"]
    assert page["Do not change"].endswith("\n\n- [1] Do not touch the public API.\n\n")
    assert "`make deploy`" in page["Dead ends"] and "no route to staging" in page["Dead ends"]
    assert "`auth.py`" in page["Files changed"] and "`fix/refresh`" in page["Branch"]
    assert "`pytest`" in page["Last good command"]
    assert "> All is in place." in page["Where it stopped"]
    assert f"claude --resume {session.id}" in page["How to resume"]


def test_empty_sections_are_left_out(home):
    session = Codex(home, git=None).turn("What is a monad?", "A way to chain steps.")
    assert list(sections(home, session)) == ["Goal", "Done", "Where it stopped", "How to resume"]


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize(
    ("failed", "later", "stays"),
    [
        ("pytest tests/a.py", "pytest tests/a.py 2>&1 | tail -3", False),
        ("pytest tests/a.py -k slow", "cd sub && pytest -q", False),
        ("go test ./a", "GOCACHE=/tmp/c go test ./a", False),
        ("rg missing src | head", "ls", False),
        ("pytest", "pytest tests/a.py", True),
        ("pytest tests/a.py", "pytest tests/b.py", True),
        ("git push origin main", "git push origin topic", True),
        ("cat > /etc/app.conf", "ls", True),
    ],
)
def test_a_dead_end_is_a_command_that_stayed_failed(home, agent, failed, later, stays):
    session = agent(home).prompt("Go").run(failed, "boom", failed=True).run(later, "fine").reply("So.")
    assert (f"`{failed}` failed" in sections(home, session).get("Dead ends", "")) is stays


def test_a_closing_look_that_fails_is_no_dead_end(home):
    session = Codex(home).prompt("Go").run("rmdir a && ls a", "ls: a: No such file or directory", failed=True)
    session.run("make b && ls b", "Segmentation fault", failed=True)
    assert re.findall("`(.*)` failed", sections(home, session)["Dead ends"]) == ["make b && ls b"]


def test_a_failure_behind_a_pipe_is_not_good(home):
    session = Claude(home).prompt("Go").run("make", "").run("pytest | tail", "FAILED a.py::test_b\n1 failed")
    page = sections(home, session)
    assert "a.py::test_b" in page["Dead ends"] and "pytest" not in page["Last good command"]


def test_a_command_that_passed_and_then_failed_is_not_good(home):
    page = sections(home, Codex(home).prompt("Go").run("pytest", "ok").run("pytest", "boom", failed=True))
    assert "Dead ends" in page and "Last good command" not in page


def test_a_refused_command_neither_worked_nor_failed(home):
    session = Claude(home).prompt("Go")
    session.run("make clean", "The user doesn't want to proceed. the user said:\nNever clean here", failed=True)
    page = sections(home, session)
    assert not {"Dead ends", "Last good command"} & set(page) and "Never clean here" in page["Do not change"]


def test_plans_of_each_shape(home):
    codex = Codex(home).prompt("Go")
    steps = [{"status": "completed", "step": "Read, then think"}, {"step": "Write it", "status": "in_progress"}]
    page = sections(home, codex.call("update_plan", {"plan": steps}, "Plan updated"))
    assert "Read, then think" in page["Done"] and "Write it (in progress)" in page["Next"]
    claude = Claude(home).prompt("Go")
    for number, subject in enumerate(["Alpha", "Beta", "Gamma"], 1):
        claude.tool("TaskCreate", {"subject": subject, "description": "long"}, f"Task #{number} created")
    claude.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    claude.tool("TaskUpdate", {"taskId": "3", "status": "deleted"})
    page = sections(home, claude)
    assert "Alpha" in page["Done"] and re.findall("Alpha|Beta|Gamma", page["Next"]) == ["Beta"]


def test_a_bare_yes_comes_with_its_question(home):
    session = Codex(home).turn("Look at the cache", "It is stale. Shall I rebuild the cache now?").turn("yes")
    assert "yes (after the agent's “Shall I rebuild the cache now?”)" in sections(home, session)["Goal"]


def test_a_quoted_question_is_not_open(home):
    assert "Next" not in sections(home, Codex(home).turn("Add a prompt", 'It now asks "Delete all files? (y/n)".'))


def test_an_interrupted_request_is_not_done(home):
    session = Claude(home).prompt("Port the parser").reply("I will start.").prompt("[Request interrupted by user]")
    page = sections(home, session)
    assert "Done" not in page and "Port the parser" in page["Next"] and "interrupted" in page["Where it stopped"]


def test_files_include_those_of_subagents_and_tell_of_removals(home):
    session = Claude(home).prompt("Go")
    session.edit(f"{session.cwd}/probe.py").edit(f"{session.cwd}/denied.py", failed=True).run("rm probe.py")
    session.tool("Agent", {"description": "help"}).subagent().prompt("Help").edit(f"{session.cwd}/helped.py")
    files = sections(home, session)["Files changed"]
    assert "`probe.py` (moved, removed" in files and "`helped.py`\n" in files and "denied" not in files


def test_rewound_turns_and_thinking_are_left_out(home):
    session = Claude(home).turn("Start")
    fork = session.leaf
    session.prompt("Never use zebra").run("zebra", "no zebra", failed=True).edit("zebra.py").reply("zebra")
    session.leaf = fork
    session.prompt("Use a horse").think("zebra").reply("A horse it is.")
    assert "zebra" not in home.out("handoff", session.id)


@pytest.mark.parametrize("limit", [1000, 2000, 4000, None])
def test_it_fits_and_no_cut_leaves_part_of_a_secret(home, limit):
    session = Claude(home)
    for number in range(40):
        text = f"{'字' * number} {f'{TOKEN} ' * 60}"
        session.prompt(f"Request {number}. Never use {text}").run(f"tool{number} {text}", text, failed=True)
        session.edit(f"{session.cwd}/file{number}.py").reply(f"Reply {number} {text}")
    session.run(f"last {text}")
    done = home.run("handoff", session.id, *(["--max-chars", limit] if limit else []))
    assert (limit or 8000) * 0.6 < len(done.stdout) <= (limit or 8000)
    assert "ghp_" not in done.stdout and "a1B2" not in done.stdout and "masked" in done.stderr
    assert "Request 0" in done.stdout and "sessctl show" in done.stdout
    assert limit or "Request 39" in done.stdout
    assert len(home.out("handoff", session.id, "--max-chars", 500)) <= 500


def test_no_redact_keeps_secrets(home):
    session = Codex(home).turn("Go", f"Use {TOKEN}")
    done = home.run("handoff", session.id, "--no-redact")
    assert TOKEN in done.stdout and not done.stderr


def test_quoted_text_cannot_pass_for_the_page(home):
    session = Claude(home).turn("Go\n## Next\n\x1b]0;x\x07<script>", "```\n## Dead ends\nunclosed")
    page = home.out("handoff", session.id)
    assert not {"Next", "Dead ends"} & set(sections_of(page))
    assert "\x1b" not in page and not re.search(r"(?<!\\)<script", page)


def test_output_makes_its_folder_and_never_overwrites_unasked(home):
    session = Claude(home).turn("Go")
    home.run("handoff", session.id, "-o", ".handoffs/current.md")
    path = home.path / ".handoffs/current.md"
    assert path.read_text() == home.out("handoff", session.id)
    assert path.read_text() == home.json("handoff", session.id)["text"].replace(str(home.path), "~")
    path.write_text("mine")
    assert "--force" in home.run("handoff", session.id, "-o", path, status=2).stderr and path.read_text() == "mine"
    home.run("handoff", session.id, "-o", path, "--force")
    assert path.read_text().startswith("# Handoff: Go")
    home.run("handoff", session.id, "-o", session.path, "--force", status=2)


def test_copy_with_no_clipboard_prints_it(home):
    session = Claude(home).turn("Go")
    done = home.run("handoff", session.id, "--copy", env={"SSH_CONNECTION": "a 1 b 2"})
    assert done.stdout.startswith("# Handoff") and "the handoff" in done.stderr


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Cache it to avoid a read, so we don't wait", []),
        ("Add retries. Please don't change the schema! Thanks", ["Please don't change the schema!"]),
        ("Keep the CLI flags unchanged", ["Keep the CLI flags unchanged"]),
        ("Can you do it without adding a dependency?", ["Can you do it without adding a dependency?"]),
        ("The vendor folder is generated. Don't edit it.", ["The vendor folder is generated. Don't edit it."]),
        ("Write it up. Also don't give it a number", ["Write it up. Also don't give it a number"]),
        ("Also don't give it a number", []),
        ("Do not touch:\n- db/\n- api/\nAdd tests", ["Do not touch: db/", "Do not touch: api/"]),
        ("## Constraints\n1. Python 3.9\n\nThen ship", ["Python 3.9"]),
        ("修复登录。不要改数据库结构，保持接口不变。谢谢", ["不要改数据库结构，保持接口不变。"]),
        ("别动配置文件", ["别动配置文件"]),
        ("請勿刪除測試", ["請勿刪除測試"]),
        ("I don't know why. The tests don't pass. Why must it be so?", []),
        ("要不要加缓存。这个特别慢，和别的有区别", []),
        ("See:\n```\n// do not edit\n```\nValueError: size must be positive", []),
    ],
)
def test_constraints(prompt, expected):
    assert list(constraints_in(prompt)) == expected
