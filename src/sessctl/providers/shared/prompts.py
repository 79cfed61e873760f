"""Telling what the person typed from what a client wrote in the user's role."""

import re
from collections.abc import Sized

from sessctl.providers.model import Role

Parts = list[tuple[Role, str]]

# Blocks that clients put before or after a prompt, in the same text.
_CONTEXT = (
    "system-reminder|system_reminder|system-notification|git-context|hook_context|user-prompt-submit-hook"
    "|session-start-hook|in-app-browser-context|external_codex_apps_open_page|environment_details|current_datetime"
    "|fork-boilerplate|mode_notice"
)
_LEADING = re.compile(rf"\s*<({_CONTEXT})(?: [^<>]*)?>")
_TRAILING = re.compile(rf"</({_CONTEXT})>\s*\Z")
_NOTIFICATION = re.compile(r"\s*<((?:[a-z]+[-_])+notification)[ >]")


def split_prompt(text: str) -> Parts:
    """A prompt (`user`), and the blocks of context around it (`system`), in their order."""
    if "<" not in text:
        return [("user", text)]
    if (notice := _NOTIFICATION.match(text)) and f"</{notice[1]}>" in text:
        return [("system", text)]
    start, end = 0, len(text)
    while (opening := _LEADING.match(text, start)) and (closing := text.find(f"</{opening[1]}>", start)) >= 0:
        start = closing + len(opening[1]) + 3
    # A block after the prompt starts a line. Within a line, it is something that the person is talking about.
    while (last := _TRAILING.search(text, max(start, end - 80), end)) and (
        block := text.rfind(f"\n<{last[1]}>", start, end)
    ) >= 0:
        end = block
    if (start, end) == (0, len(text)):
        return [("user", text)]
    parts: Parts = [("system", text[:start]), ("user", text[start:end]), ("system", text[end:])]
    return [(role, part.strip()) for role, part in parts if part.strip()]


def unwrapped(text: str, tag: str) -> Parts | None:
    """For a client that wraps what was typed in a tag. It is not escaped, so it runs to the last closing tag."""
    opening, end = re.search(f"<{tag}(?: [^<>]*)?>", text), text.rfind(f"</{tag}>")
    if opening is None or end < opening.end():
        return None
    before, typed, after = text[: opening.start()], text[opening.end() : end], text[end + len(tag) + 3 :]
    return [("system", before.strip()), ("user", typed.strip()), ("system", after.strip())]


def between(text: str, tag: str) -> str:
    """What stands between the first opening tag and the last closing one."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def marked(parts: Parts, images: Sized) -> Parts:
    """The client's parts, and then all that was typed as one, with the marks of its images."""
    if len(parts) == 1 and not images:
        return parts if parts[0][1].strip() else []
    typed = with_images("\n".join([text for role, text in parts if role == "user" and text.strip()]), images)
    others: Parts = [(role, text) for role, text in parts if role != "user" and text.strip()]
    return [*others, ("user", typed)] if typed else others


def with_images(text: str, images: Sized) -> str:
    """A prompt with a mark for each attached image that the client has not marked itself."""
    marks = [f"[Image #{number + 1}]" for number in range(text.count("[Image #"), len(images))] if images else []
    return " ".join([text.rstrip(), *marks]).lstrip(" ") if marks else text
