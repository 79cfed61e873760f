from support.clients import APP, commands, milliseconds, report, use, write_lines

ID = "session-260921-141320-ab12"
EVENTS = f".junie/sessions/{ID}/events.jsonl"
PROMPT = {"kind": "UserPromptEvent", "prompt": "build it, please", "presentablePrompt": "build it"}


def shown(kind, step=None, second=1, **fields):
    event = {"kind": f"{kind}Event", "stepId": step, **fields}
    return {"kind": "SessionA2uxEvent", "event": {"agentEvent": event}, "timestampMs": milliseconds(second)}


def billed(model, input):
    usage = {"model": model, "inputTokens": input, "outputTokens": 5, "cacheInputTokens": 30}
    return shown("LlmResponseMetadata", modelUsage=[usage])


def test_each_step_counts_once_as_it_was_last_shown(home):
    ran = shown("TerminalBlockUpdated", "t", 3, status="FAILED", command="make", output="no rule")
    answered = shown("ResultBlockUpdated", "r", 4, result="It fails.")
    path = write_lines(
        home,
        EVENTS,
        PROMPT | {"timestampMs": milliseconds(0)},
        shown("EnvironmentVariablesUpdated", env=[{"key": "HIDDEN", "value": "x"}]),
        shown("AgentTaskNameUpdated", name="Mend the build"),
        shown("TerminalBlockUpdated", "t", 2, status="IN_PROGRESS", command="make"),
        shown("CurrentDirectoryUpdated", currentDirectory=APP),
        *(billed("large", 70), billed("tiny", 9), ran, answered, ran, answered),
    )
    row = home.session(ID)
    assert (row["title"], row["cwd"], row["model"], row["tokens"]) == ("Mend the build", APP, "large", use(79, 10, 60))
    assert (row["resume"], commands(home, ID)) == (["junie", "--resume", "--session-id", ID], [("make", True)])
    assert [each["text"] for each in home.messages(ID, "--all")] == ["build it", "make", "no rule", "It fails."]
    assert "unknown types" not in home.out("scan")
    assert home.session(path.rename(home.path / "loose.jsonl"))["provider"] == "junie"


def test_the_index_has_the_title_and_the_folder_of_its_edits(home):
    change = {"beforeContent": {"text": "al:\n"}, "afterContent": {"text": "all:\n"}}
    change |= {"beforeRelativePath": "Makefile", "afterRelativePath": "Makefile"}
    write_lines(home, EVENTS, PROMPT, shown("FileChangesBlockUpdated", "f", status="COMPLETED", changes=[change]))
    for title in "Mend the build", "Mend it again":
        write_lines(home, ".junie/sessions/index.jsonl", {"sessionId": ID, "projectDir": APP, "taskName": title})
        assert (home.session(ID)["title"], home.session(ID)["cwd"]) == (title, APP)
    (edit,) = home.messages(ID, "--in", "tool")[0]["edits"]
    assert (edit["path"], edit["patch"].endswith("-al:\n+all:\n")) == (f"{APP}/Makefile", True)


def test_other_tools_and_bad_input(home):
    path = write_lines(
        home,
        EVENTS,
        PROMPT,
        shown("ViewFilesBlockUpdated", "v", status="COMPLETED", files=[{"relativePath": "Makefile"}]),
        shown("ToolBlockUpdated", "v", text="Open Makefile"),
        shown("McpBlockUpdated", "m", toolName="idea/search", input='{"query": "all"}', status="IN_PROGRESS"),
    )
    path.write_text("{broken\n" + path.read_text())
    home.write(".junie/sessions/index.jsonl", "{broken\n")
    calls = home.messages(ID, "--in", "tool")
    assert ([call["name"] for call in calls], calls[1]["input"]) == (["ViewFiles", "idea/search"], {"query": "all"})
    assert report(home, "junie")["skipped_lines"] == 1


def test_an_answer_carries_its_question(home):
    asked = shown("AskRequestUpdated", "q", askRequest={"question": "Which?"}, status="IN_PROGRESS")
    write_lines(home, EVENTS, PROMPT, asked, {"kind": "UserResponseEvent", "prompt": "Redis"})
    assert [(m["text"], m.get("call")) for m in home.messages(ID, "--in", "user")] == [
        ("build it", None),
        ("Redis", "q"),
    ]
