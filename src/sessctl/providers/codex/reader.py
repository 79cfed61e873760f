"""One Codex thread as messages and facts.

Most things are stored twice: as a response item for the model and as an event for the screen.
Prompts and replies are taken from events, and from items only where a rollout has no events.
"""

import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sessctl.base.repositories import remote_name
from sessctl.providers.codex.prompts import automation_name, is_injected, split
from sessctl.providers.codex.records import (
    DECODER,
    SKIMMING_DECODER,
    Payload,
    Record,
    Tokens,
    decode_payload,
)
from sessctl.providers.codex.tools import Tools
from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.provider import EndOfFile, LineReader
from sessctl.providers.shared.blocks import images_in
from sessctl.providers.shared.calls import skimmed_call, text_of, unpacked
from sessctl.providers.shared.lookups import text_at
from sessctl.providers.shared.prompts import between, marked, with_images
from sessctl.providers.shared.records import say_summary
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.typed import decoded

_CALLS = frozenset({"function_call", "custom_tool_call", "web_search_call", "local_shell_call"})
_OUTPUTS = frozenset({"function_call_output", "custom_tool_call_output"})
_STEPS = _CALLS | _OUTPUTS | {"reasoning"}
_REPEATS = frozenset({"agent_reasoning", "exec_command_end"})
_STATUS_AFTER = {"task_started": "working", "task_complete": "idle", "turn_aborted": "idle"}
_DISCARDED = -1  # the turn of everything past the point that a later file continues from
_END_OF_IMPORT = "<EXTERNAL SESSION IMPORTED>"
_NO_LIMIT = 1 << 62


class Segment(NamedTuple):
    """One of the files that a thread is read from."""

    path: str
    end: int | None = None
    """The ordinal from which the conversation goes on in another file."""
    borrowed: bool = False
    """It belongs to a thread that this one was forked from."""


