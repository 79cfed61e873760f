"""The Python API, used by programs that run in a scratch home."""

import json
import re
import sys
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.home import needs
from support.keeping import ARCHIVE
from support.repository import Repository
from support.transcripts import Claude, Codex

MANUAL = Path(__file__).parents[1] / "docs/python.md"


def python(home, program):
    """What it prints, once it has ended well and in silence."""
    done = home.execute([sys.executable, "-W", "error", "-c", "import json, sessctl\n" + textwrap.dedent(program)])
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def value(home, expression):
    program = f"import msgspec\nhistory = sessctl.History()\nprint(msgspec.json.encode({expression}).decode())"
    return json.loads(python(home, program))


def enough_for_workers(home):
    for number in range(8):
        Claude(home).turn(f"needle {number}").run("cat", "haystack " * 500_000)


@needs("git")
def test_the_examples_in_the_manual(home):
    source = Repository(home, "code/shop").write("auth.py", "retry = 1")
    session = Claude(home, source.parent, start=datetime.now(UTC) - timedelta(hours=1))
    session.turn("Fix the token refresh").edit(source, "retry = 1").run("pytest", "1 failed", failed=True)
    printed = python(home, "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)))
    short = session.id[:8]
    for line in [
        f"{short} Fix the token refresh",
        f"{session.path.stat().st_size} 15",
        session.cwd,
        "2 assistant Done.",
        "+retry = 1",
        "['1 failed']",
        f"{short} [1] ['user', 'tool']",
        f"{short} ['Fix the token refresh']",
    ]:
        assert line in printed.splitlines()
    assert "no session is called 'no-such-name'" in printed


@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ("", ""),
        ("'second', hidden=True", "second --hidden"),
        ("provider='codex', tag=[]", "-p codex"),
        ("sort='oldest', limit=1", "--sort oldest -n 1"),
        ("file='a.py', since=None", "--file a.py"),
    ],
)
def test_sessions_are_what_ls_lists(home, arguments, flags):
    Claude(home).turn("first").edit("/p/a.py").subagent().turn("second task"), Codex(home).turn("second")
    assert value(home, f"history.sessions({arguments})") == home.json("ls", *flags.split()) != []


def test_results_are_what_grep_finds(home):
    Claude(home).turn("first").subagent().turn("a needle"), Codex(home).turn("Needles").run("ls", "needle")
    for arguments, flags in ("", []), ("word=True, roles='all'", ["-w", "--all"]), ("limit=1", ["-n", "1"]):
        results = value(home, f"history.grep('needle', {arguments})")
        assert [r["session"] | {"matches": r["matches"]} for r in results] == home.json("grep", "needle", *flags)
    assert value(home, "history.grep('absent')") == []


def test_every_filter_is_a_typed_argument(home):
    program = """
        from sessctl.selection.filters import FilterArguments, Filters
        print(FilterArguments.__annotations__.keys() == Filters.__annotations__.keys())
    """
    assert python(home, program) == "True\n"


def test_it_follows_stores_and_settings_while_it_is_kept_open(home):
    first, second = Claude(home).turn("password: hunter2xyz"), Claude(home).turn("second")
    hidden = second.path.rename(home.path / "later")
    program = f"""
        import os, pathlib, sys
        history, opened = sessctl.History(), []
        print(len(history.sessions()), history.messages("{first.id}")[0].text)
        sys.addaudithook(lambda event, details: event == "open" and opened.append(str(details[0])))
        history.sessions()
        print([path for path in opened if "/.cache/" in path or path.endswith(".jsonl")])
        os.rename("{hidden}", "{second.path}")
        pathlib.Path("{home.configure("")}").write_text("redact = true")
        print(len(history.sessions()), history.messages("{first.id}")[0].text)
    """
    assert python(home, program).splitlines() == ["1 password: hunter2xyz", "[]", "2 password: [REDACTED]"]


def test_it_does_not_read_again_what_a_command_has_read_in_the_meantime(home):
    _, scanned, last = (Claude(home).turn(prompt) for prompt in ("first", "scanned", "last"))
    away = [session.path.rename(home.path / session.id) for session in (scanned, last)]
    program = f"""
        import os, subprocess, sys
        history, opened = sessctl.History(), []
        history.sessions()
        os.rename("{away[0]}", "{scanned.path}")
        subprocess.run([sys.executable, "-m", "sessctl", "scan"], check=True, capture_output=True)
        os.rename("{away[1]}", "{last.path}")
        sys.addaudithook(lambda event, details: event == "open" and opened.append(str(details[0])))
        print(len(history.sessions()), *{{path for path in opened if "/.claude/" in path and path.endswith(".jsonl")}})
    """
    assert python(home, program).split() == ["3", str(last.path)]


@pytest.mark.parametrize(
    "call", ["sessions(since='whenever')", "sessions(provider='nobody')", "grep('(', regex=True)", "messages('-')"]
)
def test_what_cannot_be_answered_raises_one_kind_of_error(home, call):
    assert python(home, f"try: sessctl.History().{call}\nexcept sessctl.SessctlError: print('raised')") == "raised\n"


def test_it_writes_only_the_cache(home):
    session = Claude(home).turn("first")
    home.run("pin", session.id)
    session.turn("second"), enough_for_workers(home)
    before = {path: data for path, data in home.contents().items() if home.cache not in path.parents}
    assert value(home, "len(history.grep('needle'))") == 8 and home.contents(ARCHIVE)
    assert {path: data for path, data in home.contents().items() if home.cache not in path.parents} == before


def test_it_leaves_its_host_alone(home):
    enough_for_workers(home)
    program = """
        import multiprocessing, os, signal, time
        def state():
            return [signal.getsignal(number) for number in signal.Signals], dict(os.environ)
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(60,))
        child.start()
        before = state()
        print(len(sessctl.History().grep("ne+dle", regex=True)), child.is_alive(), state() == before)
        child.kill(), child.join()
        try: os.wait()
        except ChildProcessError: print("no other child")
    """
    assert python(home, program) == "8 True True\nno other child\n"


def test_threads_can_share_it(home):
    enough_for_workers(home)
    program = """
        from concurrent.futures import ThreadPoolExecutor
        history = sessctl.History()
        calls = [lambda: history.grep("ne+dle", regex=True), history.sessions, lambda: history.grep("needle")] * 3
        with ThreadPoolExecutor(4) as pool:
            print(set(pool.map(lambda call: len(call()), calls)))
    """
    assert python(home, program) == "{8}\n"


def test_only_the_declared_names_show(home):
    program = """
        import sessctl.plugin
        print(dir(sessctl) == sorted([*sessctl.__all__, "__version__"]))
        print(all(getattr(module, name) for module in (sessctl, sessctl.plugin) for name in module.__all__))
    """
    assert python(home, program) == "True\nTrue\n"
