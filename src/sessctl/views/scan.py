"""What `scan` and `doctor --report` found, for people."""

import time
from collections.abc import Iterator

from sessctl.base.path_names import with_tilde
from sessctl.base.text import one_line, plural
from sessctl.index.drift.shapes import Shape
from sessctl.index.report import Notice, StoreReport


def report_lines(
    reports: list[StoreReport], notices: list[Notice], seconds: float, *, is_terminal: bool
) -> Iterator[str]:
    rows = [
        [
            *(r["provider"], str(r["sessions"]), str(r["changed"]), str(len(r["unreadable"])), f"{r['seconds']:.2f}s"),
            one_line(", ".join(map(with_tilde, r["roots"]))),
        ]
        for r in reports
        if r["found"] or r["unreadable"]
    ]
    if not is_terminal:
        yield from map("\t".join, rows)
    elif rows:
        from sessctl.views.table import aligned

        headings = ["AGENT", "SESSIONS", "CHANGED", "UNREADABLE", "READING", "ROOTS"]
        yield from aligned([headings, *rows], ["left", *["right"] * 4, "left"])
    for report in reports:
        for fault in report["unreadable"]:
            path, why = one_line(with_tilde(fault["path"])), one_line(fault["reason"])
            yield f"cannot read {path}: {why}" if is_terminal else f"{report['provider']}\tunreadable\t{path}\t{why}"
    for notice in notices:
        fields = notice["provider"], notice["kind"], one_line(with_tilde(notice["path"])), notice["reason"]
        yield notice_line(notice) if is_terminal else "\t".join(fields)
    if is_terminal:
        skipped = sum(report["skipped_lines"] for report in reports)
        damage = f"; skipped {plural(skipped, 'damaged line')}" if skipped else ""
        yield f"{plural(sum(report['sessions'] for report in reports), 'session')} in {seconds:.2f}s{damage}"


def notice_line(notice: Notice) -> str:
    lead = "warning: " if notice["kind"] == "drift" else ""
    return one_line(f"{lead}{notice['provider']}, in {with_tilde(notice['path'])}: {notice['reason']}")


def change_line(reports: list[StoreReport], seconds: float) -> str:
    """One round of `scan --watch`."""
    changed = ", ".join(f"{r['changed']:,} {r['provider']}" for r in reports if r["changed"]) or "none"
    sessions = plural(sum(report["sessions"] for report in reports), "session")
    unreadable = sum(len(report["unreadable"]) for report in reports)
    faults = f", {unreadable:,} unreadable" if unreadable else ""
    return f"{time.strftime('%H:%M:%S')}  {sessions}{faults}; read {changed} in {seconds:.2f}s"


def shape_lines(shapes: list[Shape]) -> Iterator[str]:
    for shape in shapes:
        yield ""
        yield f"{shape['type']}: {plural(shape['records'], 'record')}" + " of an unknown type" * shape["unknown"]
        yield from (f"  {path}: {', '.join(kinds)}" for path, kinds in shape["fields"].items())
