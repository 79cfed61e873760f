"""A session's tokens. Newer versions record each request, and older ones only totals when they shut down."""

from sessctl.providers.model import Facts
from sessctl.providers.shared.lookups import at, count_at, object_at, text_at
from sessctl.providers.shared.tokens import cache_apart, counts_in
from sessctl.stores.jsonl import Json

_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Usage:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.totals: dict[str, list[int]] = {}
        """By model, as of the last shutdown: the four kinds of tokens, and the number of requests."""
        self.run: dict[str, list[int]] = {}
        """By model, since then: the output tokens that replies record, and the number of replies."""
        self.has_requests = False
        """Whether this run records each request."""

    def reply(self, data: Json) -> None:
        run = self.run.setdefault(self.facts.model or "", [0, 0])
        run[:] = run[0] + count_at(data, "outputTokens"), run[1] + 1

    def request(self, data: Json, time: str | None) -> None:
        self.has_requests = True
        self.facts.model = text_at(data, "usage", "model") or self.facts.model
        self._charge(time, self.facts.model, *counts_in(at(data, "usage"), _TOKENS))

    def shutdown(self, data: Json, time: str | None) -> None:
        """Some versions go on counting after a resume, and some begin again."""
        totals = {
            model: [*counts_in(at(metrics, "usage"), _TOKENS), count_at(metrics, "requests", "count")]
            for model, metrics in object_at(data, "modelMetrics").items()
        }
        if not totals:
            return
        earlier = {} if self._began_again(totals) else self.totals
        for model, counts in totals.items() if not self.has_requests else ():
            before = earlier.get(model, [0] * 4)
            self._charge(time, model, *(now - was for now, was in zip(counts[:4], before, strict=False)))
        self.totals, self.run = totals, {}

    def end_run(self, time: str | None) -> None:
        """A run that never shut down has left only the output tokens of its replies."""
        for model, (output, _) in self.run.items() if not self.has_requests else ():
            self._charge(time, model or None, 0, output, 0, 0)
        self.run, self.has_requests = {}, False

    def forget(self) -> None:
        """A fork begins: what came before was its parent's."""
        self.totals, self.run = {}, {}

    def _began_again(self, totals: dict[str, list[int]]) -> bool:
        """They did if one has shrunk, or if they fit the replies of this run better without the earlier ones."""
        if any(
            now < was for m, counts in self.totals.items() for now, was in zip(totals.get(m, [0]), counts, strict=False)
        ):
            return True
        for in_totals, in_run in (1, 0), (4, 1):  # by output tokens, else by requests
            now, was = (sum(counts[in_totals] for counts in kept.values()) for kept in (totals, self.totals))
            if now and (run := sum(counts[in_run] for counts in self.run.values())):
                return abs(now - run) < abs(now - was - run)
        return False

    def _charge(self, time: str | None, model: str | None, input: int, output: int, read: int, written: int) -> None:
        chosen, self.facts.model = self.facts.model, model
        if input or output or read or written:
            context = input if self.has_requests else 0  # otherwise these are the totals of a run
            self.facts.charge(time, *cache_apart(input, output, read, written), context=context)
        self.facts.model = chosen or model
