"""A tool call's result as messages: the output, and whatever the person typed into it."""

import re
from collections.abc import Iterable, Iterator

from sessctl.providers.model import Message
from sessctl.providers.phrases import answers_in, is_refusal, reason_in
from sessctl.providers.shared.calls import text_of, tool_kind, unpacked
from sessctl.providers.shared.edits import prefer
from sessctl.providers.shared.lookups import at

_QUESTION_TOOLS = frozenset(
    {"askuserquestion", "askuser", "askquestion", "askquestions", "question", "requestuserinput", "clarify"}
)
_PLAN_TOOLS = ("exitplanmode", "exitspecmode")
_POLL_KEYS = ("session_id", "task_id", "bash_id", "shell_id", "shellId", "sessionId")


def tool_result(
    text: str,
    call: str | None,
    time: str | None,
    turn: int = 0,
    *,
    failed: bool = False,
    refused: bool = False,
    is_answer: bool = False,
    typed: str | None = None,
) -> list[Message]:
    """The output, and after it the person's answer or their reason for refusing, if there is one.

    Its wording counts only if it is an error, or `is_answer` says that the call waited for the person: any other
    output may quote such words from a file. `typed` is for a format that keeps the person's words apart.
    """
    refused = refused or ((failed or is_answer) and is_refusal(text))
    output = Message("output", text, time, turn, call, failed and not refused, refused=refused)
    if typed is None:
        typed = reason_in(text) if refused else _answer(text) if is_answer and not failed else None
    return [output, Message("user", typed, time, turn, call)] if typed and typed.strip() else [output]


def is_question(tool: object) -> bool:
    """Whether a tool of this name asks the person something."""
    return isinstance(tool, str) and tool_kind(tool).removeprefix("vscode") in _QUESTION_TOOLS


def awaits_answer(tool: object) -> bool:
    """Whether its result is what the person said: to a question, or to a plan that is put to them."""
    return is_question(tool) or (isinstance(tool, str) and tool_kind(tool) in _PLAN_TOOLS)


class Answers:
    """Finds the person's answers in a format whose results do not name their tool."""

    def __init__(self) -> None:
        self._awaited: set[str | None] = set()

    def added_to(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            if message.role == "tool" and awaits_answer(message.name):
                self._awaited.add(message.call)
            if message.role == "output" and message.call in self._awaited and not (message.failed or message.refused):
                self._awaited.remove(message.call)
                yield from tool_result(message.text, message.call, message.time, message.turn, is_answer=True)
            else:
                yield message


def answers_of(fields: object) -> str:
    """The values of `{"answers": {question: answer}}`, each of which may be a list or such an object again."""
    if not isinstance(fields, dict):
        return text_of(fields)
    answers = fields.get("answers") or fields.get("user_response") or [fields.get("selected"), fields.get("freeText")]
    values = (
        list(answers.values()) if isinstance(answers, dict) else answers if isinstance(answers, list) else [answers]
    )
    texts = [
        answers_of(value.get("answer") or value) if isinstance(value, dict) else text_of(value) for value in values
    ]
    return "\n".join(text.removeprefix("user_note: ") for text in texts if text)


def _answer(result: str) -> str | None:
    fields = unpacked(result)
    return answers_of(fields) if isinstance(fields, dict) else answers_in(result)


def apply_outcome(call: Message, output: Message) -> None:
    """Tell a call what only its output knows."""
    if output.images:
        call.images, output.images = output.images, ()
    if output.failed or output.refused:
        call.failed, call.refused = call.failed or output.failed, call.refused or output.refused
        call.files, call.edits = (), ()
    elif output.edits and (call.files or output.files):
        call.files = call.files or output.files
        prefer(call, output.edits)


class RunningCommands:
    """Follows commands that go on in the background, so that a call which polls one can name it."""

    def __init__(self, announcement: str) -> None:
        """`announcement` is a regular expression for how an output gives the command's id."""
        self._announcement = re.compile(announcement)
        self._unanswered: dict[str | None, str] = {}
        self._by_id: dict[str, str] = {}

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self._announcement.pattern,)  # a checkpoint may hold no commands

    def see_call(self, call: Message) -> None:
        if call.command:
            self._unanswered[call.call] = call.command
        elif self._by_id:
            ids = (str(at(call.input, key)) for key in _POLL_KEYS)
            if command := next(filter(None, map(self._by_id.get, ids)), None):
                call.text = f"{command}\n{call.text}"

    def see_output(self, call: str | None, text: str) -> None:
        command = self._unanswered.pop(call, None)
        if command and (started := self._announcement.search(text[:300]) or self._announcement.search(text[-300:])):
            self._by_id[started[1]] = command
