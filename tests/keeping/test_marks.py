import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.faults import run_with_fault
from support.home import SESSCTL
from support.terminal import cells, on_terminal, without_colour
from support.transcripts import Claude, Codex

MARKS = ".local/share/sessctl/marks.json"


def test_marks_list_filter_and_name_sessions_without_touching_the_stores(home):
    claude, codex = Claude(home).turn("fix login"), Codex(home).turn("add tests")
    stores = home.contents(".claude") | home.contents(".codex")
    home.run("name", claude.id, "审查 lane")
    home.run("tag", claude.id, codex.id, "-t", "auth,bug")
    home.run("tag", codex.id, "-t", "bug", "--remove")
    home.run("pin", "-", stdin=codex.id)
    shutil.rmtree(home.cache)
    assert home.session("审查 lane")["id"] == claude.id
    assert home.out("name", claude.id) == "审查 lane\n"
    assert home.ids("-t", "bug") == home.ids("bug") == home.found("审查") == [claude.id]
    assert home.ids("-t", "auth,bug") == home.ids("-t", "auth", "-t", "bug") == [claude.id]
    assert home.ids("--pinned") == [codex.id]
    assert home.out("ls", "--pinned").endswith("\t★ add tests #auth\n")
    assert home.contents(".claude") | home.contents(".codex") == stores
    assert (home.path / MARKS).stat().st_mode & 0o777 == 0o600


def test_removing_a_name_brings_back_the_agents(home):
    session = Claude(home).turn("fix login").rename("theirs")
    assert home.json("name", session.id, "mine")[0]["title"] == "mine"
    assert home.json("name", "mine", "--remove")[0]["name"] == "theirs"
    assert json.loads((home.path / MARKS).read_text()) == {"format": "sessctl-marks", "version": 1, "sessions": {}}


def test_a_name_moves_to_the_session_that_takes_it(home):
    first, second = Claude(home).turn("one"), Claude(home).turn("two")
    home.run("name", first.id, "reviewer")
    assert first.id in home.run("name", "@current", "reviewer", env={"CLAUDE_CODE_SESSION_ID": second.id}).stderr
    assert home.session("reviewer")["id"] == second.id
    home.run("name", first.id, status=1)


@pytest.mark.parametrize("name", ["", " ", "@last", "[]", "codex:x", "a\nb", "a\x1b[31m", "x" * 121, "\udcff", "OTHER"])
def test_a_name_that_could_not_work_is_refused(home, name):
    session, other = Claude(home).turn("one"), Claude(home).turn("two")
    home.run("name", session.id, name.replace("OTHER", other.id[:8]), status=2)
    assert not (home.path / MARKS).exists()


def test_a_loose_file_takes_no_marks(home):
    session = Claude(home, path=home.path / "loose.jsonl").turn("one")
    assert "no agent's store" in home.run("tag", session.path, "-t", "x", status=2).stderr


def test_marks_fit_the_table(home):
    session = Claude(home).turn("很长的标题" * 20)
    home.run("tag", session.id, "-t", "标签")
    home.run("pin", session.id)
    line = without_colour(on_terminal(home, [SESSCTL, "ls"], columns=70)[1]).splitlines()[1]
    assert "★ 很长" in line and line.endswith("… #标签") and cells(line) <= 70


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "damaged"),
        ('{"format":"sessctl-marks","version":1,"sessions":{"a":{"tags":["x"', "damaged"),
        ('{"format":"sessctl-marks","version":1,"sessions":{"a":{"tags":"x"}}}', "damaged"),
        ('{"format":"sessctl-marks","version":2,"other":[]}', "newer sessctl"),
    ],
)
def test_an_unusable_file_is_reported_each_time_and_kept(home, content, why):
    session, file = Claude(home).turn("one"), home.write(MARKS, content)
    for _ in range(2):
        done = home.run("ls", "-q")
        assert done.stdout.split() == [session.id] and done.stderr.count(why) == 1
    assert why in home.run("tag", session.id, "-t", "x", status=2).stderr
    assert file.read_text() == content


def test_twenty_writers_lose_nothing(home):
    session, tags = Claude(home).turn("one"), [f"t{n}" for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda tag: home.run("tag", session.id, "-t", tag), tags))
    assert set(home.session(session.id)["tags"]) == set(tags)


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_at_any_step_leaves_the_old_marks_or_the_new(home, fault):
    session = Claude(home).turn("one")
    tags = home.json("tag", session.id, "-t", "old")[0]["tags"]
    for step in itertools.count(1):
        done = run_with_fault(home, fault, step, "tag", session.id, "-t", f"new{step}")
        before, tags = tags, home.session(session.id)["tags"]
        assert tags in (before, [*before, f"new{step}"])
        if done.returncode == 0:
            break
    assert step > 3 and tags[-1] == f"new{step}"
    assert sorted(path.name for path in (home.path / MARKS).parent.iterdir()) == ["marks.json", "marks.lock"]


def test_marks_in_a_folder_that_is_not_mounted_are_not_begun_anew(home):
    session = Claude(home).turn("one")
    home.folder(".local/share/sessctl")
    (home.path / MARKS).symlink_to(home.path / "synced/marks.json")
    assert "folder that is missing" in home.run("ls").stderr
    home.run("tag", session.id, "-t", "x", status=2)
    assert not (home.path / "synced").exists()
    home.folder("synced")
    assert home.json("tag", session.id, "-t", "x")[0]["tags"] == ["x"] and (home.path / MARKS).is_symlink()


def test_a_tag_that_a_note_has_itself_is_said_to_stay(home):
    home.write(".claude/conversations/plan.md", "---\ntags: own\n---\nWords")
    assert "edit" in home.run("tag", "plan", "-t", "own", "--remove").stderr
