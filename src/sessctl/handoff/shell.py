"""Enough of shell syntax to tell looking from doing, and to know a command when it is run again."""

import re
from functools import lru_cache

from sessctl.changes.shell import after_commits

END_CHARACTERS = 20_000
"""How much of the end of an output is read."""
_FAILED_GIT = re.compile(r"(?m)^(?:fatal|error): |^ ! \[(?:remote )?rejected\]|^CONFLICT ")
_MOST_CHARACTERS = 4000
_CHANGES_FILES = re.compile(
    r"(?:(?:git )?(?:mv|rm)|git apply|patch|(?:xargs |find .* -exec )?(?:g?sed -i|perl -\w*i)\S*)\s"
    r"|(?:cat|echo|printf) [^'\"]*>"
)
_LOOKING = re.compile(
    r"(?:cd|pwd|ls|ll|cat|head|tail|wc|nl|rg|e?grep|fd|find(?!.* -(?:delete|exec))|tree|sed(?! -i)|awk|cut|sort|uniq"
    r"|tr|jq|echo|printf|which|command -v|type|test|\[+|true|false|stat|file|diff|cmp|du|df|ps|pgrep|lsof|env$|date"
    r"|printenv|gh api(?!.* (?:-[XfF]|--method|--field|--input)\b)"
    r"|sleep|set|export|tee|xargs (?:grep|rg|cat|wc)|readlink|realpath|basename|dirname|for|done|fi|exit|read|#"
    r"|git (?:status|log|diff|show|grep|blame|rev-parse|rev-list|ls-\w+|merge-base|remote"
    r"|tag (?:-l|--list|--sort\S*)|check-ignore|branch(?! -[dDmM])|(?:worktree|stash) list|config --get)"
    r"|gh \w+ (?:view|list|diff|status|checks|watch)|go (?:doc|list|env|version))(?!\S)"
    r"|.* (?:--help|--version)$"
)
_CHECKING = re.compile(
    r"(?:\S*/)?(?:(?:npx|bunx|(?:uv|poetry) run|(?:pnpm|bundle) exec|python[\d.]* -m) )?"
    r"(?:pytest|unittest|tox|jest|vitest|rspec|phpunit|tsc|mypy|ruff|eslint|golangci-lint|ctest"
    r"|make(?! (?:deploy|install|release|publish|clean|run)\b)"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|mise|just|mvn|gradlew?|dotnet|swift|mix|playwright)\b[^'\"]{0,60}?"
    r"\b(?:test|build|lint|check|vet|clippy|typecheck|verify))\b"
)
_TEST = re.compile(r"test|jest|rspec|phpunit|tox")
_TEST_PATTERN = re.compile(r""" (?:-run|-k|-t|--grep|--filter)[ =]("[^"]*"|'[^']*'|\S+)""")
_OPT_IN = re.compile(r""" (?:--?tags|--features)[ =]["']?([\w,-]+)""")
_LEADS_TO_A_COMMIT = re.compile(r"git (?:merge|cherry-pick|pull|revert|add|reset|restore|rm|mv|apply)\b")
_TASK_RUNNER = re.compile(r"(?:make|mise|just|tox)\b")
_NODE = re.compile(r"(?:npm|npx|pnpm|yarn|bunx?|jest|vitest|tsc|eslint)\b")
TEMPORARY_FOLDER = r"(?:/private)?/(?:tmp|var/folders)"
_EXPERIMENT = re.compile(
    rf"(?:\S*/)?(?:python[\d.]*|node|ruby|perl|bash|sh|zsh)(?: -[ce]\b| -$|$)|(?:\S+ (?:run )?)?{TEMPORARY_FOLDER}/"
)
_TO_SCRATCH = (
    rf"""(?:\b(?:cd|git -C) |(?m:^)\w+=(?=(?s:.*)\b(?:cd|git -C) "?\$))["']?{TEMPORARY_FOLDER}\b"""
    r"|\bmktemp -d"
)
_PREFIX = re.compile(
    r"(?:[({!]\s*|(?:do|then|else|if|while|time|sudo|env|timeout \S+|mise (?:exec|x) --)\s+|\w+=(?:\$\(|\S*\s*))*"
)
_WRAPPER = re.compile(
    r"(?!(?:man|echo|printf|which|type|e?grep|rg|xargs|git|gh|sed|cd|ls|cat|mv|cp|rm|mkdir|#) )"
    r"[\w./-]+ (?:proxy |run -- )?(?=(?:git|gh|npm|npx|pnpm|yarn|bun|go|cargo|pytest|ruff|tsc|vitest|grep) [\w-])"
)
"""Any program that is given a well-known command to run, as in `rtk git commit` or `nice cargo test`."""
_STEP = re.compile(r"""(?:"(?>[^"\\]|\\.)*+"|'[^']*+'|\\.|[<>]&|[^;&|\n])+""", re.DOTALL)
_HERE_DOCUMENT = re.compile(r"""<<-?\s*["']?(\w+)["']?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)""", re.DOTALL)


