"""The findings, for people."""

from collections import Counter
from collections.abc import Iterator

from sessctl.base.text import one_line, plural
from sessctl.doctor.finding import Finding, add_folder_command
from sessctl.views.format import BLUE, DIM, GREEN, RED, YELLOW, Painter, wrap
from sessctl.views.table import aligned

_MARKS = {"ok": ("✓", GREEN), "absent": ("-", DIM), "note": ("i", BLUE), "warning": ("!", YELLOW), "error": ("✗", RED)}
_MOST_UNREADABLE = 10


def finding_lines(findings: list[Finding], paint: Painter, width: int | None) -> Iterator[str]:
    absent = [finding for finding in findings if finding.status == "absent"]
    findings = [finding for finding in findings if finding.status != "absent"] + _folded(absent)
    room = width and max(width - max(len(finding.check) for finding in findings) - 4, 20)
    rows: list[tuple[str, str]] = []
    unreadable: Counter[str] = Counter()
    for finding in findings:
        unreadable[finding.check] += "unreadable" in finding.facts
        if "unreadable" not in finding.facts or unreadable[finding.check] <= _MOST_UNREADABLE:
            rows += _rows(finding, paint, room)
    yield from aligned(rows)
    yield ""
    if left_out := sum(max(count - _MOST_UNREADABLE, 0) for count in unreadable.values()):
        yield f"{left_out:,} more cannot be read; sessctl scan lists all."
    if absent:
        yield f"To look in another folder too: {add_folder_command('NAME')}"
    problems = sum(finding.status in ("warning", "error") for finding in findings)
    yield f"{plural(problems, 'thing')} to look at." if problems else "All is well."


def _folded(absent: list[Finding]) -> list[Finding]:
    groups = {
        "absent": [finding.check for finding in absent if "looked_in" in finding.facts],
        "turned off": [finding.check for finding in absent if "looked_in" not in finding.facts],
    }
    return [Finding(label, "absent", ", ".join(names)) for label, names in groups.items() if names]


def _rows(finding: Finding, paint: Painter, width: int | None) -> Iterator[tuple[str, str]]:
    is_absent = finding.status == "absent"
    texts = [finding.message, *([f"fix: {finding.fix}"] if finding.fix else [])]
    lead = f"{paint(*_MARKS[finding.status])} {paint(finding.check, DIM * is_absent)}"
    for text in map(one_line, texts):
        for line in wrap(text, width) if width else [text]:
            yield lead, paint(line, DIM * is_absent)
            lead = ""
