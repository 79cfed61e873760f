"""Which session an agent can really resume, and by which command."""

import os

from sessctl.base.console import ask
from sessctl.base.errors import NotFoundError, SessctlError, warn
from sessctl.history import History
from sessctl.index.placement import Placement
from sessctl.index.transcript import Transcript
from sessctl.launch.invocation import Invocation
from sessctl.launch.quoting import quote
from sessctl.providers.templates import fill
from sessctl.settings.settings import Settings

_MOST_ANCESTORS = 20


def resumable(transcript: Transcript, history: History, *, fork: bool) -> Transcript:
    """The transcript itself, or a subagent's parent, or the original of an archived copy."""
    transcript, settings = _past_subagents(transcript, history), history.settings
    if transcript.reads_archive and settings.resume_template(transcript.agent):
        from sessctl.launch.from_archive import original_of

        transcript = original_of(transcript, history)
    transcript.require_readable()
    agent, short = transcript.agent, transcript.session.short
    why = transcript.summary.not_resumable or (
        None if settings.resume_template(agent) else f"{agent.label} has no command for it"
    )
    if why:
        instead = f"read it with: sessctl show {short}"
        if agent.reopen and transcript.session.cwd:
            command = fill(agent.reopen, cwd=transcript.session.cwd)
            if uri := transcript.summary.hints.get("folder_uri"):
                command[-1:] = ["--folder-uri", uri]
            instead = "open its folder with: " + " ".join(map(quote, command))
        raise SessctlError(f"{short} cannot be resumed: {why}; {instead}, or go on with --with AGENT")
    if fork and not settings.fork_template(agent):
        raise SessctlError(f"{agent.label} has no command that forks a session; leave out --fork")
    return transcript


def _past_subagents(transcript: Transcript, history: History) -> Transcript:
    for _ in range(_MOST_ANCESTORS):
        session = transcript.session
        if session.kind != "subagent":
            return transcript
        try:
            transcript = history.transcript(f"{session.provider}:{session.parent}")
        except SessctlError:
            break
        warn(f"{session.short} is a subagent, so its parent {transcript.session.short} is resumed")
    raise SessctlError(f"{transcript.session.short} is a subagent whose parent is gone, so it cannot be resumed")


def choose_for_open_session(transcript: Transcript, settings: Settings) -> str:
    """Ask what to do with a session that is open elsewhere: `fork` or `resume`, or `pane` once the person is there."""
    from sessctl.launch.tmux import go_to, pane_of

    session, pane = transcript.session, pane_of(transcript)
    choices = {
        "pane": pane and "[g]o there",
        "fork": settings.fork_template(transcript.agent) and "[f]ork it",
        "resume": "[r]esume it anyway",
        "quit": "[q]uit",
    }
    offered = {label[1]: choice for choice, label in choices.items() if label}
    default = "g" if pane else "q"
    warn(f"{session.short} is open {f'in tmux pane {pane.name}' if pane else 'elsewhere'} ({session.state})")
    choice = None
    while choice is None:
        answer = ask(f"{', '.join(filter(None, choices.values()))}? [{default}]")
        choice = "quit" if answer is None else offered.get(answer[:1].lower() or default)
    if choice == "quit":
        raise NotFoundError("nothing was resumed")
    if pane and choice == "pane":
        go_to(pane)
    return choice


def continuation(
    transcript: Transcript, settings: Settings, directory: str | None, *, fork: bool, will_run: bool, extra: list[str]
) -> Invocation:
    """The command that goes on with it. Only if that will be run is a fork written for it."""
    agent, session, summary = transcript.agent, transcript.session, transcript.summary
    placement = Placement(settings, transcript.store, is_external=transcript.is_external)
    if not fork and (why := placement.why_forked(session, summary, directory)):
        warn(f"the session goes on in a fork, since {why}")
    if placement.needs_written_fork(summary):
        if will_run:
            from sessctl.launch.new_session import write_fork

            return write_fork(transcript, settings, directory, extra)
        own = ["sessctl", "resume", placement.reference_to(summary), "--in-place"]
        own += ["--cwd", directory] if directory and directory != session.cwd else []
        return Invocation(agent, [*own, "--", *extra] if extra else own, directory, {})
    argv = placement.command(session, summary, directory, fork=fork)
    if argv is None:
        raise SessctlError(f"{agent.label} would take the id {summary.id!r} for an option; rename the file")
    return Invocation(
        agent, argv + extra, directory, {} if placement.is_foreign(summary) else _home_variable(transcript)
    )


def _home_variable(transcript: Transcript) -> dict[str, str]:
    """Point the agent at the session's store, if that is not where it would look."""
    agent = transcript.agent
    root = transcript.store.provider.root_of(transcript.summary.source.path)
    home = root and agent.home_for(root)
    if root and home and os.path.realpath(root) != os.path.realpath(agent.default_roots()[0]):
        return {agent.home: home}
    return {}
