"""Continue a session in its agent, in its directory.

sessctl replaces itself with the agent, or opens it in a new window. If a terminal fails, the
command is copied and printed. Whatever follows -- goes to the agent. For a subagent, its parent
is resumed. If the session is open elsewhere, a terminal is offered its tmux pane, a fork, or a
second client. --with starts a new session in any agent, on a handoff, or with
--full on the conversation itself. A transcript file, or a session in a copied store, goes on in
a fork under your own settings.

Examples:
  sessctl resume @here
  sessctl ls | fzf | sessctl resume
  sessctl resume 3f9a1c2e --fork -- --model opus
  sessctl resume ~/Downloads/session.jsonl --cwd .
  sessctl resume 3f9a1c2e --term kitty
  sessctl resume 3f9a1c2e --copy
  sessctl resume 3f9a1c2e --with codex
  sessctl resume 3f9a1c2e --with gemini --full
"""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from sessctl.base.errors import SessctlError, warn
from sessctl.commands.catching_up import catch_up
from sessctl.commands.choosing import one_session
from sessctl.commands.options import Common, OneSession
from sessctl.history import History
from sessctl.launch.directory import directory_for
from sessctl.launch.resume import choose_for_open_session, continuation, resumable
from sessctl.launch.run import Delivery, deliver, destination
from sessctl.providers.registry import agent_with

if TYPE_CHECKING:
    from typing import Annotated

    from typer import Argument, Option

    from sessctl.index.transcript import Transcript
    from sessctl.launch.invocation import Invocation
    from sessctl.settings.settings import Settings


class Options(OneSession, Delivery, Common):
    passed_on: Annotated[list[str], Argument(metavar="[-- ARGS...]", help="Arguments for the agent.")] = []
    fork: Annotated[bool, Option("--fork", help="Go on in a copy, and leave the session as it is.")] = False
    cwd: Annotated[str | None, Option("--cwd", metavar="DIR", help="Resume in this directory instead.")] = None
    agent: Annotated[
        str | None, Option("--with", metavar="AGENT", help="Start this agent on a handoff, in a fresh context.")
    ] = None
    full: Annotated[bool, Option("--full", help="With --with, carry over the conversation itself.")] = False
    max_tokens: Annotated[
        int | None, Option("--max-tokens", metavar="N", min=2000, help="The budget of --full; by default 80000.")
    ] = None
    no_redact: Annotated[bool, Option("--no-redact", help="With --with, leave secrets as they are.")] = False

    @property
    def stdin_was_used(self) -> bool:
        return self.id in (None, "-")


def run(options: Options, history: History) -> None:
    if (options.full and options.agent is None) or (options.max_tokens and not options.full):
        raise SessctlError(f"{'--full' if options.full else '--max-tokens'} is part of --with AGENT --full")
    if options.fork and options.agent is not None:
        raise SessctlError("--with starts a new session anyway; leave out --fork")
    if options.full and options.agent is not None:
        _with_the_conversation(options, history, options.agent)
        return
    settings = history.settings
    will_run = destination(options, settings) in ("here", "window")
    if options.agent is None:
        transcript = resumable(one_session(history, options), history, fork=options.fork)
        choice = _choice(transcript, options, settings, will_run=will_run)
        if choice == "pane":
            return
        id, directory = transcript.session.id, directory_for(transcript.session, options.cwd, will_run=will_run)
        invocation = continuation(
            transcript, settings, directory, fork=choice == "fork", will_run=will_run, extra=options.passed_on
        )
    else:
        id, invocation = _from_a_handoff(options, history, options.agent, will_run=will_run)
    catch_up(history)  # the agent may take this process's place
    deliver(invocation, options, settings, id=id, stdin_was_used=options.stdin_was_used)


def _choice(transcript: Transcript, options: Options, settings: Settings, *, will_run: bool) -> str:
    if options.fork:
        return "fork"
    if will_run and transcript.session.live:
        if os.isatty(1) and os.isatty(2) and (os.isatty(0) or options.stdin_was_used):
            return choose_for_open_session(transcript, settings)
        warn(f"{transcript.session.short} is open elsewhere; --fork would leave it undisturbed")
    return "resume"


def _with_the_conversation(options: Options, history: History, name: str) -> None:
    from sessctl.transfer.start import Transfer

    settings, stdin_was_used = history.settings, options.stdin_was_used
    where = destination(options, settings)
    advice = "leave out --full to start on a handoff, which more agents can"
    agent = agent_with(lambda agent: agent.writer, name, "--with AGENT --full", advice)
    transcript = one_session(history, options)
    directory = directory_for(transcript.session, options.cwd, will_run=where in ("here", "window"))
    transfer = Transfer(transcript, agent, directory, options.max_tokens, not options.no_redact, options.passed_on)
    send = partial(deliver, options=options, settings=settings, id=transcript.session.id, stdin_was_used=stdin_was_used)
    catch_up(history)
    if where in ("print", "copy"):
        send(transfer.own_command(in_place=settings.resume_default in ("print", "copy")))
    else:
        transfer.start(history, send, here=where == "here", stdin_was_used=stdin_was_used)


def _from_a_handoff(options: Options, history: History, name: str, *, will_run: bool) -> tuple[str, Invocation]:
    from sessctl.handoff.page import write_handoff
    from sessctl.handoff.start import start_on_handoff

    agent = agent_with(lambda agent: agent.start, name, "--with")
    transcript = one_session(history, options)
    directory = directory_for(transcript.session, options.cwd, will_run=will_run)
    handoff = write_handoff(transcript, history, redact=not options.no_redact, exact_paths=True)
    handoff.tell_what_was_masked()
    return transcript.session.id, start_on_handoff(agent, transcript, handoff.text, directory, options.passed_on)
