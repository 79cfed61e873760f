"""The stores of both clients, and the sessions that the newer one has copied from the older."""

from collections.abc import Iterator, Sequence

from sessctl.providers.kimi.cli import KimiCli
from sessctl.providers.kimi.code import KimiCode
from sessctl.providers.model import Link, Source
from sessctl.providers.provider import LinkInput
from sessctl.providers.shared.combined import Combined


class Kimi(Combined):
    formats = {r"/sessions/(\w+_)?[0-9a-f]{32}/[^/]+/[^/]+$|/kimi\.json$": KimiCli, "": KimiCode}

    def sources(self) -> Iterator[Source]:
        sources = list(super().sources())
        old = [source for source in sources if "/agents/" not in source.path.rpartition("/sessions/")[2]]
        if len(old) < len(sources) or any(root.endswith("/.kimi-code") for root in self.roots):
            for source in old:
                source.stamp = "replaced"  # the command `kimi` is Kimi Code now
        return iter(sources)

    def link(self, sessions: Sequence[LinkInput]) -> dict[str, Link]:
        """`kimi migrate` copies ID as `ses_ID`, which goes on in its place. Other agents' sessions stay theirs."""
        by_id, links = {session.id: session for session in sessions}, {}
        for session in sessions:
            imported = session.hints.get("imported", "")
            old = by_id.get(session.id.removeprefix("ses_"), session)
            if old is not session and old.updated <= (imported or session.updated):
                links[old.id] = Link(copy_of=session.id)
            elif session.hints.get("original") and session.updated <= imported:
                links[session.id] = Link(copy_of=session.hints["original"])
        return links

    def lenders_folder(self, session: LinkInput) -> str | None:
        return "/" if session.source.stamp else None
