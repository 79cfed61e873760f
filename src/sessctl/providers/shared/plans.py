"""To-do lists, plans and questions. The calls that hold them are known by their shape, for any agent."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from sessctl.providers.model import Message
from sessctl.providers.shared.calls import first_text, tool_kind, unpacked
from sessctl.providers.shared.lookups import at, objects_at, text_at
from sessctl.providers.shared.results import is_question

_MOST_ITEMS = 200
_LIST_KEYS = ("todos", "plan", "todoList", "items", "tasks", "task_list")
_WORDING_KEYS = ("content", "step", "title", "text", "description")
_LISTED = r"(?:[-*]|\d\.) \[([ xX-]|[a-z_]{4,12})\] (.+)"
_CLOSED = dict.fromkeys(("completed", "done", "x", "X"), "done") | dict.fromkeys(
    ("cancelled", "canceled", "deleted"), "dropped"
)
_PLAN_TOOLS = ("exitplanmode", "exitspecmode", "createplan")


class Todo(Struct, frozen=True):
    wording: str
    status: str
    """The agent's own word for it."""
    n: int = 0
    """The number of the call that worded it."""

    @property
    def state(self) -> str:
        """`done`, `dropped`, `active` or `pending`."""
        return _CLOSED.get(self.status) or ("active" if "progress" in self.status or self.status == "-" else "pending")


class TodoList:
    """Follows the list through the calls that keep it, some of which name an item only by its id."""

    def __init__(self) -> None:
        self.items: dict[str, Todo] = {}
        self.changed_at = 0
        self.unnumbered: dict[str | None, Todo] = {}
        """New items, by the id of the call whose output will give their number."""

    def has_open_items(self) -> bool:
        return any(todo.status not in _CLOSED for todo in reversed(self.items.values()))

    def see_call(self, call: Message) -> list[Todo]:
        """The whole list if the call writes that, or the one item that it adds or changes."""
        if call.failed or call.refused or call.command or call.files:
            return []
        name, input = _name_of(call), call.input
        if _writes_list(name):
            self._rewrite(call)
            return list(self.items.values())
        if name == "taskcreate" and (subject := text_at(input, "subject")):
            self.unnumbered[call.call] = Todo(subject, "pending", call.n)
            return [self.unnumbered[call.call]]
        if name == "taskupdate" and (id := str(at(input, "taskId"))) in self.items:
            self._set_status(id, text_at(input, "status"))
            self.changed_at = call.n
            return [self.items[id]]
        return []

    def see_output(self, output: Message) -> None:
        todo = self.unnumbered.pop(output.call, None)
        if todo and (number := re.search(r"#(\d+)", output.text)):
            self.items[number[1]], self.changed_at = todo, todo.n
            self._drop_oldest()

    def forget_wording(self) -> None:
        """So that the list can be cached. Items without an id go by their wording, so those keys go too."""
        self.items = {
            f"item {number}" if id.strip() == todo.wording else id: Todo("", todo.status, todo.n)
            for number, (id, todo) in enumerate(self.items.items())
        }
        self.unnumbered = {call: Todo("", todo.status, todo.n) for call, todo in self.unnumbered.items()}

    def _rewrite(self, call: Message) -> None:
        n, input = call.n, call.input
        self.changed_at = n
        if at(input, "merge") is not True:
            self.items = {}
        items = unpacked(next(filter(None, (at(input, key) for key in _LIST_KEYS)), input))
        if isinstance(items, str):
            for status, wording in re.findall(_LISTED, items)[:_MOST_ITEMS]:
                self.items[wording] = Todo(wording.strip(), status, n)
        for item in items[:_MOST_ITEMS] if isinstance(items, list) else ():
            if status := text_at(item, "status"):
                wording = first_text(item, *_WORDING_KEYS)
                id = str(item.get("id") or wording)
                if wording:
                    self.items[id] = Todo(wording, status, n)
                elif id in self.items:
                    self._set_status(id, status)
        self._drop_oldest()

    def _set_status(self, id: str, status: str | None) -> None:
        todo = self.items[id]
        self.items[id] = Todo(todo.wording, status or todo.status, todo.n)

    def _drop_oldest(self) -> None:
        for id in list(self.items)[:-_MOST_ITEMS]:
            del self.items[id]


@lru_cache(256)
def keeps_todo_list(tool: str | None) -> bool:
    """Whether `TodoList` has to see the calls of this tool, and their results."""
    name = tool_kind(tool or "")
    return _writes_list(name) or name in ("taskcreate", "taskupdate")


def writes_todo_list(call: Message) -> bool:
    return _writes_list(_name_of(call))


def _writes_list(name: str) -> bool:
    return ("todo" in name or "updateplan" in name) and "read" not in name


def proposes_plan(call: Message) -> bool:
    return _name_of(call) in _PLAN_TOOLS


def plan_in(call: Message) -> str | None:
    """The Markdown of a plan that the call puts up for approval."""
    is_plan = proposes_plan(call) and isinstance(call.input, dict)
    return first_text(call.input, "plan", "summary") if is_plan else None


class Question(Struct):
    text: str
    options: list[tuple[str, str]]
    """A label and a description, which may be empty."""


def questions_in(call: Message) -> Iterator[Question]:
    if not (is_question(call.name) or _name_of(call) == "askfollowupquestion") or not isinstance(call.input, dict):
        return
    for asked in objects_at(unpacked(call.input.get("questions"))) or [call.input]:
        if text := first_text(asked, "question", "prompt", "message", "questionnaire"):
            offered = unpacked(asked.get("options") or asked.get("choices") or asked.get("follow_up"))
            options = map(_option, offered if isinstance(offered, list) else ())
            yield Question(text, [option for option in options if option[0]])


def _option(option: object) -> tuple[str, str]:
    if isinstance(option, dict):
        return first_text(option, "label", "text", "title") or "", text_at(option, "description") or ""
    return option if isinstance(option, str) else "", ""


def _name_of(call: Message) -> str:
    return tool_kind(call.name or "")