def without_cwd(command: str, cwd: str | None) -> str:
    """Without a `cd` or `git -C` to where it runs anyway."""
    folder = rf"""["']?{re.escape(cwd or ".")}/?["']?"""
    return re.sub(rf"^cd {folder}(?: && |; |\n)|(?<=git )-C {folder} ", "", command)


def abridged(command: str, cwd: str | None) -> str:
    """For display, with only the start of each here-document."""
    command = without_cwd(command, cwd)
    return _HERE_DOCUMENT.sub(lambda found: found[0] if len(found[0]) < 90 else f"{found[0][:70]}… {found[1]}", command)


@lru_cache(4)  # each part of a digest asks about the same command in turn
def steps_of(command: str) -> tuple[str, ...]:
    """The simple commands in it that do more than look, without variables, redirections and scripts."""
    command = _without_documents(command).replace("\\\n", " ")
    steps = []
    for step in map(str.strip, _STEP.findall(command)):
        step = " ".join(re.sub(r"\s\d?>(?:&\d|\s*/dev/null)", "", _PREFIX.sub("", step, count=1)).split()).rstrip(")} ")
        if wrapper := _WRAPPER.match(step):
            step = step[wrapper.end() :]
        step = re.sub(r"""^git (?:-[Cc] (?:"[^"]*"|'[^']*'|\S)+ |--no-pager )+""", "git ", step)
        if step and (not _LOOKING.match(step) or re.match(r"(?:cat|echo|printf) [^'\"]*>", step)):
            steps.append(step)
    return tuple(steps)


def is_check(step: str) -> bool:
    """A test run, a build or a linter."""
    return _CHECKING.match(step) is not None


def family_of(step: str) -> str:
    """The program with its subcommands, such as `go test`, which other tries at the same thing share."""
    words = step.split()
    depth = 3 if words[0] == "gh" or words[1:2] in (["run"], ["-m"], ["exec"]) else 2
    return " ".join([words[0], *(word for word in words[1:depth] if re.fullmatch(r"[a-z][\w:-]*", word))])


def is_test(step: str) -> bool:
    return is_check(step) and _kind_of_check(step) == "test"


def may_test(step: str) -> bool:
    return is_check(step) and _kind_of_check(step) in ("test", "all")


def is_probe(command: str) -> bool:
    """It only tries something out: a typed-in script, a program in the temporary folder, or a long row of looks."""
    steps = steps_of(command)
    return any(map(_EXPERIMENT.match, steps)) or len(_STEP.findall(_without_documents(command))) > 3 * len(steps) + 2


def git_failed(output: str) -> bool:
    """What stands before the line of a commit is its hooks' output, or a failure that the command got past."""
    return _FAILED_GIT.search(after_commits(output)) is not None


def hides_status(command: str) -> bool:
    """Its exit status may be that of a later part, as in `pytest | tail`."""
    return re.search(r"[|;\n]", _without_texts(command).strip()) is not None


def hides_outcome(command: str) -> bool:
    """Neither its exit status nor the end of its output tells whether it worked."""
    steps, filters = steps_of(command), "e?grep|rg|awk|sed|wc"
    if any(map(is_test, steps)):
        filters += "|head"
    elif not any(is_check(step) or step.startswith("git ") for step in steps):  # only their failures are known by sight
        filters += "|head|tail|tee|jq|cat"
    return re.search(rf"(?m)\|\||\|\s*(?:{filters})\b|(?<![&>|])&(?![&>])(?:\s|$)", _without_texts(command)) is not None


def is_in_scratch_repository(command: str, cwd: str | None) -> bool:
    """Of a command that commits, only the part before that tells."""
    command = _without_documents(command).replace(f" {cwd}", " .").partition(" commit ")[0]
    return re.search(_TO_SCRATCH, command) is not None


def saves_in(command: str) -> list[str]:
    """Each `git commit` and `git push` among its steps, without arguments."""
    families = map(family_of, steps_of(command) if "git " in command else ())
    return [family for family in families if family in ("git commit", "git push")]


def may_commit(step: str) -> bool:
    """It is another program than git, such as a script, and has the word among its first."""
    words = " ".join(_without_texts(step).split()[:4])
    return not step.startswith(("git ", "gh ")) and re.search(r"(?<!pre-)\bcommit\b", words) is not None


def commits_paths(step: str) -> bool:
    """As in `git commit src/a.py -m Fix`, which needs no `git add`."""
    return step.startswith("git commit") and re.search(r" (?!-)\S*[./]\w", _without_texts(step)) is not None


def changes_files(step: str) -> bool:
    """It moves, deletes or writes files, and names none outside the current folder."""
    return bool(_CHANGES_FILES.match(step)) and not re.search(r"""[ >]["']?(?:[$~]|/\w)|\.git/""", step)