class CodexReader(LineReader[Any]):
    decode: Any = DECODER.decode
    decode_lines: Any = DECODER.decode_lines

    def __init__(self, source: Source, facts: Facts, segments: list[Segment]) -> None:
        super().__init__(source, facts)
        self.segments = {segment.path: segment for segment in segments}
        self.paths = list(self.segments)
        self.tools = Tools()
        self.header: Payload | None = None
        self.borrowing = self.paginated = self.has_events = self.has_turn_ids = False
        self.first_ordinal, self.end_ordinal = 0, _NO_LIMIT
        self.cwd: str | None = None
        self.total: Tokens | None = None
        self.kept_total: Tokens | None = None
        self.live_turns: list[int] = []
        self.prompt_count = 0
        self.unannounced: str | None = None
        self.images: Sequence[object] = ()
        """Those of the latest prompt item. Its event, which comes next, may only name their files."""
        self.review_prompt: int | None = None
        self.copied_at: str | None = None
        self.goal = 0
        """A checksum of the objective that was last set."""
        self.last_notice = 0
        facts.last_call = ""

    def skim(self) -> None:
        self.skimming, self.decode, self.decode_lines = True, SKIMMING_DECODER.decode, SKIMMING_DECODER.decode_lines

    def begin(self, path: str) -> None:
        segment = self.segments[path]
        self.borrowing = self.facts.inheriting = segment.borrowed
        self.end_ordinal = _NO_LIMIT if segment.end is None else segment.end
        self.turn = self.live_turns[-1] if self.live_turns else 0
        self.total = self.kept_total  # counting goes on from where the earlier file was cut

    def feed(self, record: Record) -> None:
        payload, kind = record.payload, record.type
        if payload is None:
            return
        self.time = record.timestamp
        if record.ordinal is not None:
            self.paginated = True
            if record.ordinal < self.first_ordinal:
                return
            if record.ordinal >= self.end_ordinal:
                if self.borrowing:
                    raise EndOfFile
                self.turn = _DISCARDED
                self.facts.rewound.add(_DISCARDED)
        if kind == "response_item":
            if payload.type not in _STEPS:
                self._item(payload)
            else:
                if self._step():
                    self._step_item(payload)
                if payload.type in _CALLS:
                    self._note_call(payload)
                elif self.tools.questions and payload.type in _OUTPUTS:
                    self._answer(payload)
        elif kind == "event_msg":
            if payload.type == "token_count":
                self._count(payload)
            elif payload.type not in _REPEATS:
                self._event(payload)
        elif kind == "turn_context":
            self._turn_context(payload)
        elif kind == "session_meta" and not self.borrowing:
            self._header(payload)
        elif kind == "compacted":
            say_summary(self, summary := text_of(payload.message))
            self.say("system", None if summary else "Conversation compacted")
        if self.copied_at and self.facts.kind == "subagent":
            self.out.clear()  # the parent's context is not the subagent's conversation

    def holds_text(self) -> bool:
        return self.unannounced is not None or bool(self.tools.applied or self.images)

    def _turn_context(self, payload: Payload) -> None:
        facts = self.facts
        self.cwd, facts.model = payload.cwd or self.cwd, payload.model or facts.model
        if not facts.inheriting and self.cwd != facts.cwd:
            facts.cwd, facts.hints["cwd_since"] = self.cwd, self.time or ""

    def _header(self, meta: Payload) -> None:
        facts = self.facts
        if self.header and meta.id != self.header.id:
            return  # an ancestor's, copied into a fork
        facts.on_branch(meta.git.branch if meta.git else None)
        if self.header:
            return
        self.header = Payload(id=meta.id)
        facts.cwd = self.cwd = meta.cwd
        facts.created, facts.by_program = meta.timestamp, meta.source in ("exec", "mcp")
        if meta.git and meta.cwd and (meta.git.commit_hash or meta.git.repository_url):
            facts.hints |= {"commit": meta.git.commit_hash or "", "remote": remote_name(meta.git.repository_url or "")}
        spawn = meta.source.get("subagent") if isinstance(meta.source, dict) else None
        if spawn:
            details = (spawn.get("thread_spawn") if isinstance(spawn, dict) else None) or {}
            facts.kind, facts.fallback_title = "subagent", meta.agent_path or text_of(details.get("agent_path"))
            facts.parent = meta.parent_thread_id or text_of(details.get("parent_thread_id")) or meta.forked_from_id
        elif meta.forked_from_id:
            facts.kind, facts.parent = "fork", meta.forked_from_id
        if meta.subagent_history_start_ordinal and self.paginated:
            self.first_ordinal = meta.subagent_history_start_ordinal
        elif meta.forked_from_id and not meta.history_base:
            self.copied_at = self.time
            facts.inherit()

    def _end_copy_at(self, turn_id: str | None) -> None:
        """A legacy fork's own part starts with a turn that is younger than the fork."""
        fork_id = self.header.id if self.header else None
        if turn_id and fork_id and turn_id[14:15] == fork_id[14:15] == "7":
            is_own, self.has_turn_ids = turn_id > fork_id, True
        elif self.has_turn_ids:
            return
        else:
            elapsed = datetime.fromisoformat(self.time or "") - datetime.fromisoformat(self.copied_at or "")
            is_own = elapsed > timedelta(seconds=1)
        if is_own:
            self.copied_at, self.facts.inheriting = None, False

    def _count(self, event: Payload) -> None:
        info = event.info
        if info is None or info.total_token_usage == self.total:
            return
        self.total, last = info.total_token_usage, info.last_token_usage
        if self.turn != _DISCARDED:
            self.kept_total = self.total
        if last is not None:
            read, written = last.cached_input_tokens or 0, last.cache_write_input_tokens or 0
            fresh = max((last.input_tokens or 0) - read - written, 0)
            self.facts.charge(self.time, fresh, last.output_tokens or 0, read, written)

    def _event(self, event: Payload) -> None:
        kind = event.type
        if kind in _STATUS_AFTER and not (self.facts.inheriting or self.turn == _DISCARDED):
            self.facts.status = _STATUS_AFTER[kind]
        if kind == "agent_message":
            self._reply(text_of(event.message))
        elif kind == "item_completed" and event.item:
            self._completed(event.item)
        elif kind == "user_message":
            self.has_events = True
            self._prompt(text_of(event.message), [*(event.images or ()), *(event.local_images or ())])
        elif kind == "thread_goal_updated":
            self._goal(event)
        elif kind == "task_started" and self.copied_at:
            self._end_copy_at(event.turn_id)
        elif kind in ("patch_apply_end", "mcp_tool_call_end") and not self.paginated:
            if self._step():
                self._add(self.tools.nested_event(event))
        elif kind == "task_complete" and isinstance(event.error, dict):
            self.say("system", text_of(event.error.get("message")))
        elif kind == "turn_aborted":
            self.say("system", "Interrupted")
        elif kind == "thread_settings_applied" and event.thread_settings:
            tier = event.thread_settings.service_tier
            self.facts.tier = tier if tier and tier != "default" else ""
        elif kind == "thread_name_updated":
            self.facts.name = event.thread_name
        elif kind == "thread_rolled_back" and (event.num_turns or 0) > 0:
            kept = max(len(self.live_turns) - (event.num_turns or 0), 0)
            self.facts.rewound.update(self.live_turns[kept:])
            del self.live_turns[kept:]
            self.turn = self.live_turns[-1] if kept else 0
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self.review_prompt = 0 if kind == "entered_review_mode" else None

    def _completed(self, item: dict[str, Any]) -> None:
        kind = item.get("type")
        if kind == "UserMessage":
            self.has_events = True
            self._prompt(text_of(item.get("content")), images_in(item.get("content")))
        elif kind in ("AgentMessage", "Plan") and (self.paginated or kind == "Plan" or not self.has_events):
            self._reply(text_of(item.get("content") or item.get("text")))
        elif kind == "Reasoning":
            self.say("thinking", text_of(item.get("summary_text") or item.get("raw_content")))
        elif kind in ("CommandExecution", "FileChange", "McpToolCall") and self._step():
            self._add(self.tools.nested(kind, item, self.cwd))

    def _item(self, item: Payload) -> None:
        """A response item that is no step."""
        if self.unannounced is not None and item.role not in ("user", "developer"):
            self._prompt(self.unannounced)
        if item.type == "message":
            if item.role == "user":
                self._user_item(decoded(item.content))
            elif item.role == "assistant" and not (self.has_events or self.paginated):
                self.say("assistant", text_of(decoded(item.content)))
                self.facts.last_call = ""
        elif item.type == "agent_message":
            self.say("system", text_of(decoded(item.content)))

    def _step_item(self, item: Payload) -> None:
        if item.type in _OUTPUTS:
            self._add(self.tools.output(item))
        elif item.type in _CALLS:
            self._add(self.tools.call(item, self.cwd, paginated=self.paginated))
        elif not self.paginated and (item.summary or item.content):
            self.say("thinking", text_of(item.summary or item.content))

    def _user_item(self, content: object) -> None:
        typed = []
        for part in content if isinstance(content, list) else [content]:
            text = part.get("text") if isinstance(part, dict) else part
            if not isinstance(text, str):
                continue
            if not is_injected(text):
                typed.append(text)
            elif text.startswith("<user_shell_command>"):
                if not self.paginated:
                    self.say("system", "!" + between(text, "command").strip())
                    self.say("output", between(text, "result").strip().partition("Output:\n")[2])
            elif not text.startswith(("<image", "</image>", "<turn_aborted>")):
                self._notice(text)
                if not self.cwd and "<cwd>" in text:
                    self.facts.cwd = self.cwd = text.partition("<cwd>")[2].partition("</cwd>")[0].strip()
        self.images = images_in(content) or self.images
        if self.has_events or self.paginated:
            return
        if prompt := with_images("\n".join(filter(None, typed)), images_in(content)):
            self._unannounced_prompt(prompt)

    def _notice(self, text: str) -> None:
        """One that begins a turn is stored twice, as an item and as an event."""
        repeated, self.last_notice = self.last_notice, zlib.crc32(text.strip().encode())
        if repeated != self.last_notice:
            self.say("system", text)
            self.facts.fallback_title = self.facts.fallback_title or automation_name(text)

    def _goal(self, event: Payload) -> None:
        """The event comes again with each step towards the goal. One that is new within a turn is the model's own."""
        objective = text_at(event.goal, "objective") or ""
        earlier, self.goal = self.goal, zlib.crc32(objective.encode())
        if objective and earlier != self.goal and not (self.prompt_count and (event.goal_turn or event.turn_id)):
            self._prompt(f"/goal {objective}")

    def _note_call(self, call: Payload) -> None:
        """What a skim has to know of it too."""
        if self.turn != _DISCARDED:
            self.facts.last_call = call.name or call.type
        if call.name == "request_user_input":
            self.tools.questions.add(call.call_id)
            self.facts.status = "answer"
        elif call.name == "update_plan" and self.skimming:
            self._add([skimmed_call(call.name, unpacked(decoded(call.arguments)), call.call_id, None)])

    def _answer(self, item: Payload) -> None:
        """A skim sees the person's answers too, since they count as messages."""
        if item.call_id in self.tools.questions:
            self.tools.questions.remove(item.call_id)
            if self.facts.status == "answer":
                self.facts.status = "working"
            output = text_of(decoded(item.output))
            self.out += tool_result(output, item.call_id, self.time, self.turn, is_answer=True)[1:]

    def _unannounced_prompt(self, text: str) -> None:
        """A prompt item with no event yet. It becomes a prompt if the model answers before its event comes."""
        self.unannounced = text

    def _prompt(self, text: str, images: Sequence[object] = ()) -> None:
        stored = (self.images or images) if images or "[Image #" in text else ()
        self.unannounced, self.images = None, ()
        self.tools.applied.clear()
        if text.startswith(("<environment_context>", "<user_instructions>")):
            return None  # the first clients with events sent these through them
        if self.review_prompt is not None:  # some versions write a review's prompt twice
            repeated, self.review_prompt = self.review_prompt, zlib.crc32(text.encode())
            if repeated == self.review_prompt:
                return None
        if self.copied_at:
            self._end_copy_at(None)
        if is_injected(text):
            self._begin_turn()  # a rollback counts a turn that a schedule began, too
            return self._notice(text)
        for role, part in marked(split(text), images):
            if role == "user":
                self._begin_turn()
                self.facts.hints.pop("imported", None)
            self.say(role, part, stored if role == "user" else ())
        return None

    def _begin_turn(self) -> None:
        if self.turn != _DISCARDED:
            self.turn = self.prompt_count = self.prompt_count + 1
            self.live_turns.append(self.turn)
            self.facts.last_call = ""

    def _reply(self, text: str) -> None:
        if self.unannounced is not None:
            self._prompt(self.unannounced)
        self.has_events, self.last_notice, self.images = True, 0, ()
        if text == _END_OF_IMPORT:  # all before it is another agent's
            self.say("system", text)
            self.facts.inherit()
            self.facts.inheriting, self.facts.hints["imported"] = False, "and not continued"
        else:
            self.say("assistant", text)
            self.facts.last_call = ""

    def _step(self) -> bool:
        """Note the time of a call, an output or a thought. True if its messages are wanted too."""
        if self.unannounced is not None:
            self._prompt(self.unannounced)
        self.images = ()
        if self.time and self.time > self.facts.last_step:
            self.facts.last_step = self.time
        return not self.skimming

    def _add(self, messages: list[Message]) -> None:
        for message in messages:
            message.time, message.turn = self.time, self.turn
        self.out += messages


class BareReader(CodexReader):
    """The first two generations: a header, then response items with no envelope, events or times."""

    decode, decode_lines = decode_payload, None

    def skim(self) -> None:
        """These files are few and small."""

    def feed(self, record: Payload) -> None:  # type: ignore[override]
        if record.type in _STEPS:
            self._step_item(record)
        elif record.type:
            self._item(record)
        elif record.id:
            self._header(record)
            self.facts.not_resumable = "Codex no longer reads sessions of this age"

    def _unannounced_prompt(self, text: str) -> None:
        self._prompt(text)
