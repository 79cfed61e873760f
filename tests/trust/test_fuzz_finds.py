"""What fuzz/readers.py has found, each in its smallest form."""

import json

import pytest
from support.clients import ONE, TWO, OpenCodeStore, Tables, iso, pi_entry, pi_header, report, use, write_lines
from support.published import APP, ID, OTHER_ID, EditorState, document, execute, lines
from support.transcripts import Claude, Codex


def pi_session(home, *entries, **header):
    name = f".pi/agent/sessions/--work-app--/2026-09-21T14-13-20-000Z_{ONE}.jsonl"
    write_lines(home, name, pi_header(ONE) | header, pi_entry("a", None, 1, "user", "build it"), *entries)


@pytest.mark.parametrize("wrong", [7, ["x"], {"a": 1}])
def test_a_fact_of_the_wrong_type_leaves_the_earlier_one(home, wrong):
    replies = [pi_entry(id, "a", 2, "assistant", "Done.", model=model) for id, model in (("b", "good"), ("c", wrong))]
    pi_session(home, *replies, {"type": "session_info", "name": wrong}, cwd=wrong)
    session = home.session(ONE)
    assert [session[key] for key in ("model", "name", "cwd", "messages")] == ["good", None, None, 3]


def test_a_branch_that_is_no_text_is_left_out(home):
    message = {"type": "user", "message": {"parts": [{"text": "hi"}]}, "timestamp": iso(1)}
    write_lines(home, f".qwen/projects/-app/chats/{ONE}.jsonl", *(message | {"gitBranch": b} for b in ("main", [{}])))
    assert home.session(ONE)["branches"] == ["main"]


def test_a_call_id_of_the_wrong_type_is_dropped(home):
    pi_session(home, pi_entry("b", "a", 2, "toolResult", "no rule", toolCallId=[1], isError=True))
    assert (home.texts(ONE, "output"), report(home, "pi")["unreadable"]) == (["no rule"], [])


@pytest.mark.parametrize("count", [-(2**63), 2**63 - 1, 1e300])
def test_an_impossible_token_count_is_not_counted(home, count):
    pi_session(home, pi_entry("b", "a", 2, "assistant", "Done.", usage={"input": count, "output": 5}))
    assert home.session(ONE)["tokens"] == use(0, 5)


@pytest.mark.parametrize("time", ["soon", "2026-13-45T99:99:99.000Z", "9999-12-31T23:59:59.000Z"])
def test_a_time_that_is_none_neither_shows_nor_moves_the_session(home, time):
    session = Claude(home).turn("first").run("make")
    updated = home.session(session.id)["updated"]
    session.reply("late words", timestamp=time)
    assert (home.session(session.id)["updated"], home.messages(session.id)[-1]["time"]) == (updated, None)
    assert "late words" in home.out("grep", "late")
    assert "2026-03" in home.out("stats", "--by", "day")


@pytest.mark.parametrize("letter", ["a", "["])
def test_a_home_folder_with_an_impossibly_long_name(home, letter):
    """Quadratic work on it would run out of memory, or into the harness's time-out."""
    folder = f"/home/u{letter * 50_000}/app"
    Claude(home, folder).turn(f"look in {folder}", "It is empty.")
    for command in "export", "handoff":
        assert "It is empty." in home.out(command, "@last")


def test_a_nul_never_reaches_a_directory_or_a_command(home):
    pi_session(home, cwd="/work\0app")
    store = OpenCodeStore(home, "tables")
    store.session("ses_\0")
    store.prompt("ses_\0", "hello")
    listed = {session["provider"]: session for session in home.json("ls")}
    assert (listed["pi"]["cwd"], listed["opencode"]["resume"]) == (None, None)


@pytest.mark.parametrize("row", [(7, 1), (OTHER_ID, None), (OTHER_ID, "soon")])
def test_a_bad_row_hides_no_other_session(home, row):
    path = execute(
        home.path / ".local/share/kiro-cli/data.sqlite3",
        "CREATE TABLE conversations_v2 (key, conversation_id, updated_at, value)",
    )
    value = json.dumps({"history": [{"user": {"content": {"Prompt": {"prompt": "list"}}}, "assistant": {}}]})
    execute(path, "INSERT INTO conversations_v2 VALUES ('/app', ?, ?, ?)", (*row, value), (ID, 1, value))
    assert ID in home.ids()


def test_a_number_where_a_database_should_hold_json(home):
    state = EditorState(home, "Cursor").composer(ID, [{"type": 1, "text": "hi"}])
    execute(state.path, "INSERT INTO ItemTable VALUES ('composer.composerHeaders', 1.5)")
    assert home.texts(ID, "user") == ["hi"]


def test_a_bad_total_costs_only_the_tokens(home):
    schema = """CREATE TABLE sessions (id, started_at, input_tokens);
        CREATE TABLE messages (session_id, role, content, timestamp)"""
    tables = Tables(home.path / ".hermes/state.db", schema)
    tables.add("sessions", id=ONE, started_at=1790000000, input_tokens="many")
    tables.add("messages", session_id=ONE, role="user", content="hi", timestamp=1790000001)
    assert (home.texts(ONE, "user"), report(home, "hermes")["unreadable"]) == (["hi"], [])


