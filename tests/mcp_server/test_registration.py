"""`sessctl mcp --install`, against stand-ins for the clients."""


def calls(home):
    return (home.path / "calls").read_text().splitlines()


def test_codex_is_given_the_folder_variables_that_it_would_drop(home):
    home.install("codex", 'printf "%s\\n" "$@" >> ~/calls')
    home.run("mcp", "--install", "codex", env={"CLAUDE_CONFIG_DIR": "/a b", "OPENCODE_DB": "x.db", "API_KEY": "secret"})
    words = calls(home)
    assert words[:3] == ["mcp", "add", "sessctl"] and words[-3:] == ["--", home.program[0], "mcp"]
    own = {f"--env={name}={value}" for name, value in home.env.items() if name.startswith("XDG")}
    assert set(words[3:-3]) == own | {"--env=CLAUDE_CONFIG_DIR=/a b", "--env=OPENCODE_DB=x.db"}


def test_installing_again_replaces_the_entry_and_remove_takes_it_away(home):
    home.install("claude", 'echo "$2" >> ~/calls; if [ "$2" = add ]; then mkdir ~/entry; else rmdir ~/entry; fi')
    for _ in range(2):
        assert home.json("mcp", "--install", "claude") == [{"agent": "claude", "outcome": "installed"}]
    home.run("mcp", "--install", "claude", "--remove")
    assert calls(home) == ["add", "add", "remove", "add", "remove"] and not (home.path / "entry").exists()


def test_what_goes_wrong_is_named(home):
    assert "not on PATH" in home.run("mcp", "--install", "claude", status=2).stderr
    assert "sessctl mcp" in home.run("mcp", "--install", "pi", status=2).stderr
    assert "--install" in home.run("mcp", "--remove", status=2).stderr
    home.install("codex", "echo 'config.toml is broken' >&2; exit 1")
    assert "config.toml is broken" in home.run("mcp", "--install", "codex", status=2).stderr


def test_without_the_extra_one_line_says_how_to_get_it(home):
    hook = home.write("hook/sitecustomize.py", "import sys\nsys.modules['mcp'] = None\n")
    [line] = home.run("mcp", env={"PYTHONPATH": str(hook.parent)}, status=2).stderr.splitlines()
    assert "pipx inject sessctl mcp" in line and ".[mcp]" in line
