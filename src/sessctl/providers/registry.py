"""The one list of agents. Nothing outside `providers` knows an agent by name."""

import os
from collections.abc import Callable
from functools import cache, partial

from sessctl.base.errors import SessctlError
from sessctl.providers.agent import Agent
from sessctl.providers.plugins import plugin_agents

_XCODE = "~/Library/Developer/Xcode/CodingAssistant"
_VS_CODES = (
    *("$APP/Code", "$APP/Code - Insiders", "$APP/VSCodium"),
    # Where the editor's server runs: over SSH, in WSL, in a container or behind a browser.
    *("$VSCODE_AGENT_FOLDER/data|~/.vscode-server/data", "~/.vscode-server-insiders/data", "~/.vscode-remote/data"),
    *("~/.vscodium-server/data", "~/.openvscode-server/data", "$DATA/code-server"),
)
_VS_CODE_FORKS = ("$APP/Cursor", "~/.cursor-server/data", "$APP/Windsurf", "~/.windsurf-server/data")
_TRAES = ("Trae", "Trae CN", "TRAE SOLO", "TRAE SOLO CN")
_TASK_FILES = "tasks/*/{api_conversation_history.json,ui_messages.json,history_item.json}"

NOTES = Agent(
    "note",
    "Note",
    aliases=("notes",),
    roots=("$OWN/notes", "~/.claude/conversations", "$CLAUDE_CONFIG_DIR/conversations"),
    watch=("**/*.md", "index.json"),
    provider="sessctl.providers.note.provider:Notes",
)


def _below(root: str, folder: str) -> str:
    return "|".join(f"{choice}/{folder}" for choice in root.split("|"))


def _like_opencode(name: str, label: str, *, current: str = "", skills: str = "") -> Agent:
    """A variable can name another database, by a path of its own or relative to the usual folder."""
    usual = f"$DATA/{name}"
    folder, database = os.path.split(os.environ.get(f"{name.upper()}_DB", ""))
    named = (database + "{,-wal}",) if database else ()
    return Agent(
        name,
        label,
        roots=(usual, os.path.join(usual, folder)) if folder else (usual,),
        watch=(name + "*.{db,db-wal}", *named, "storage/session/*/*.json", "storage/message/*/."),
        provider="sessctl.providers.opencode.provider:OpenCode",
        resume=name + " --session {id}",
        fork=name + " --session {id} --fork",  # OpenCode 2 lacks the flag, and says so
        start=name + " --prompt {prompt}",
        writer="sessctl.providers.opencode.writer:write" if name == "opencode" else "",
        delete=name + " session delete {id}",
        current=current,
        skills=skills,
        variables=(f"{name.upper()}_DB",),
    )


