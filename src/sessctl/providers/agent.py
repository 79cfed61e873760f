"""What is known of an agent without loading its reader."""

from __future__ import annotations

import os
import sys

from sessctl.base.paths import data_path

TYPE_CHECKING = False  # `typing` would add 2 ms to the prefetch, which quick commands wait for
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sessctl.stores.claims import Claim

    Reference = str | Callable[..., Any]

_URGENCY = ("idle", "", "working", "answer", "permission")


class Agent:
    """A row of the registry. A plain class, since importing `dataclasses` would slow every command.

    roots     Folders that may hold its stores. `a|b` takes the first whose variable is set;
              `$DATA`, `$CONFIG` and `$APP` stand for the usual folders of the system, `$OWN` for ours.
    more_roots
              `module:function` that takes one of those folders and returns further ones that it lists.
    watch     Patterns below a root (see `Finder`) for every file that its sessions depend on.
    in_projects
              Its roots are the user's projects, and `watch` has plain names. `doctor` looks for them in known projects.
    provider  `module:Class` of its `Provider`, imported only when there is something to read.
    resume, fork, start
              Commands, split into words before `{id}`, `{path}`, `{cwd}` or `{prompt}` is filled in.
    writer    `module:function` that makes a new session out of a conversation; see `providers.writer`.
    forks_files
              Whether `fork` takes a transcript from anywhere, by its path in place of `{id}`.
    fork_writer
              If not, `module:function` that takes a provider, a source and a directory, and returns a `ForkFile`.
    forks_elsewhere
              Whether `resume` works only in the session's own directory, so that another needs `fork`.
    first_run Files below a root, any of which shows that the agent has been set up there. They are never opened.
    elsewhere Words to add when resuming in another directory than the session's own.
    reopen    What to run for a session that cannot be resumed, such as an editor on `{cwd}`.
    delete    The command that deletes a session which is in a database. `rm` only names it.
    side_files
              Glob patterns below a root, with `{id}`, for what else is one session's alone. `rm` deletes it.
    prompt_logs
              Glob patterns below a root for where it keeps the prompts of all sessions. `rm` names them.
    live      `module:function` that takes a root and returns the ids of running sessions.
    claims    In place of `live`, one that returns a `Claim` for each lock or live file, which can also be in doubt.
    window_title
              `module:function` that tells from a terminal's title, a session's name and its directory whether the
              terminal shows that session.
    cleanup   `module:function` that tells when the agent will delete sessions.
    copied_id A regular expression for a longer id that its app copies; the first group is the session's id.
    current   The variable in which it tells the commands that it runs their session's id.
    home      The variable that points it at a root.
    unset     Variables that it must not inherit.
    skills    The folder in which it looks for the user's skills, written like a root.
    variables Those that move its store, besides the ones in `roots`.
    hooks     The JSON file in which it looks for the user's hooks, written like a root.
    mcp_add, mcp_remove
              Commands that register our MCP server, whose command line is appended, and that take it away.
              `{variables}` passes on the folder variables, for a client that keeps them from its servers.
    plan_folder
              Part of the path of the plans that it writes for itself, which are no changes to a project.
    folder_access
              Words that let it read `{folder}` outside its directory, if it would refuse without.
    """

    def __init__(
        self,
        name: str,
        label: str,
        *,
        roots: tuple[str, ...],
        watch: tuple[str, ...],
        provider: Reference,
        aliases: tuple[str, ...] = (),
        more_roots: str = "",
        in_projects: bool = False,
        resume: str = "",
        fork: str = "",
        start: str = "",
        writer: Reference = "",
        forks_files: bool = False,
        fork_writer: str = "",
        forks_elsewhere: bool = False,
        first_run: tuple[str, ...] = (),
        elsewhere: str = "",
        reopen: str = "",
        delete: str = "",
        side_files: tuple[str, ...] = (),
        prompt_logs: tuple[str, ...] = (),
        live: Reference = "",
        claims: str = "",
        window_title: str = "",
        cleanup: str = "",
        copied_id: str = "",
        current: str = "",
        home: str = "",
        unset: tuple[str, ...] = (),
        skills: str = "",
        variables: tuple[str, ...] = (),
        hooks: str = "",
        mcp_add: str = "",
        mcp_remove: str = "",
        plan_folder: str = "",
        folder_access: str = "",
    ) -> None:
        self.writer, self.in_projects = writer, in_projects
        self.name, self.label, self.aliases, self.copied_id = name, label, aliases, copied_id
        self.roots, self.watch, self.provider, self.live = roots, watch, provider, live
        self.more_roots, self.claims, self.window_title = more_roots, claims, window_title
        self.resume, self.fork, self.start, self.elsewhere, self.reopen = resume, fork, start, elsewhere, reopen
        self.cleanup, self.current, self.home, self.unset = cleanup, current, home, unset
        self.delete, self.side_files, self.prompt_logs = delete, side_files, prompt_logs
        self.forks_files, self.fork_writer, self.forks_elsewhere = forks_files, fork_writer, forks_elsewhere
        self.first_run = first_run
        self.skills, self.plan_folder, self.folder_access = skills, plan_folder, folder_access
        self.variables, self.hooks, self.mcp_add, self.mcp_remove = variables, hooks, mcp_add, mcp_remove

    def is_copied_store(self, root: str) -> bool:
        """Whether a root other than its own holds only sessions, and is no profile that it could run in."""
        is_set_up = any(os.path.exists(os.path.join(root, name)) for name in self.first_run)
        return bool(self.first_run) and not (is_set_up and (not self.home or self.home_for(root)))

    def home_for(self, root: str) -> str | None:
        """The value of `home` that points it at a root, which may have to be a folder of a certain name in it."""
        first = self.roots[0].partition("|")[0] if self.roots else ""
        below = first.removeprefix(f"${self.home}") if first.startswith(f"${self.home}/") else ""
        return root.removesuffix(below) if self.home and root.endswith(below) else None

    def hooks_file(self) -> str:
        return (self.hooks and _expand(self.hooks)) or ""

    def folder_variables(self) -> set[str]:
        """The environment variables that say where its stores are."""
        heads = {choice.partition("/")[0] for root in self.roots for choice in root.split("|")}
        return {*self.variables, *(head[1:] for head in heads - {"$OWN", *_SYSTEM_FOLDERS} if head.startswith("$"))}

    def skills_folder(self) -> str:
        return (self.skills and _expand(self.skills)) or ""

    def claims_in(self, root: str) -> list[Claim]:
        return load(self.claims)(root) if self.claims else []

    def live_in(self, roots: list[str]) -> dict[str, tuple[str, float]]:
        """By id, `Claim.status` and `Claim.opened`. Of several clients, the one that most needs the person counts."""
        claims = [claim for root in roots for claim in self.claims_in(root) if claim.is_live]
        claims.sort(key=lambda claim: (_URGENCY.index(claim.status), claim.opened))
        live = {id: ("", 0.0) for root in roots if self.live for id in load(self.live)(root)}
        live |= {claim.session: (claim.status, claim.opened) for claim in claims if claim.session}
        return dict(sorted(live.items()))

    def default_roots(self) -> list[str]:
        roots = list(filter(None, map(_expand, self.roots)))
        more = [
            found for root in roots if self.more_roots and os.path.isdir(root) for found in load(self.more_roots)(root)
        ]
        return list(dict.fromkeys(roots + more))


def load(reference: Reference) -> Any:
    """The object that `module:name` refers to. An object that is loaded already stands for itself."""
    if not isinstance(reference, str):
        return reference
    module, _, name = reference.partition(":")
    return getattr(__import__(module, fromlist=[name]), name)


_SYSTEM_FOLDERS = {
    "$DATA": "$XDG_DATA_HOME|~/.local/share",
    "$CONFIG": "$XDG_CONFIG_HOME|~/.config",
    "$APP": "~/Library/Application Support" if sys.platform == "darwin" else "$CONFIG",
}


def _expand(choices: str) -> str | None:
    for choice in choices.split("|"):
        head, slash, rest = choice.partition("/")
        if head == "$OWN":
            folder: str | None = data_path()
        elif head in _SYSTEM_FOLDERS:
            folder = _expand(_SYSTEM_FOLDERS[head])
        else:
            folder = os.environ.get(head[1:]) if head.startswith("$") else head or "/"
        if folder:
            return os.path.abspath(os.path.expanduser(folder.rstrip("/") + slash + rest or "/"))
    return None
