"""Git repositories and their worktrees, read from the files that git keeps."""

import os
import re
from contextlib import suppress

from sessctl.base.errors import SessctlError

AGENTS_WORKTREES = r"\.(?:\w+/)?worktrees/"
"""A pattern for the folder in which agents put a repository's worktrees, such as `.claude/worktrees/`."""


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError as error:
        raise SessctlError("the current directory no longer exists") from error


def checkout_root(path: str) -> str | None:
    """The top of the checkout or worktree that holds `path`, which need not exist."""
    while not os.path.exists(os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    return path


def project_checkout(path: str) -> str | None:
    """Like `checkout_root`, but a repository of dotfiles in the home folder is no project."""
    root = checkout_root(path)
    return None if root == os.environ.get("HOME") else root


def checkouts(root: str) -> list[str]:
    """The main checkout of a repository, then its worktrees, given the top of any of them."""
    common = _common_folder(root)
    found = [os.path.dirname(common)] if os.path.basename(common) == ".git" else []
    with suppress(OSError):
        for name in sorted(os.listdir(os.path.join(common, "worktrees"))):
            entry = os.path.join(common, "worktrees", name)
            if link := _pointer(os.path.join(entry, "gitdir"), entry):
                found.append(os.path.dirname(link))
    return list(dict.fromkeys([*found, root]))


def remote_name(url: str) -> str:
    """`host/owner/name`: the same for SSH and HTTPS, and without the credentials that an address may hold."""
    place = re.sub(r"^[\w+]+://|[?#].*", "", url.strip().rpartition("@")[2])
    return re.sub(r":(\d+/)?", "/", place, count=1).rstrip("/").removesuffix(".git").lower()


def remotes(root: str) -> set[str]:
    """The `remote_name`s of a checkout."""
    config = os.path.join(_common_folder(root), "config")
    with suppress(OSError):
        if os.path.isfile(config):
            with open(config, errors="replace") as file:
                return set(map(remote_name, re.findall(r"\[remote [^\[]*?\surl *= *(\S+)", file.read())))
    return set()


def project_of(path: str) -> str:
    """The main checkout of the repository that holds `path`; outside one, the path itself."""
    if root := project_checkout(path):
        return root if os.path.isdir(os.path.join(root, ".git")) else checkouts(root)[0]
    above = re.sub(f"/{AGENTS_WORKTREES}.*", "", path)  # the repository may be gone
    return path if above in (os.environ.get("HOME"), "") else above


def _common_folder(root: str) -> str:
    """The git folder that all worktrees share."""
    git = os.path.join(root, ".git")
    git = _pointer(git, root) or git
    return _pointer(os.path.join(git, "commondir"), git) or git


def _pointer(file: str, relative_to: str) -> str | None:
    if not os.path.isfile(file):
        return None
    with suppress(OSError), open(file, "rb") as stream:
        target = os.fsdecode(stream.readline(8192)).removeprefix("gitdir:").strip()
        return os.path.normpath(os.path.join(relative_to, target))
    return None
