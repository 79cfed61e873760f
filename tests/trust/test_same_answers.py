"""Whatever happened to the stores, the cache and the sieve change no answer."""

import os
import random
import re
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.transcripts import START, Claude, Codex

from sessctl.base.folding import fold, fold_to_bytes
from sessctl.search.literals import required_literals
from sessctl.stores.compression import zstd

WORDS = [
    "alpha",
    "Bravo",
    "jwt",
    "登录超时",
    "Straße",
    "cafe\u0301",
    "ＡＰＩ",
    "배포",
    "İstanbul",
    "ΟΔΟΣ",
    "a/b.py",
    "\n",
    "😀",
]


def cached(home):
    return b"".join(home.contents(home.cache).values())


def sentence(rng, length=4):
    return " ".join(rng.choices(WORDS, k=length)).strip() or "x"


def speak(rng, session):
    session.turn(sentence(rng), sentence(rng)).run(sentence(rng), sentence(rng), failed=rng.random() < 0.3)


def change(rng, home, sessions):
    s = rng.choice(sessions)
    data = s.path.read_bytes()
    step = rng.choice(["append", "append", "new", "fork", "rewrite", "truncate", "move", "compress", "delete", "name"])
    if step == "append":
        speak(rng, s)
    elif step in ("new", "fork"):
        start = START + timedelta(hours=rng.randrange(99))
        sessions.append(s.fork() if step == "fork" else rng.choice([Claude, Codex])(home, start=start))
        speak(rng, sessions[-1])
    elif step == "rewrite":  # the same size, and the same mtime
        before = s.path.stat()
        s.path.write_bytes(data.replace(b"alpha", b"omega").replace(b"Bravo", b"alpha"))
        os.utime(s.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif step == "truncate":
        os.truncate(s.path, rng.randrange(len(data) + 1))
    elif step == "move":
        folder = ".claude/projects/moved" if isinstance(s, Claude) else ".codex/sessions/moved"
        s.path = s.path.rename(home.folder(folder) / s.path.name)
    elif step == "name":
        s.rename(sentence(rng))
    elif len(sessions) > 2:
        if step == "compress" and isinstance(s, Codex):
            home.write(f"{s.path}.zst", zstd.compress(data))
        s.path.unlink()
        sessions.remove(s)


@pytest.mark.parametrize("seed", range(6))
def test_any_history_of_changes(home, seed):
    rng = random.Random(seed)
    sessions = [Claude(home), Claude(home), Codex(home), Codex(home, paginated=False)]
    for session in sessions:
        speak(rng, session)
    for _ in range(8):
        home.run(*rng.choice([["scan"], ["scan"], ["ls", "-n", "1"]]))
        for _ in range(rng.randint(1, 3)):
            change(rng, home, sessions)
        for command in [
            ["ls", "--json", "--hidden"],
            ["grep", "--json", "-c", "-m", "0", "--all", "--any", "alpha", "omega", "超时"],
            rng.choice([["show", "--json", "--all", rng.choice(sessions).id], ["stats", "--json", "--by", "day"]]),
        ]:
            shutil.rmtree(home.path / "no-cache", ignore_errors=True)
            fresh = home.run(*command, status=None, env={"XDG_CACHE_HOME": f"{home.path}/no-cache"})
            cached = home.run(*command, status=None)
            assert (cached.returncode, cached.stdout) == (fresh.returncode, fresh.stdout)


@pytest.mark.parametrize(("seed", "first_command"), [(0, ["scan"]), (1, ["scan"]), (2, ["grep", "a"])])
def test_the_sieve_only_skips(home, seed, first_command):
    rng, texts = random.Random(seed), []
    letters = "abcdefgh _-/登录超时令牌ßẞéÉＡΣςİı한"

    def text():
        texts.append("".join(rng.choices(letters, k=rng.choice([9, 300, 5000, 40_000]))))
        return texts[-1]

    for agent in Claude, Codex, Claude:
        session = agent(home)
        for _ in range(4):
            session.turn(text(), text()).run(text(), text())
    home.run(*first_command)
    without = {"SESSCTL_CONFIG": str(home.write("off.toml", "[search]\nsieve = false\n"))}
    for _ in range(15):
        source = rng.choice(texts)
        start = rng.randrange(len(source))
        term = source[start : start + rng.choice([1, 3, 4, 6, 12, 90])]
        half = len(term) // 2
        pattern = rng.choice(
            [f"{term}|zzzz", f"{term[:half]}.?{term[half:]}", f"(?:{term})+", f"{term[:half]}(x|{term[half:]})"]
        )
        query = rng.choice([["--", term.upper()], ["-s", "--", term], ["-w", "--", term], ["-E", "--", pattern]])
        output = rng.choice([["--json", "-c", "-m", "0"], ["--json", "-c", "-m", "0"], ["-l"]])
        command = ["grep", *output, *rng.choice([[], ["--all"], ["--all"]]), *query]
        sieved, plain = home.run(*command, status=None), home.run(*command, status=None, env=without)
        assert (sieved.returncode, sieved.stdout) == (plain.returncode, plain.stdout)


def test_a_list_of_ids_goes_by_the_text_and_not_by_its_json(home):
    s = Claude(home).turn("hello", "an otter").turn("again", 'a "marmot" and a ＢＥＡＶＥＲ by the time')
    s.path.write_bytes(s.path.read_bytes().replace(b"otter", rb"\u006ftter"))
    home.run("scan")
    for terms in ["otter"], ['"marmot"'], ["beaver"], ["marmot", "otter"]:
        assert home.found(*terms) == [s.id]
    assert home.found("time", "type") == home.found("-w", "tim") == []


def test_the_sieve_gains_the_other_roles_when_they_are_first_searched(home):
    def sieve_size():
        return sum(map(len, home.contents(home.cache / "sieve").values()))

    sessions = [agent(home).turn("hello").run("cat", "word " * 50_000) for agent in [Claude, Codex] * 15]
    s = sessions[0].run("cat notes", "marmot").reply("a marmot")
    for session in sessions:
        os.utime(session.path, (START.timestamp(), START.timestamp()))
    assert [match["role"] for match in home.json("grep", "marmot")[0]["matches"]] == ["assistant"]
    assert len(home.transcripts_opened_by("grep", "marmot")) == 1
    without_output = sieve_size()

    assert home.found("--in", "output", "marmot") == [s.id]
    assert len(home.transcripts_opened_by("grep", "--all", "marmot")) == 1
    assert (whole := sieve_size()) > 10 * without_output

    for session in sessions:  # enough for a default search to sieve them again
        session.run("cat", "otter")
        os.utime(session.path, (START.timestamp(), START.timestamp()))
    assert home.found("marmot") == [s.id] and sieve_size() >= whole
    assert len(home.found("--all", "otter")) == len(sessions)


def test_a_term_is_found_across_every_border_of_a_long_message(home):
    text = "".join(f"{n:07d}," for n in range(40_000))
    s = Claude(home).prompt("go").reply(text).run("cat", text)
    home.run("scan")
    terms = [text[start : start + 61] for start in range(0, len(text) - 61, 30)]
    borders = [len(text) * piece // pieces // 30 for pieces in (5, 20) for piece in range(1, pieces)]
    near = sorted({terms[index + step] for index in borders for step in (-2, -1, 0, 1)})
    for role in "assistant", "output":
        for group in range(0, len(near), 10):  # each term alone has to lead to the session
            assert home.found("--in", role, *near[group : group + 10]) == [s.id]


@pytest.mark.parametrize("seed", range(2))
def test_sessions_that_only_grow(home, seed):
    rng = random.Random(seed)
    sessions = [agent(home, start=START + timedelta(seconds=n)) for n, agent in enumerate([Claude, Codex] * 3)]
    for session in sessions:
        speak(rng, session)
    for _ in range(150):
        Claude(home).turn("these make the index so large that small changes are not saved at once")
    sessions += [sessions[0].subagent(), sessions[2].subagent(), sessions[1].fork()]
    for session in sessions[6:]:
        speak(rng, session)
    home.run("pin", sessions[3].id), home.run("name", sessions[4].id, "lane"), sessions[5].rename("named")
    home.run("scan")
    for _ in range(14):
        for session in rng.sample(sessions, rng.randint(1, 2)):
            speak(rng, session)
            if seed:  # as if it were being written now
                os.utime(session.path)
        home.run("ls")
        shutil.rmtree(home.path / "no-cache", ignore_errors=True)
        for command in ["ls", "--json", "--hidden"], ["grep", "--json", "-c", "-m", "0", "--any", "alpha", "named"]:
            assert home.out(*command) == home.out(*command, env={"XDG_CACHE_HOME": f"{home.path}/no-cache"})


def _rename_in_the_agent(s):
    s.rename("a new name")


def _name(s):
    s.home.run("name", s.id, "mine", env={"XDG_CACHE_HOME": f"{s.home.path}/other-cache"})


def _grow(s):
    s.turn("later", "on")


def _copy_that_goes_further(s):
    folder = ".claude/projects/synced" if isinstance(s, Claude) else ".codex/sessions/synced"
    s.path = Path(shutil.copy(s.path, s.home.folder(folder)))
    _grow(s)


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("change", [_rename_in_the_agent, _name, _grow, _copy_that_goes_further])
def test_a_session_that_is_named_shows_what_changed_around_it(home, agent, change):
    s, other = agent(home).turn("first"), agent(home).turn("second")
    other.rename("so that names are kept")
    home.run("scan")
    before = home.out("show", "--json", s.id)
    _grow(other), change(s)
    after = home.out("show", "--json", s.id)
    assert before != after == home.out("show", "--json", s.id, env={"XDG_CACHE_HOME": f"{home.path}/no-cache"})


def test_showing_one_session_also_erases_what_left_the_others(home):
    s, deleted = Claude(home).turn("first"), Codex(home).turn("gone for good")
    edited = Claude(home).turn("x").edit("/p/hunter2.py")
    home.run("scan")
    deleted.path.unlink()
    for text in b"gone for good", b"hunter2":
        assert text in cached(home)
        home.run("show", s.id)
        edited.path.write_bytes(edited.path.read_bytes().replace(b"hunter2", b"[taken back]"))
        assert text not in cached(home)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_command_that_reads_one_session_of_many_erases_the_old_titles_of_the_rest(home, is_large):
    s, edited = Claude(home).turn("first"), Claude(home).turn("hunter2")
    padded = edited if is_large else Claude(home).turn("other")
    for _ in range(30):
        padded.run("cat", "y " * 500_000)
    home.run("ls")
    edited.path.write_bytes(edited.path.read_bytes().replace(b"hunter2", b"gone"))
    padded.reply("more"), Claude(home).turn("a new file, so that more than growth has happened")
    home.run("show", s.id)
    assert [path for path in home.cache.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()] == []
    assert home.session(edited.id)["title"] == "gone"


def test_a_first_show_gives_the_short_id_that_a_list_gives(home):
    Claude(home, id="aaaaaaaa-0000-4000-8000-000000000001").turn("older").note("padding", text="x" * (25 << 20))
    s = Claude(home, id="aaaaaaaa-0000-4000-8000-000000000002", start=START + timedelta(days=1)).turn("younger")
    assert home.json("show", s.id)["session"]["short"] == home.session(s.id)["short"] != "aaaaaaaa"


def test_a_model_that_has_left_a_growing_session_leaves_the_cache(home):
    for _ in range(100):
        Claude(home).turn("these make the index larger than the session")
    s = Claude(home).prompt("hello").reply("a", model="hunter2").reply("b")
    home.run("ls")
    s.path.write_bytes(s.path.read_bytes().replace(b"hunter2", b"another"))
    os.utime(s.reply("c").path)
    home.run("ls")
    assert b"hunter2" not in cached(home)


def test_a_blank_line_and_two_records_on_another_move_no_hit(home):
    s = Claude(home)
    for number in range(100):
        s.prompt(f"word{number:03}x " + "z" * 500)
    s.path.write_bytes(s.path.read_bytes().replace(b"\n", b"", 1) + b"\n")
    home.run("scan")
    assert [home.json("grep", f"word{n:03}x")[0]["matches"][0]["n"] for n in (33, 50, 66)] == [34, 51, 67]


def test_two_like_messages_of_one_record_on_either_side_of_a_block_border(home):
    s = Codex(home, paginated=False).prompt("x" * (16 * 1024 - 12))
    script = 'tools.exec_command({cmd: "cat alpha.py"}); tools.exec_command({cmd: "cat zebra.py"})'
    s.call("exec", script, "Script completed")
    home.run("scan")
    assert home.found("zebra") == home.found("alpha") == [s.id]


def test_a_large_file_is_read_on_from_its_checkpoint(home):
    s = Claude(home).turn("opening")
    for number in range(70):
        s.run(f"step {number}", "filler " * 60_000)
    commands = [["ls", "--json"], ["show", s.id, "--json", "--tail", "3"], ["show", s.id, "--json", "--tail", "40"]]
    commands.append(["grep", "--json", "-c", "-m", "0", "--any", "opening", "closing", "step 6"])

    def check():
        shutil.rmtree(home.path / "no-cache", ignore_errors=True)
        for command in commands:
            assert home.out(*command) == home.out(*command, env={"XDG_CACHE_HOME": f"{home.path}/no-cache"})

    home.run("scan")
    [checkpoint] = (home.cache / "checkpoints").iterdir()
    saved = checkpoint.read_bytes()
    s.turn("closing").rename("named late")
    check()
    assert checkpoint.read_bytes() == saved and b"filler" not in saved
    s.path.write_bytes(s.path.read_bytes().replace(b"opening", b"a longer start"))
    check()
    s.path.write_bytes(s.path.read_bytes().replace(b"step 6", b"step X"))
    check()
    home.run("scan")
    s.path.write_bytes(s.path.read_bytes().replace(b"step 33", b"closing"))
    s.turn("and it grew as well")
    check()


@settings(max_examples=3000)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("aAjJß\u030c\u0301\u1100\u1161\u11a8ｶﾞ\ufe0f\u0345ㅏ")))
def test_the_quick_fold_is_the_plain_one(text):
    assert fold_to_bytes(text) == fold(text).encode()