_ROWS: list[Agent | partial[Agent]] = [
    Agent(
        "claude",
        "Claude Code",
        aliases=("claude-code",),
        roots=(
            "$CLAUDE_CONFIG_DIR|~/.claude",
            "$CLAUDE_CONFIG_DIR|$CONFIG/claude",
            "$APP/Claude",
            f"{_XCODE}/ClaudeAgentConfig",
        ),
        watch=(
            "projects/**/*.{jsonl,txt}",
            "claude-code-sessions/*/*/local_*.json",
            "local-agent-mode-sessions/*/*/local_*.json",
            "local-agent-mode-sessions/*/*/local_*/.claude/projects/**/*.{jsonl,txt}",
        ),
        provider="sessctl.providers.claude.provider:Claude",
        resume="claude --resume {id}",
        fork="claude --resume {id} --fork-session",
        forks_files=True,
        first_run=(".claude.json",),
        start="claude {prompt}",
        writer="sessctl.providers.claude.writer:write",
        side_files=("file-history/{id}", "image-cache/{id}", "session-env/{id}", "todos/{id}-*", "debug/{id}.txt"),
        prompt_logs=("history.jsonl", "paste-cache", "plans", "projects/*/sessions-index.json"),
        claims="sessctl.providers.claude.live:live_files",
        cleanup="sessctl.providers.claude.cleanup:expiry",
        current="CLAUDE_CODE_SESSION_ID",
        home="CLAUDE_CONFIG_DIR",
        unset=("CLAUDE_CODE_CHILD_SESSION",),
        skills="$CLAUDE_CONFIG_DIR/skills|~/.claude/skills",
        plan_folder="/.claude/plans/",
        hooks="$CLAUDE_CONFIG_DIR/settings.json|~/.claude/settings.json",
        mcp_add="claude mcp add --scope user sessctl --",
        mcp_remove="claude mcp remove --scope user sessctl",
        folder_access="--add-dir={folder}",
    ),
    Agent(
        "codex",
        "Codex",
        roots=("$CODEX_HOME|~/.codex", f"{_XCODE}/codex"),
        watch=(
            "sessions/**/rollout-*.{jsonl,jsonl.zst,json}",
            "archived_sessions/**/rollout-*.{jsonl,jsonl.zst}",
            "{session_index.jsonl,external_agent_session_imports.json}",
            "state_*.{sqlite,sqlite-wal}",
        ),
        provider="sessctl.providers.codex.provider:Codex",
        resume="codex resume {id}",
        fork="codex fork {id}",
        fork_writer="sessctl.providers.codex.fork:fork_file",
        first_run=("installation_id", "auth.json"),
        start="codex {prompt}",
        writer="sessctl.providers.codex.writer:write",
        side_files=("shell_snapshots/{id}.*",),
        prompt_logs=("history.jsonl", "session_index.jsonl", "*.sqlite", "*.sqlite-wal", "log/*.log"),
        elsewhere="-C {cwd}",
        claims="sessctl.providers.codex.live:writer_locks",
        window_title="sessctl.providers.codex.live:is_window_title",
        current="CODEX_THREAD_ID",
        home="CODEX_HOME",
        hooks="$CODEX_HOME/hooks.json|~/.codex/hooks.json",
        mcp_add="codex mcp add sessctl {variables} --",
        mcp_remove="codex mcp remove sessctl",
        skills="~/.agents/skills",
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        aliases=("gemini-cli",),
        roots=("$GEMINI_CLI_HOME/.gemini|~/.gemini", "~/.cache/.gemini"),
        watch=("tmp/*/chats/**/*.{json,jsonl}", "tmp/*/.project_root", "projects.json"),
        provider="sessctl.providers.gemini.provider:Gemini",
        resume="gemini --resume {id}",
        fork="gemini --session-file {path}",
        forks_files=True,
        forks_elsewhere=True,
        first_run=("installation_id",),
        home="GEMINI_CLI_HOME",
        start="gemini -i {prompt}",
        writer="sessctl.providers.gemini.writer:write",
        side_files=("tmp/*/tool-outputs/session-{id}",),
        prompt_logs=("tmp/*/logs.json",),
        cleanup="sessctl.providers.gemini.cleanup:expiry",
        skills="$GEMINI_CLI_HOME/.gemini/skills|~/.gemini/skills",
        folder_access="--include-directories={folder}",
    ),
    partial(_like_opencode, "opencode", "OpenCode", current="OPENCODE_SESSION_ID", skills="$CONFIG/opencode/skills"),
    Agent(
        "copilot",
        "Copilot CLI",
        aliases=("copilot-cli",),
        roots=("$COPILOT_HOME|~/.copilot",),
        watch=("session-state/*/{events.jsonl,workspace.yaml}", "session-state/*.jsonl"),
        provider="sessctl.providers.copilot.provider:Copilot",
        resume="copilot --resume={id}",
        start="copilot -i {prompt}",
        prompt_logs=("command-history-state.json", "session-store.db*", "logs/*.log"),
        claims="sessctl.providers.pid_files:copilot_locks",
        current="COPILOT_AGENT_SESSION_ID",
        home="COPILOT_HOME",
        skills="$COPILOT_HOME/skills|~/.copilot/skills",
        folder_access="--add-dir={folder}",
    ),
    Agent(
        "pi",
        "Pi",
        roots=("$PI_CODING_AGENT_DIR|~/.pi/agent", "$PI_CODING_AGENT_SESSION_DIR"),
        watch=("sessions/**/*.jsonl", "*.jsonl"),
        provider="sessctl.providers.pi.provider:Pi",
        resume="pi --session {path}",
        fork="pi --fork {path}",
        forks_files=True,
        forks_elsewhere=True,
        first_run=("auth.json", "settings.json"),
        start="pi {prompt}",
        writer="sessctl.providers.pi.writer:write",
        current="PI_SESSION_ID",
        skills="$PI_CODING_AGENT_DIR/skills|~/.pi/agent/skills",
    ),
    Agent(
        "qwen",
        "Qwen Code",
        aliases=("qwen-code",),
        roots=("$QWEN_RUNTIME_DIR|$QWEN_HOME|~/.qwen",),
        watch=("projects/*/chats/**/*.jsonl", "projects/*/subagents/*/agent-*.{jsonl,meta.json}"),
        provider="sessctl.providers.qwen:Qwen",
        resume="qwen --resume {id}",
        fork="qwen --resume {id} --fork-session",
        start="qwen -i {prompt}",
        prompt_logs=("tmp/*/logs.json",),
        claims="sessctl.providers.pid_files:qwen_runtimes",
        current="QWEN_CODE_SESSION_ID",
        home="QWEN_RUNTIME_DIR",
        skills="$QWEN_HOME/skills|~/.qwen/skills",
        folder_access="--include-directories={folder}",
    ),
    partial(_like_opencode, "kilo", "Kilo"),
    Agent(
        "crush",
        "Crush",
        roots=("$CRUSH_GLOBAL_DATA|$DATA/crush",),
        more_roots="sessctl.providers.listed_roots:crush_folders",
        watch=("{projects.json,crush.db,crush.db-wal}",),
        provider="sessctl.providers.crush:Crush",
        resume="crush --session {id}",
        delete="crush session delete {id}",
    ),
    Agent(
        "hermes",
        "Hermes",
        roots=("$HERMES_HOME|~/.hermes",),
        more_roots="sessctl.providers.listed_roots:hermes_profiles",
        watch=("state.db{,-wal}", "sessions/session_*.json"),
        provider="sessctl.providers.hermes:Hermes",
        resume="hermes --resume {id}",
        delete="hermes sessions delete {id}",
        current="HERMES_SESSION_ID",
        home="HERMES_HOME",
    ),
    Agent(
        "openclaw",
        "OpenClaw",
        roots=("$OPENCLAW_STATE_DIR|~/.openclaw",),
        watch=(
            "agents/*/agent/openclaw-agent.sqlite{,-wal}",
            "agents/*/sessions/*.jsonl",
            "agents/*/sessions/sessions.json",
        ),
        provider="sessctl.providers.openclaw:OpenClaw",
        resume="openclaw chat --session {id}",
        delete="openclaw sessions delete {id}",
        home="OPENCLAW_STATE_DIR",
    ),
    Agent(
        "cursor",
        "Cursor",
        aliases=("cursor-agent",),
        roots=("~/.cursor", "$CURSOR_CONFIG_DIR|$CONFIG/cursor", "$APP/Cursor"),
        watch=(
            "projects/*/agent-transcripts/**/*.{jsonl,txt}",
            "chats/*/*/{store.db,store.db-wal,meta.json}",
            "acp-sessions/*/{store.db,store.db-wal,meta.json}",
            "User/globalStorage/{state.vscdb,state.vscdb-wal}",
        ),
        provider="sessctl.providers.cursor.provider:Cursor",
        resume="cursor-agent --resume {id}",
        start="cursor-agent {prompt}",
        reopen="cursor {cwd}",
        skills="~/.cursor/skills",
        plan_folder="/.cursor/plans/",
    ),
    Agent(
        "vscode",
        "Copilot in VS Code",
        aliases=("copilot-vscode",),
        roots=_VS_CODES,
        watch=(
            "User/workspaceStorage/*/chatSessions/*.{json,jsonl}",
            "User/workspaceStorage/*/GitHub.copilot-chat/transcripts/*.jsonl",
            "User/globalStorage/emptyWindowChatSessions/*.{json,jsonl}",
        ),
        provider="sessctl.providers.vscode:VsCode",
        reopen="code {cwd}",
    ),
    Agent(
        "cline",
        "Cline",
        aliases=("roo",),
        roots=(
            "$CLINE_DATA_DIR|$CLINE_DIR/data|~/.cline/data",
            *(_below(editor, "User/globalStorage") for editor in (*_VS_CODES, *_VS_CODE_FORKS)),
        ),
        watch=(
            "sessions/*/*.json",
            _TASK_FILES,
            f"saoudrizwan.claude-dev/{_TASK_FILES}",
            f"rooveterinaryinc.roo-cline/{_TASK_FILES}",
            f"kilocode.kilo-code/{_TASK_FILES}",
        ),
        provider="sessctl.providers.cline.provider:Cline",
        resume="cline --id {id}",
        reopen="code {cwd}",
        home="CLINE_DATA_DIR",
    ),
    Agent(
        "kimi",
        "Kimi Code",
        aliases=("kimi-code",),
        roots=("$KIMI_CODE_HOME|~/.kimi-code", "$KIMI_SHARE_DIR|~/.kimi"),
        watch=("sessions/*/*/{state.json,wire.jsonl}", "sessions/*/*/agents/*/wire.jsonl", "kimi.json"),
        provider="sessctl.providers.kimi.provider:Kimi",
        resume="kimi --session {id}",
        fork="kimi fork {id}",  # it prints the copy's id, and does not open it
        prompt_logs=("user-history",),
    ),
    Agent(
        "kiro",
        "Kiro CLI",
        aliases=("kiro-cli",),
        roots=("$KIRO_HOME|~/.kiro", "$DATA/kiro-cli", "$APP/kiro-cli"),
        watch=(
            "sessions/cli/*.{json,jsonl}",
            "sessions/*/sess_*/{messages.jsonl,session.json}",
            "sessions/*/sess_*/sub-executions/*.jsonl",
            "{data.sqlite3,data.sqlite3-wal}",
        ),
        provider="sessctl.providers.kiro.provider:Kiro",
        resume="kiro-cli chat --resume-id {id}",
        start="kiro-cli chat {prompt}",
        delete="kiro-cli chat --delete-session {id}",
        claims="sessctl.providers.pid_files:kiro_locks",
    ),
    Agent(
        "antigravity",
        "Antigravity",
        aliases=("agy",),
        roots=("~/.gemini/antigravity-cli", "~/.gemini/antigravity", "~/.gemini/antigravity-ide"),
        watch=("brain/*/.system_generated/logs/transcript.jsonl", "history.jsonl"),
        provider="sessctl.providers.antigravity:Antigravity",
        resume="agy --conversation {id}",
        reopen="antigravity {cwd}",
    ),
    Agent(
        "grok",
        "Grok Build",
        roots=("$GROK_HOME|~/.grok",),
        watch=("sessions/*/*/{updates.jsonl,chat_history.jsonl,summary.json}",),
        provider="sessctl.providers.grok:Grok",
        resume="grok --resume {id}",
        fork="grok --resume {id} --fork-session",
        start="grok {prompt}",
        home="GROK_HOME",
    ),
    Agent(
        "vibe",
        "Mistral Vibe",
        roots=("$VIBE_HOME|~/.vibe",),
        watch=(
            "logs/session/*/{messages.jsonl,meta.json}",
            "logs/session/*/agents/*/{messages.jsonl,meta.json}",
            "logs/session/unified/*/{CURRENT,meta.json}",
            "logs/session/unified/*/journal/*.jsonl",
        ),
        provider="sessctl.providers.vibe.provider:Vibe",
        claims="sessctl.providers.vibe.live:leases",
        prompt_logs=("vibehistory", "logs/session/unified/.session-index.json"),
        resume="vibe --resume {id}",
        start="vibe {prompt}",
        home="VIBE_HOME",
    ),
    Agent(
        "droid",
        "Factory Droid",
        aliases=("factory",),
        roots=("~/.factory",),
        watch=("sessions/**/*.{jsonl,settings.json}",),
        provider="sessctl.providers.droid:Droid",
        resume="droid --resume {id}",
        fork="droid --fork {id}",
        start="droid {prompt}",
    ),
    Agent(
        "amp",
        "Amp",
        roots=("$DATA/amp",),
        watch=("threads/T-*.json",),
        provider="sessctl.providers.amp:Amp",
        resume="amp threads continue {id}",
    ),
    Agent(
        "continue",
        "Continue",
        roots=("$CONTINUE_GLOBAL_DIR|~/.continue",),
        watch=("sessions/*.json",),
        provider="sessctl.providers.continue_dev:Continue",
        resume="cn --fork {id}",  # its --resume takes no id
        fork="cn --fork {id}",
        start="cn {prompt}",
        home="CONTINUE_GLOBAL_DIR",
    ),
    Agent(
        "trae",
        "Trae",
        aliases=("traecli", "traex"),
        roots=(
            "$TRAECLI_HOME|$TRAE_CLI_HOME|$TRAE_HOME/cli|~/.trae/cli",
            "~/.trae",
            "~/.trae-cn",
            *(f"$APP/{editor}" for editor in _TRAES),
            "$XDG_CACHE_HOME/coco|~/.cache/coco",
            "~/Library/Caches/coco",
            "~/Library/Caches/trae-cli",
            "$SESSCTL_TRAE_EXPORTS|~/trae-exports",
        ),
        watch=(
            "sessions/**/rollout-*.{jsonl,jsonl.zst}",
            "archived_sessions/**/rollout-*.{jsonl,jsonl.zst}",
            "session_index.jsonl",
            "sessions/*/{events.jsonl,session.json}",
            "memory/projects/*/*/session_memory_*.jsonl",
            "User/workspaceStorage/*/{state.vscdb,state.vscdb-wal}",
            "User/globalStorage/{state.vscdb,state.vscdb-wal}",
            "ModularData/ai-agent/database.db",
            "*.md",
        ),
        provider="sessctl.providers.trae.provider:Trae",
        resume="traecli resume {id}",
        fork="traecli fork {id}",
        start="traecli {prompt}",
        prompt_logs=("history.jsonl",),
        elsewhere="-C {cwd}",
        reopen="trae {cwd}",
        claims="sessctl.providers.codex.live:writer_locks",
        home="TRAECLI_HOME",
        copied_id=r"\d:[0-9a-f]{32}_([0-9a-f]{24})\b",
    ),
    Agent(
        "aider",
        "Aider",
        roots=(),
        watch=(".aider.chat.history.md",),
        in_projects=True,
        provider="sessctl.providers.aider.provider:Aider",
        resume="aider --restore-chat-history",
    ),
    Agent(
        "goose",
        "Goose",
        roots=("$GOOSE_PATH_ROOT/data|$DATA/goose",),
        watch=("sessions/sessions.db{,-wal}", "sessions/*.jsonl"),
        provider="sessctl.providers.goose:Goose",
        resume="goose session --resume --session-id {id}",
        fork="goose session --resume --fork --session-id {id}",
        start="goose run --interactive --text {prompt}",
        delete="goose session remove --session-id {id}",
    ),
    Agent(
        "zed",
        "Zed",
        roots=("$DATA/zed", "$APP/Zed", "~/.var/app/dev.zed.Zed/data/zed"),
        watch=("threads/threads.db{,-wal}",),
        provider="sessctl.providers.zed:Zed",
        reopen="zed {cwd}",
    ),
    Agent(
        "openhands",
        "OpenHands",
        roots=("$OPENHANDS_CONVERSATIONS_DIR|$OPENHANDS_PERSISTENCE_DIR/conversations|~/.openhands/conversations",),
        watch=("*/base_state.json", "*/events/.", "*/subagents/*/base_state.json", "*/subagents/*/events/."),
        provider="sessctl.providers.openhands:OpenHands",
        resume="openhands --resume {id}",
        start="openhands --task {prompt}",
        home="OPENHANDS_CONVERSATIONS_DIR",
    ),
    Agent(
        "omp",
        "Oh My Pi",
        aliases=("oh-my-pi",),
        roots=("~/.omp", "$DATA/omp"),
        watch=(
            "agent/sessions/**/*.jsonl",
            "sessions/**/*.jsonl",
            "profiles/*/agent/sessions/**/*.jsonl",
            "profiles/*/sessions/**/*.jsonl",
        ),
        provider="sessctl.providers.omp:OhMyPi",
        resume="omp --resume {path}",
        fork="omp --fork {path}",
        start="omp {prompt}",
        prompt_logs=("agent/history.db*", "history.db*"),
    ),
    Agent(
        "qoder",
        "Qoder",
        aliases=("qodercli",),
        roots=("$QODER_CONFIG_DIR|~/.qoder",),
        watch=("projects/**/*.jsonl",),
        provider="sessctl.providers.qoder:Qoder",
        resume="qodercli --resume {id}",
        fork="qodercli --resume {id} --fork-session",
        start="qodercli -i {prompt}",
        home="QODER_CONFIG_DIR",
    ),
    Agent(
        "codebuddy",
        "CodeBuddy Code",
        aliases=("codebuddy-code",),
        roots=("$CODEBUDDY_CONFIG_DIR|~/.codebuddy",),
        watch=("projects/*/*.jsonl", "projects/*/*/subagents/*.jsonl"),
        provider="sessctl.providers.codebuddy:CodeBuddy",
        resume="codebuddy --resume {id}",
        fork="codebuddy --resume {id} --fork-session",
        start="codebuddy {prompt}",
        side_files=("file-history/{id}",),
        prompt_logs=("history.jsonl", "traces", "logs"),
        current="CODEBUDDY_SESSION_ID",
        home="CODEBUDDY_CONFIG_DIR",
    ),
    Agent(
        "auggie",
        "Auggie",
        aliases=("augment",),
        roots=("~/.augment",),
        watch=("sessions/*.json",),
        provider="sessctl.providers.auggie:Auggie",
        resume="auggie --resume {id}",
        start="auggie {prompt}",
        side_files=("sessions/{id}-backup*.json",),
    ),
    Agent(
        "junie",
        "Junie",
        roots=("$JUNIE_HOME|~/.junie",),
        watch=("sessions/index.jsonl", "sessions/*/events.jsonl"),
        provider="sessctl.providers.junie:Junie",
        resume="junie --resume --session-id {id}",
        home="JUNIE_HOME",
    ),
    NOTES,
]


