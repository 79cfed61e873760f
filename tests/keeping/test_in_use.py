"""Nothing removes a session that is in use, or may be."""

import fcntl
import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
from support.clients import APP, ONE, write_lines
from support.faults import run_while_appending
from support.processes import zombie
from support.systems import as_on_macos
from support.transcripts import Claude, Codex, iso

DAY = 86400
CONTAINER = "linux:00112233445566778899aabbccddeeff:pid:[4026530001]"


@pytest.fixture(params=["here", "as on macOS"])
def home(home, request):
    return home if request.param == "here" else as_on_macos(home)


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def claim(home, name, since, **fields):
    path = home.write(name, json.dumps(fields))
    os.utime(path, (since, since))
    return path


def claude(home, pid, since, **more):
    started = at(since).strftime("%a %b %e %H:%M:%S %Y")
    fields = {"pid": pid, "sessionId": ONE, "procStart": started} | more
    return Claude(home, id=ONE).turn("one").path, claim(home, f".claude/sessions/{pid}.json", since, **fields)


def kiro(home, pid, since):
    prompt = {"version": "v1", "kind": "Prompt", "data": {"content": [{"kind": "text", "data": "one"}]}}
    path = write_lines(home, f".kiro/sessions/cli/{ONE}.jsonl", prompt)
    return path, claim(home, path.with_suffix(".lock"), since, pid=pid, started_at=iso(at(since)))


def copilot(home, pid, since):
    prompt = {"type": "user.message", "timestamp": iso(at(since)), "data": {"content": "one"}}
    path = write_lines(home, f".copilot/session-state/{ONE}/events.jsonl", prompt)
    return path, claim(home, path.with_name(f"inuse.{pid}.lock"), since)


def qwen(home, pid, since, host=None):
    prompt = {"sessionId": ONE, "uuid": "a", "cwd": APP, "type": "user", "message": {"parts": [{"text": "one"}]}}
    path = write_lines(home, f".qwen/projects/-work-app/chats/{ONE}.jsonl", prompt | {"timestamp": iso(at(since))})
    os.utime(path, (since, since))
    fields = {"pid": pid, "hostname": host or os.uname().nodename, "started_at": since}
    return path, claim(home, path.with_suffix(".runtime.json"), since, **fields)


def ended_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


def refusal(home, path, id=ONE):
    said = home.run("archive", id, "--move", "--yes", status=2).stderr
    assert path.exists()
    return said


def moves(home, path, id=ONE):
    home.run("archive", id, "--move", "--yes")
    return not path.exists()


@pytest.mark.parametrize("agent", [claude, kiro, copilot, qwen])
def test_a_claim_counts_only_while_the_process_that_made_it_runs(home, agent):
    path, file = agent(home, os.getpid(), time.time())
    assert home.ids("--live") == [ONE]
    assert "is live" in refusal(home, path)
    file.unlink()
    agent(home, ended_pid(), time.time())
    assert home.ids("--live") == []
    agent(home, os.getpid(), time.time() - 400 * DAY)  # the pid has been given out again
    assert home.ids("--live") == []
    assert moves(home, path)


@pytest.mark.parametrize("agent", [claude, kiro, copilot, qwen])
def test_a_client_that_has_ended_is_not_live_while_it_waits_to_be_collected(home, agent):
    with zombie() as pid:
        path, _ = agent(home, pid, time.time())
        assert home.ids("--live") == []
        assert moves(home, path)


@pytest.mark.parametrize(("age", "live"), [(0, [ONE]), (9 * DAY, [])])
def test_a_client_in_a_container_is_live_for_a_while_and_in_doubt_until_its_file_goes(home, age, live):
    path, file = claude(home, ended_pid(), time.time() - age, procStart="1234", pidDomain=CONTAINER)
    assert home.ids("--live") == live
    assert f"{file} names a client in a container or on another machine; if none runs, remove" in refusal(home, path)
    file.unlink()
    assert moves(home, path)


def test_a_file_that_always_stays_behind_casts_doubt_only_for_a_day(home):
    path, _ = qwen(home, ended_pid(), time.time() - DAY / 2, host="elsewhere")
    assert "another machine" in refusal(home, path)
    qwen(home, ended_pid(), time.time() - 2 * DAY, host="elsewhere")
    assert moves(home, path)


@pytest.mark.parametrize("agent", [claude, kiro])
def test_a_claim_that_cannot_be_read_is_a_doubt(home, agent):
    path, file = agent(home, os.getpid(), time.time())
    file.write_text('{"pid": ')
    assert home.ids("--live") == []
    assert f"{file} cannot be read" in refusal(home, path)


@pytest.mark.parametrize("agent", [kiro, copilot])
def test_a_lock_is_not_restored(home, agent):
    path, lock = agent(home, os.getpid(), time.time())
    home.run("pin", ONE)
    path.unlink()
    lock.unlink()
    home.run("restore", ONE)
    assert path.exists() and not lock.exists()


def test_a_session_that_is_opened_while_it_is_copied_stays(home):
    session, file = Claude(home).turn("one"), home.folder(".claude/sessions") / f"{os.getpid()}.json"
    text, moment = json.dumps({"pid": os.getpid(), "sessionId": session.id}), ("replace", f"{session.id}.json")
    done = run_while_appending(home, file, text, "archive", session.id, "--move", "--yes", before=moment)
    assert "is live" in done.stderr and session.path.exists()


def test_a_thread_stays_while_its_lock_is_held(home):
    session = Codex(home).turn("one")
    with home.write(f".codex/thread-writer-locks/{session.id}.lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "is live" in refusal(home, session.path, session.id)
    assert moves(home, session.path, session.id)


def test_a_file_that_is_open_for_writing_stays(home):
    session = Claude(home).turn("one")
    with session.path.open("ab"):
        assert " open" in home.run("archive", session.id, "--move", "--dry-run", status=2).stderr
        assert f"has {session.path} open" in refusal(home, session.path, session.id)
    assert moves(home, session.path, session.id)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts ticks since boot")
def test_ticks_decide_where_there_are_any(home):
    def ticks(pid):
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[19]

    claude(home, os.getpid(), time.time(), procStart=ticks(os.getpid()))
    assert home.ids("--live") == [ONE]
    claude(home, os.getpid(), time.time() - 400 * DAY, procStart="1")
    assert home.ids("--live") == []
    with zombie() as pid:
        claude(home, pid, time.time(), procStart=ticks(pid))
        assert home.ids("--live") == []
