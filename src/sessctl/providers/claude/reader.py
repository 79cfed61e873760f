"""One Claude Code transcript as messages and facts."""

import os
import re
from typing import Any

from sessctl.providers.claude.prompts import PromptQueue, split, typed_in
from sessctl.providers.claude.records import DECODER, SKIMMING_DECODER, Block, Body, Origin, Record
from sessctl.providers.claude.tools import Tools, matters_to_a_skim, may_hold_reason
from sessctl.providers.claude.usage import Replies
from sessctl.providers.model import Facts, Message, Source
from sessctl.providers.provider import LineReader
from sessctl.providers.shared.blocks import images_in
from sessctl.providers.shared.calls import text_of
from sessctl.providers.shared.prompts import Parts, marked, unwrapped, with_images
from sessctl.providers.shared.records import Turns, say_summary

ANCHOR_LENGTH = 8
_NOTICES = frozenset({"compact_boundary", "local_command", "away_summary", "informational"})
_VERSION_WITH_SUMMARIES = re.compile(r"[01]\.|2\.0\.|2\.1\.[12]?\d$")
_SCHEDULE = r'\s*<scheduled-task name="([^"]+)"'
_SUMMARY = "This session is being continued"  # the oldest versions have no flag for it
_TEAM_TASK = "<teammate-message"
_MOST_ANCHORS = 20_000
_FOLDER_LENGTH = 200  # the client cuts a longer name here, and adds a hash


