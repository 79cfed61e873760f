"""The agent's to-do list, with its items as quotations."""

from dataclasses import dataclass
from functools import lru_cache

from sessctl.handoff.quotes import Quote, Quoter
from sessctl.providers.model import Message
from sessctl.providers.shared import plans


@dataclass
class Todo:
    wording: Quote
    is_active: bool


class TodoList:
    def __init__(self, quoter: Quoter) -> None:
        self._quote = lru_cache(maxsize=256)(quoter.quote)  # each new quotation would count its secrets again
        self._list = plans.TodoList()
        self.as_text: Quote | None = None
        """The latest list, where only the call's text is known, as in an archive without inputs."""

    @property
    def changed_at(self) -> int:
        return self._list.changed_at

    @property
    def done(self) -> list[Quote]:
        return [todo.wording for todo in self._in_state("done")]

    @property
    def open(self) -> list[Todo]:
        return self._in_state("active", "pending")

    def see_call(self, call: Message) -> None:
        self._list.see_call(call)
        if self.changed_at == call.n and plans.writes_todo_list(call):
            self.as_text = self._quote(call.n, call.text) if call.input is None and call.text else None

    def see_output(self, output: Message) -> None:
        self._list.see_output(output)

    def _in_state(self, *states: str) -> list[Todo]:
        todos = (todo for todo in self._list.items.values() if todo.state in states)
        return [Todo(self._quote(todo.n, todo.wording), todo.state == "active") for todo in todos]
