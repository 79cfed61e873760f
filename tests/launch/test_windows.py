import json
import shutil
from pathlib import Path

import pytest
from support.clients import OpenCodeStore
from support.desktop import Tmux, eventually, x_display
from support.home import SYSTEM_PATH, needs
from support.systems import linux_only
from support.transcripts import Claude

HOSTILE = "it's $HOME #(touch ran) `touch ran` 目录\\;"
RUN = ["/bin/sh", "SCRIPT"]


@pytest.fixture(scope="module")
def display():
    with x_display() as name:
        yield {"DISPLAY": name, "LIBGL_ALWAYS_SOFTWARE": "1"}


@pytest.fixture
def session(home):
    """Its agent writes down its directory, its arguments and its environment."""
    home.env["TMPDIR"] = str(home.folder("tmp"))
    home.install("claude", 'env >~/env; printf "%s\\n" "$(pwd)" "$@" >~/draft; mv ~/draft ~/started')
    return Claude(home, home.folder(HOSTILE)).turn("Fix the login")


@pytest.fixture
def bare(home):
    """No terminal on PATH but those that the test installs."""
    for name in ("sh", "rm", "mv", "env", "sleep", "cat"):
        (home.folder("bin") / name).symlink_to(shutil.which(name, path=SYSTEM_PATH))
    home.env["PATH"] = str(home.path / "bin")


def started(home):
    path = home.path / "started"
    eventually(path.exists)
    lines = path.read_text().splitlines()
    path.unlink()
    return lines


def install_terminal(home, name, condition="true"):
    """It writes down its name and arguments, and runs the script that ends them."""
    record = f'printf "%s\\n" {name} "$@" >~/launched'
    home.install(name, f'{condition} || exit 1\n{record}\nfor last; do :; done\nsh "${{last#/bin/sh }}"')


def launched(home):
    *words, last = (home.path / "launched").read_text().splitlines()
    return [*words, last.replace(last.split()[-1], "SCRIPT")]


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(name, "Xvfb")) for name in ("kitty", "xterm")])
def test_a_real_terminal_runs_the_agent_in_the_directory(home, session, display, name):
    leaked = {"TMUX_PANE": "%1", "CLAUDE_CODE_CHILD_SESSION": "1"}
    done = home.run("resume", session.id, "--term", name, "--", "two words", env=display | leaked)
    assert started(home) == [session.cwd, "--resume", session.id, "two words"]
    assert (done.stdout, done.stderr) == ("", f"sessctl: opened Claude Code in {name}\n")
    assert not any(variable in (home.path / "env").read_text() for variable in leaked)
    assert not list(home.path.rglob("ran")) + list(home.path.glob("tmp/sessctl-*"))


@needs("kitty", "Xvfb")
@pytest.mark.parametrize(("remote_control", "window"), [("no", "1"), ("yes", "2")])
def test_inside_kitty_a_tab_opens_only_with_remote_control(home, session, display, remote_control, window):
    command = f"sessctl resume {session.id} -w 2>~/said; until [ -e ~/started ]; do sleep 0.1; done"
    home.execute(["kitty", "-o", f"allow_remote_control={remote_control}", "sh", "-c", command], env=display)
    assert started(home)[0] == session.cwd
    assert "opened Claude Code in kitty" in (home.path / "said").read_text()
    assert f"KITTY_WINDOW_ID={window}" in (home.path / "env").read_text().splitlines()


@needs("tmux")
def test_inside_tmux_a_window_gets_the_store_of_the_caller(home, session):
    other = Claude(home, session.cwd, root="work").turn("Elsewhere")
    with Tmux(home) as tmux:
        home.run("resume", other.id, "-w", env=tmux.env | {"CLAUDE_CONFIG_DIR": f"{home.path}/work"})
        assert started(home) == [session.cwd, "--resume", other.id]
    assert f"CLAUDE_CONFIG_DIR={home.path}/work" in (home.path / "env").read_text().splitlines()
    assert not list(home.path.rglob("ran"))