class ClaudeReader(LineReader[Record[Block]]):
    decode: Any = DECODER.decode
    decode_lines: Any = DECODER.decode_lines

    def __init__(self, source: Source, facts: Facts, repeated: frozenset[str] = frozenset()) -> None:
        """`repeated` has the ids of the replies that another file counts."""
        super().__init__(source, facts)
        self.repeated = repeated
        self.part = source.part
        self.is_subagent = bool(source.part) or os.path.basename(source.path).startswith("agent-")
        self.session_id = source.id if len(source.id) == 36 and not self.is_subagent else None
        if self.is_subagent:
            facts.kind = "subagent"
        self.turns = Turns()
        self.queue = PromptQueue()
        self.replies = Replies(facts)
        self.starts: list[str] = []
        """The first request, and the first after each compaction: where a fork's copy of this file may begin."""
        self.is_at_a_start = True
        self.tools = Tools(source.path, facts)
        facts.last_call = ""
        self.sidechains: dict[str, str] = {}
        self.cwd: str | None = None
        self.branch: str | None = None
        self.cwd_is_settled = False
        self.last_spoken_turn = 0
        self.root_is_prompt = self.has_summaries = False
        self.anchors: list[str] = []
        """The records that a summary in another file may point to."""

    def skim(self) -> None:
        self.skimming, self.decode, self.decode_lines = True, SKIMMING_DECODER.decode, SKIMMING_DECODER.decode_lines

    def feed(self, record: Record[Block]) -> None:
        uuid, body = record.uuid, record.message
        if uuid is None and body is None:
            return None if self.part else self._bookkeeping(record)
        if (record.is_sidechain or self.part) and not self._owns_sidechain(record):
            return None
        turn_of = self.turns.of_record
        if uuid in turn_of:  # written again after a compaction
            return None
        self.turn = turn_of.get(record.parent_uuid or record.logical_parent_uuid or "", self.turn)
        self.time = time = record.timestamp
        if record.cwd != self.cwd or record.git_branch != self.branch:
            self._moved(record)
        if record.session_id != self.session_id or record.forked_from or record.request_session_id:
            self._note_origin(record)

        kind = record.type
        if type(body) is Body:
            blocks = body.content
            if not isinstance(blocks, list):
                blocks = [Block(type="text", text=blocks)]
            if kind == "assistant":
                self._assistant(record, body, blocks)
            elif kind == "user":
                self._user(record, blocks)
            self.last_spoken_turn = self.turn
            if time and time > self.facts.last_step:
                self.facts.last_step = time
        elif kind == "attachment":
            if record.attachment and record.attachment.type == "queued_command":
                self._queued(record)
        elif kind == "progress":
            if record.data and record.data.agent_id and not self.skimming:
                self.tools.delegated.see(record.parent_call, record.data, self.cwd)
        elif kind == "system" and record.subtype in _NOTICES:
            self.is_at_a_start |= record.subtype == "compact_boundary"
            notice = text_of(record.content)
            self.say("system", split(notice)[0][1] if notice.startswith(("<command-", "<local-")) else notice)
        if uuid:
            turn_of[uuid] = self.turn
            if self.has_summaries and kind != "progress":
                self.anchors.append(uuid[:ANCHOR_LENGTH])
        return None

    def finish(self) -> None:
        self.facts.rewound = self.turns.off_the_path_to(self.last_spoken_turn)
        if self.replies.charged and not (self.facts.kind == "fork" or self.repeated or self.part):
            self.facts.hints["starts"] = "\n".join(self.starts)  # by which `copies` finds repeats that bear no mark
        if self.facts.titles_for_others and not (self.anchors or self.facts.title):
            own = map(
                self.facts.titles_for_others.get, (uuid[:ANCHOR_LENGTH] for uuid in reversed(self.turns.of_record))
            )
            self.facts.title = next(filter(None, own), None)
        if self.anchors and not self.facts.title:
            self.facts.hints["anchors"] = " ".join(self.anchors[-_MOST_ANCHORS:])

    def holds_text(self) -> bool:
        return bool(self.queue.waiting or self.tools.delegated.waiting)

    def _bookkeeping(self, record: Record[Block]) -> None:
        kind, facts = record.type, self.facts
        if kind == "ai-title":
            facts.title = record.ai_title or facts.title
        elif kind == "custom-title":
            facts.name = record.custom_title
        elif kind == "queue-operation":
            self.time = record.timestamp or self.time
            self.say("user", self.queue.apply(record.operation, text_of(record.content)))
        elif kind == "pr-link" and record.pr_number and record.pr_number not in facts.pull_requests:
            facts.pull_requests.append(record.pr_number)
        elif kind == "relocated" and record.relocated_cwd:
            facts.cwd, self.cwd_is_settled = record.relocated_cwd, True
        elif kind == "worktree-state" and (worktree := record.worktree_session):
            facts.hints |= {"checkout": worktree.original_cwd, "worktree": worktree.worktree_path}
        elif kind == "summary" and record.summary and record.leaf_uuid:
            facts.titles_for_others[record.leaf_uuid[:ANCHOR_LENGTH]] = record.summary

    def _owns_sidechain(self, record: Record[Block]) -> bool:
        """Version 1.0 wrote subagents into their parent's file, each as a chain of its own."""
        if not record.is_sidechain:
            return False
        if self.is_subagent and not self.part:
            return True
        if not (uuid := record.uuid):
            return False
        chain = self.sidechains[uuid] = self.sidechains.get(record.parent_uuid or "", uuid)
        if not self.part and chain == uuid and uuid not in self.facts.parts:
            self.facts.parts.append(uuid)
        return chain == self.part

    def _moved(self, record: Record[Block]) -> None:
        facts = self.facts
        self.cwd, content = record.cwd, record.message.content if type(record.message) is Body else record.content
        # A command of the client, such as /exit, is no work, so it adds no second branch.
        is_command = isinstance(content, str) and content.startswith(("<command-name>", "<local-command-"))
        if not (is_command and facts.branches):
            self.branch = record.git_branch
            facts.on_branch(record.git_branch)
        self.has_summaries = not self.is_subagent and bool(_VERSION_WITH_SUMMARIES.match(str(record.version)))
        if record.cwd and not self.cwd_is_settled:
            folder = os.path.basename(os.path.dirname(self.source.path))
            self.cwd_is_settled = folder[:_FOLDER_LENGTH] == folder_name(record.cwd)
            if self.cwd_is_settled or not facts.cwd:
                facts.cwd = record.cwd

    def _note_origin(self, record: Record[Block]) -> None:
        """A record that names another session was copied from it, or belongs to its subagent."""
        self.session_id = self.session_id or record.session_id
        if self.is_subagent:
            self.facts.parent = self.session_id
            return
        for origin in (
            record.forked_from and record.forked_from.session_id,
            record.request_session_id,
            record.session_id,
        ):
            if origin and origin != self.session_id:
                self.facts.kind, self.facts.parent = "fork", origin
                self.facts.inherit()
                return

    def _assistant(self, record: Record[Block], body: Body[Block], blocks: list[Block]) -> None:
        facts = self.facts
        if body.model != facts.model:
            if body.model == "<synthetic>":
                for block in blocks:
                    self.say("system", block.text)
                return
            facts.model = body.model or facts.model
        if self.repeated:
            self._note_repeat(body.id)
        if body.usage is not None:
            if self.is_at_a_start:
                self.starts.append(f"{body.id} {record.request_id or record.uuid} {self.time}")
                self.is_at_a_start = False
            self.replies.charge(body.id, body.usage, self.time)
        for block in blocks:
            kind = block.type
            if kind == "tool_use":
                facts.last_call = block.name or "tool"
                if not self.skimming or matters_to_a_skim(block.name):
                    self.out.append(self.tools.call(block, self.time, self.turn, self.cwd))
            elif kind == "text":
                self.say("assistant", block.text)
                facts.last_call = ""
            elif kind == "thinking" and not self.skimming:
                self.say("thinking", text_of(block.thinking))

    def _note_repeat(self, reply: str | None) -> None:
        if reply in self.repeated:
            self.facts.inherit()
        else:
            self.facts.inheriting = False

    def _user(self, record: Record[Block], blocks: list[Block]) -> None:
        parts: Parts = []
        images: list[object] = []
        approved = None
        for block in blocks:
            if block.type == "tool_result":
                approved = None if block.is_error else block.tool_use_id
                if (
                    not self.skimming
                    or block.tool_use_id in self.tools.awaited
                    or (block.is_error and may_hold_reason(block.content, 0, 1000))
                ):
                    self.out += self.tools.result(record, block, self.turn)
            elif block.text:
                parts += self._parts(record, block.text)
            elif block.type == "image" and not self._is_injected(record):
                images.append(None if self.skimming else block.source.copy())
        if not (parts or images):
            return None
        if record.is_compact_summary:
            return say_summary(self, "\n".join([text for _, text in parts]))
        for role, text in marked(parts, images):
            if role == "user" and approved:  # a note on an approval stays within its turn
                self.out.append(Message(role, text, self.time, self.turn, approved, images=images))
                continue
            if role == "user":
                self._begin_turn(record)
            elif text.startswith(_SUMMARY):
                say_summary(self, text)
                continue
            self.say(role, text, images)
        return None

    def _parts(self, record: Record[Block], text: str) -> Parts:
        if record.team_name:
            self.facts.hints["team"] = record.team_name
        if self.turn == 0 and text.startswith("<") and not self.facts.model:  # what a session opens with
            if text.startswith(_TEAM_TASK) and (task := unwrapped(text, "teammate-message")):
                self.facts.kind = "subagent"
                return task
            if schedule := re.match(_SCHEDULE, text):
                self.facts.fallback_title = schedule[1]
        if not self._is_injected(record):
            return split(text)
        if not text.startswith("<"):
            return [("system", text)]
        return [("system" if role == "user" else role, part) for role, part in split(text)]

    def _is_injected(self, record: Record[Block]) -> bool:
        if record.is_meta or record.is_compact_summary:
            return True
        by_client = record.prompt_source == "system" or (
            isinstance(record.origin, Origin) and record.origin.kind != "human"
        )
        return by_client and not self.is_subagent

    def _begin_turn(self, record: Record[Block]) -> None:
        at_root = record.parent_uuid is None and not record.logical_parent_uuid
        if not self.turns.of_record:
            self.root_is_prompt = at_root
        # A second root is a rewind to the very first prompt; elsewhere it is a break in the chain.
        self.turn = self.turns.begin(0 if at_root and self.root_is_prompt else self.turn)
        self.queue.turn_began()
        self.facts.last_call, self.facts.by_program = "", (record.entrypoint or "").startswith("sdk")
        self.tools.delegated.waiting.clear()
        if not record.forked_from and record.session_id in (self.session_id, None):
            self.facts.inheriting = False

    def _queued(self, record: Record[Block]) -> None:
        queued = record.attachment
        assert queued is not None
        prompt = text_of(queued.prompt)
        typed = typed_in(split(prompt))
        by_person = queued.command_mode in ("prompt", None) and (queued.origin is None or queued.origin.kind == "human")
        if typed is None or not by_person:
            self.say("system", prompt)
        elif self.queue.is_first_trace(typed, "attachment"):
            images = images_in(queued.prompt)
            self.say("user", with_images(typed, images), images)


def folder_name(cwd: str) -> str:
    """How the client files a directory: each UTF-16 unit that is no letter or digit becomes a dash."""
    return re.sub("[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", cwd)[:_FOLDER_LENGTH]
