"""One session from the index as it was last written, whatever has happened to the others since."""

from __future__ import annotations

from msgspec import json

from sessctl.index.index_file import as_field
from sessctl.index.ledger import decode_reading
from sessctl.index.saved import Saved
from sessctl.index.survey import Store
from sessctl.index.transcript import Transcript
from sessctl.providers.registry import agent_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sessctl.settings.settings import Settings


def recall(settings: Settings, short: str) -> Transcript | None:
    """None unless the session's own files are unchanged. A `Catalog` would catch up with every running agent first."""
    saved = Saved()
    if saved.ledger is None:
        return None
    lines = saved.ledger.lines_in(saved.text)
    for line in lines.holding(as_field("short", short)):
        reading = decode_reading(saved.ledger.readings[line])
        agent = agent_named(reading.provider)
        store = Store(agent, settings.roots(agent))
        if reading.source.files and store.file_set.issuperset(reading.source.files):
            return Transcript(json.decode(lines[line]), reading, store)
    return None