@needs("tmux")
def test_a_window_gets_the_variable_that_names_the_agents_database(home):
    store = OpenCodeStore(home, "tables", name="work.db")
    store.session("ses_work"), store.prompt("ses_work", "Fix the login")
    home.install("opencode", 'echo "$OPENCODE_DB" >~/draft; mv ~/draft ~/started')
    with Tmux(home) as tmux:
        home.run("resume", "ses_work", "--cwd", ".", "--term", "tmux", env=tmux.env | {"OPENCODE_DB": "work.db"})
        assert started(home) == ["work.db"]


@needs("tmux")
def test_a_window_stays_to_show_an_error(home, session):
    home.install("claude", "echo no such conversation; exit 3")
    with Tmux(home) as tmux:
        home.run("resume", session.id, "--term", "tmux", env=tmux.env)
        assert "no such conversation" in tmux.shows("exit 3; press Enter")


def applescript(application, statement):
    lines = ["on run argv", f"tell application {application}", statement, "activate", "end tell", "end run"]
    return ["osascript", *(word for line in lines for word in ("-e", line)), "/bin/sh SCRIPT"]


@pytest.mark.parametrize(
    ("name", "env", "argv"),
    [
        ("terminal", {}, applescript('"Terminal"', "do script (item 1 of argv)")),
        (
            "iterm2",
            {},
            applescript('id "com.googlecode.iterm2"', "create window with default profile command (item 1 of argv)"),
        ),
        ("ghostty", {}, applescript('"Ghostty"', "new window with configuration {command:(item 1 of argv)}")),
        ("ghostty", {}, ["ghostty", "-e", *RUN]),
        ("wezterm", {}, ["wezterm", "start", "--", *RUN]),
        ("wezterm", {"WEZTERM_PANE": "0"}, ["wezterm", "cli", "spawn", "--", *RUN]),
        ("kitty", {"KITTY_LISTEN_ON": "set"}, ["kitty", "@", "launch", "--type=tab", *RUN]),
        ("alacritty", {}, ["alacritty", "-e", *RUN]),
        ("zellij", {}, ["zellij", "action", "new-tab", "--close-on-exit", "--", *RUN]),
        ("gnome-terminal", {}, ["gnome-terminal", "--window", "--", *RUN]),
        ("konsole", {}, ["konsole", "-e", *RUN]),
        ("foot", {}, ["foot", *RUN]),
        ("wt", {"WSL_DISTRO_NAME": "Debian"}, ["wt.exe", "-w", "0", "new-tab", "wsl.exe", "-d", "Debian", "-e", *RUN]),
        ("default", {}, ["xdg-terminal-exec", *RUN]),
        ("default", {}, ["x-terminal-emulator", "-e", *RUN]),
    ],
)
def test_the_arguments_of_each_launcher(home, session, bare, name, env, argv):
    install_terminal(home, argv[0])
    home.run("resume", session.id, "--term", name, env=env)
    assert started(home)[0] == session.cwd
    assert launched(home) == argv


def test_an_older_zellij_gets_a_pane(home, session, bare):
    install_terminal(home, "zellij", '[ "$1" = run ]')
    home.run("resume", session.id, "-w", env={"ZELLIJ": "0"})
    assert launched(home) == ["zellij", "run", "--close-on-exit", "--", *RUN]


def test_a_template_of_the_users_own(home, session, bare):
    install_terminal(home, "myterm")
    home.configure("[terminals]\nmine = \"myterm --title 'two words' -e {script}\"\n")
    home.run("resume", session.id, "--term", "mine")
    assert launched(home) == ["myterm", "--title", "two words", "-e", "SCRIPT"]
    assert started(home)[0] == session.cwd


@needs("tmux")
@pytest.mark.parametrize("script", ["sh {script}", "{script}"])
def test_a_template_reaches_the_multiplexer_in_use(home, session, script):
    home.configure(f'[terminals]\nsplit = "tmux split-window -h {script}"\n')
    with Tmux(home) as tmux:
        home.run("resume", session.id, "--term", "split", env=tmux.env)
        assert started(home)[0] == session.cwd


