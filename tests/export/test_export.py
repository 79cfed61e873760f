import json
import os

import pytest
from markdown_it import MarkdownIt
from support.transcripts import Claude, Codex

KEY = "ghp_" + "a1B2" * 9


def test_formats(home):
    s = Claude(home).prompt("Fix it").run("make", "no rule", failed=True).reply("Use **ninja**.")
    markdown = home.out("export", s.id)
    assert markdown.startswith("# Fix it\n") and "```sh\nmake\n```" in markdown and "no rule" not in markdown
    assert home.json("export", s.id) == home.json("show", s.id)
    first, *rest = map(json.loads, home.out("export", s.id, "-f", "jsonl", "--all").splitlines())
    assert (first["session"]["id"], [m["role"] for m in rest]) == (s.id, ["user", "tool", "output", "assistant"])
    home.run("export", s.id, "-o", "out.html")
    page = (home.path / "out.html").read_text()
    assert "<strong>ninja</strong>" in page and '<details class="failed">' in page and "prefers-color-scheme" in page


@pytest.mark.parametrize(
    "text",
    [
        "```python\nnever closed",
        "~~~\nnor this",
        "- item\n  ````\n  ```",
        "<!-- comment",
        "<details><script>alert(1)</script>",
        "![pixel](https://example.com/p.png) [x](javascript:alert(1))",
        "`a\n<b>` <img src=x>",
        "[a](/path) [b](https://example.com) [x]( javascript:alert(1))",
        "[x](java&#115;cript:alert(1))",
        "[x]\n\n[x]: javascript:alert(1)",
    ],
)
def test_no_message_breaks_out_of_markdown(home, text):
    s = Claude(home).turn("first", text).run("cat", f"````\n</details>\n{text}").turn("second")
    parser = MarkdownIt()
    parser.validateLink = lambda url: True  # not every reader drops script links
    page = parser.render(home.out("export", s.id, "--all"))
    assert page.count("<h2>") == 4 and "<p>second</p>" in page
    assert (page.count("<details>"), page.count("</details>")) == (2, 2)
    assert not any(markup in page for markup in ("<script", "<img", "<!--", 'href="javascript'))


def test_one_message_defines_no_script_link_for_another(home):
    session = Claude(home).turn("See [x] for more", "[x]: javascript:alert(1)")
    parser = MarkdownIt()
    parser.validateLink = lambda url: True
    assert 'href="javascript' not in parser.render(home.out("export", session.id))


def test_markdown_in_replies_survives(home):
    reply = "Use `List<int>` or Map<K>:\n\n```html\n<b>x</b>\n```\n\nSee [docs](https://example.com)."
    exported = home.out("export", Claude(home).turn("go", reply).id)
    assert reply.replace("Map<", "Map\\<") in exported


@pytest.mark.parametrize("format", ["md", "html", "json", "jsonl"])
def test_secrets_are_masked_by_default(home, format):
    s = Claude(home).prompt(f"use {KEY}").run(f"git clone https://me:hunter22@example.com/x; echo {KEY}")
    done = home.run("export", s.id, "-f", format)
    assert KEY not in done.stdout and "hunter22" not in done.stdout and "masked 3 secrets" in done.stderr
    assert KEY in home.out("export", s.id, "-f", format, "--no-redact")


def test_show_and_grep_mask_on_request(home):
    s = Claude(home).turn("go", f"use {KEY}")
    for command in ["show", s.id], ["show", s.id, "--raw"], ["grep", "use"], ["grep", "use", "--json"]:
        assert KEY in home.out(*command) and KEY not in home.out(*command, "--redact")


def test_never_overwrites_without_force(home):
    s, target = Claude(home).turn("hello"), home.write("out.md", "mine")
    assert "--force" in home.run("export", s.id, "-o", target, status=2).stderr
    assert target.read_text() == "mine"
    status = home.json("export", s.id, "-o", target, "--force")
    assert (status["wrote"], status["bytes"], status["skipped_lines"]) == ([str(target)], target.stat().st_size, 0)
    assert "never changes" in home.run("export", s.id, "-o", s.path, "--force", status=2).stderr


def test_output_that_is_skipped_is_reported_though_the_index_never_read_it(home):
    s = Claude(home).prompt("go")
    output = home.write(s.path.with_suffix("") / "tool-results/big.txt", "")
    os.truncate(output, 129 << 20)
    s.run("make", f"<persisted-output>\nFull output saved to: {output}\nthe preview\n</persisted-output>")
    home.run("ls")
    done = home.run("export", s.id, "--all", "-o", "out.md", "--json")
    assert json.loads(done.stdout)["skipped_lines"] == 1
    assert f"skipped 1 damaged or oversized line in {s.path}" in done.stderr


def test_many_sessions_go_to_a_folder(home):
    claude, codex = Claude(home).turn("../../修复 it/now"), Codex(home).turn("other")
    assert "-o DIR" in home.run("export", claude.id, codex.id, status=2).stderr
    home.run("export", "--since", "2020-01-01", "-o", "out")
    names = {f"2026-03-10-修复-it-now-{claude.id[:8]}.md", f"2026-03-10-other-{codex.id[-8:]}.md"}
    assert {path.name for path in (home.path / "out").iterdir()} == names


@pytest.mark.parametrize("command", ["export", "handoff"])
def test_nothing_is_written_into_a_store(home, command):
    s, other = Claude(home).turn("hello"), Codex(home).turn("precious")
    home.configure('[providers.codex]\nenabled = false\n[providers.qwen]\npaths = ["~/synced"]\n')
    (home.path / "link").symlink_to(other.path)
    (home.path / ".codex/archived_sessions").symlink_to(home.folder("disk"))
    before = home.contents(".codex") | home.contents(".claude")
    stores = [other.path, "link", "disk/a.md", ".claude/", ".claude/settings.json", ".gemini/a.md", "synced/a/b.md"]
    for target in [*stores, ".local/share/sessctl/marks.json"]:
        assert "lies in" in home.run(command, s.id, "-o", target, "--force", status=2).stderr
    assert home.contents(".codex") | home.contents(".claude") == before
    for target in ".codex/worktrees/app/a.md", ".claude-notes/a.md":
        assert home.out(command, s.id, "-o", target) == f"{target}\n"


def test_what_filters_find_goes_to_a_folder_however_many(home):
    Claude(home).turn("one")
    home.run("export", "--since", "2020-01-01", "-o", "out")
    home.run("export", "--since", "2020-01-01", "-o", "one.md")
    assert (home.path / "out").is_dir() and (home.path / "one.md").is_file()
    Claude(home).turn("two")
    assert "need a folder" in home.run("export", "--since", "2020-01-01", "-o", "all.md", status=2).stderr


def test_headings_in_a_message_rank_below_the_turns(home):
    reply = "# Plan\n\n## User\n\nUser\n---\n\n###### Deep\n\n```sh\n# a comment\n```"
    page = MarkdownIt().render(home.out("export", Claude(home).turn("go", reply).id))
    assert (page.count("<h1>"), page.count("<h2>")) == (1, 2)
    assert all(part in page for part in ("<h3>Plan", "<h4>User", "<h6>Deep", "># a comment"))
