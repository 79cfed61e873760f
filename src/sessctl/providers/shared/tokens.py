"""Token counts as agents store them, in the form that `Facts.charge` takes."""

from collections.abc import Iterable

from sessctl.providers.shared.lookups import count_at


def counts_in(usage: object, keys: Iterable[str]) -> list[int]:
    return [count_at(usage, key) for key in keys]


def cache_apart(input: int, output: int, read: int = 0, written: int = 0) -> tuple[int, int, int, int]:
    """For an agent whose count of input includes what was read from the cache and written to it."""
    return max(input - read - written, 0), output, read, written
