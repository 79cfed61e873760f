"""What every export format is given: a session's facts and its turns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from msgspec import structs

from sessctl.base.text import clip, one_line, plural
from sessctl.base.times import to_utc
from sessctl.export.home_folder import HomeFolders
from sessctl.index.session import Session
from sessctl.providers.model import Edit, Message
from sessctl.providers.shared.calls import storable
from sessctl.providers.shared.edits import LazyEdits
from sessctl.views.calls import Change, call_summary, card_of, changes_in, edits_of
from sessctl.views.format import local_time

MOST_PARSED_CHARACTERS = 200_000
"""A longer message is written as plain text, without being parsed as Markdown."""
_SUMMARY_LENGTH = 100


@dataclass(frozen=True)
class Document:
    session: Session
    agent: str
    messages: Iterable[Message]
    has_images: bool = False

    @property
    def title(self) -> str:
        return self.session.title or "Untitled session"

    def without_home(self) -> "Document":
        """With `~` for the home folder."""
        home, session = HomeFolders(self.session), structs.replace(self.session)
        session.cwd = session.cwd and home.in_text(session.cwd)
        session.relocated_from = session.relocated_from and home.in_text(session.relocated_from)
        session.title = session.title and home.in_markdown(session.title)

        def rewritten_edits(edits: Iterable[Edit]) -> Iterator[Edit]:
            return (Edit(home.in_text(edit.path), home.in_text(edit.patch)) for edit in edits)

        def rewritten(message: Message) -> Message:
            if message.role in ("user", "assistant", "thinking"):
                message.text = home.in_markdown(message.text)
            elif message.command:
                message.text = message.command = home.in_command(message.text)
            else:
                message.text = home.in_text(message.text)
            message.files = tuple(map(home.in_text, message.files))
            message.edits = message.edits and LazyEdits(rewritten_edits, (message.edits,))
            if (card := card_of(message)) or message.failed or message.refused:  # these are shown from their input
                message.input = _in_strings(storable(message.input), home.in_markdown if card else home.in_text)
            return message

        return Document(session, self.agent, map(rewritten, self.messages), self.has_images)

    def changes(self, call: Message) -> list[Change]:
        return changes_in(edits_of(call, self.session.recorded_cwd), self.session.recorded_cwd)

    def facts(self) -> list[tuple[str, str]]:
        session = self.session
        facts = {
            "Agent": self.agent,
            "Model": session.model,
            "Directory": session.cwd,
            "Branches": ", ".join(session.branches),
            "Started": local_time(session.created),
            "Last active": local_time(session.updated),
            "Session": session.id,
        }
        return [(label, one_line(value)) for label, value in facts.items() if value]

    def turns(self) -> Iterator[tuple[tuple[str, str] | None, Message]]:
        """Each message with its heading: the speaker and the time if it starts a turn, and otherwise None."""
        previous = None
        for message in self.messages:
            speaker = {"user": "User", "system": "System"}.get(message.role, self.agent)
            if speaker != previous or message.role == "user":
                time = to_utc(message.time)
                yield (speaker, local_time(time) if time else ""), message
            else:
                yield None, message
            previous = speaker


def _in_strings(value: object, rewrite: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {_in_strings(key, rewrite): _in_strings(item, rewrite) for key, item in value.items()}
    if isinstance(value, list):
        return [_in_strings(item, rewrite) for item in value]
    return rewrite(value) if isinstance(value, str) else value


def folded_label(message: Message, cwd: str | None) -> tuple[str, str]:
    """What stands for a message while it is folded: a name, and a line about its content."""
    if message.role == "tool":
        return one_line(message.name or "tool"), clip(call_summary(message, cwd), _SUMMARY_LENGTH)
    return message.role.title(), plural(message.text.strip().count("\n") + 1, "line")