@linux_only  # on macOS, what is in /Applications counts too
def test_which_terminal_a_window_opens_in(home, session, bare):
    for name in ("xdg-terminal-exec", "foot", "konsole", "alacritty", "tmux"):
        install_terminal(home, name)

    def opened(*arguments, **env):
        home.run("resume", session.id, *arguments, env=env)
        started(home)
        return launched(home)[0]

    assert opened("-w") == "xdg-terminal-exec"
    assert opened("-w", TERMINAL="/usr/bin/foot") == "foot"
    assert opened("-w", TERM="foot", ALACRITTY_WINDOW_ID="1") == "foot"
    assert opened("-w", TERM="foot", TMUX="set") == "tmux"
    assert opened("--term", "konsole") == "konsole"
    home.run("resume", session.id, "--term", "xterm", status=2)
    assert opened("-w", TERM="foot") == "konsole"
    assert opened("-w", TMUX="set", SSH_CONNECTION="set") == "tmux"
    home.configure('[resume]\ndefault = "window"\nterminal = "alacritty"\n')
    assert opened() == "alacritty"
    (home.path / "launched").unlink()
    home.run("resume", session.id, "--in-place")
    assert started(home)[0] == session.cwd
    assert not (home.path / "launched").exists()


@pytest.mark.parametrize(
    ("name", "program", "script", "fix"),
    [
        ("foot", "konsole", "", "foot is not installed; install it, or choose another with --term: konsole"),
        ("iterm2", "konsole", "", "iterm2 opens only from macOS; choose another"),
        ("foot", "foot", "exit 230", "foot has no display as DISPLAY is not set"),
        ("tmux", "tmux", "echo no server running >&2; exit 1", "(no server running); run this inside tmux"),
        ("terminal", "osascript", "echo 'Not authorized (-1743)' >&2; exit 1", "Privacy & Security > Automation"),
    ],
)
@linux_only  # macOS always has a display
def test_a_failure_copies_and_prints_the_command_and_names_the_fix(home, session, bare, name, program, script, fix):
    home.install(program, script)
    done = home.run("resume", session.id, "--term", name, status=2)
    assert done.stdout == home.out("resume", session.id, "--print")
    assert fix in done.stderr.splitlines()[-1]
    assert not list(home.path.glob("tmp/sessctl-*"))
    entry = json.loads((home.path / ".local/state/sessctl/sessctl.log").read_text().splitlines()[-1])
    assert (entry["event"], entry["terminal"]) == ("launch failed", name)


@linux_only
@needs("xclip", "Xvfb")
def test_after_a_failure_the_command_is_on_the_clipboard(home, session, display):
    home.install("foot", "echo 'no compositor' >&2; exit 230")
    done = home.run("resume", session.id, "--term", "foot", env=display, status=2)
    assert "foot opened nothing (no compositor)" in done.stderr
    assert home.execute(["xclip", "-o", "-selection", "c"], env=display).stdout == done.stdout.rstrip("\n")


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(name)) for name in ("kitty", "xterm")])
@linux_only
def test_a_real_terminal_without_a_display(home, session, name):
    assert "has no display" in home.run("resume", session.id, "--term", name, status=2).stderr


@pytest.mark.parametrize("script", ["exit 0", "exec sleep 100"])
def test_a_launcher_that_starts_nothing_is_given_up(home, session, bare, script):
    install_terminal(home, "window")
    home.install("kitty", f'[ "$1" = @ ] && {script}\nexec window "$@"')
    home.run("resume", session.id, "--term", "kitty", env={"KITTY_LISTEN_ON": "set"})
    assert launched(home) == ["window", *RUN]


def test_bad_requests(home, session, bare):
    assert "choose from alacritty, default" in home.run("resume", session.id, "--term", "kity", status=2).stderr
    assert "does not go with" in home.run("resume", session.id, "-w", "--in-place", status=2).stderr
    install_terminal(home, "foot")
    assert home.out("resume", session.id, "--term", "foot", "--print").startswith("cd -- ")
    Path(home.path, "bin/claude").unlink()
    assert "claude is not on PATH" in home.run("resume", session.id, "--term", "foot", status=2).stderr
    assert not (home.path / "launched").exists()
