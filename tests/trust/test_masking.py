"""Made-up secrets in real shapes are masked; code that only names a secret is not."""

import pytest
from support.secrets import HARMLESS, PASSWORD_FORMS, SECRETS, SHAPES, SPOKEN_FORMS, TOKEN_FORMS, hexadecimal, noise
from support.transcripts import Claude

from sessctl.base.secrets import find_secrets


def exported(home, texts):
    s = Claude(home).prompt("go")
    for text in texts:
        s.reply(text)
    return [message["text"] for message in home.json("export", s.id)["messages"][1:]]


def test_secrets(home):
    results = exported(home, [text.format(secret) for text, secret in SECRETS.values()])
    leaks = [
        name for (name, (_, secret)), result in zip(SECRETS.items(), results, strict=True) if secret[-6:] in result
    ]
    assert leaks == []


@pytest.mark.parametrize(
    ("forms", "secret"),
    [
        (PASSWORD_FORMS, "opensesame"),
        (PASSWORD_FORMS + SPOKEN_FORMS, "Tr0ub4dor!x"),
        (PASSWORD_FORMS + SPOKEN_FORMS + TOKEN_FORMS, noise(32)),
        (TOKEN_FORMS, hexadecimal(32)),
    ],
    ids=["word", "chosen", "random", "hexadecimal"],
)
def test_the_value_is_masked_in_any_syntax(home, forms, secret):
    results = exported(home, [form.replace("@@", secret) for form in forms])
    assert [text for text in results if secret[-6:] in text or secret[:6] in text] == []


@pytest.mark.parametrize("sign", "+- ")
def test_a_diff_is_masked_as_its_file_is(home, sign):
    forms = [*PASSWORD_FORMS, "db:\n  password:\n    @@\n  user: me"]
    files = [form.replace("@@", "Tr0ub4dor!x") for form in forms if not form.startswith("***")]

    def as_diff(text):
        return "@@ -1 +1 @@\n" + "\n".join(sign + line for line in text.split("\n"))

    results = exported(home, [*files, *map(as_diff, files)])
    assert not any("Tr0ub" in text for text in results)
    assert results[len(files) :] == list(map(as_diff, results[: len(files)]))


def test_a_token_needs_no_name(home):
    assert set(exported(home, [f"created {token}." for token in SHAPES])) == {"created [REDACTED]."}


def test_harmless_text(home):
    assert exported(home, HARMLESS) == HARMLESS


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        "show @last --redact --brief",
        "show @last --redact --max-chars 420",
        "grep start --redact",
        "handoff @last --max-chars 900",
    ],
)
def test_a_secret_is_masked_before_it_is_clipped(home, command):
    key = "ghp_" + "Q7" * 18
    Claude(home).turn("start " + f"{key} " * 200, f"start {key} " * 200).run(f"start {key} " * 200, key, failed=True)
    text = home.out(*command.split())
    assert "REDACTED" in text and "ghp_" not in text and "Q7" not in text


ARGUMENTS = [
    {"conn": {"password": "opensesame", "user": "bob"}},
    {"args": ["--verbose", "--password", "opensesame here", "db"]},
    {"argv": ["mysql", "-u", "root", "-popensesame"]},
    {"env": [{"value": "opensesame", "name": "DB_PASSWORD"}]},
    {"element": "Password field", "text": "opensesame"},
    {"headers": {"Authorization": "Bearer x7Kq9opensesame3Zp8Vw2"}},
    {"manifest": {"data": {"dsn": "opensesame"}, "kind": "Secret"}},
    {"api_keys": {"staging": "x7Kq9opensesame3Zp8Vw2"}},
    {"file_path": "/srv/.env", "content": "A=1\nDB_PASSWORD=opensesame\n"},
]


@pytest.mark.parametrize("arguments", ARGUMENTS, ids=lambda arguments: next(iter(arguments)))
def test_arguments_are_masked_by_their_names_and_counted_once(home, arguments):
    Claude(home).prompt("go").tool("Write" if "file_path" in arguments else "mcp__db", arguments)
    done = home.run("export", "@last", "-f", "json")
    assert "opensesame" not in done.stdout and "REDACTED" in done.stdout and "masked 1 secret;" in done.stderr
    assert "opensesame" in home.out("export", "@last", "-f", "json", "--no-redact")


@pytest.mark.parametrize(
    "command",
    [
        "export @last",
        "export @last -f html",
        "export @last -f jsonl",
        "show @last --all --redact",
        "show @last --all --redact --json",
        "grep bob --all --redact",
        "grep bob --all --redact --json",
        "handoff @last",
    ],
)
def test_every_masked_output_masks_arguments(home, command):
    Claude(home).prompt("go").tool("mcp__db", {"env": {"value": "opensesame", "name": "DB_PASSWORD", "for": "bob"}})
    text = home.out(*command.split())
    assert "REDACTED" in text and "opensesame" not in text


@pytest.mark.parametrize(
    "command",
    ["export", "export -f html", "export -f json", "show --all --redact", "show --all --redact --json", "handoff"],
)
def test_a_secret_in_the_name_of_a_folder_branch_file_or_model_is_masked(home, command):
    key = "ghp_" + noise(36)
    session = Claude(home, f"/work/{key}", path=home.path / ".claude/projects/a/b.jsonl", gitBranch=f"fix/{key}")
    session.prompt("go").edit(f"/work/{key}/{key}.txt").reply("Done.", model=key)
    text = home.out(*command.split(), "@last")
    assert "REDACTED" in text and key[4:] not in text


def test_harmless_arguments_stay(home):
    arguments = {"key": "Enter", "max_tokens": 4096, "fields": ["password", "email"], "args": ["--no-password", "db1"]}
    Claude(home).prompt("go").tool("mcp__db", arguments)
    assert home.json("export", "@last")["messages"][1]["input"] == arguments


def test_each_secret_has_its_span_and_kind():
    token = "ghp_" + noise(36)
    text = f"İ token: {token}\npassword=hunter22"
    found = [(text[start:end], kind) for start, end, kind in find_secrets(text)]
    assert found == [(token, "GitHub token"), ("hunter22", "password")]


def test_a_long_secret_is_masked_to_its_end(home):
    secret = noise(9000)
    forms = ["token={}", 'token="{}"', "the token is {}", "ghp_{}"]
    assert not any(secret[-6:] in text for text in exported(home, [form.format(secret) for form in forms]))


@pytest.mark.parametrize("unit", ["password=", "password: ", "key ", "密码是", '"key": "a", '])
def test_a_secret_is_found_amid_millions_of_repeated_names(unit):
    filler, secret = unit * (3_000_000 // len(unit)), noise(32)
    text = f"{filler}\nand so on\npassword={secret}\n{filler}\nand so on\nthe token is {secret}"
    assert [text[start:end] for start, end, _ in find_secrets(text)] == [secret] * 2


def test_a_repeated_secret_is_found_each_time():
    assert len(find_secrets("key key password=hunter22 " * 1000)) == 1000


def test_raw_records_are_masked_beside_half_an_emoji(home):
    s = Claude(home).turn('clipped \ud83d\n{"password": "opensesame"}')
    text = home.out("show", s.id, "--raw", "--redact")
    assert "clipped" in text and "REDACTED" in text and "opensesame" not in text
