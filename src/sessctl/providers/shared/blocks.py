"""Messages in the shapes of Anthropic's and OpenAI's APIs, which most agents store nearly as sent."""

from collections.abc import Callable, Iterator, Sequence

from sessctl.providers.model import Message, Role
from sessctl.providers.phrases import is_refusal
from sessctl.providers.shared.calls import any_call, first_text, text_of
from sessctl.providers.shared.lookups import object_at, objects_at
from sessctl.providers.shared.prompts import Parts, marked, split_prompt, with_images
from sessctl.providers.shared.results import is_question, tool_result
from sessctl.stores.jsonl import Json

Split = Callable[[str], Parts]
"""Parts the text of a user message into what was typed (`user`) and what the client added (`system`)."""

_CALLS = ("tool_use", "server_tool_use", "toolCall", "tool-call")
_RESULTS = ("tool_result", "tool-result")
_IMAGES = ("image", "image_url", "imageUrl", "input_image", "local_image", "localImage")


def chat_messages(
    message: Json, time: str | None = None, cwd: str | None = None, turn: int = 0, split: Split = split_prompt
) -> Iterator[Message]:
    """The messages in `{"role", "content"}`, where calls and results are blocks or fields beside the content."""
    role, content = message.get("role"), message.get("content")
    blocks = _as_blocks(content)
    if role == "tool" and not any(block.get("type") in _RESULTS for block in blocks):
        call = first_text(message, "tool_call_id", "toolCallId")
        yield from _result(text_of(content), call, message.get("name"), message.get("is_error"), time, turn)
        return
    yield from spoken("thinking", first_text(message, "reasoning_content", "reasoning"), time, turn)
    parts: Parts = []
    for block in blocks:
        kind, text = block.get("type"), first_text(block, "text")
        if kind in _CALLS:
            yield _call_in(block, cwd, time, turn)
        elif kind in _RESULTS:
            yield from _result_in(block, time, turn)
        elif kind in ("thinking", "reasoning"):
            yield from spoken("thinking", first_text(block, "thinking", "text"), time, turn)
        elif role != "user":
            yield from spoken("assistant" if role == "assistant" else "system", text, time, turn)
        elif text:
            parts += split(text)
    for speaker, part in marked(parts, images_in(blocks)) if role == "user" else ():
        yield Message(speaker, part, time, turn, images=images_in(blocks) if speaker == "user" else ())
    for requested in objects_at(message, "tool_calls") or objects_at(message, "toolCalls"):
        yield _call_in(requested | object_at(requested, "function"), cwd, time, turn)


def spoken(role: Role, text: object, time: str | None = None, turn: int = 0) -> Iterator[Message]:
    """One message, or none if there is no text."""
    if isinstance(text, str) and text.strip():
        yield Message(role, text, time, turn)


def spoken_with_images(role: Role, text: str, images: Sequence[object], time: str | None) -> Iterator[Message]:
    for message in spoken(role, with_images(text, images), time):
        message.images = images
        yield message


def images_in(content: object) -> Sequence[object]:
    if not isinstance(content, list):
        return ()
    return [block for block in content if isinstance(block, dict) and block.get("type") in _IMAGES]


def _as_blocks(content: object) -> list[Json]:
    items = content if isinstance(content, list) else [content]
    return [item if isinstance(item, dict) else {"text": item} for item in items]


def _call_in(block: Json, cwd: str | None, time: str | None, turn: int) -> Message:
    arguments = block.get("input") or block.get("arguments") or block.get("args")
    return any_call(
        first_text(block, "name", "toolName"), arguments, first_text(block, "id", "toolCallId"), time, cwd, turn
    )


def _result_in(block: Json, time: str | None, turn: int) -> list[Message]:
    content = block.get("content") or block.get("result") or block.get("output")
    # Some clients store a tool's own records where text blocks belong.
    is_records = isinstance(content, list) and any(isinstance(item, dict) and "type" not in item for item in content)
    text = "\n".join(map(text_of, content or ())) if is_records else text_of(content)
    call = first_text(block, "tool_use_id", "toolUseID", "toolCallId")
    result = _result(text, call, block.get("toolName"), block.get("is_error", block.get("isError")), time, turn)
    result[0].images = images_in(content)
    return result


def _result(text: str, call: str | None, tool: object, error: object, time: str | None, turn: int) -> list[Message]:
    """Where a format has no mark for errors, `error` is None, and the wording alone tells of a refusal."""
    refused = error is None and is_refusal(text)
    return tool_result(text, call, time, turn, failed=bool(error), refused=refused, is_answer=is_question(tool))
