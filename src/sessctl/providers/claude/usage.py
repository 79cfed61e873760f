"""Counting the tokens of Claude's replies, with what decides their price."""

from sessctl.providers.claude.records import Iteration, Usage
from sessctl.providers.model import Facts
from sessctl.providers.shared.records import latest

_NO_USAGE = Usage()


class Replies:
    """Each record of a reply repeats its usage, and the last is right: it takes the place of the one before."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.charged: dict[str, Usage] = {}
        self._began: str | None = None
        """The time of the latest reply's first record."""

    def charge(self, reply: str | None, usage: Usage, time: str | None) -> None:
        before = self.charged.get(reply or "")
        if before is None:
            if usage == _NO_USAGE:
                return
            self._began = time
        elif usage in (before, _NO_USAGE):
            return
        else:
            self._count(before, -1)
        self._count(usage, 1)
        if reply:
            self.charged[reply] = usage
            if len(self.charged) > 4000:
                self.charged = latest(self.charged, 2000)

    def _count(self, usage: Usage, sign: int) -> None:
        """A `sign` of -1 takes back what was counted before."""
        facts, steps = self._facts, usage.iterations
        facts.tier = "fast" if usage.speed == "fast" else ""
        if not steps or len(steps) == 1:
            return _charge(facts, self._began, usage, sign)
        # The totals add up the steps of type `message`. The others, such as an advisor's, go to their own models.
        _charge(facts, self._began, usage, sign, max(map(_own_context, steps)))
        model = facts.model
        for step in steps:
            if step.type != "message":
                facts.model = step.model or model
                _charge(facts, self._began, step, sign)
        facts.model = model
        return None


def _own_context(step: Iteration) -> int:
    counts = step.input_tokens, step.cache_read_input_tokens, step.cache_creation_input_tokens
    return sum(filter(None, counts)) if step.type == "message" else 0


def _charge(facts: Facts, time: str | None, usage: Usage, sign: int, context: int | None = None) -> None:
    fresh, output = usage.input_tokens or 0, usage.output_tokens or 0
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    for_an_hour = min(usage.cache_creation.ephemeral_1h_input_tokens or 0, written) if usage.cache_creation else 0
    if sign < 0:
        fresh, output, read, written, for_an_hour = -fresh, -output, -read, -written, -for_an_hour
    facts.charge(time, fresh, output, read, written, for_an_hour, context=context)
