import itertools
import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.faults import run_while_appending, run_with_fault
from support.home import SESSCTL
from support.keeping import ARCHIVE, claude_family, stores
from support.terminal import on_terminal
from support.transcripts import Claude, Codex, new_uuid

TEXT = "zanzibar"


def holding(home, text=TEXT):
    return {path for path, data in home.contents().items() if text.encode() in data or text in str(path)}


def test_it_lists_what_goes_and_asks(home):
    session, subagent = claude_family(home)
    before = stores(home)
    assert "--yes" in home.run("rm", session.id, status=2).stderr
    foreseen = home.json("rm", session.id, "--dry-run")
    assert {path for row in foreseen["sessions"] for path in row["files"]} == set(map(str, before))
    status, screen = on_terminal(home, [SESSCTL, "rm", session.id], typed="\n")
    assert status == 1 and session.path.name in screen and subagent.path.name in screen and "2 sessions" in screen
    assert stores(home) == before
    assert on_terminal(home, ["sh", "-c", "sessctl ls | sessctl rm"], typed="y\n")[0] == 0
    assert not list(session.path.parent.iterdir())


def test_the_text_is_left_only_in_the_files_that_it_names(home):
    home.configure("archive.auto = true")
    session, other = Claude(home).turn(f"fly to {TEXT}"), Claude(home).turn("stay here")
    session.subagent().turn(f"book {TEXT}")
    shutil.copy(session.path, home.folder(".claude/projects/-moved"))
    home.write(f".claude/file-history/{session.id}/abc@v1", TEXT)
    kept = home.write(f".claude/file-history/{other.id}/abc@v1", "other")
    prompts = home.write(".claude/history.jsonl", json.dumps({"display": TEXT, "sessionId": session.id}))
    backup = home.write(f".claude/backups/{session.id}.jsonl", TEXT)
    home.install_agent("codex")
    for command in ("scan",), ("name", session.id, f"{TEXT}-trip"), ("resume", session.id, "--with", "codex"):
        home.run(*command)
    assert any("handoffs" in path.parts for path in holding(home))
    done = home.json("rm", f"{TEXT}-trip", "--yes")
    assert holding(home) == holding(home, session.id) == {prompts, backup}
    assert {place["path"] for place in done["staying"]} == {str(prompts), str(backup)}
    home.run("scan")
    assert home.ids("--hidden") == [other.id] and kept.exists()
    assert [path.stem for path in (home.path / ARCHIVE).glob("*/*.json")] == [other.id]


def test_its_filters_words_and_checkpoint_go_with_it(home):
    session = Claude(home).turn(TEXT)
    for _ in range(26):
        session.note("padding", text=" " * (1 << 20))
    home.run("scan")
    assert home.contents(home.cache / "checkpoints")
    assert max(map(len, home.contents(home.cache / "sieve").values())) > 100 and home.contents(home.cache / "words")
    home.run("rm", session.id, "--yes")
    assert all(len(shard) < 30 for shard in home.contents(home.cache / "sieve").values())  # an empty directory
    assert not home.contents(home.cache / "words") and not home.contents(home.cache / "checkpoints")


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_name_in_the_agents_index_leaves_the_cache(home, is_moved):
    session, _ = Codex(home).turn("one"), Codex(home).turn("two")
    session.rename(TEXT)
    home.run("archive", session.id, *(["--move", "--yes"] if is_moved else []))
    assert "session_index.jsonl" in home.run("rm", session.id, "--yes").stderr
    assert holding(home) == {home.path / ".codex/session_index.jsonl"}


def test_it_makes_no_copy_of_anything(home):
    home.configure("archive.auto = true")
    session, _ = Claude(home).turn("one"), Claude(home).turn("two")
    home.run("rm", session.id, "--yes")
    assert not (home.path / ARCHIVE).exists()


def test_what_is_pinned_or_in_use_is_refused_and_the_rest_goes(home):
    (parent, subagent), pinned, live, written, idle = claude_family(home), *(Claude(home).turn("x") for _ in range(4))
    home.run("pin", pinned.id, subagent.id)
    home.write(f".claude/sessions/{os.getpid()}.json", json.dumps({"pid": os.getpid(), "sessionId": live.id}))
    before = stores(home)
    with written.path.open("a"):
        done = home.json("rm", parent.id, pinned.id, live.id, written.id, idle.id, "--yes", status=2)
    reasons = {row["id"]: row["reason"] for row in done["sessions"]}
    assert "subagent" in reasons[parent.id] and "pinned" in reasons[pinned.id]
    assert "live" in reasons[live.id] and "open" in reasons[written.id]
    assert before.keys() - stores(home).keys() == {idle.path}


def test_damaged_marks_may_hold_a_pin(home):
    session = Claude(home).turn("one")
    home.write(".local/share/sessctl/marks.json", "{")
    home.run("rm", session.id, "--yes", status=2)
    assert session.path.exists()


