import fcntl
import json
from datetime import timedelta

import pytest
from support.transcripts import START, Codex, new_uuid

from sessctl.stores.compression import zstd

both_modes = pytest.mark.parametrize("paginated", [False, True])


@both_modes
def test_each_message_once_and_real_repeats_twice(home, paginated):
    s = Codex(home, paginated=paginated)
    s.item("message", role="user", content=[{"text": "# AGENTS.md instructions for /x"}])
    s.turn("go on", "One more.").turn("go on", "One more.")
    assert [m["text"] for m in home.messages(s.id)] == ["go on", "One more."] * 2
    assert home.session(s.id)["tokens"] == {"input": 120, "output": 14, "cache_read": 80, "cache_write": 0}


@both_modes
def test_commands_and_patches(home, paginated):
    s = Codex(home, "/p", paginated=paginated).prompt("go").run("make", "boom", failed=True)
    s.call("apply_patch", "*** Begin Patch\n*** Add File: docs/a.md\n+*** Add File: b.md\n*** End Patch", "Success.")
    s.call("apply_patch", "*** Begin Patch\n*** Update File: b.md\n*** End Patch", "apply_patch verification failed")
    calls = home.messages(s.id, "--in", "tool")
    assert [(m["command"], m["failed"], m["files"]) for m in calls] == [
        ("make", True, []),
        (None, False, ["/p/docs/a.md"]),
        (None, True, []),
    ]
    assert home.texts(s.id, "output")[0] == "boom"
    assert (home.ids("--file", "a.md"), home.ids("--file", "b.md")) == ([s.id], [])


def test_a_background_command_fails_when_its_exit_arrives(home):
    s = Codex(home, paginated=False).prompt("go")
    s.call("exec_command", {"cmd": "slow test"}, "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n")
    s.call("write_stdin", {"session_id": 7}, "Chunk ID: 2\nProcess exited with code 2\nOutput:\nred")
    assert [m["text"] for m in home.messages(s.id, "--errors")] == ["slow test", "red"]


@both_modes
def test_code_mode_shows_the_commands_of_a_script(home, paginated):
    s = Codex(home, paginated=paginated).prompt("go")
    s.item("custom_tool_call", name="exec", call_id="c", input='await tools.exec_command({cmd: "echo \\"hi\\""})')
    if paginated:
        s.completed("CommandExecution", command=["bash", "-lc", 'echo "hi"'], aggregated_output="hi", exit_code=0)
    s.item("custom_tool_call_output", call_id="c", output=[{"text": "Script completed\nOutput:\n"}, {"text": "hi"}])
    assert [(m["role"], m["text"]) for m in home.messages(s.id, "--in", "tool,output")] == [
        ("tool", 'echo "hi"'),
        ("output", "hi"),
    ]


def test_a_rewound_thread_is_one_session_over_several_files(home):
    first = Codex(home).turn("keep")
    cut, total = first.ordinal, first.total
    first.turn("regret").total = total
    first.rewind(cut).turn("instead")
    [session] = home.json("ls")
    assert (session["id"], session["tokens"]["output"]) == (first.id, 21)
    assert home.texts(first.id, "user") == ["keep", "instead"]
    assert home.found("regret") == [first.id]


def test_a_legacy_rollback(home):
    s = (
        Codex(home, paginated=False)
        .turn("keep")
        .turn("regret")
        .event("thread_rolled_back", num_turns=1)
        .turn("instead")
    )
    assert home.texts(s.id, "user") == ["keep", "instead"]


def test_a_fork_follows_the_file_that_it_points_to(home):
    parent = Codex(home).turn("plan")
    fork = parent.fork().turn("branch out")
    parent.turn("later")
    session = home.session(fork.id)
    assert (session["kind"], session["parent"], session["tokens"]["output"]) == ("fork", parent.id, 7)
    assert home.texts(fork.id, "user") == ["plan", "branch out"]
    assert sorted(home.found("plan")) == sorted([parent.id, fork.id])

    saved = parent.path.read_bytes()
    parent.path.unlink()
    assert (home.session(fork.id)["title"], home.found("plan")) == ("branch out", [])
    home.write(f".codex/archived_sessions/{parent.path.name}.zst", zstd.compress(saved))
    assert home.session(fork.id)["title"] == "plan"


@pytest.mark.parametrize("kind", ["fork", "subagent"])
def test_a_legacy_copy_is_the_forks_conversation_but_not_the_subagents(home, kind):
    parent = Codex(home, paginated=False).turn("plan")
    source = {"source": {"subagent": "review"}, "parent_thread_id": parent.id} if kind == "subagent" else {}
    child = Codex(home, "/own", start=START + timedelta(hours=1), paginated=False, forked_from_id=parent.id, **source)
    for record in parent.records():
        child.tick()  # a slow copy
        child.record(record["type"], record["payload"])
    child.total = parent.total
    session = home.session(child.turn("own").id)
    assert (session["kind"], session["cwd"], session["tokens"]["output"]) == (kind, "/own", 7)
    assert home.texts(child.id, "user") == (["plan", "own"] if kind == "fork" else ["own"])


def test_the_last_name_in_the_index_wins(home):
    s = Codex(home).turn("hello").rename("draft")
    assert home.session(s.id)["name"] == "draft"
    assert home.session(s.rename("final").id)["title"] == "final"


