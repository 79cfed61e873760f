"""Starting an agent on a whole conversation. Whatever goes wrong, the handoff is offered instead."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from sessctl.base.errors import SessctlError, reason, warn
from sessctl.base.repositories import working_directory
from sessctl.base.text import clip, squeeze
from sessctl.handoff.page import tell_what_was_masked
from sessctl.history import History
from sessctl.index.transcript import Transcript
from sessctl.launch.invocation import Invocation, run_as_child
from sessctl.launch.quoting import quote
from sessctl.providers.agent import Agent, load
from sessctl.providers.templates import fill
from sessctl.providers.writer import Conversation, RefusedImportError
from sessctl.transfer.client import InstalledClient
from sessctl.transfer.conversation import DEFAULT_TOKENS, carry


@dataclass
class Transfer:
    transcript: Transcript
    agent: Agent
    directory: str | None
    max_tokens: int | None
    redact: bool
    extra: list[str]

    def own_command(self, *, in_place: bool) -> Invocation:
        """The command that does this transfer. The agent's own would name a session that is not written yet."""
        argv = [*self._handoff_command(), "--full"]
        argv += ["--max-tokens", str(self.max_tokens)] if self.max_tokens else []
        argv += ["--no-redact"] * (not self.redact) + ["--in-place"] * in_place
        return Invocation(self.agent, [*argv, "--", *self.extra] if self.extra else argv, None, {})

    def start(
        self, history: History, deliver: Callable[[Invocation], None], *, here: bool, stdin_was_used: bool
    ) -> None:
        agent = self.agent
        name = fill(agent.start or agent.resume or agent.name, id="")[0]
        program = shutil.which(os.path.expanduser(name))
        if program is None:
            raise self._failure(f"{name} is not on PATH, so nothing was written; install {agent.label}")
        cwd, tokens = self.directory or working_directory(), self.max_tokens or DEFAULT_TOKENS
        carried = carry(self.transcript, history, cwd, max_tokens=tokens, redact=self.redact)
        client = InstalledClient(Invocation(agent, [name], self.directory, {}), os.path.abspath(program))
        is_file_needed = False
        try:
            arguments = self._write(carried.conversation, client)
            warn(f"carrying {self.transcript.session.short} into {agent.label}: {carried.report}")
            tell_what_was_masked(carried.masked)
            invocation = Invocation(agent, [name, *arguments, *self.extra], self.directory, {})
            if not client.imports_on_opening(arguments):
                client.remove_import_files()
            elif here:
                return self._watch(invocation, stdin_was_used)
            else:
                is_file_needed = True  # by the new window, or by the command that is printed if none opens
            return deliver(invocation)
        finally:
            if not is_file_needed:
                client.remove_import_files()

    def _write(self, conversation: Conversation, client: InstalledClient) -> list[str]:
        label = self.agent.label
        try:
            arguments: list[str] = load(self.agent.writer)(conversation, client)
        except RefusedImportError as error:
            raise self._failure(f"{label} refused the import ({clip(squeeze(str(error)), 300)})") from error
        except OSError as error:
            raise self._failure(f"cannot write the session for {label} ({reason(error)})") from error
        except SessctlError as error:
            raise self._failure(str(error)) from error
        return arguments

    def _watch(self, invocation: Invocation, stdin_was_used: bool) -> None:
        """The agent imports as it opens, so only its exit status can tell of a refusal."""
        try:
            status = run_as_child(invocation, stdin_was_used=stdin_was_used)
        except OSError as error:
            raise self._failure(f"cannot start {self.agent.label} ({reason(error)})") from error
        if status:
            was_signalled = status > 128
            why = f"{self.agent.label} ended with status {status}, and may have refused the import"
            failure = SessctlError() if was_signalled else self._failure(why)
            failure.status = status if was_signalled else failure.status
            raise failure

    def _handoff_command(self) -> list[str]:
        session = self.transcript.session
        reference = session.path if self.transcript.is_external else f"{session.provider}:{session.id}"
        elsewhere = ["--cwd", self.directory] if self.directory and self.directory != session.cwd else []
        return ["sessctl", "resume", reference, "--with", self.agent.name, *elsewhere]

    def _failure(self, why: str) -> SessctlError:
        words = self._handoff_command() if self.agent.start else ["sessctl", "handoff", self._handoff_command()[2]]
        return SessctlError(f"{why}; to go on from a handoff instead, run: {' '.join(map(quote, words))}")
