"""What `rm` tells a person beforehand: the files that go, and those that stay."""

import sys
from collections.abc import Iterable, Iterator

from sessctl.archive.delete import Deletion
from sessctl.base.path_names import is_within, with_tilde
from sessctl.base.text import clip, one_line, plural
from sessctl.index.archive_format.manifest import folder_of
from sessctl.views.format import relative_time
from sessctl.views.sessions import directory_of, title_of


def what_goes(plan: Deletion) -> Iterator[str]:
    for key, files in plan.files.items():
        session, folders = plan.inventory.sessions[key], plan.folders_named_after(key)
        about = session.short, session.provider, relative_time(session.updated), directory_of(session)
        yield "  ".join([*about, clip(title_of(session), 60)])
        inside = {folder: sum(is_within(path, folder) for path, *_ in files) for folder in folders}
        yield from (f"  {with_tilde(p)}" for p, *_ in reversed(files) if not any(is_within(p, f) for f in folders))
        yield from (f"  {plural(count, 'file')} in {with_tilde(folder)}" for folder, count in inside.items())
        if plan.inventory.has_copy(key):
            yield f"  the archive's copy, {with_tilde(folder_of(*key))}"
        if plan.has_marks(key):
            yield "  the name and tags that you gave it"


def what_stays(staying: dict[str, str]) -> Iterator[str]:
    if staying:
        yield "These stay, and may hold some of the text:"
    yield from (f"  {with_tilde(path)} ({what})" for path, what in staying.items())


def tell(lines: Iterable[str]) -> None:
    """On stderr, each as one safe line that keeps its indentation."""
    for line in lines:
        print(" " * (len(line) - len(line.lstrip(" "))) + one_line(line.lstrip(" ")), file=sys.stderr)
