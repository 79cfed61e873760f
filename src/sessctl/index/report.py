"""What was found in each store, for `scan` and `doctor`."""

from collections import Counter
from typing import Literal, TypedDict

from sessctl.index.index import Index


class Fault(TypedDict):
    path: str
    reason: str


class Notice(TypedDict):
    """A folder with conversations that are not read, or not wholly."""

    provider: str
    kind: Literal["drift", "encrypted"]
    path: str
    reason: str
    example: str | None
    """A session or a file, as `doctor --report` takes it."""


class StoreReport(TypedDict):
    provider: str
    roots: list[str]
    found: bool
    sessions: int
    changed: int
    unreadable: list[Fault]
    skipped_lines: int
    seconds: float


def store_reports(index: Index) -> list[StoreReport]:
    infos = index.data.row_infos
    sessions = Counter(info.provider for info in infos)
    reports = {
        name: StoreReport(
            provider=name,
            roots=store.roots or store.looked_in,
            found=bool(store.files),
            sessions=sessions[name],
            changed=index.report.read[name],
            unreadable=[Fault(path=path, reason=why) for path, why in index.cached[name].faults.items()],
            skipped_lines=0,
            seconds=round(index.report.seconds.get(name, 0), 3),
        )
        for name, store in index.stores.items()
    }
    for row, info in enumerate(infos):
        if info.key in index.cached[info.provider].damaged:
            report, summary = reports[info.provider], index.summary_at(row)
            report["skipped_lines"] += summary.detail.skipped_lines
            if summary.problem:
                report["unreadable"].append(Fault(path=index.session_at(row).path, reason=summary.problem))
    return list(reports.values())
