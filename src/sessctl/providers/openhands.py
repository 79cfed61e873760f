"""OpenHands CLI: a folder for each conversation, with its state in one file and each event in another."""

import os
import re
from collections.abc import Iterator

import orjson

from sessctl.base.times import to_utc
from sessctl.providers.model import Edit, Facts, Message, Source
from sessctl.providers.provider import Provider
from sessctl.providers.shared.blocks import images_in
from sessctl.providers.shared.calls import any_call, text_of
from sessctl.providers.shared.edits import LazyEdits, whole_file
from sessctl.providers.shared.lookups import at, count_at, object_at, objects_at, text_at
from sessctl.providers.shared.records import TreeReader, feed_all, read_rewritten, say_summary
from sessctl.providers.shared.results import tool_result
from sessctl.providers.shared.tokens import counts_in
from sessctl.stores.files import StoreBusyError, StoreError
from sessctl.stores.jsonl import Json

_EVENT = re.compile(r"event-(\d+)-.*\.json")
_TOKENS = ("prompt_tokens", "completion_tokens", "cache_read_tokens", "cache_write_tokens")
_INJECTED = ("The task appears incomplete (iteration ", "Your previous response was blocked by the model's content")
_NO_REASON = ("User rejected the action", "User cancelled")


class OpenHandsReader(TreeReader):
    def __init__(self, source: Source, facts: Facts, state: Json) -> None:
        super().__init__(source, facts)
        self.state = state
        self.answered_at: dict[str | None, str | None] = {}
        """By the id of the model's response, for its tokens."""
        facts.cwd, facts.model = text_at(state, "workspace", "working_dir"), text_at(state, "agent", "llm", "model")

    def feed(self, event: Json) -> None:
        kind, parent = event["kind"], event.get("parent_id")
        self.enter(event.get("id"), parent, at_root=parent == "__root__")
        self.time = to_utc(event.get("timestamp"))
        self.answered_at.setdefault(event.get("llm_response_id"), self.time)
        if kind == "MessageEvent":
            self._message(event["source"], event["llm_message"])
            self.say("system", text_of(event.get("extended_content")))
        elif kind == "ActionEvent":
            self._action(event)
        elif kind == "ObservationEvent" and event["tool_name"] != "finish":
            self._observation(event["tool_call_id"], event["observation"])
        elif kind == "UserRejectObservation":
            call, why = event["tool_call_id"], event["rejection_reason"]
            is_typed = event.get("rejection_source", "user") == "user" and not why.startswith(_NO_REASON)
            self.out += tool_result(why, call, self.time, self.turn, refused=True, typed=why if is_typed else "")
        elif kind == "AgentErrorEvent":
            self.out += tool_result(event["error"], event.get("tool_call_id"), self.time, self.turn, failed=True)
        elif kind == "Condensation":
            say_summary(self, event.get("summary"))
        elif kind == "ConversationErrorEvent":
            self.say("system", event.get("detail"))

    def finish(self) -> None:
        self.turn = self.turns.of_record.get(text_at(self.state, "leaf_event_id") or "", self.turn)
        super().finish()
        model = self.facts.model
        for metrics in object_at(self.state, "stats", "usage_to_metrics").values():
            requests = objects_at(metrics, "token_usages")
            for usage in requests or [object_at(metrics, "accumulated_token_usage")]:
                prompt, output, read, written = counts_in(usage, _TOKENS)
                if prompt or output:
                    self.facts.model = text_at(usage, "model") or model
                    time = self.answered_at.get(text_at(usage, "response_id") or "", self.time)
                    uncached = prompt if prompt < read else max(prompt - read - written, 0)
                    self.facts.charge(time, uncached, output, read, written, context=None if requests else 0)
        self.facts.model = model

    def _message(self, source: str, message: Json) -> None:
        self._thinking(message)
        if source == "user" and not text_of(message["content"]).startswith(_INJECTED):
            self.prompt(text_of(message["content"]), images_in(message["content"]))
        else:
            self.say("assistant" if source == "agent" else "system", text_of(message["content"]))

    def _thinking(self, record: Json) -> None:
        blocks = [block.get("thinking") for block in objects_at(record, "thinking_blocks")]
        self.say("thinking", record.get("reasoning_content") or text_of(blocks))

    def _action(self, event: Json) -> None:
        self._thinking(event)
        self.say("assistant", text_of(event.get("thought")))
        if event["tool_name"] == "finish":  # the last reply comes as a call
            self.say("assistant", text_at(event, "action", "message"))
        else:
            arguments = at(event, "tool_call", "arguments") or event.get("action")
            call = any_call(event["tool_name"], arguments, event["tool_call_id"], self.time, self.facts.cwd, self.turn)
            self.out.append(call)

    def _observation(self, call: str, seen: Json) -> None:
        failed = bool(seen.get("is_error") or count_at(seen, "exit_code"))  # -1 stands for a command that still runs
        output, *typed = tool_result(text_of(seen.get("content")), call, self.time, self.turn, failed=failed)
        output.images = images_in(seen.get("content"))
        if (path := text_at(seen, "path")) and (new := text_at(seen, "new_content")):
            output.edits = LazyEdits(_diff, (path, seen.get("old_content") or "", new))
        self.out += [output, *typed]


def _diff(path: str, old: str, new: str) -> Iterator[Edit]:
    yield whole_file(path, old, new)


class OpenHands(Provider):
    """Events are only ever added, so the times of their folder stand for thousands of files.

    They lie in the folder that is named after the session, which makes them its extra files.
    """

    def sources(self) -> Iterator[Source]:
        for path, state in self.file_at.items():
            folder, name = os.path.split(path)
            if name == "base_state.json" and (events := self.file_at.get(f"{folder}/events")):
                yield Source(os.path.basename(folder), path, [state], str(events[2]), max(state[2], events[2]) / 1e9)

    def read(self, source: Source, facts: Facts) -> Iterator[Message]:
        *_, parent, above, _, _ = source.path.split("/")
        if above == "subagents":
            facts.kind, facts.parent = "subagent", parent
        return feed_all(OpenHandsReader(source, facts, _document(source.path, facts)), _events(source, facts))

    def raw(self, source: Source) -> Iterator[bytes]:
        """The events alone: the state holds the agent's settings."""
        return (orjson.dumps(event, option=orjson.OPT_APPEND_NEWLINE) for event in _events(source, Facts()))


def _events(source: Source, facts: Facts) -> Iterator[Json]:
    folder = os.path.dirname(source.path) + "/events"
    numbered = sorted((int(match[1]), match[0]) for match in map(_EVENT.fullmatch, os.listdir(folder)) if match)
    events = (_document(f"{folder}/{name}", facts) for _, name in numbered)
    return filter(None, events)


def _document(path: str, facts: Facts) -> Json:
    """Empty if it is damaged for good, which costs only this file."""
    try:
        return object_at(read_rewritten(path))
    except StoreBusyError:
        raise
    except StoreError:
        facts.skipped_lines += 1
        return {}
