"""Fitting a session into a number of bytes. Prompts and replies come first, and calls get the room that they leave."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple, TypeVar

from sessctl.transfer.parts import LONGEST_STEP, SHORTEST_STEP, Part, Parts, clipped, size_of

BYTES_PER_TOKEN = 4
"""Codex's own estimate. Bytes, unlike characters, also suit Chinese."""
SEPARATOR = "\n\n"
_TURN_BYTES = 64  # for a stand-in reply, and what a writer or an API puts around a turn
T = TypeVar("T")


class Fitted(NamedTuple):
    turns: list[tuple[str, str]]
    """Prompts, with their replies and calls. Either may be empty."""
    turns_left_out: int
    steps_left_out: bool
    steps_clipped: int
    is_last_turn_clipped: bool


def all_turns_fit(parts: Parts, budget: int) -> bool:
    """Whether every prompt and reply fits, with no room kept for calls."""
    return len(_latest_turns(parts, budget)) == parts.turn_count


def fit(parts: Parts, budget: int) -> Fitted:
    """Once turns have to give way, the latest calls keep a fifth of the room, since the work goes on from them."""
    turns_room = budget * 4 // 5 if parts.steps and not all_turns_fit(parts, budget) else budget
    turns = _latest_turns(parts, turns_room) or _latest_turns(parts, budget)
    if not turns:
        prompt, *replies = (part.text for part in parts.turns[-1])
        reply, room = SEPARATOR.join(replies), budget - _TURN_BYTES
        prompt = clipped(prompt, max(room // 2, room - size_of(reply)))
        turn = prompt, clipped(reply, room - size_of(prompt))
        return Fitted([turn], parts.turn_count - 1, bool(parts.steps), 0, True)
    steps = [step for step in parts.steps if step.n > turns[0][0].n]
    kept, sizes = _fit_steps(steps, budget - sum(map(_turn_size, turns)))
    texts = [(part.n, part.text) for _, *replies in turns for part in replies]
    texts += [(step.n, step.fenced(sizes[step.kind])) for step in kept]
    answers: list[list[str]] = [[] for _ in turns]
    starts = [turn[0].n for turn in turns]
    for n, text in sorted(texts):
        answers[bisect_left(starts, n) - 1].append(text)
    return Fitted(
        [(turn[0].text, SEPARATOR.join(answer)) for turn, answer in zip(turns, answers, strict=True)],
        turns_left_out=parts.turn_count - len(turns),
        steps_left_out=len(kept) < parts.step_count,
        steps_clipped=sum(step.is_clipped(sizes[step.kind]) for step in kept),
        is_last_turn_clipped=False,
    )


def _turn_size(turn: list[Part]) -> int:
    return _TURN_BYTES + sum(size_of(part.text) + len(SEPARATOR) for part in turn)


def _latest_turns(parts: Parts, budget: int) -> list[list[Part]]:
    turns = list(parts.turns)
    return turns[len(turns) - _how_many(turns[::-1], _turn_size, budget) :]


def _how_many(items: Sequence[T], size: Callable[[T], int], room: int) -> int:
    """How many of the first items fit into the room."""
    return sum(1 for _ in takewhile(lambda total: total <= room, accumulate(map(size, items))))


def _fit_steps(steps: list[Part], room: int) -> tuple[list[Part], dict[str, int]]:
    """The steps that go over, and the size to which each kind is clipped.

    The longest outputs shrink first, then the longest calls, and then the oldest of both go.
    """

    def count_at(sizes: dict[str, int]) -> int:
        return _how_many(steps[::-1], lambda step: size_of(step.fenced(sizes[step.kind])) + len(SEPARATOR), room)

    shrinking = range(LONGEST_STEP, SHORTEST_STEP - 1, -20)
    choices = [{"output": size, "call": LONGEST_STEP} for size in shrinking]
    choices += [{"output": SHORTEST_STEP, "call": size} for size in shrinking]
    sizes = choices[bisect_left(choices, True, hi=len(choices) - 1, key=lambda sizes: count_at(sizes) == len(steps))]
    return steps[len(steps) - count_at(sizes) :], sizes
