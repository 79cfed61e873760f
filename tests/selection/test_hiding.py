"""Scripted runs, and the settings that keep sessions out of lists."""

from datetime import timedelta

import pytest
from support.transcripts import START, Claude, Codex

LATER = START + timedelta(days=1)


def test_scripted_means_begun_by_a_program_with_one_prompt(home):
    runs = [Claude(home, entrypoint=by).turn("review") for by in ("sdk-cli", "sdk-py")]
    runs.append(Codex(home, source="exec").turn("review"))
    others = [
        Claude(home, entrypoint="cli").turn("review"),
        Claude(home, entrypoint="sdk-cli").turn("review").turn("go on"),
        Codex(home).turn("review"),
        Codex(home, source="exec").turn("review").turn("go on"),
    ]
    assert {s["id"]: s["scripted"] for s in home.json("ls")} == {s.id: s in runs for s in runs + others}
    assert set(home.ids("--scripted")) == {s.id for s in runs}
    assert set(home.ids("--no-scripted")) == {s.id for s in others}
    assert "does not go with" in home.run("ls", "--scripted", "--no-scripted", status=2).stderr


def test_an_archived_session_keeps_what_it_was(home):
    run = Claude(home, entrypoint="sdk-cli").prompt("review").run("ls")
    home.run("archive", run.id)
    run.path.unlink()
    assert [(s["scripted"], s["state"]) for s in home.json("ls")] == [(True, "unfinished")]


@pytest.fixture
def sessions(home):
    home.configure('[hide]\nscripted = true\ndirs = ["~/bots"]')
    own = Claude(home, home.folder("bots-and-more")).turn("walrus by hand")
    run = Claude(home, start=LATER, entrypoint="sdk-cli").turn("walrus by script")
    bot = Codex(home, home.folder("bots/one"), start=LATER).turn("walrus by bot")
    return own, run, bot


def test_hidden_sessions_leave_lists_and_searches(home, sessions):
    own, run, _ = sessions
    for command in (["ls", "-q"], ["ls", "-q", "-n1"], ["grep", "-l", "walrus"], ["search", "-l", "walrus"]):
        assert home.out(*command).split() == [own.id]
    for command in (["ls", "-q"], ["grep", "-l", "walrus"], ["search", "-l", "walrus"]):
        assert set(home.out(*command, "--hidden").split()) == {s.id for s in sessions}
    assert home.session("@last")["id"] == own.id
    assert home.ids("--scripted") == [run.id]
    for command in ("grep", "search"):
        assert "what the settings hide" in home.run(command, "script", status=1).stderr


def test_last_says_how_to_list_sessions_that_are_all_hidden(home):
    assert home.run("show", "@last", status=1).stderr.endswith("sessctl ls\n")
    home.configure("[hide]\nscripted = true")
    Claude(home, entrypoint="sdk-cli").turn("by script")
    assert home.run("show", "@last", status=1).stderr.endswith("sessctl ls --hidden\n")


def test_tab_offers_a_hidden_session_only_once_its_id_is_begun(home, sessions):
    own, run, _ = sessions
    assert home.out("__complete", "show", "") == f"{own.id[:8]}\twalrus by hand\n"
    assert "walrus by script" in home.out("__complete", "show", run.id[:2])


def test_an_audit_looks_into_hidden_sessions(home, sessions):
    for session in sessions:
        session.reply("DB_PASSWORD=hunter22x")
    assert set(home.found("--secrets")) == {s.id for s in sessions}


@pytest.mark.parametrize("choice", [["--all"], ["--since", "2020-01-01"]])
def test_hidden_sessions_are_still_named_counted_and_archived(home, sessions, choice):
    assert [home.session(s.id)["id"] for s in sessions] == [s.id for s in sessions]
    counted = home.json("stats", "--since", "2020-01-01"), home.json("stats")
    home.run("archive", *choice)
    home.configure("")
    assert set(home.ids("--archived")) == {s.id for s in sessions}
    for stats in counted:
        assert stats["total"]["sessions"] == 3


@pytest.mark.parametrize(
    ("old", "new", "folder"), [("code/bots", "robots", "robots"), ("code", "work", "work/bots")], ids=["it", "parent"]
)
def test_a_hidden_folder_stays_hidden_when_it_moves(home, old, new, folder):
    home.configure('hide.dirs = ["~/code/bots"]')
    shown, before = Claude(home, home.folder("code/shop")).turn("walrus"), Claude(home, home.folder("code/bots/one"))
    before.turn("walrus")
    for source, target in (old, new), (new, f"again-{new}"):
        (home.path / source).rename(home.path / target)
        assert "added to hide.dirs" in home.run("relocate", source, target).stderr
    after = Claude(home, home.folder(f"again-{folder}"), start=LATER).turn("walrus")
    assert home.ids() == home.out("grep", "-l", "walrus").split() == [home.session("@last")["id"]] == [shown.id]
    assert set(home.ids("--hidden")) == {shown.id, before.id, after.id}
    home.run("relocate", "--remove", old)
    assert home.ids() == [shown.id]


def test_what_ran_in_a_hidden_folder_stays_hidden_when_it_moves_out(home):
    home.configure('hide.dirs = ["~/bots"]\n[[relocations]]\nfrom = "~/bots/one"\nto = "~/one"')
    Claude(home, home.path / "bots/one").turn("walrus")
    later = Claude(home, home.folder("one")).turn("walrus")
    assert home.ids() == [later.id]


def test_a_folder_with_a_dollar_in_its_name_is_hidden(home):
    Claude(home, folder := home.folder("a$HOME")).turn("walrus")
    home.run("config", "hide.dirs", folder)
    shown = Claude(home).turn("walrus")
    assert home.ids() == [shown.id]
