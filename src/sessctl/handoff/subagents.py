"""What a session's subagents changed, which its own transcript does not show."""

from contextlib import suppress

from sessctl.index.catalog import Catalog
from sessctl.index.session import Session
from sessctl.index.transcript import UnreadableError
from sessctl.settings.settings import Settings


def files_of_subagents(settings: Settings, session: Session) -> list[str]:
    catalog = Catalog(settings)
    files: list[str] = []
    parents, seen = [session["id"]], {session["id"]}
    while parents:
        for child in catalog.having("parent", parents.pop()):
            if child["kind"] == "subagent" and child["provider"] == session["provider"] and child["id"] not in seen:
                seen.add(child["id"])
                parents.append(child["id"])
                with suppress(UnreadableError):
                    files += [path for message in catalog.transcript(child).messages() for path in message.files]
    return files
