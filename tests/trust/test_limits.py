"""Within a limit things work; past it they are refused, in bounded memory."""

import os
import resource
import sys

import pytest
from support.transcripts import Claude, Codex

from sessctl.stores.compression import zstd


def one_gigabyte():
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


CAPPED = {"preexec_fn": one_gigabyte}


def test_a_line_of_64_mb_works(home):
    s = Claude(home).prompt("go").run("cat", "é line\n" * ((64 << 20) // 9) + "needle").reply("after")
    assert home.found("--all", "needle", **CAPPED) == [s.id]
    assert home.out("show", s.id, **CAPPED).endswith("after\n")
    home.run("export", s.id, "--all", "-o", "all.md", **CAPPED)
    assert (home.path / "all.md").stat().st_size > 50 << 20


def test_a_longer_line_is_skipped_with_a_message(home):
    s = Claude(home).prompt("before").append_bytes(b'{"x":"' + b"a" * (130 << 20) + b'"}\n').reply("after")
    done = home.run("show", s.id, **CAPPED)
    assert "before" in done.stdout and "after" in done.stdout and "skipped 1 " in done.stderr


def test_deep_nesting_is_skipped_with_a_message(home):
    s = Claude(home).prompt("before").tool("Deep", "NESTED").reply("after")
    s.path.write_bytes(s.path.read_bytes().replace(b'"NESTED"', b"[" * 100_000 + b"]" * 100_000))
    done = home.run("show", s.id, **CAPPED)
    assert "after" in done.stdout and "skipped 1 " in done.stderr


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a":', b"}")])
def test_nesting_within_the_limit_is_read(home, opening, closing):
    s = Claude(home).prompt("before").tool("Deep", "NESTED")
    s.path.write_bytes(s.path.read_bytes().replace(b'"NESTED"', opening * 400 + b'"walrus"' + closing * 400))
    assert home.found("walrus") == [s.id]


@pytest.mark.parametrize("unit", [b"a", b"\n", b"{}\n", b"{x\n"])
def test_a_small_file_that_unpacks_without_end(home, unit):
    good, bomb = Codex(home).turn("fine"), Codex(home).turn("before")
    frame = zstd.compress(unit * (48 << 20))
    home.write(f"{bomb.path}.zst", zstd.compress(bomb.path.read_bytes()) + frame * 400)
    bomb.path.unlink()
    assert set(home.ids(**CAPPED)) == {good.id, bomb.id}
    assert "limit" in home.run("show", bomb.id, **CAPPED).stderr


@pytest.mark.parametrize(
    "unit", ["`", "[", "![a](", "password=", "://a:", "eyJ", "sk-", "> ", "-----BEGIN PRIVATE KEY-----", "*a "]
)
def test_repetitive_text_costs_no_more_than_other_text(home, unit):
    """Quadratic work on this much would run into the harness's time-out."""
    s = Claude(home).turn("go", unit * (3_000_000 // len(unit))).reply(unit * (150_000 // len(unit)))
    for format in "md", "html":
        assert "Claude Code" in home.out("export", s.id, "-f", format)
    assert home.out("show", s.id, "--color", "always", env={"FZF_PREVIEW_COLUMNS": "80"})


def test_a_very_long_id_is_not_found(home):
    """Quadratic work on this much would run into the harness's time-out."""
    Claude(home).turn("hello")
    assert "no session" in home.run("show", "-", stdin="1" * 1_000_000, status=1).stderr


def test_a_folder_that_lies_too_deep_is_named(home):
    s = Codex(home).turn("hello")
    s.path = s.path.rename(home.folder(".codex/sessions" + "/d" * 16) / s.path.name)
    assert home.run("ls").stderr == "" and home.ids() == [s.id]
    s.path.rename(home.folder(s.path.parent / "d") / s.path.name)
    assert "more than 16 folders deep" in home.run("ls").stderr


def test_a_saved_output_past_the_limit_is_reported(home):
    s = Claude(home).prompt("go")
    output = home.write(s.path.with_suffix("") / "tool-results/big.txt", "")
    os.truncate(output, 129 << 20)
    s.run("make", f"<persisted-output>\nFull output saved to: {output}\nthe preview\n</persisted-output>")
    done = home.run("show", s.id, "--all", **CAPPED)
    assert "the preview" in done.stdout and "skipped 1 " in done.stderr
