"""What a session asked, did and left open, gathered in one pass. It holds facts and quotations, and no wording."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal

from sessctl.base.path_names import lies_in, shortened
from sessctl.handoff import language, shell
from sessctl.handoff.calls import Call, Calls, plan_in, questions_in
from sessctl.handoff.commands import Commands, Failure
from sessctl.handoff.constraints import Constraints
from sessctl.handoff.doubts import Doubts
from sessctl.handoff.outcomes import end_of, error_in
from sessctl.handoff.quotes import Quote, Quoter
from sessctl.handoff.repository import Repository
from sessctl.handoff.todos import TodoList
from sessctl.index.index import Index
from sessctl.index.session import Session
from sessctl.index.transcript import Transcript, UnreadableError
from sessctl.providers.model import Message
from sessctl.providers.phrases import compaction_summary, has_no_outcome, tells_of_a_stop, wants_no_reply
from sessctl.providers.shared.results import is_question

_EARLY_EXCHANGES = 20
_LATE_EXCHANGES = 200
_RECENT_EXCHANGES = 3
_MOST_FILES = 5000
_MOST_UNCONFIRMED = 200
_PROGRESS_NOTES = 6
_SHORT_REPLY = 200
_NO_WORK = re.compile(rf"^{shell.TEMPORARY_FOLDER}/|/AppData/Local/Temp/|/\.claude/projects/")
"""Temporary files and the agent's memory."""
_SETTINGS_FOLDER = r"/\.\w+/(?!worktrees/)"
_ONLY_READS = re.compile(r"(?m)^subagent_type: (?:Explore|Plan)$")
_CLIENT_COMMANDS = {"/help", "/status", "/cost", "/usage", "/context", "/model", "/compact", "/clear", "/exit"}

Ending = Literal["answered", "unanswered", "unfinished", "interrupted", "waiting"]
"""`waiting` is for the person's answer to a question tool or to a plan."""


class Effect(IntEnum):
    LOOKED = 0
    RAN = 1
    CHANGED = 2


@dataclass
class Exchange:
    """Something that the person typed, and what came of it."""

    request: Quote
    is_side_remark: bool
    """It is a question, a yes or thanks, and so sets no new task by itself."""
    changes_course: bool
    question: Quote | None = None
    """The agent's words that it answers, if it cannot be understood without them. The text may be empty."""
    refused: Quote | None = None
    """The call that the person refused with these words."""
    continues: bool = False
    """It belongs to the task of the exchange before it, which was still under way."""
    reports: list[Quote] = field(default_factory=list)
    """The agent's closing reply and, if that is only a short afterword, the one before it."""
    was_taken_up: bool = False
    is_closed: bool = False
    effect: Effect = Effect.LOOKED