@pytest.mark.parametrize("number", ["1e999", "1" * 30])
def test_a_huge_number_does_not_cost_the_call_that_holds_it(home, number):
    session = Claude(home).prompt("count").tool("Count", {"query": "grains", "most": "NUMBER"})
    session.path.write_text(session.path.read_text().replace('"NUMBER"', number))
    assert [text.partition("\n")[0] for text in home.texts(session.id, "tool")] == ["grains"]


def test_an_event_whose_data_is_no_object_costs_only_its_line(home):
    events = [{"type": "user.message", "data": data} for data in ("\ud83d", {"content": "kept"})]
    home.write(f".copilot/session-state/{ONE}/events.jsonl", "".join(json.dumps(event) + "\n" for event in events))
    assert home.texts(ONE, "user") == ["kept"]


def test_a_time_of_endless_digits_and_a_broken_uri_cost_only_themselves(home):
    place = {"workspaceIdentifier": {"uri": "file://["}}
    EditorState(home, "Cursor").composer(ID, [{"type": 1, "text": "hi"}], createdAt="9" * 5000, **place)
    assert (home.texts(ID, "user"), home.session(ID)["cwd"]) == (["hi"], None)


@pytest.mark.parametrize("damage", ["cwd: [[1]]", "name: " + "[" * 60_000, 'name: "\\UFFFFFFFF"'], ids=range(3))
def test_a_bad_yaml_file_beside_a_transcript_costs_only_itself(home, damage):
    write_lines(home, f".copilot/session-state/{ONE}/events.jsonl", {"type": "user.message", "data": {"content": "hi"}})
    home.write(f".copilot/session-state/{ONE}/workspace.yaml", damage)
    assert (home.session(ONE)["title"], report(home, "copilot")["unreadable"]) == ("hi", [])


def test_surrogates_in_front_matter(home):
    home.write(".claude/conversations/a.md", '---\nid: one\ntitle: "\\ud83d\\ude00"\nsummary: "\\ud83d"\n---\nText\n')
    assert (home.session("one")["title"], home.texts("one", "assistant")) == ("😀", ["\ufffd", "Text"])


def test_a_bad_entry_in_a_document_costs_only_itself(home):
    messages = [{"id": [], "type": "user", "content": "one"}, {"id": "b", "type": "user", "content": "two"}]
    document(home, ".gemini/tmp/app/chats/session-1.json", {"sessionId": ONE, "messages": messages})
    document(home, ".gemini/projects.json", {"projects": 1.5})
    assert (home.texts(ONE, "user"), report(home, "gemini")["unreadable"]) == (["one", "two"], [])


def test_a_bad_time_in_a_session_file_of_opencode(home):
    store = OpenCodeStore(home, "files")
    store.session("ses_a")
    store.prompt("ses_a", "hello")
    (path,) = home.path.glob(".local/share/opencode/storage/session/*/*.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"time": "soon"}))
    assert home.texts("ses_a", "user") == ["hello"]


def test_a_bad_first_day_of_summaries_hides_no_later_one(home):
    name = ".trae-cn/memory/projects/-work-app/{}/session_memory_" + TWO + ".jsonl"
    home.write(name.format(20260528), "[1]\n")
    lines(home, name.format(20260529), [{"intent": "mend the build"}])
    assert home.texts(TWO, "user") == ["[summary] mend the build"]


@pytest.mark.parametrize("change", [{"kind": 0, "v": 7}, {"kind": 1, "k": ["requests"], "v": "x"}])
def test_a_bad_change_leaves_a_chat_as_it_was(home, change):
    first = {"kind": 0, "v": {"requests": [{"message": {"text": "hi"}}]}}
    lines(home, f"{APP}/Code/User/workspaceStorage/abc/chatSessions/{ID}.jsonl", [first, change])
    assert home.texts(ID, "user") == ["hi"]


def test_a_change_by_an_unknown_tool_counts_whether_skimmed_or_read(home):
    session = Codex(home, paginated=False).prompt("go")
    session.item("custom_tool_call", name="new_editor", input="x", call_id="c")
    session.event("patch_apply_end", call_id="c", success=True, changes={"/app/a.py": {"type": "add"}})
    assert home.ids("--file", "a.py") == [session.id]
    assert home.messages(session.id, "--in", "tool")[-1]["files"] == ["/app/a.py"]


def test_a_schema_with_invalid_bytes_is_reported_as_damaged(home):
    path = EditorState(home, "Trae CN", "abc").path
    path.write_bytes(path.read_bytes().replace(b"ItemTable", b"It\xb3mTable", 1))
    assert [fault["reason"] for fault in report(home, "trae")["unreadable"]] == ["damaged schema"]


def test_a_trae_export_with_very_many_headings_in_its_code(home):
    """Quadratic work on them would run into the harness's time-out."""
    code = "```\n" + "**User**\n" * 200_000 + "```"
    home.write("trae-exports/chat.md", f"**User**\n\nShow it.\n\n**Assistant**\n\n{code}\n\n**User**\n\nThanks.\n")
    assert home.texts("@last", "user") == ["Show it.", "Thanks."]
