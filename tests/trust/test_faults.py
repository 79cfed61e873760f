"""Kills, races, damaged caches and odd files: the answer is right, or the error is clear."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.home import SESSCTL, needs
from support.processes import zombie
from support.transcripts import Claude, Codex

QUESTIONS = ["ls", "--json"], ["grep", "--json", "needle"], ["grep", "--json", "--all", "haystack"]


def answers(home, **how):
    return [home.out(*question, **how) for question in QUESTIONS]


def fill(home, count=6, filler=10):
    for number in range(count):
        (Claude, Codex)[number % 2](home).turn(f"needle {number}").run("cat", "haystack " * filler)
    expected = answers(home, env={"XDG_CACHE_HOME": f"{home.path}/other-cache"})
    assert all(answer.count('"short"') == count for answer in expected)
    return expected


def start(home, *arguments):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen([SESSCTL, *arguments], env=home.env, start_new_session=True, **streams)


def test_a_scan_killed_at_any_point_leaves_no_worker_draft_or_wrong_answer(home):
    expected = fill(home, 16, 200_000)  # enough for worker processes
    began = time.monotonic()
    home.run("scan")
    duration = time.monotonic() - began
    for step in range(12):
        process = start(home, "scan", "--full")
        time.sleep(duration * step / 11)
        process.kill()
        process.communicate(timeout=30)  # ends only when no worker holds stderr any more
        assert answers(home) == expected
    home.run("scan")
    assert not list(home.cache.rglob("*draft"))


def test_a_draft_stays_only_while_its_writer_runs(home):
    fill(home)
    home.run("scan")
    with zombie() as pid:  # as a worker is, once its parent has been killed
        _, in_use = (home.write(home.cache / f"sieve/.{writer}-0.sessctl-draft", "") for writer in (pid, os.getpid()))
        home.run("scan")
    assert list(home.cache.rglob("*draft")) == [in_use]


def test_ctrl_c_keeps_what_is_done(home):
    for _ in range(72):
        Claude(home).turn("hello").run("cat", "haystack " * 200_000)
    process = start(home, "scan")
    while len(list(home.cache.glob("sieve/[0-9]*"))) < 8 and process.poll() is None:
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=30)[1], process.returncode in (0, 130)) == (b"", True)
    report = home.json("scan")["providers"][0]
    assert report["sessions"] == 72 and report["changed"] < 72


def test_a_sandbox_without_semaphores(home):
    expected = fill(home, 16, 200_000)
    hook = "import _multiprocessing as m\nclass Refusing:\n    SEM_VALUE_MAX = 1\n"
    hook += "    def __init__(self, *_): raise PermissionError\nm.SemLock = Refusing\n"
    assert answers(home, env={"PYTHONPATH": str(home.write("hook/sitecustomize.py", hook).parent)}) == expected


def test_a_passing_read_error_is_not_remembered(home):
    s = Claude(home).turn("hello")
    hook = "import sys\ndef fail(event, details):\n    if event == 'open' and '/projects/' in str(details[0]) "
    hook += "and str(details[0]).endswith('.jsonl'): raise OSError(5, 'I/O error')\nsys.addaudithook(fail)\n"
    done = home.run("ls", env={"PYTHONPATH": str(home.write("hook/sitecustomize.py", hook).parent)})
    assert "i/o error" in done.stderr
    assert [(x["id"], x["kind"]) for x in home.json("ls")] == [(s.id, "main")]


def test_eight_commands_at_once_on_an_empty_cache(home):
    expected = fill(home, 30)
    for _ in range(3):
        shutil.rmtree(home.cache, ignore_errors=True)
        with ThreadPoolExecutor(8) as pool:
            got = list(pool.map(lambda number: home.out(*QUESTIONS[number % 3]), range(8)))
        assert got == [expected[number % 3] for number in range(8)]
        assert answers(home) == expected


def test_a_writer_in_mid_line(home):
    s = Claude(home).turn("first")
    start_size = s.path.stat().st_size
    data = s.prompt("第二").path.read_bytes()
    for size in start_size + 1, start_size + 90, len(data) - 8, len(data) - 2:
        s.path.write_bytes(data[:size])
        done = home.run("show", s.id, "--jsonl")
        assert (done.stdout.count("\n"), done.stderr) == (2, "")
    s.path.write_bytes(data)
    assert home.found("第二") == [s.id]


DAMAGE = {
    "missing": None,
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "cut at a line": lambda data: data[: data.rfind(b"\n", 0, -1) + 1],
    "zeroed": lambda data: bytes(len(data)),
    "half zeroed": lambda data: bytes(len(data) // 2) + data[len(data) // 2 :],
    "zeroed inside": lambda data: data[:70] + bytes(len(data[70:-200])) + data[70:][-200:],
    "noise": lambda data: random.Random(0).randbytes(len(data)),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["index.jsonl", "summaries", "sieve/*"])
def test_a_damaged_cache_file(home, pattern, damage):
    expected = fill(home)
    home.run("scan")
    for path in list(home.cache.glob(pattern)) or pytest.fail("no such file"):
        path.write_bytes(DAMAGE[damage](path.read_bytes())) if DAMAGE[damage] else path.unlink()
    assert answers(home) == expected


@pytest.mark.parametrize("room", [0, 1000])
def test_a_full_disk(home, room):
    expected = fill(home)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert answers(home, preexec_fn=limit) == expected
    target = home.write("out.html", "mine")
    home.run("export", "@last", "-o", target, "--force", status=2, preexec_fn=limit)
    assert target.read_text() == "mine" and not list(home.path.rglob("*draft"))
    assert answers(home) == expected


def test_a_cache_folder_that_cannot_be_made(home):
    expected = fill(home)
    home.write(".cache", "a file is in the way")
    assert answers(home) == expected
    assert "cannot write" in home.run("scan", status=2).stderr


@(needs("setpriv") if os.geteuid() == 0 else lambda test: test)
def test_files_without_permission(home):
    good, closed, hidden = Claude(home).turn("a"), Claude(home).turn("b"), Claude(home, "/other").turn("c")
    closed.path.chmod(0), hidden.path.parent.chmod(0)
    powerless = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    listed = home.execute([*powerless, SESSCTL, "ls", "--template", "{id} {kind}"])
    assert sorted(listed.stdout.splitlines()) == sorted([f"{good.id} main", f"{closed.id} unreadable"])
    assert "-other: permission denied" in listed.stderr
    closed.path.chmod(0o600), hidden.path.parent.chmod(0o700)
    assert [s["kind"] for s in home.json("ls")] == ["main"] * 3


def test_loops_fifos_and_undecodable_names(home):
    s = Claude(home).turn("hello")
    folder = s.path.parent
    (folder / "up").symlink_to("..")
    (folder / "self.jsonl").symlink_to("self.jsonl")
    (folder / "dangling.jsonl").symlink_to("nowhere")
    (folder / "zero.jsonl").symlink_to("/dev/zero")
    (folder / "folder.jsonl").mkdir()
    for fifo in (
        folder / "fifo.jsonl",
        home.folder(".claude/sessions") / "1.json",
        home.folder(".codex") / "session_index.jsonl",
    ):
        os.mkfifo(fifo)
    if os.uname().sysname == "Linux":
        (folder / os.fsdecode(b"\xff.jsonl")).write_bytes(s.path.read_bytes())
    assert home.ids("--hidden") == home.found("hello") == [s.id]
    home.run("show", folder / "fifo.jsonl", status=1)


def test_a_root_that_is_away_for_a_while(home):
    fill(home)
    home.run("name", home.ids("-p", "codex")[0], "lane")
    expected = answers(home)
    (home.path / ".codex").rename(home.path / "away")
    assert {s["provider"] for s in home.json("ls")} == {"claude"}
    (home.path / "away").rename(home.path / ".codex")
    assert answers(home) == expected and '"lane"' in expected[0]
