"""Cursor's stores: one session for each chat, read from its database if it has one, else from its transcript."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property

import orjson

from sessctl.providers.cursor import transcripts
from sessctl.providers.cursor.chats import Chat
from sessctl.providers.cursor.composers import Composer, states
from sessctl.providers.cursor.workspaces import Workspaces
from sessctl.providers.model import Facts, Link, Message, Source
from sessctl.providers.provider import LinkInput
from sessctl.providers.shared.editors import place_session
from sessctl.providers.shared.per_file import FilePerSession
from sessctl.providers.shared.slugs import folder_among, folder_on_disk
from sessctl.stores.files import StoreBusyError, StoreError
from sessctl.stores.scan import FileStat
from sessctl.stores.sqlite import Database

_EDITOR, _CLI = "/state.vscdb", "/store.db"


class Cursor(FilePerSession):
    known_types = "user assistant turn_*"
    signature = rb'\A(?:\{"role":\s*"user",\s*"message":|user:\r?\n)'

    def __init__(self, roots: list[str], files: list[FileStat]) -> None:
        super().__init__(roots, files)
        self._workspaces = cache(Workspaces)

    @cached_property
    def _transcripts(self) -> dict[str, FileStat]:
        """By id. Of several, the newest in the newer format."""
        files = sorted(self.files, key=lambda file: (file[0].endswith(".jsonl"), file[2]))
        return {place[4]: file for file in files if (place := transcripts.PATH.match(file[0]))}

    def sources(self) -> Iterator[Source]:
        in_databases = [*self._cli_sources(), *self._editor_sources()]
        for source in in_databases:
            source.stamp += f" {self._transcripts.get(source.id)}"
        yield from in_databases
        for id in sorted(self._transcripts.keys() - {source.id for source in in_databases}):
            yield Source(id, self._transcripts[id][0], [self._transcripts[id]])

    def _cli_sources(self) -> Iterator[Source]:
        for path in self.file_at:
            if path.endswith(_CLI):
                folder = os.path.dirname(path)
                files = list(filter(None, map(self.file_at.get, (path, f"{path}-wal", f"{folder}/meta.json"))))
                modified = max(file[2] for file in files) / 1e9
                yield Source(os.path.basename(folder), path, [], str([file[1:] for file in files]), modified)

    def _editor_sources(self) -> Iterator[Source]:
        for path, *_ in self.files:
            if path.endswith(_EDITOR):
                with self.guard(path), Database(path) as database:
                    chats = [state for state in states(database) if state.has_messages or state.id in self._transcripts]
                    yield from (Source(chat.id, path, [], chat.stamp, chat.modified) for chat in chats)

    def reader(self, source: Source, facts: Facts) -> transcripts.TranscriptReader | None:
        if source.path.endswith(_EDITOR):
            facts.not_resumable = "a chat of the Cursor editor opens only there"
        elif source.files:
            facts.not_resumable = "only its transcript is left, which Cursor does not load"
        if transcript := self._transcript_of(source):
            transcripts.describe(transcript, facts)
        return transcripts.TranscriptReader(source, facts) if source.path.endswith(".jsonl") else None

    def _transcript_of(self, source: Source) -> str | None:
        file = source.files[0] if source.files else self._transcripts.get(source.id)
        return file[0] if file else None

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        transcript, has_prompt = self._transcript_of(source), False
        held: list[Message] = []  # until a prompt shows that the database has the conversation
        try:
            for message in self._from_database(source, facts):
                held.append(message)
                if has_prompt := has_prompt or message.role == "user":
                    yield from held
                    held.clear()
        except StoreError as error:
            if has_prompt or not transcript or isinstance(error, StoreBusyError):
                raise
        if transcript and not has_prompt:
            facts.skipped_lines = 0
            yield from transcripts.read(transcript, source, facts)
        else:
            yield from held

    def _from_database(self, source: Source, facts: Facts) -> Iterator[Message]:
        if source.path.endswith(_CLI):
            yield from Chat(source.path).messages(facts)
        elif source.path.endswith(_EDITOR):
            with _reopened(source.path) as database:
                composer = Composer(database, source.id)
                place_session(facts, self._workspaces(source.path).folder_of(composer))
                yield from composer.messages(facts)

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        known = {session.cwd for session in sessions if session.cwd}
        slugs = {
            session.id: session.hints["slug"] for session in sessions if "slug" in session.hints and not session.cwd
        }
        folders = {slug: folder_among(slug, known) or folder_on_disk(slug) for slug in set(slugs.values())}
        return {id: Link(cwd=folders[slug]) for id, slug in slugs.items()}

    def raw(self, source: Source) -> Iterator[bytes]:
        """Of a database, the messages alone: the record of the chat itself holds a key."""
        if source.path.endswith(_CLI):
            yield from (record + b"\n" for record in Chat(source.path).records)
        elif source.path.endswith(_EDITOR):
            with _reopened(source.path) as database:
                for bubble in filter(None, Composer(database, source.id).bubbles()):
                    yield orjson.dumps(bubble) + b"\n"
        else:
            yield from super().raw(source)


@contextmanager
def _reopened(path: str) -> Iterator[Database]:
    """A fault of the whole database is not cached, since repairing it would not change the session's stamp."""
    try:
        with Database(path) as database:
            yield database
    except StoreError as error:
        if isinstance(error.__cause__, sqlite3.Error):
            raise StoreBusyError(str(error)) from error
        raise