def test_compressed_and_archived(home):
    s = Codex(home).turn("the kestrel")
    home.write(f".codex/archived_sessions/{s.path.name}.zst", zstd.compress(s.path.read_bytes()))
    s.path.unlink()
    assert home.ids("--archived") == home.found("kestrel") == [s.id]


def test_a_cut_compressed_file_keeps_what_comes_before_the_cut(home):
    s = Codex(home).turn("the kestrel")
    home.write(f"{s.path}.zst", zstd.compress(s.path.read_bytes()) + zstd.compress(b"more" * 99)[:-4])
    s.path.unlink()
    assert home.json("ls")[0]["title"] == "the kestrel"
    assert "damaged zstd" in home.run("show", s.id).stderr


def test_the_two_oldest_generations(home):
    bare, document = new_uuid(), new_uuid()
    items = [
        {"type": "message", "role": "user", "content": [{"text": "<environment_context><cwd>/old</cwd>"}]},
        {"type": "message", "role": "user", "content": [{"text": "hello"}]},
        {"type": "function_call", "name": "shell", "call_id": "c", "arguments": '{"command":["bash","-lc","ls"]}'},
        {"type": "function_call_output", "call_id": "c", "output": '{"output":"no","metadata":{"exit_code":2}}'},
        {"type": "message", "role": "assistant", "content": [{"text": "hi"}]},
    ]
    header = {"id": bare, "timestamp": "2025-06-01T10:00:00.000Z"}
    lines = "".join(json.dumps(record) + "\n" for record in [header, {"record_type": "state"}, *items])
    home.write(f".codex/sessions/2025/06/01/rollout-2025-06-01T10-00-00-{bare}.jsonl", lines)
    home.write(f".codex/sessions/rollout-2025-04-20-{document}.json", json.dumps({"session": header, "items": items}))
    for id in bare, document:
        assert [(m["text"], m.get("failed")) for m in home.messages(id)] == [
            ("hello", None),
            ("ls", True),
            ("hi", None),
        ]
        assert (home.session(id)["cwd"], home.session(id)["resume"]) == ("/old", None)


def test_editor_context_is_dropped(home):
    s = Codex(home).turn(
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nRound it\n"
    )
    assert home.session(s.id)["title"] == "Round it"


def test_sessions_of_one_minute_have_distinct_short_ids(home):
    ids = [Codex(home).turn("hello").id for _ in range(3)]
    assert sorted(s["short"] for s in home.json("ls")) == sorted(id[-8:] for id in ids)


def test_live_while_the_lock_is_held(home):
    s = Codex(home, root="moved").turn("hello")
    home.env["CODEX_HOME"] = f"{home.path}/moved"
    with home.write(f"moved/thread-writer-locks/{s.id}.lock", "").open() as lock:
        assert home.ids("--live") == []
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert home.ids("--live") == [s.id]


@pytest.mark.parametrize("paginated", [True, False])
def test_a_patch_applied_through_the_shell_is_a_command_that_changes_files(home, paginated):
    def script(start, name):
        return f"{start}\n*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\nEOF"

    applied = script("apply_patch <<'EOF'", "a.py") + "\n" + script("cd lib && applypatch << 'EOF'", "b.py")
    session = Codex(home, paginated=paginated).prompt("go").run(applied)
    session.run(script("cat > notes <<'EOF'", "quoted.py")).run(script("apply_patch <<EOF", "bad.py"), failed=True)
    first, *others = home.messages(session.id, "--in", "tool")
    assert (first["command"], first["files"]) == (applied, [f"{session.cwd}/a.py", f"{session.cwd}/lib/b.py"])
    assert [call["files"] for call in others] == [[], []]
    listed = [home.ids("--file", name, status=None) for name in ("a.py", "lib/b.py", "quoted.py", "bad.py")]
    assert listed == [[session.id], [session.id], [], []]


@pytest.mark.parametrize("output", ['{"output":"a","metadata":"v1"}', '{"output":"a","more":"b"}'])
def test_json_of_a_tool_is_not_taken_for_the_envelope_of_a_command(home, output):
    s = Codex(home).turn("x").call("lookup", {"a": 1}, output)
    assert home.texts(s.id, "output") == [output]


@pytest.mark.parametrize(("codes", "failed"), [([0], False), ([1], True), ([1, 0], False)])
def test_a_script_that_prints_whole_results_shows_their_output(home, codes, failed):
    results = [json.dumps({"chunk_id": "ab12", "exit_code": code, "output": f"said\n{code}"}) for code in codes]
    session = Codex(home, paginated=False).prompt("go")
    script = 'text(await tools.exec_command({cmd: "make"}))'
    session.item("custom_tool_call", name="exec", input=script, call_id="c")
    session.item("custom_tool_call_output", call_id="c", output="\n".join(["Script completed\nOutput:", *results]))
    [output] = home.messages(session.id, "--in", "output")
    assert (output["text"], output.get("failed", False)) == ("\n".join(f"said\n{code}" for code in codes), failed)


def test_a_new_path_that_is_no_text_moves_nothing(home):
    session = Codex(home, paginated=False).prompt("go")
    change = {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n", "move_path": 7}
    session.event("patch_apply_end", call_id="c1", success=True, changes={"/app/a.py": change})
    [call] = [message for message in home.messages(session.id) if message["role"] == "tool"]
    assert call["files"] == [edit["path"] for edit in call["edits"]] == ["/app/a.py"]
    assert "+b" in home.out("export", session.id)
