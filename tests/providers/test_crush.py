import json

import pytest
from support.clients import APP, ONE, START, Tables, commands, report

SCHEMA = """
    CREATE TABLE sessions (id, parent_session_id, title, created_at, updated_at);
    CREATE TABLE messages (id, session_id, role, parts, created_at);
"""


def build(home):
    tables = Tables(home.path / "data/crush.db", SCHEMA)
    projects = {"projects": [{"path": APP, "data_dir": str(tables.path.parent)}]}
    listing = home.write(".local/share/crush/projects.json", json.dumps(projects))
    tables.add("sessions", id=ONE, title="New Session", created_at=START, updated_at=START)
    for role, kind, data in [
        ("user", "text", {"text": "build it"}),
        ("assistant", "tool_call", {"id": "c", "name": "bash", "input": '{"command": "make"}'}),
        ("tool", "tool_result", {"tool_call_id": "c", "name": "bash", "content": "Exit code 2\n\n<cwd>/work</cwd>"}),
    ]:
        tables.add("messages", session_id=ONE, role=role, parts=[{"type": kind, "data": data}], created_at=START)
        assert report(home, "crush")["changed"] == 1
    return listing


def test_each_listed_project_has_a_database(home):
    build(home)
    session = home.session(ONE)
    assert (session["title"], session["cwd"], commands(home, ONE)) == ("build it", APP, [("make", True)])


@pytest.mark.parametrize("damaged", ['{"proj', '{"projects": [{"path": [1], "data_dir": "/data"}]}'])
def test_a_damaged_list_of_projects_keeps_their_sessions(home, damaged):
    build(home).write_text(damaged)
    assert home.ids() == [ONE]
    assert "projects.json" in report(home, "crush")["unreadable"][0]["reason"]


def test_the_persons_own_command_is_kept(home):
    build(home)
    part = {"type": "shell_command", "data": {"command": "ls", "output": "a.py"}}
    Tables(home.path / "data/crush.db", "").add("messages", session_id=ONE, role="user", parts=[part], created_at=START)
    assert [(m["role"], m["text"]) for m in home.messages(ONE, "--all")[-2:]] == [("system", "!ls"), ("output", "a.py")]
