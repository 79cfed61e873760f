"""Who is working, who waits for the person, and what was left unfinished."""

import fcntl
import json
import os
import time
from contextlib import contextmanager

import pytest
from support.home import SESSCTL
from support.terminal import cells, on_terminal, without_colour
from support.transcripts import Claude, Codex

INTERRUPTED = "[Request interrupted by user]"


def states(home, *arguments):
    return {s["id"]: (s["state"], s["waiting_for"]) for s in home.json("ls", *arguments)}


def open_in_claude(home, session, name="1", **fields):
    claim = {"pid": os.getpid(), "sessionId": session.id} | fields
    return home.write(f".claude/sessions/{name}.json", json.dumps(claim))


@contextmanager
def open_in_codex(home, session):
    path = home.write(f".codex/thread-writer-locks/{session.id}.lock", "")
    os.utime(path, (time.time() - 3600,) * 2)
    with path.open("r+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield path


def todos(session, *statuses):
    return session.tool("TodoWrite", {"todos": [{"content": f"step {n}", "status": s} for n, s in enumerate(statuses)]})


def task(session):
    return session.tool("TaskCreate", {"subject": "Port the tests"}, "Task #4 created successfully")


def plan(session, status):
    return session.call("update_plan", {"plan": [{"step": "port", "status": status}]}, "Plan updated")


def test_unfinished_is_the_same_in_a_skim_and_a_full_reading(home):
    def claude():
        return Claude(home).prompt("go")

    def codex():
        return Codex(home).prompt("go")

    rewound = Codex(home).turn("one").prompt("two").run("ls").event("turn_aborted")
    unfinished = [
        claude(),
        claude().reply("Well,").prompt(INTERRUPTED),
        claude().reply("I will look.").run("ls"),
        claude().reply("API Error: 500", model="<synthetic>"),
        todos(claude(), "completed", "pending").reply("Half done."),
        todos(claude(), "in_progress").reply("Half done.").turn("thanks"),
        task(claude()).reply("Planned."),
        codex(),
        codex().reply("I will look.").run("ls"),
        codex().reply("Well,").event("turn_aborted"),
        plan(codex(), "pending").reply("Half done.").event("task_complete"),
    ]
    finished = [
        claude().run("ls").reply("Done.").prompt("<command-name>/exit</command-name>"),
        claude().reply("Done.").record("system", subtype="away_summary", content="You added a rate limit."),
        claude().prompt(INTERRUPTED).turn("again"),
        claude().tool("StructuredOutput", {"ok": True}),
        todos(todos(claude(), "pending"), "completed").reply("Done."),
        todos(todos(claude(), "pending")).reply("Never mind."),
        todos(claude(), "pending").reply("Half done.").turn("something else").turn("and more"),
        task(claude()).tool("TaskUpdate", {"taskId": "4", "status": "completed"}).reply("Done."),
        plan(plan(codex(), "pending"), "completed").reply("Done."),
        rewound.event("thread_rolled_back", num_turns=1),
    ]
    unfinished[0].subagent().prompt("look around")
    expected = {s.id: ("unfinished", None) for s in unfinished} | {s.id: (None, None) for s in finished}
    assert states(home) == expected
    assert set(home.ids("--state", "unfinished", "--hidden")) == {s.id for s in unfinished}
    home.run("ls", "--file", "a.py")  # which reads every call
    assert states(home) == expected


def test_an_invalid_byte_costs_a_skim_no_more_than_a_full_reading(home):
    listed = todos(Claude(home).prompt("go"), "pending").reply("Half done.")
    asked = Claude(home).prompt("go")
    asked.tool("AskUserQuestion", {"question": "Which step?"}, "A step", toolUseResult={"answers": {"Which?": "step"}})
    asked.reply("Done.")
    planned = (
        Codex(home).prompt("go").call("update_plan", {"plan": [{"step": "x", "status": "pending"}]}, "").reply("So")
    )
    bare = Codex(home, paginated=False)
    for role in "user", "assistant":
        bare.item("message", role=role, content=[{"type": "text", "text": "one step"}])
    for session in listed, asked, bare:
        session.path.write_bytes(session.path.read_bytes().replace(b"step", b"st\xffep"))
    planned.path.write_bytes(planned.path.read_bytes().replace(b'\\"x', b'\\"\xff'))

    skimmed = home.json("ls")
    assert {s["id"]: (s["state"], s["messages"]) for s in skimmed} == {
        listed.id: ("unfinished", 2),
        asked.id: (None, 3),
        planned.id: ("unfinished", 2),
        bare.id: (None, 2),
    }
    home.run("ls", "--file", "a.py")  # which reads every call
    assert home.json("ls") == skimmed
    assert home.texts(asked.id, "user")[-1].endswith("st\ufffdep")


def test_the_list_is_followed_past_a_large_files_checkpoint(home):
    session = task(Claude(home).prompt("go"))
    for _ in range(30):
        session.run("cat log", "filler " * 130_000)
    session.reply("One task is left.")
    assert states(home) == {session.id: ("unfinished", None)}
    assert list((home.cache / "checkpoints").iterdir())
    session.tool("TaskUpdate", {"taskId": "4", "status": "completed"}).reply("Done.")
    assert states(home) == {session.id: (None, None)}


def test_claude_code_tells_its_state_while_the_transcript_stays_the_same(home):
    session = Claude(home).turn("go")
    for fields, expected in [
        ({"status": "busy"}, ("working", None)),
        ({"status": "waiting", "waitingFor": "permission prompt"}, ("waiting", "permission")),
        ({"status": "waiting", "waitingFor": "input needed"}, ("waiting", "answer")),
        ({"status": "waiting", "waitingFor": "dialog open"}, ("idle", None)),
        ({"status": ["new"]}, ("idle", None)),
    ]:
        claim = open_in_claude(home, session, **fields)
        assert states(home) == {session.id: expected}
    claim.unlink()
    assert states(home) == {session.id: (None, None)}


def test_of_two_clients_the_one_that_waits_counts(home):
    session = Claude(home).prompt("go")
    for name, status in enumerate(["idle", "waiting", "busy"]):
        open_in_claude(home, session, name, status=status, waitingFor="input needed")
    assert states(home) == {session.id: ("waiting", "answer")}


def test_codex_shows_its_state_in_the_rollout(home):
    session = Codex(home).prompt("go").reply("First I will look.")
    with open_in_codex(home, session) as lock:
        assert states(home) == {session.id: ("working", None)}
        session.item("function_call", name="request_user_input", arguments="{}", call_id="ask")
        assert states(home) == {session.id: ("waiting", "answer")}
        session.item("function_call_output", call_id="ask", output="{}")
        assert states(home) == {session.id: ("working", None)}
        session.reply("Done.").event("task_complete")
        assert states(home) == {session.id: ("idle", None)}
        session.prompt("more")
        assert states(home) == {session.id: ("working", None)}
        os.utime(lock, (time.time() + 60,) * 2)  # the client was killed, and another has resumed the session
        assert states(home) == {session.id: ("idle", None)}
    assert states(home) == {session.id: ("unfinished", None)}


@pytest.fixture
def mixed(home):
    waiting, idle, left = Claude(home).prompt("deploy"), Claude(home).turn("chat"), Claude(home).prompt("登录页")
    open_in_claude(home, waiting, "1", status="waiting", waitingFor="permission prompt")
    open_in_claude(home, idle, "2", status="idle")
    return waiting, idle, left


def test_the_filter_takes_several_states_and_names_a_near_one(home, mixed):
    waiting, idle, left = mixed
    assert home.ids("--state", "waiting") == [waiting.id]
    assert set(home.ids("--state", "idle", "--state", "unfinished")) == {idle.id, left.id}
    assert set(home.ids("--state", "idle,waiting")) == {idle.id, waiting.id}
    assert "waiting" in home.run("ls", "--state", "wating", status=2).stderr
    program = "import sessctl; print(*[s.id for s in sessctl.History().sessions(state='waiting', no_scripted=True)])"
    assert home.execute(["python", "-c", program]).stdout.split() == [waiting.id]


def test_a_terminal_shows_the_state_and_a_pipe_keeps_its_columns(home, mixed):
    shown = without_colour(on_terminal(home, [SESSCTL, "ls"])[1])
    assert all(text in shown for text in ("● waiting", "[permission] deploy", "● idle", "[unfinished] 登录页"))
    assert max(map(cells, without_colour(on_terminal(home, [SESSCTL, "ls"], columns=44)[1]).splitlines())) <= 44
    assert {line.split("\t")[-1] for line in home.out("ls").splitlines()} == {"deploy", "chat", "登录页"}


def test_a_number_out_of_range_costs_a_skim_no_prompt(home):
    session = Codex(home, paginated=False)
    for role in "user", "assistant":
        session.item("message", role=role, content=[{"type": "text", "text": "one step", "weight": 12345}])
    session.path.write_bytes(session.path.read_bytes().replace(b"12345", b"1e999"))
    assert [(s["title"], s["messages"]) for s in home.json("ls")] == [("one step", 2)]