@pytest.mark.parametrize("moved", [(), ("fork",), ("fork", "parent")])
def test_a_parent_goes_only_with_the_forks_that_need_it(home, moved):
    parent = Codex(home).turn("one")
    sessions = {"parent": parent, "fork": (fork := parent.fork().turn("two"))}
    for name in moved:
        home.run("archive", sessions[name].id, "--move", "--yes")
    assert "delete both together" in home.run("rm", parent.id, "--yes", status=2).stderr
    assert home.texts(fork.id, "user") == ["one", "two"]
    home.run("rm", parent.id, fork.id, "--yes")
    assert not stores(home) and not home.contents(ARCHIVE)


def test_a_subagent_does_not_go_alone(home):
    _, subagent = claude_family(home)
    assert "delete that instead" in home.run("rm", subagent.id, "--yes", status=2).stderr


def test_a_fork_that_copied_the_text_stays_and_is_named(home):
    parent = Claude(home).turn(TEXT)
    fork = parent.fork().turn("two")
    assert fork.path.name in home.run("rm", parent.id, "--yes").stderr
    assert home.texts(fork.id, "user") == [TEXT, "two"]


def test_forks_that_bear_no_mark_are_named_too(home):
    parent, forks = Claude(home).prompt(TEXT).reply("Done.", usage=(1, 5, 0, 0)), [Claude(home), Claude(home)]
    for fork in forks:
        for record in parent.records():
            fork.append(record | {"sessionId": fork.id})
        fork.turn("two")
    said = home.run("rm", parent.id, "--yes").stderr
    assert all(fork.path.name in said for fork in forks)


def test_links_are_not_followed(home):
    session, outside = Claude(home).turn("one"), home.write("work/report.txt", "mine")
    home.folder(session.path.with_suffix("")).joinpath("work").symlink_to(outside.parent)
    session.path.parent.with_name("-second-name").symlink_to(session.path.parent)
    os.link(session.path, home.path / "hard")
    said = home.run("rm", session.id, "--yes").stderr
    assert "~/work " in said and "hard link" in said
    assert outside.exists() and not session.path.exists()


def test_a_transcript_that_is_a_link_or_is_linked_to_is_refused(home):
    linked, target = Claude(home).turn("one"), Claude(home).turn("two")
    linked.path.symlink_to(linked.path.rename(home.path / "elsewhere.jsonl"))
    target.path.with_stem(new_uuid()).symlink_to(target.path)
    said = home.run("rm", linked.id, target.id, "--yes", status=2).stderr
    assert "is a link" in said and "points to it" in said
    assert linked.path.exists() and target.path.exists()


def test_a_project_named_after_the_session_is_not_the_sessions(home):
    id = new_uuid()
    session = Claude(home, home.folder(f"runs/{id}"), id=id).turn("one")
    memory = home.write(session.path.parent / "memory/MEMORY.md", "mine")
    home.run("rm", id, "--yes")
    assert list(stores(home)) == [memory]


def test_a_session_in_a_database_is_refused_with_its_agents_command(home):
    with closing(sqlite3.connect(home.folder(".hermes") / "state.db")) as database:
        database.executescript("""
            CREATE TABLE sessions (id, started_at);
            CREATE TABLE messages (id, session_id, role, content, timestamp);
            INSERT INTO sessions VALUES ('20261201_ab12cd', 1796000000);
            INSERT INTO messages VALUES (1, '20261201_ab12cd', 'user', 'hello', 1796000000);
        """)
    assert "`hermes sessions delete 20261201_ab12cd`" in home.run("rm", "@last", "--yes", status=2).stderr


def test_stray_words_delete_nothing(home):
    session = Claude(home).turn("one")
    home.run("rm", "--yes", stdin="", status=1)
    home.run("rm", "--yes", stdin=f"{session.id}\nnonsense\n", status=1)
    home.run("rm", "--yes", stdin=session.id[:5], status=2)
    home.run("rm", "--yes", session.id[:2], status=2)
    home.run("rm", "--yes", shutil.copy(session.path, home.path / "outside.jsonl"), status=2)
    assert session.path.exists()
    home.run("rm", "--yes", session.id[:5])
    assert not session.path.exists()


def test_a_transcript_that_grows_meanwhile_stays(home):
    session, _ = claude_family(home)
    done = run_while_appending(home, session.path, "{}\n", "rm", session.id, "--yes", before=("unlink", "big.txt"))
    assert done.returncode == 2 and "changed just now" in done.stderr and session.path.exists()


@pytest.mark.parametrize("how", [(), ("--move", "--yes")])
def test_after_a_kill_at_any_step_the_same_command_finishes_the_job(home, how):
    older, named = Claude(home).turn("stays"), Claude(home).turn(TEXT)
    last, _ = claude_family(home)
    last.turn(TEXT)
    home.run("name", named.id, TEXT)
    home.run("archive", last.id, *how)
    saved, command = shutil.copytree(home.path, home.path.with_name("saved")), ("rm", TEXT, "@last", "--yes")
    for step in itertools.count(1, 2 if how else 3):
        if run_with_fault(home, "kill", step, *command).returncode == 0:
            break
        home.run(*command)
        assert list(stores(home)) == [older.path]
        assert not holding(home) and not home.contents(ARCHIVE)
        shutil.rmtree(home.path)
        shutil.copytree(saved, home.path)
    assert step > 15