def all_agents() -> list[Agent]:
    """The built-in agents, as the environment now places them, and then the plugins."""
    return [*_built_in(), *_plugins()]


def _built_in() -> list[Agent]:
    return [row if isinstance(row, Agent) else row() for row in _ROWS]


@cache
def _plugins() -> list[Agent]:
    """Loaded once, as the modules that they come from are."""
    return plugin_agents({name for agent in _built_in() for name in (agent.name, *agent.aliases)})


def find_agent(name: str) -> Agent | None:
    return next((agent for agent in all_agents() if name.lower() in (agent.name, *agent.aliases)), None)


def agent_named(name: str) -> Agent:
    agent = find_agent(name)
    if agent is None:
        raise SessctlError(f"no agent is called {name!r}; choose from {', '.join(a.name for a in all_agents())}")
    return agent


def agent_with(ability: Callable[[Agent], object], name: str, flag: str, advice: str = "") -> Agent:
    """The agent that a flag names, if it has the ability that the flag needs. The error lists those that have."""
    agent = find_agent(name)
    if agent and ability(agent):
        return agent
    why = f"{flag} does not work with {agent.label}; it" if agent else f"no agent is called {name!r}; {flag}"
    able = ", ".join(other.name for other in all_agents() if ability(other))
    raise SessctlError(f"{why} takes {able}" + (f"; {advice}" if advice else ""))
