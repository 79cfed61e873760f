"""The whole check. It opens files, so only `scan` and `doctor` run it."""

import os
from collections.abc import Iterator

from sessctl.base.text import as_utf8, plural
from sessctl.index.drift.files import UnreadFiles
from sessctl.index.drift.records import unknown_share
from sessctl.index.drift.survey import Survey
from sessctl.index.index import Index
from sessctl.index.report import Notice
from sessctl.index.snapshot import Store
from sessctl.providers.encrypted import encrypted_stores
from sessctl.providers.registry import NOTES


def notices(index: Index) -> list[Notice]:
    surveys = {name: Survey(store, index.cached[name]) for name, store in index.stores.items()}
    unread = UnreadFiles(list(surveys.values()))
    found: list[Notice] = []
    for name, store in index.stores.items():
        if store.roots and name != NOTES.name and not store.agent.in_projects:
            found += [*_unread_files(store, surveys[name], unread), *_unknown_records(store, surveys[name])]
    return found + [
        Notice(provider=name, kind="encrypted", path=folder, reason=why, example=None)
        for name, folder, why in encrypted_stores()
    ]


def _unread_files(store: Store, survey: Survey, unread: UnreadFiles) -> Iterator[Notice]:
    for paths in unread.by_area(store, survey):
        verb = "looks like a conversation" if len(paths) == 1 else "look like conversations"
        reason = f"{plural(len(paths), 'recent file')} {verb}, but no session comes of that"
        example = as_utf8(paths[0])
        yield Notice(provider=store.agent.name, kind="drift", path=_folder(paths), reason=reason, example=example)


def _unknown_records(store: Store, survey: Survey) -> Iterator[Notice]:
    for newest in survey.newest_by_root():
        affected = [(summary, why) for summary in newest if (why := unknown_share(store, summary))]
        if affected:
            (first, why), folder = affected[0], _folder([summary.source.path for summary, _ in affected])
            reason = f"{plural(len(affected), 'session')} may be shown incomplete: {why}"
            example = as_utf8(f"{first.provider}:{first.id}")
            yield Notice(provider=store.agent.name, kind="drift", path=folder, reason=reason, example=example)


def _folder(paths: list[str]) -> str:
    return as_utf8(os.path.commonpath([os.path.dirname(os.path.abspath(path)) for path in paths]))
