"""Tool calls as what they are: edits as diffs, and plans, to-do lists and questions as text. Every format uses this."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sessctl.base.path_names import shortened, with_tilde
from sessctl.base.text import one_line, squeeze
from sessctl.providers.model import Edit, Message
from sessctl.providers.shared.calls import attempted_edits
from sessctl.providers.shared.edits import NO_FILE
from sessctl.providers.shared.lookups import text_at
from sessctl.providers.shared.plans import Question, Todo, TodoList, plan_in, questions_in, writes_todo_list

TODO_MARKS = {"done": "✓", "active": "›", "pending": "○", "dropped": "×"}
_MOST_SUMMARY_CHARACTERS = 2000


class Card(NamedTuple):
    """A call that speaks to the person. It has either Markdown or to-do items."""

    label: str
    summary: str = ""
    markdown: str = ""
    todos: tuple[Todo, ...] = ()

    def as_markdown(self) -> str:
        return self.markdown or "\n".join(map(_checkbox, self.todos))


def card_of(call: Message) -> Card | None:
    if call.input is None or call.command or call.files:
        return None
    if plan := plan_in(call):
        return Card("Plan", markdown=plan)
    if questions := list(questions_in(call)):
        return Card("Questions" if questions[1:] else "Question", markdown="\n\n".join(map(_question, questions)))
    if todos := tuple(TodoList().see_call(call)):
        done = sum(todo.state == "done" for todo in todos)
        return Card("To-do", f"{done} of {len(todos)} done" if writes_todo_list(call) else "", todos=todos)
    if call.name == "TaskUpdate" and (subject := text_at(call.input, "subject")):
        return Card("To-do", todos=(Todo(subject, text_at(call.input, "status") or "pending"),))
    return None


def with_todos_spelled_out(messages: Iterable[Message]) -> Iterator[Message]:
    """Give their wording to items that a call names only by id. It changes `input`, so it is not for JSON."""
    known = TodoList()
    for message in messages:
        if message.role == "output":
            known.see_output(message)
        elif message.role == "tool" and (todos := known.see_call(message)):
            if writes_todo_list(message):
                items = [{"id": n, "content": todo.wording, "status": todo.status} for n, todo in enumerate(todos, 1)]
                message.input = {"todos": items}
            else:
                message.input = {"subject": todos[0].wording, "status": todos[0].status} | message.input
        yield message


def _question(question: Question) -> str:
    options = [f"- **{squeeze(label)}**{f': {squeeze(about)}' if about else ''}" for label, about in question.options]
    return "\n".join([question.text.strip(), *options])


def _checkbox(todo: Todo) -> str:
    wording = squeeze(todo.wording)
    wording = {"active": f"{wording} (in progress)", "dropped": f"~~{wording}~~"}.get(todo.state, wording)
    return f"- [{'x' if todo.state == 'done' else ' '}] {wording}"


class Change(NamedTuple):
    """An edit, with its paths as they are shown. `NO_FILE` stands for the missing side."""

    old_path: str
    new_path: str
    hunks: str

    @property
    def path(self) -> str:
        return self.old_path if self.new_path == NO_FILE else self.new_path

    @property
    def note(self) -> str:
        if NO_FILE in (self.old_path, self.new_path):
            return "written" if self.old_path == NO_FILE else "deleted"  # it may have replaced a file
        return "" if self.old_path == self.new_path else f"moved from {self.old_path}"

    @property
    def patch(self) -> str:
        return f"--- {self.old_path}\n+++ {self.new_path}\n{self.hunks}"

    @property
    def counts(self) -> tuple[int, int]:
        """The lines added and removed."""
        return self.hunks.count("\n+"), self.hunks.count("\n-")


def edits_of(call: Message, cwd: str | None) -> Iterable[Edit]:
    """What it changed; or, if it failed or was refused, what it tried to."""
    return attempted_edits(call, cwd) if call.failed or call.refused else call.edits


def changes_in(edits: Iterable[Edit], cwd: str | None) -> list[Change]:
    changes = []
    for edit in edits:
        header, found, hunks = edit.patch.partition("\n@@")
        old, _, new = header.removeprefix("--- ").removesuffix("\n").partition("\n+++ ")
        old, new = (one_line(shown_path(path or edit.path, cwd)) for path in (old, new))
        changes.append(Change(old, new, found[1:] + hunks))
    return changes


def call_summary(call: Message, cwd: str | None) -> str:
    """Its command, the files that it changed, or the first line of its input."""
    if call.command:
        return squeeze(call.command[:_MOST_SUMMARY_CHARACTERS])
    start = call.text[:_MOST_SUMMARY_CHARACTERS].strip().removeprefix("*** Begin Patch\n")
    subjects = call.files or [start.partition("\n")[0]]
    return squeeze(", ".join(shown_path(subject, cwd) for subject in subjects))


def outcome_of(message: Message) -> str | None:
    """The word that marks a call, or its output, that came to nothing."""
    return "refused" if message.refused else "failed" if message.failed else None


def shown_path(path: str, cwd: str | None) -> str:
    return with_tilde(shortened(path, cwd))