PIECES = ["a", "bc", "B", ".", "|", "(", ")", "(?:", "(?=", "(?!", "*", "+", "?", "{0,2}", "[ab]", r"\b", "^", "$"]


@settings(max_examples=3000)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.text("abcB ", max_size=8))
def test_a_match_holds_a_required_literal(source, text):
    try:
        pattern = re.compile(source, re.IGNORECASE)
    except re.error:
        pattern = re.compile(re.escape(source))
    assert not pattern.search(text) or any(fold(literal) in fold(text) for literal in required_literals(pattern))


@pytest.mark.parametrize("deeper", [["scan"], ["grep", "one"], ["ls", "--file", "a.py"]])
def test_sessions_read_again_in_more_depth_still_count_as_unchanged(home, deeper):
    Claude(home).turn("one"), Codex(home).turn("one")
    home.run("ls"), home.run(*deeper)
    Claude(home).turn("two"), Codex(home).turn("two")
    assert [report["changed"] for report in home.json("scan")["providers"] if report["sessions"]] == [1, 1]


def test_changed_files_are_found_after_a_listing_that_did_not_need_them(home):
    s = Claude(home).turn("write it").edit("/p/a.py")
    Claude(home).turn("write another").edit("/p/b.py")
    home.run("ls")
    assert home.found("write", "--file", "a.py") == [s.id]
    s.edit("/p/c.py")
    assert home.ids("--file", "c.py") == home.ids("--file", "a.py") == [s.id]