class Digest:
    def __init__(self, transcript: Transcript, quoter: Quoter) -> None:
        self.session, self.quoter = transcript.session, quoter
        self._linked_pull_requests = transcript.detail.pull_requests
        self._plan_folder = transcript.agent.plan_folder
        self.request_count = 0
        self.constraints, self.todos = Constraints(quoter), TodoList(quoter)
        self.commands = Commands(self.session, quoter)
        self.repository, self.doubts = Repository(self.session, quoter), Doubts(self.session.recorded_cwd)
        self.last_change: Quote | None = None
        """The files of the last edit, or the last command that moved, deleted or wrote some."""
        self.files: dict[str, int] = {}
        """The number of the call that last changed each, or 0 if only a subagent did."""
        self.delegated_at = 0
        """The number of the last call that started a subagent which can write."""
        self.last_reply: Quote | None = None
        self.progress: deque[Quote] = deque(maxlen=_PROGRESS_NOTES)
        """What the agent has said since it last closed a task."""
        self.last_call: Call | None = None
        """Set if no reply came after it."""
        self.plan: tuple[Quote, Call] | None = None
        """The last plan that was put to the person, with the call that did so."""
        self.summary: Quote | None = None
        """The latest compaction summary."""
        self.stop: Quote | None = None
        """An interruption or an error of the client, with nothing from the agent after it."""
        self._early: list[Exchange] = []
        self._late: deque[Exchange] = deque(maxlen=_LATE_EXCHANGES)
        self._current: Exchange | None = None
        self._reply: Message | None = None
        self._calls = Calls()
        self._unconfirmed_edits: list[Call] = []
        self._has_outputs = False
        self._last_edited: str | None = None
        """It tells in which checkout the agent works."""

    @property
    def exchanges(self) -> list[Exchange]:
        return [*self._early, *self._late]

    @property
    def last_task(self) -> list[Exchange]:
        """The last exchange, after those that it continues."""
        exchanges = self.exchanges
        start = max((index for index, exchange in enumerate(exchanges) if not exchange.continues), default=0)
        return exchanges[start:]

    @property
    def task_start(self) -> int:
        return self.last_task[0].request.n if self._current else 0

    @property
    def reports(self) -> list[Quote]:
        return [report for exchange in self.exchanges for report in exchange.reports]

    @property
    def pull_requests(self) -> list[int]:
        return list(dict.fromkeys([*self._linked_pull_requests, *self.repository.pull_requests]))

    @property
    def changed_at(self) -> int:
        return self.last_change.n if self.last_change else 0

    @property
    def worked_at(self) -> int:
        """The number of the last call that may have changed or mended something."""
        return max(self.changed_at, self.commands.ran_at, self.delegated_at)

    @property
    def is_last_edit_unstaged(self) -> bool:
        """A commit followed it, but neither a `git add` nor a sign that nothing was left over."""
        git, is_own_edit = self.repository, self.changed_at in self.files.values()
        return is_own_edit and max(git.staged_at, git.clean_at, self.delegated_at) < self.changed_at < git.committed_at

    @property
    def current_reports(self) -> list[Quote]:
        """The latest closing replies, back to the last thing that may have overtaken those before it."""
        reports, recent = self.reports[-_RECENT_EXCHANGES:], self.exchanges[-_RECENT_EXCHANGES:]
        start = max(
            self.changed_at,
            self.doubts.missed_at,
            *(move.n for move in self.repository.moves),
            *(exchange.request.n for exchange in recent if language.disputes(exchange.request.text)),
            *(report.n for report in reports if language.retracts(report.text)),
        )
        # What was only said before the agent last acted, such as "I have not committed", is left out too.
        acted_at = max((exchange.request.n for exchange in recent if exchange.effect), default=0)
        kept = (e for e in self.exchanges if e.effect or e.request.n > acted_at)
        return [report for exchange in kept for report in exchange.reports if report in reports and report.n >= start]

    @property
    def is_in_repository(self) -> bool:
        return bool(self.session.branches or self.repository.branch)

    @property
    def ending(self) -> Ending:
        last, call = self._current, self.last_call
        if last and not last.was_taken_up:
            return "unanswered"
        if last.is_closed if last else not (call or self.stop):
            return "answered"
        if call and call.outcome == "unknown" and (is_question(call.message.name) or plan_in(call.message)):
            return "waiting"
        return "interrupted" if self.stop or (call and call.outcome == "refused") else "unfinished"

    @property
    def open_question(self) -> Quote | None:
        """What the agent asked or offered at the very end."""
        if self.last_call and self.last_call.outcome != "worked" and self.ending != "unanswered":
            call = self.last_call.message
            return self.quoter.quote(call.n, questions_in(call, choices=True)) if is_question(call.name) else None
        if self.ending == "answered" and self.last_reply and (text := language.closing_question(self.last_reply.text)):
            return Quote(self.last_reply.n, text.strip)
        return None

    @property
    def dead_ends(self) -> list[Failure]:
        """An agent that committed after a failure and reports none has likely solved it, in a way that is not seen."""
        return [f for f in self._failures if self._is_unsolved or self.repository.committed_at <= f.command.n]

    @property
    def _is_unsolved(self) -> bool:
        return self.ending != "answered" or bool(self.last_reply and language.tells_of_failure(self.last_reply.text))

    @property
    def _failures(self) -> list[Failure]:
        """Failures that stand, less those that an edit or another command has probably put behind the agent."""
        start, last_edit = self.task_start, self.changed_at
        recent_start = min((exchange.request.n for exchange in self.exchanges[-_RECENT_EXCHANGES:]), default=0)

        def stands(failure: Failure) -> bool:
            n = failure.command.n
            if n > start:
                return self._is_unsolved or not (failure.similar and last_edit > n)
            if last_edit < n:
                return failure.is_check or not failure.similar
            words = f"{failure.command.text} {failure.error.text}"
            names_an_edit = any(at > n and os.path.basename(path) in words for path, at in self.files.items())
            return n > recent_start and not (failure.is_check or failure.similar or names_an_edit)

        return list(filter(stands, self.commands.failures))

    @property
    def failing_checks(self) -> list[Failure]:
        return [failure for failure in self._failures if failure.is_check and not failure.similar]

    def request_before(self, n: int) -> int:
        return max((e.request.n for e in self.exchanges if e.request.n < n and not e.continues), default=0)

    def is_project_file(self, path: str) -> bool:
        return not (self._plan_folder and self._plan_folder in path)

    def is_overtaken(self, n: int) -> bool:
        """Whether a later request may have finished or replaced what message `n` said was still to do."""
        return any(
            exchange.changes_course or (exchange.is_closed and (exchange.effect or not exchange.is_side_remark))
            for exchange in self.exchanges
            if exchange.request.n > n
        )

    def undone_at(self, path: str) -> int | None:
        """The number of the command that deleted or restored a file after its last edit."""
        name, edited = shortened(path, self.session.recorded_cwd), self.files[path]
        return next((n for n, gone in self.commands.undone if n > edited > 0 and _names(gone, name, path)), None)

    def read(self, messages: Iterable[Message]) -> None:
        for message in _conversation(messages):
            if message.role == "user":
                self._see_request(message)
            elif message.role == "assistant":
                self._see_reply(message)
            elif message.role == "tool":
                self._see_call(message)
            elif message.role == "output":
                self._see_output(message)
            elif message.role == "system":
                self._see_notice(message)
        if not self._has_outputs:
            self._confirm_edits()
        self._close_exchange()

    def _see_request(self, message: Message) -> None:
        self._confirm_edits()
        self._close_exchange()
        text, before, quote = message.text.strip(), self._current, self.quoter.quote
        self.constraints.see_request(message.n, text)
        is_side_remark = language.is_assent(text) or language.is_question(text)
        changes_course = language.changes_course(text, is_about_a_call=bool(message.call))
        exchange = Exchange(quote(message.n, text), is_side_remark, changes_course)
        reply = None if self.last_call else self._reply
        call = self._calls.ended.get(message.call) if message.call else None
        if call and is_question(call.message.name):
            exchange.question = quote(call.message.n, questions_in(call.message, choices=False))
        elif call and call.outcome == "refused":
            exchange.refused = self.quoter.call(call.message, self.session.recorded_cwd)
        elif reply and (not before or reply.n > before.request.n) and language.is_short_answer(text):
            exchange.question = quote(reply.n, reply.text, partial(language.what_is_answered, text))
        if before and not before.is_closed and not exchange.changes_course:
            exchange.continues = bool(message.call) or not self.stop or language.is_assent(text)
        if not exchange.continues:
            self.progress.clear()
        (self._early if len(self._early) < _EARLY_EXCHANGES else self._late).append(exchange)
        self._current, self.stop = exchange, None
        self.request_count += 1

    def _see_reply(self, reply: Message) -> None:
        if not reply.text.strip():
            return
        self._confirm_edits()
        self._see_activity()
        self._reply, self.last_call = reply, None
        self.last_reply = self.quoter.quote(reply.n, reply.text, language.tidy_reply)
        self.progress.append(self.last_reply)

    def _see_call(self, message: Message) -> None:
        call = Call(message)
        self.todos.see_call(message)
        self.repository.see_call(message)
        # Ticking off the last item after the closing reply does not reopen the task.
        if self.todos.changed_at != message.n or self.todos.open or not (self._current and self._current.was_taken_up):
            self._see_activity()
            self.last_call = call
        if re.search("(?i)agent|^(?:new_?)?task$|workflow", message.name or "") and not _ONLY_READS.search(
            message.text
        ):
            self.delegated_at = message.n
        if plan := plan_in(message):
            self.plan = self.quoter.quote(message.n, plan), call
        if message.files:
            self._unconfirmed_edits.append(call)
            if len(self._unconfirmed_edits) > _MOST_UNCONFIRMED:
                self._confirm_edits()
        self._calls.start(call)

    def _see_activity(self) -> None:
        self.stop = None
        if self._current:
            self._current.was_taken_up, self._current.is_closed = True, False

    def _see_output(self, output: Message) -> None:
        self._has_outputs = True
        self.todos.see_output(output)
        calls = self._calls.end(output)
        if not calls and (earlier := self._calls.continued_by(output)):
            calls = [earlier]
        for call in calls:
            if call.outcome == "failed" and call is self.last_call:
                call.result = self.quoter.quote(output.n, output.text, error_in)
            elif call.outcome == "worked" and call is self.last_call and call.message.command:
                call.result = self.quoter.quote(output.n, output.text, end_of)
            if call.message.files:
                self._unconfirmed_edits = [edit for edit in self._unconfirmed_edits if edit is not call]
                if call.outcome == "worked":
                    self._add_files(call.message)
            if call.message.command and not output.refused:
                self._see_command(call.message, output)

    def _see_command(self, call: Message, output: Message) -> None:
        command, request = call.command or "", self._current.request.n if self._current else 0
        self.commands.see_result(call, output)
        if has_no_outcome(output):
            return
        self.repository.see_result(call, output, self._last_edited)
        self.doubts.see_result(request, call, output)
        if self.commands.ran_at != call.n or not self._current:
            return
        effect, cwd = self._current.effect, self.session.recorded_cwd
        changes = list(filter(shell.changes_files, shell.steps_of(command.replace(f"{cwd}/", ""))))
        if effect == Effect.CHANGED:  # after its edits, an agent deletes what it no longer needs
            changes = [step for step in changes if not step.startswith("rm ")]
        if (changes or shell.scripts_an_edit(command)) and not shell.is_in_scratch_repository(command, cwd):
            effect, self.last_change = Effect.CHANGED, self.quoter.steps(call, shell.changes_files)
        self._current.effect = max(effect, Effect.RAN)
        if self.repository.committed_at == call.n:
            self.constraints.see_commit(request)

    def _see_notice(self, notice: Message) -> None:
        if summary := compaction_summary(notice):
            self.summary = self.quoter.quote(notice.n, summary)
        elif tells_of_a_stop(notice):
            self.stop = self.quoter.quote(notice.n, notice.text)
            if self._has_outputs:
                self._unconfirmed_edits.clear()
        else:
            self._close_exchange()  # the agent may go on after a notice, such as that of a finished background task

    def _confirm_edits(self) -> None:
        """Some agents store no results. An edit without one counts once the conversation goes on."""
        for call in self._unconfirmed_edits:
            self._add_files(call.message)
        self._unconfirmed_edits.clear()

    def _add_files(self, call: Message) -> None:
        cwd = self.session.recorded_cwd
        for path in filter(self.is_project_file, call.files):
            if path in self.files or len(self.files) < _MOST_FILES:
                self.files[path] = call.n
            if lies_in(path, cwd or "/") or not _NO_WORK.search(path):
                self.last_change = self.quoter.quote(call.n, shortened(path, cwd))
                self._last_edited = self._last_edited if re.search(_SETTINGS_FOLDER, path) else path
        if self._current and self.changed_at == call.n:
            self._current.effect = Effect.CHANGED
            self.doubts.see_edit(self._current.request.n, call)

    def _close_exchange(self) -> None:
        """The last reply is a report if the agent stopped there of its own accord."""
        exchange, reply = self._current, self._reply
        if not (exchange and reply and self.last_reply) or exchange.is_closed or self.last_call:
            return
        is_short = len(reply.text) < _SHORT_REPLY
        if reply.n < exchange.request.n or (self.stop and is_short) or language.announces_more(reply.text):
            return
        exchange.reports = [*exchange.reports[: 1 if is_short else 0], self.last_reply]
        exchange.is_closed = True
        self.progress.clear()


