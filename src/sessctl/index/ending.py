"""Where a conversation stands after its last message. A skim and a full reading come to the same result."""

from collections.abc import Callable

from msgspec import Struct

from sessctl.providers.model import Facts, Message
from sessctl.providers.phrases import tells_of_an_interruption, wants_no_reply
from sessctl.providers.shared.plans import TodoList, keeps_todo_list
from sessctl.providers.shared.results import is_question

_CLOSING_TOOLS = ("StructuredOutput", "attempt_completion", "task_complete")
"""These deliver the result, so no reply follows them."""
_TURNS_A_LIST_LASTS = 2  # agents abandon their lists without clearing them


class _Turn(Struct, gc=False):
    number: int
    last: str
    """What was said last: a `prompt`, a `reply`, a word to `quit`, or the client's notice of a `stop`."""
    call: str = ""
    """The name of the latest tool that was called since."""
    has_open_todos: bool | None = None
    """None if the turn left the list alone."""


class Ending:
    """Follows the messages turn by turn, since it is known only at the end which turns were rewound."""

    def __init__(self) -> None:
        self.todos = TodoList()
        self._turns = [_Turn(0, "reply")]

    def see(self, message: Message) -> None:
        role, turn = message.role, self._turns[-1]
        if role == "assistant":
            turn.last, turn.call = "reply", ""
        elif role == "tool":
            turn.call = message.name or "tool"
            if keeps_todo_list(message.name):
                self._follow_list(self.todos.see_call, message)
        elif role == "output":
            if self.todos.unnumbered:
                self._follow_list(self.todos.see_output, message)
        elif role == "user":
            if message.call is None:
                self._turns.append(_Turn(message.turn, "quit" if wants_no_reply(message) else "prompt"))
            else:
                turn.last, turn.call = "prompt", ""
        elif role == "system" and turn.last != "quit" and tells_of_an_interruption(message):
            turn.last, turn.call = "stop", ""

    def _follow_list(self, see: Callable[[Message], object], message: Message) -> None:
        changed_at = self.todos.changed_at
        see(message)
        if self.todos.changed_at != changed_at:
            self._turns[-1].has_open_todos = self.todos.has_open_items()

    @property
    def prompts(self) -> int:
        return len(self._turns) - 1

    def result(self, facts: Facts) -> tuple[bool, str]:
        """Whether the session is unfinished, and its status if an agent has it open."""
        kept = [turn for turn in self._turns if turn.number not in facts.rewound] or self._turns
        if not (facts.last_call or kept[-1].call):
            kept = [turn for turn in kept if turn.last != "quit"] or kept
        turn, call = kept[-1], facts.last_call
        if call is None:
            call = turn.call
        elif turn is not self._turns[-1]:
            call = ""
        is_under_way = turn.last != "stop" and (call not in _CLOSING_TOOLS if call else turn.last == "prompt")
        lists = [turn.has_open_todos for turn in kept[-_TURNS_A_LIST_LASTS:] if turn.has_open_todos is not None]
        status = ("answer" if is_question(call) else "working") if is_under_way else "idle"
        return is_under_way or turn.last == "stop" or any(lists[-1:]), facts.status or status
