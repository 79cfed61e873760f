"""All sessions as they are now: what the layers above see of the index."""

from __future__ import annotations

from functools import cached_property

from sessctl.base.ahead import stop_ahead
from sessctl.index.index_file import Text, as_field
from sessctl.index.plan import Plan
from sessctl.index.saved import Saved
from sessctl.index.splitting import SplitOnDemand
from sessctl.index.survey import Survey
from sessctl.index.warming import prepare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sessctl.index.ledger import Ledger
    from sessctl.index.reading import Reading
    from sessctl.index.session import Session
    from sessctl.index.slices import Slices
    from sessctl.index.transcript import Transcript
    from sessctl.settings.settings import Settings


class Catalog:
    """Lines stay unparsed until asked for, since an unchanged `ls --json` only has to copy them."""

    def __init__(self, settings: Settings, plan: Plan | None = None) -> None:
        plan, saved = plan or Plan(), Saved()
        prepare(saved, plan)
        self.settings, self._save = settings, plan.save
        self.survey = Survey(settings)
        stop_ahead()
        self.horizon: str | None = None
        """Set if the plan left sessions unread: the catalog is complete only after this time."""
        self.changed: dict[str, int] = {}
        self.seconds: dict[str, float] = {}
        self.busy: dict[str, str] = {}
        """What could not be read this time and was never read before, with the reason."""
        self.unsaved: str | None = None
        self._text: Text = b""
        self._ledger: Ledger | None = None
        self._line_of: dict[str, int] = {}
        if plan.full or plan.sieve or plan.report or not self._load(saved, plan):
            from sessctl.index.refresh import Refresh

            refresh = Refresh(self.survey, plan)
            refresh.run()
            self._text, self._ledger = refresh.text, refresh.ledger
            self.unsaved, self.busy = refresh.unsaved, refresh.busy
            self.horizon, self.changed, self.seconds = refresh.horizon, refresh.changed, refresh.seconds

    def _load(self, saved: Saved, plan: Plan) -> bool:
        if saved.fingerprint == self.survey.fingerprint:
            self._text, self._ledger = saved.text, saved.ledger if plan.ledger else None
            return bool(self._ledger) or not plan.ledger
        from sessctl.index.growth import take_in_growth

        grown = take_in_growth(self.survey, saved, plan)
        if grown:
            self._text, self._ledger = grown
        return grown is not None

    @property
    def ledger(self) -> Ledger:
        assert self._ledger is not None, "the plan asked for no ledger"
        return self._ledger

    @cached_property
    def body(self) -> bytes:
        """All lines as one text."""
        return self._text[self._text.find(b"\n", 0) + 1 :]

    @cached_property
    def lines(self) -> Slices | SplitOnDemand:
        """A JSON object for each session, newest first."""
        return self._ledger.lines_in(self._text) if self._ledger else SplitOnDemand(self._text)

    def sessions(self, lines: Iterable[int] | None = None) -> Iterable[Session]:
        from msgspec.json import decode as parse

        for line, text in enumerate(self.lines) if lines is None else ((n, self.lines[n]) for n in lines):
            session: Session = parse(text)
            self._line_of[session["short"]] = line
            yield session

    def session_at(self, line: int) -> Session:
        return next(iter(self.sessions([line])))

    def having(self, key: str, value: str) -> list[Session]:
        """The sessions whose text field `key` is `value`."""
        field = as_field(key, value)
        if isinstance(self.lines, SplitOnDemand):
            return list(self.sessions(line for line, text in enumerate(self.lines) if field in text))
        return list(self.sessions(self.lines.holding(field)))

    def reading_at(self, line: int) -> Reading:
        from sessctl.index.ledger import decode_reading

        return decode_reading(self.ledger.readings[line])

    def reading(self, session: Session) -> Reading:
        return self.reading_at(self._line_of[session["short"]])

    def edited_files(self, session: Session) -> list[str]:
        reading = self.reading(session)
        if reading.is_skimmed:
            reading = self._unskimmed.get((reading.provider, reading.id), reading)
        return reading.detail.files

    @cached_property
    def _unskimmed(self) -> dict[tuple[str, str], Reading]:
        whole = Catalog(self.settings, Plan(edits=True, report=True, save=self._save))
        return {(r.provider, r.id): r for r in map(whole.reading_at, range(len(whole.lines)))}

    def transcript(self, session: Session) -> Transcript:
        from sessctl.index.transcript import Transcript

        return Transcript(session, self.reading(session), self.survey.stores[session["provider"]])
