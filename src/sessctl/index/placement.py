"""Where a session stands under the person's settings: its directory now, its root, and the command that resumes it."""

import os

from sessctl.base.path_names import is_same_path, is_within
from sessctl.base.text import as_utf8
from sessctl.index.session import Session
from sessctl.index.snapshot import Store
from sessctl.index.summary import Summary
from sessctl.providers.templates import fill
from sessctl.settings.settings import Settings


class Placement:
    """For the sessions of one store, or with `is_external` for a file outside it."""

    def __init__(self, settings: Settings, store: Store, *, is_external: bool = False) -> None:
        self._settings, self._store, self._agent, self._is_external = settings, store, store.agent, is_external
        self._added_roots = settings.added_roots(store.agent)

    def complete(self, session: Session, summary: Summary) -> None:
        """Add to a session as it was recorded."""
        if session.cwd and self._settings.relocations.may_move:
            cwd = as_utf8(
                self._settings.relocations.current(session.cwd, summary.hints.get("cwd_since") or summary.created)
            )
            if cwd != session.cwd:
                session.cwd, session.relocated_from = cwd, session.cwd
        if self._store.roots[1:] and (root := self._added_root(summary)):
            session.root = as_utf8(root)
        can_resume = summary.kind not in ("subagent", "unreadable") and not summary.not_resumable
        if can_resume and self._settings.resume_template(self._agent):
            if self.needs_written_fork(summary):
                command: list[str] | None = ["sessctl", "resume", self.reference_to(summary)]
            else:
                command = self.command(session, summary, session.cwd, fork=False)
            session.resume = command and list(map(as_utf8, command))

    def is_foreign(self, summary: Summary) -> bool:
        """Whether it is a file from elsewhere or lies in a copied store, so that the agent must not write to it."""
        return self._is_external or self._added_roots.get(self._added_root(summary), False)

    def needs_written_fork(self, summary: Summary) -> bool:
        return bool(self._agent.fork_writer) and self.is_foreign(summary)

    def reference_to(self, summary: Summary) -> str:
        return summary.source.path if self._is_external else f"{summary.provider}:{summary.id}"

    def why_forked(self, session: Session, summary: Summary, directory: str | None) -> str | None:
        """Why it can go on in that directory only as a fork."""
        if self.is_foreign(summary):
            return "it is a file outside the agent's store" if self._is_external else "it is in a copied store"
        first = session.recorded_cwd
        if self._agent.forks_elsewhere and first and directory and not _is_same_folder(first, directory):
            return f"{self._agent.label} resumes a session only in its first directory"
        return None

    def command(self, session: Session, summary: Summary, directory: str | None, *, fork: bool) -> list[str] | None:
        """None for an id that the agent would take for an option."""
        agent, settings = self._agent, self._settings
        if self.is_foreign(summary):
            path = summary.source.path
            return fill(settings.fork_template(agent), id=path, path=path, cwd=directory or ".")
        forks = fork or self.why_forked(session, summary, directory)
        argv = agent_command(
            settings.fork_template(agent) if forks else settings.resume_template(agent), summary, directory
        )
        if argv and directory and directory != session.recorded_cwd:
            argv += fill(agent.elsewhere, cwd=directory)
        return argv

    def _added_root(self, summary: Summary) -> str:
        if not self._added_roots:
            return ""
        root = max((root for root in self._store.roots if is_within(summary.source.path, root)), key=len, default="")
        return root if root in self._added_roots else ""


def _is_same_folder(one: str, other: str) -> bool:
    return one == other or ("\0" not in one + other and is_same_path(os.path.realpath(one), os.path.realpath(other)))


def agent_command(template: str, summary: Summary, cwd: str | None) -> list[str] | None:
    """None for an id that the agent would take for an option."""
    id = summary.resume_id or summary.id
    return None if id.startswith("-") else fill(template, id=id, path=summary.source.path, cwd=cwd or ".")