def read_digest(transcript: Transcript, index: Callable[[], Index], quoter: Quoter) -> Digest:
    """`index` is asked for only if the session started a subagent."""
    digest = Digest(transcript, quoter)
    digest.read(transcript.messages())
    if digest.delegated_at:
        files = filter(digest.is_project_file, _files_of_subagents(index(), transcript.session))
        digest.files = dict.fromkeys(files, 0) | digest.files
    return digest


def _conversation(messages: Iterable[Message]) -> Iterator[Message]:
    """Without rewound turns, commands to the client, and a typed `exit` on which the agent did not act."""
    quit_word = None
    for message in messages:
        if message.abandoned or (message.role == "user" and message.text.strip() in _CLIENT_COMMANDS):
            continue
        if message.role == "user":
            quit_word = message if wants_no_reply(message) else None
        elif quit_word and message.role == "tool":
            yield quit_word
            quit_word = None
        if not quit_word or message.role == "output":
            yield message


def _files_of_subagents(index: Index, session: Session) -> list[str]:
    files: list[str] = []
    for child in index.subagents_of(session):
        with suppress(UnreadableError):
            files += [path for message in index.transcript(child).messages() for path in message.files]
    return files


def _names(pattern: str, *paths: str) -> bool:
    return any(lies_in(path, pattern) or ("*" in pattern and fnmatchcase(path, pattern)) for path in paths)
