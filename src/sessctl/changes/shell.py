"""What a shell command does to files and to git, as far as its text tells."""

import re

_COMMITS = r"\bgit\b[^\n|;&]{0,200}\s(?:commit|cherry-pick|revert|merge)(?![\w-])"
_COMMITTED = r"(?m)^\[([^\]\n]{1,300}?)(?: \([^)\n]*\))? ([0-9a-f]{7,64})\] (.*)"
_MESSAGE = (
    r"""(?:\s-\w*m\s*|--message[= ])(?:"\$\(cat <<.{0,80}\n\s*(.*)|"((?:[^"\\\n]|\\.)*)|'([^'\n]*)|(\S+))"""
    r"|<<.{0,200}\n(.*)"
)
_WRITES = r"<<|\b(?:echo|printf)\b[^|;&]{0,2000}(?:>|\| *tee)"
_QUOTE = r"""['"]{3}|\\n|['"] {0,9}[>|]|\b(?:echo|printf) +(?:-\w+ +)?['"]"""
_REPLACES = r"\b(?:g?sed|perl)(?: +-\w+){0,3} +-(?:\w*i|-in-place)|\.replace\(|\bre\.sub\("
_ANY_FILE = r"\b(?:xargs|find|r?glob)\b|[ /]\*"
_PACKAGE_MANAGERS = (
    r"\b(go|npm|pnpm|yarn|bun|cargo|uv|poetry|bundle|composer) +(?:mod tidy|get|add|install|remove|update|lock)\b"
)
_LOCK_FILES = {
    "go": ["go.mod", "go.sum"],
    "npm": ["package-lock.json"],
    "pnpm": ["pnpm-lock.yaml"],
    "cargo": ["Cargo.lock"],
    "bundle": ["Gemfile.lock"],
}
"""The others name theirs after themselves."""
_HARMLESS = r"""'[^']*'|"[^"$`]*"|\d?>&\d|[\d&]?> */dev/null"""
_READS_ONLY = (
    r"\s*(?:$|(?:cd|pwd|ls|tree|cat|head|tail|nl|wc|grep|rg|echo|printf|which|stat|file|diff|cut|tr|true|sleep|jq)\b"
    r"|sed -n(?!.* -i)|find(?!.* -(?:delete|exec))"
    r"|git (?:status|diff|log|show|blame|branch|add|commit|push|rev-parse)\b)"
)


def may_write(command: str) -> bool:
    """Unless every part of it is known to leave the files alone."""
    bare = re.sub(_HARMLESS, "", command)
    parts = re.split(r"[;&|\n]+", bare)
    return bool(re.search(r">|\$\(|`", bare)) or not all(re.match(_READS_ONLY, part) for part in parts)


def lines_in(command: str) -> list[str]:
    """Among them are those that it writes from a here-document, a script or `echo`. Empty if it holds no such text."""
    has_text = re.search(_WRITES, command) or re.search(_REPLACES, command)
    return [*command.split("\n"), *re.split(f"\n|{_QUOTE}", command)] if has_text else []


def replaced_words(command: str) -> list[str]:
    """In their order, the words of a command that replaces text in files, such as `sed -i`."""
    found = re.search(_REPLACES, command)
    return re.findall(r"\w+", re.sub(r"\\\w", " ", command[found.end() :])) if found else []


def names_in(command: str) -> list[str]:
    """Among them are the last names of the files that it acts on, and `*` if it looks for those itself."""
    return re.findall(r"[\w.+@-]+", command) + ["*"] * bool(re.search(_ANY_FILE, command))


def lock_files(command: str) -> list[str]:
    """The files that its package managers maintain."""
    managers = re.findall(_PACKAGE_MANAGERS, command)
    return [name for manager in managers for name in _LOCK_FILES.get(manager, [f"{manager}.lock"])]


def makes_commit(command: str) -> bool:
    return bool(re.search(_COMMITS, command))


def subjects_in(command: str) -> list[str]:
    messages = (re.search(_MESSAGE, part) for part in re.split(_COMMITS, command)[1:])
    return [re.sub(r'\\(["`$])', r"\1", message[message.lastindex or 0]) for message in messages if message]


def commits_in(output: str) -> list[tuple[str, str, str]]:
    """The branch, the hash and the subject of each that git reports to have made."""
    return re.findall(_COMMITTED, output)


def after_commits(output: str) -> str:
    """What follows the last commit that git reports, or all if there is none."""
    return re.split(_COMMITTED, output)[-1]