def scripts_an_edit(command: str) -> bool:
    """It is a typed-in Python script that replaces text in a file."""
    return re.search(r"\bpython", command) is not None and ".replace(" in command and ".write" in command


def covers(passed: str, failed: str) -> bool:
    """Whether the success of one step shows that another, which failed earlier, no longer matters."""
    family = family_of(passed)
    if family == "git push" == family_of(failed):  # that some other branch could be pushed says nothing
        ours, theirs = _arguments(passed)[0], _arguments(failed)[0]
        return ours <= theirs or theirs <= ours
    if family.startswith(("git ", "gh ")):
        resolves = family == "git commit" and _LEADS_TO_A_COMMIT.match(family_of(failed)) is not None
        return resolves or family == family_of(failed)
    if not (is_check(passed) and is_check(failed)):
        return passed == failed
    if _leaves_out(passed, failed):
        return False
    (targets, pattern), (failed_targets, failed_pattern) = _arguments(passed), _arguments(failed)
    if family != family_of(failed):
        return not (targets or pattern) and _includes(passed, failed)
    reaches = all(any(target.startswith(wider) for wider in targets) for target in failed_targets or [""])
    return (not targets or reaches) and (not pattern or any(part in failed_pattern for part in pattern.split("|")))


def is_similar(passed: str, failed: str) -> bool:
    """It is another try at the same thing, such as a narrower run of the tests."""
    if is_check(passed) and is_check(failed):
        return _kind_of_check(passed) == _kind_of_check(failed) and not _leaves_out(passed, failed)
    return family_of(passed) == family_of(failed) != "git push"


def _leaves_out(check: str, other: str) -> bool:
    """The other runs a suite that this one does not, such as `test:e2e`."""
    return bool(suite := _suite_of(other)) and _suite_of(check) not in (suite, "ci", "all")


def undone_by(step: str) -> list[str]:
    """The paths or patterns that it deletes, moves away, or restores from git."""
    step = re.sub(r"^(?:git )?mv (.*) \S+$", r"rm \1", step)
    found = re.match(r"(?:(?:git )?rm|git restore(?! --staged)|git checkout(?: HEAD)? --) (.*)", step)
    return [word.strip("'\"").removeprefix("./") for word in found[1].split() if word[0] != "-"] if found else []


def closing_look(command: str) -> str | None:
    """The program that only looks, if the command ends by running one, as in `mv a b && ls a` or `make | grep x`."""
    *earlier, last = _STEP.findall(command.strip()[-_MOST_CHARACTERS:]) or [""]
    return last.split()[0] if earlier and last.strip() and not steps_of(last) else None


def _without_documents(command: str) -> str:
    return _HERE_DOCUMENT.sub(r"\2", command[:END_CHARACTERS])[:_MOST_CHARACTERS]


def _without_texts(command: str) -> str:
    return re.sub(r"""(?s)"(?>[^"\\]|\\.)*+"|'[^']*+'""", "x", _without_documents(command))


def _includes(check: str, other: str) -> bool:
    """Whether a whole check does the work of one with another name, as `make test` does that of `pytest`."""
    kind, other_kind = _kind_of_check(check), _kind_of_check(other)
    part = family_of(check).partition(":")[2]  # as in `test:integration`
    if part not in ("", "ci", "all") and part not in other:
        return False
    if _TASK_RUNNER.match(check) or _TASK_RUNNER.match(other) or (_NODE.match(check) and _NODE.match(other)):
        return kind in (other_kind, "all") or (kind == "test" and other.startswith(("go build", "cargo build")))
    return check.split()[0] == other.split()[0] and (kind, other_kind) == ("test", "build")


def _suite_of(check: str) -> str:
    """The name of tests that a plain run leaves out, as in `test:e2e` or `-tags=e2e`."""
    if not is_test(check):
        return ""
    found = _OPT_IN.search(check)
    return found[1] if found else family_of(check).partition(":")[2].replace("unit", "")


def _kind_of_check(step: str) -> str:
    family, check = family_of(step), _CHECKING.match(step)
    if _TEST.search(family) or (check and check[0].endswith(" test")):  # as in `pnpm --filter api test`
        return "test"
    if re.search(r"\b(?:build|tsc|vet)\b|^make$", family):
        return "build"
    return "all" if _TASK_RUNNER.match(step) and re.search(r" (?:check|verify)$", family) else "lint"


def _arguments(step: str) -> tuple[set[str], str]:
    """The files or refs that it names, and the pattern by which it picks tests."""
    pattern = _TEST_PATTERN.search(step)
    words = _TEST_PATTERN.sub("", step).split()[len(family_of(step).split()) :]
    targets = {word.removeprefix("./").rstrip("./") for word in words if not re.match(r"-|\d+[smh]?$", word)}
    return targets - {"", "HEAD"}, pattern[1].strip("'\"^$") if pattern else ""
