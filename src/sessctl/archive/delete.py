"""Deleting sessions for good.

Subagents go before their parent, and of each session the transcript goes last. So after a kill, whatever is left
still belongs to a session that is listed.
"""

import glob
import os
import shlex
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

from sessctl.archive.forget import needed_by, remove_copy
from sessctl.archive.inventory import Inventory, Key
from sessctl.archive.removal import Removal, remove_empty_folders
from sessctl.archive.results import Outcome, RefusalError
from sessctl.base.files import remove, sweep_drafts
from sessctl.base.path_names import with_tilde
from sessctl.base.paths import state_path
from sessctl.base.text import plural
from sessctl.index.archive_format.manifest import folder_of, forgotten_marker
from sessctl.index.placement import agent_command
from sessctl.index.summary import Summary
from sessctl.marks.marks import editing, parse_marks
from sessctl.stores.extra_files import can_name_files, regular_files
from sessctl.stores.scan import FileStat, stamp


def entry_of(path: str) -> str:
    """The same for every way to one name in one folder, whatever links lead to the folder."""
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _states(files: list[FileStat]) -> list[tuple[str, int, int]]:
    """Without the ctime, which moves when another name of the same file is removed."""
    return [file[:3] for file in files]


class Deletion(Removal):
    verb = "delete"

    def __init__(self, inventory: Inventory) -> None:
        super().__init__(inventory)
        self._marks = parse_marks(inventory.index.snapshot.marks_content).sessions  # if damaged, any may be pinned
        self.files: dict[Key, list[FileStat]] = {}
        """Of each session that passed the checks, the agent's files in the order in which they go."""

    def plan(self, keys: list[Key]) -> list[Outcome]:
        return self.by_family(keys, self._measure)

    def carry_out(self, keys: list[Key], agreed: dict[Key, list[FileStat]]) -> list[Outcome]:
        """`agreed` is the `files` of a plan. Nothing else goes, whatever has happened since."""

        def delete(family: list[Key]) -> list[Outcome]:
            outcomes = self._measure(family)
            if any(key not in agreed or _states(self.files[key]) != _states(agreed[key]) for key in family):
                raise RefusalError("it changed just now")
            self._remove_marks(family)
            for key in reversed(family):
                self._remove_session(key)
            remove_empty_folders(self.inventory, family, self._folders_of(family))
            progress.advance(len(family))
            return outcomes

        progress = self.inventory.reporter.progress(f"deleting {plural(len(agreed), 'session')}", len(agreed))
        with closing(progress):
            return self.by_family(keys, delete)

    def copies(self, key: Key) -> list[Summary]:
        return self.inventory.copies.get(key, [])

    def users_of(self, key: Key) -> set[Key]:
        return super().users_of(key) | self._users_of_archive[key]

    def require_removable(self, key: Key, family: list[Key], it: str) -> None:
        if (session := self.inventory.sessions[key]).pinned:
            raise RefusalError(f"{it} is pinned; first run: sessctl pin --remove {session.short}")
        self.in_use.refuse_if_claimed(key, it)  # also where only the archive has it
        super().require_removable(key, family, it)

    def advice_for_database(self, copy: Summary) -> str:
        agent = self.inventory.stores[copy.provider].agent
        command = agent.delete and agent_command(agent.delete, copy, copy.cwd)
        if command:
            advice = f"; delete it with `{shlex.join(command)}`"
        elif agent.in_projects:  # a plain log among the user's own files
            advice = f"; cut it out of {with_tilde(copy.source.path)} with an editor"
        else:
            advice = f"; delete it in {agent.label}"
        is_archived = self.inventory.has_copy((copy.provider, copy.id))
        return advice + (", and then run this again for the archive's copy" if is_archived else "")

    def has_marks(self, key: Key) -> bool:
        return ":".join(key) in self._marks

    def folders_named_after(self, key: Key) -> list[str]:
        """The outermost of those that hold its files."""
        provider, folders = self.inventory.store_of(key).provider, []
        for path, *_ in self.files[key] if can_name_files(key[1]) else ():
            above, named, below = path.removeprefix(root := provider.root_of(path) or path).partition(f"/{key[1]}/")
            folders += [f"{root}{above}/{key[1]}"] if named and below else []
        return list(dict.fromkeys(folders))

    @cached_property
    def _users_of_archive(self) -> dict[Key, set[Key]]:
        users = defaultdict(set, needed_by(self.inventory))
        for key in self.inventory.originals:
            for id in self.inventory.needs(key):
                users[key[0], id].add(key)
        return users

    def _measure(self, family: list[Key]) -> list[Outcome]:
        files: dict[Key, list[FileStat]] = {}
        outcomes, seen = [], set()
        for key in family:
            files[key] = []
            for path in reversed(list(self._paths(key, family))):
                if (entry := entry_of(path)) not in seen and (file := stamp(path)):
                    seen.add(entry)
                    files[key].append(file)
            files[key].reverse()
            manifest = self.inventory.manifest(key)
            outcomes.append(Outcome(*key, "deleted", sum(f[1] for f in files[key]), manifest.stored if manifest else 0))
        self.in_use.refuse_if_open(path for own in files.values() for path, *_ in own)
        self.files |= files
        return outcomes

    def _paths(self, key: Key, family: list[Key]) -> Iterator[str]:
        inventory, store = self.inventory, self.inventory.store_of(key)
        for root in store.roots if can_name_files(key[1]) else ():
            for pattern in store.agent.side_files:
                for found in sorted(glob.glob(pattern.format(id=glob.escape(key[1])), root_dir=root)):
                    yield from (path for path in regular_files(f"{root}/{found}") if path not in inventory.holders)
        copies = [copy for copy in self.copies(key) if not copy.source.part]
        for copy in sorted(copies, key=lambda copy: not os.path.islink(copy.source.path)):
            yield from (path for path in store.provider.replaced_files(copy.source) if path not in inventory.holders)
            for path, role in inventory.files_of(key, copy).items():
                if role == "extra":
                    is_own = copy.kind != "note"  # what lies beside a note, its owner put there
                else:
                    is_own = path in inventory.holders and inventory.holders[path].issubset(family)
                if is_own:
                    yield path

    def _remove_marks(self, family: list[Key]) -> None:
        if any(map(self.has_marks, family)):
            with editing() as marks:
                if any(marks.of(*key).pinned for key in family):
                    raise RefusalError("it was pinned just now")
                for key in family:
                    marks.sessions.pop(":".join(key), None)

    def _remove_session(self, key: Key) -> None:
        for path, page in self._handoffs.items():
            if self.inventory.sessions[key].short.encode() in page:
                remove(path)
        if self.inventory.has_copy(key) or os.path.lexists(folder_of(*key)):  # a kill may have left files alone
            remove_copy(key)
        for file in self.files[key]:
            if (now := stamp(file[0])) and _states([now]) != _states([file]):
                raise RefusalError(f"{file[0]} changed just now")
            remove(file[0])
        remove(forgotten_marker(*key))

    @cached_property
    def _handoffs(self) -> dict[str, bytes]:
        """The pages and import files that `resume --with` has left. Each names its session."""
        pages = {}
        for path in (*regular_files(state_path("handoffs")), *regular_files(state_path("transfers"))):
            with open(path, "rb") as file:
                pages[path] = file.read()
        return pages

    def _folders_of(self, family: list[Key]) -> set[str]:
        """Those that may be empty now, once the drafts of a killed `restore` are out of them."""
        folders = {os.path.dirname(path) for key in family for path, *_ in self.files[key]}
        named = (folder for key in family for folder in self.folders_named_after(key))
        folders.update(below for folder in named for below, _, _ in os.walk(folder))
        for folder in folders:
            sweep_drafts(folder)
        return folders
