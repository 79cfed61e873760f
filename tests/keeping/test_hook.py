"""`archive --install-hook`: the agent's settings, and what the hook then keeps."""

import fcntl
import json

import pytest
from support.keeping import archived_messages, wait_for_backlog
from support.transcripts import Claude, Codex

SETTINGS = ".claude/settings.json"
THEIRS = {"hooks": [{"type": "command", "command": "say 再见"}]}


def commands(path):
    return [hook["command"] for group in json.loads(path.read_text())["hooks"]["SessionEnd"] for hook in group["hooks"]]


def end_session(home, path):
    done = home.execute(["sh", "-c", commands(path)[-1]], stdin='{"hook_event_name": "SessionEnd"}')
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def outcome(home, *more):
    return home.json("archive", "--install-hook", "claude", *more)[0]["outcome"]


@pytest.mark.parametrize(
    ("agent", "file", "kind"), [("claude", SETTINGS, Claude), ("codex", ".codex/hooks.json", Codex)]
)
def test_a_session_is_kept_when_it_ends(home, agent, file, kind):
    pinned, other = kind(home).turn("first"), kind(home).turn("other")
    home.run("pin", pinned.id)
    assert "each pinned session is now" in home.run("archive", "--install-hook", agent).stderr
    pinned.turn("second")
    end_session(home, home.path / file)
    assert wait_for_backlog(home) == ""
    assert (archived_messages(home, pinned), archived_messages(home, other)) == (4, 0)

    home.configure("[archive]\nauto = true\n")
    end_session(home, home.path / file), wait_for_backlog(home)
    assert archived_messages(home, other) == 2
    assert "every session is now" in home.run("archive", "--install-hook", agent).stderr


def test_the_hook_returns_while_copying_goes_on_and_its_session_is_taken_next(home):
    session = Claude(home).turn("first")
    home.run("pin", session.id), outcome(home)
    session.turn("second")
    with home.write(".local/state/sessctl/archive-backlog", "").open() as busy:
        fcntl.flock(busy, fcntl.LOCK_EX)
        end_session(home, home.path / SETTINGS), end_session(home, home.path / SETTINGS)
        assert archived_messages(home, session) == 2
    wait_for_backlog(home)
    assert archived_messages(home, session) == 4


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
@pytest.mark.parametrize("hooks", [{}, {"hooks": {"Stop": [THEIRS]}}, {"hooks": {"SessionEnd": [THEIRS]}}])
def test_the_settings_survive_to_the_byte(home, hooks, indent, newline):
    settings = {"model": "opus", **hooks, "env": {"LIMIT": 10**30, "名": [1.5, {}]}}
    text = (json.dumps(settings, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline).encode()
    real, link = home.write("dotfiles/claude.json", text), home.folder(".claude") / "settings.json"
    real.chmod(0o640), link.symlink_to(real)
    assert outcome(home) == "installed" and commands(real)[-1].endswith("/sessctl __hook")
    installed = real.read_bytes()
    assert json.loads(installed)["env"] == settings["env"] and installed.count("再见".encode()) == len(hooks)
    assert outcome(home) == "unchanged" and real.read_bytes() == installed
    assert [outcome(home, "--remove") for _ in range(2)] == ["removed", "unchanged"]
    assert real.read_bytes() == text and link.is_symlink() and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("text", [None, "", "{}", "\ufeff{ }\r\n", '{"hooks": null}'])
def test_settings_that_hold_nothing_else_go_with_the_hook(home, text):
    path = home.path / SETTINGS if text is None else home.write(SETTINGS, text)
    assert outcome(home) == "installed" and len(commands(path)) == 1
    assert outcome(home, "--remove") == "removed" and not path.exists()


def test_linked_settings_that_hold_nothing_else_stay(home):
    real, link = home.write("dotfiles/claude.json", "{}\n"), home.folder(".claude") / "settings.json"
    link.symlink_to(real)
    assert [outcome(home), outcome(home, "--remove")] == ["installed", "removed"]
    assert link.is_symlink() and json.loads(real.read_text()) == {}


def test_the_hook_of_an_earlier_installation_is_replaced(home):
    group = {"hooks": [{"type": "command", "command": "'/old place/sessctl' __hook"}, *THEIRS["hooks"]]}
    path = home.write(SETTINGS, json.dumps({"hooks": {"SessionEnd": [group]}}))
    assert outcome(home) == "updated"
    assert commands(path) == ["say 再见", f"{home.program[0]} __hook"]


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "// mine\n{}", "[]", '{"hooks": []}', '{"hooks": {"SessionEnd": [1]}}', "{}".encode("utf-16")]
)
def test_settings_that_cannot_be_read_stay(home, text):
    before = home.write(SETTINGS, text).read_bytes()
    assert "settings.json is left as it is" in home.run("archive", "--install-hook", "claude", status=2).stderr
    assert (home.path / SETTINGS).read_bytes() == before


@pytest.mark.parametrize("words", ["--install-hook claude,gemini", "--remove", "--install-hook claude --dry-run"])
def test_a_wrong_request_changes_nothing(home, words):
    home.run("archive", *words.split(), status=2)
    assert not (home.path / ".claude").exists()
