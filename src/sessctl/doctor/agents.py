"""Checks of the agents' stores: what is found, what cannot be read, and what is about to be deleted."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sessctl.base.path_names import with_tilde
from sessctl.base.systems import current_wsl
from sessctl.base.text import plural
from sessctl.base.times import to_local
from sessctl.doctor.finding import Finding, add_folder_command
from sessctl.index.drift.check import notices
from sessctl.index.index import Index
from sessctl.index.report import Fault, Notice, StoreReport, store_reports
from sessctl.index.session import HIDDEN_KINDS
from sessctl.index.snapshot import Store
from sessctl.launch.quoting import quote
from sessctl.providers.agent import load
from sessctl.providers.expiry import Expiry, Stored
from sessctl.providers.registry import all_agents
from sessctl.providers.templates import fill
from sessctl.settings.roots import roots_in_home
from sessctl.settings.settings import Settings


def agent_findings(index: Index) -> Iterator[Finding]:
    reports = {report["provider"]: report for report in store_reports(index)}
    yield from map(_noticed, notices(index))
    for agent in all_agents():
        if agent.name not in reports:
            yield Finding(agent.name, "absent", "turned off", f"sessctl config providers.{agent.name}.enabled true")
            continue
        store = index.stores[agent.name]
        yield from _presence(index, store, reports[agent.name])
        yield from (_unreadable(agent.name, fault) for fault in reports[agent.name]["unreadable"])
        if agent.in_projects:
            yield from _unread_projects(index, store)
        if agent.cleanup:
            yield from _expiring(index, store)


def _noticed(notice: Notice) -> Finding:
    message = f"{with_tilde(notice['path'])}: {notice['reason']}"
    facts: dict[str, object] = {"path": notice["path"], "kind": notice["kind"]}
    if notice["example"] is None:
        return Finding(notice["provider"], "note", message, None, facts)
    fix = f"update sessctl; if this stays, report it with: sessctl doctor --report {quote(notice['example'])}"
    return Finding(notice["provider"], "warning", message, fix, facts)


def _presence(index: Index, store: Store, report: StoreReport) -> Iterator[Finding]:
    name, count = store.agent.name, report["sessions"]
    facts = {"sessions": count, "roots": store.roots, "looked_in": store.looked_in}
    if count:
        hidden = sum(session.kind in HIDDEN_KINDS for session in index.having("provider", name))
        message = f"{plural(count, 'session')} in {_folders(store.roots) or 'the archive'}"
        yield Finding(name, "ok", message + f" ({hidden:,} hidden from ls)" * bool(hidden), None, facts)
    else:
        yield Finding(
            name, "absent", f"none in {_folders(store.looked_in) or 'any folder'}", add_folder_command(name), facts
        )
    if index.settings.is_set(f"providers.{name}.paths"):
        yield from _chosen_folders(store)
    command = fill(index.settings.resume_template(store.agent))
    if count and command and not shutil.which(command[0]):
        fix = f"install it, or: sessctl config providers.{name}.resume COMMAND"
        yield Finding(name, "warning", f"{command[0]} is not on PATH, so these cannot be resumed", fix)


def _chosen_folders(store: Store) -> Iterator[Finding]:
    """The setting takes the place of the usual folders, most of which exist on no one machine."""
    name, usual = store.agent.name, store.agent.default_roots()
    for folder in store.looked_in:
        if folder not in store.roots and folder not in usual:
            fix = f"mount it, or take it out of providers.{name}.paths with: sessctl config --edit"
            yield Finding(name, "warning", f"{with_tilde(folder)} does not exist", fix)
    read = set(map(os.path.realpath, store.roots))
    for folder in usual:
        if os.path.isdir(folder) and os.path.realpath(folder) not in read:
            message = f"{with_tilde(folder)} is not read, since providers.{name}.paths leaves it out"
            yield Finding(name, "note", message, add_folder_command(name, quote(folder)), {"path": folder})


def _unread_projects(index: Index, store: Store) -> Iterator[Finding]:
    """Only this directory, those of sessions and the ones above them are looked into, so the disk is not searched."""
    name, read = store.agent.name, set(map(os.path.realpath, store.roots))
    known = {session.cwd for session in index.sessions() if session.cwd}
    with suppress(OSError):
        known.add(os.getcwd())
    for folder in sorted({str(above) for cwd in known for above in (Path(cwd), *Path(cwd).parents)}):
        has_history = any(os.path.isfile(f"{folder}/{file}") for file in store.agent.watch)
        if has_history and os.path.realpath(folder) not in read:
            message = f"{with_tilde(folder)} holds a history of {store.agent.label} that is not read"
            yield Finding(name, "note", message, add_folder_command(name, quote(folder)), {"path": folder})


def _folders(paths: list[str]) -> str:
    return ", ".join(map(with_tilde, paths))


def _unreadable(name: str, fault: Fault) -> Finding:
    message = f"{with_tilde(fault['path'])}: {fault['reason']}"
    if " encrypts " in fault["reason"]:  # the agent means it to be so, and nothing is broken
        return Finding(name, "note", message, facts={"path": fault["path"]})
    return Finding(name, "warning", f"cannot read {message}", _remedy(fault["reason"]), {"unreadable": fault})


def _remedy(reason: str) -> str:
    if "permission" in reason or "not permitted" in reason:
        return "give your user read access; on macOS the terminal may need Full Disk Access"
    if "locked" in reason or "busy" in reason:
        return "try again once the agent has finished writing"
    return "restore it from a backup if it is damaged; if the agent can open it, update sessctl"


def _expiring(index: Index, store: Store) -> Iterator[Finding]:
    agent = store.agent
    stored: dict[str, list[Stored]] = {root: [] for root in store.roots}
    unarchived = set()
    for session in index.having("provider", agent.name):
        source = index.summary(session).source
        root = store.provider.root_of(source.path)
        if root and source.files and session.kind not in HIDDEN_KINDS and not store.is_archived(source):
            updated = to_local(session.updated).timestamp()
            stored[root].append(Stored(source.path, session.cwd, source.files[0][2] / 1e9, updated))
            if not session.archived:
                unarchived.add(source.path)
    for root, sessions in stored.items():
        expiry: Expiry = load(agent.cleanup)(root, sessions)
        count, at_risk = len(expiry.due), len(expiry.due & unarchived)
        rule = f"deletes sessions after {expiry.days:,g} days" if expiry.days else "deletes no session for its age"
        message = f"{agent.label} {rule}; due within a week: {count:,}"
        message += f", {at_risk:,} of them not archived" if count else ""
        message += f", in {with_tilde(root)}" if len(stored) > 1 else ""
        fix = f"{expiry.fix}, or keep copies with: sessctl archive -p {agent.name}" if at_risk else None
        facts: dict[str, object] = {"root": root, "days": expiry.days, "expiring": count, "not_archived": at_risk}
        yield Finding(agent.name, "warning" if at_risk else "ok", message, fix, facts)


def home_findings(settings: Settings) -> Iterator[Finding]:
    for home in settings.homes:
        if not os.path.isdir(home):
            fix = "mount it, or take it out of homes with: sessctl config --edit"
            yield Finding("homes", "warning", f"{with_tilde(home)} does not exist", fix, {"path": home})
    wsl, agents = current_wsl(), list(filter(settings.is_enabled, all_agents()))
    for home in wsl.windows_homes() if wsl else ():
        if unread := [a.label for a in agents if set(roots_in_home(a, home)).difference(settings.roots(a))]:
            message = f"on the Windows side, {home} has folders of {', '.join(unread)}, which are not read"
            yield Finding("homes", "note", message, f"sessctl config homes --add {quote(home)}", {"path": home})
