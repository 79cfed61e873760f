"""A title for a session, out of the agent's own and the first prompts."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

OPENING_LENGTH = 480
_TOKEN_CHARACTERS = "".join(map(chr, range(33, 127)))
_SEPARATOR = " · "
_MOST_PROMPTS = 20

_PLAN = re.compile(
    r"(?i)(?:(?:please )?implement (?:the following|this) plan:|A previous agent produced the plan below[^\n]*)\s*"
)
_PLAN_HEADING = r"(?i)#+ +(?:(?:implementation )?plan\b(?: *[:：—-]|$) *)?(.*)"
_GENERIC_HEADINGS = ("", "context", "summary", "overview", "problem", "goal", "background")
_BLOCK = r"<([a-z][\w-]*)(?: [^<>]*)?>"
_MARKUP = (
    (r"\[Image #\d+\]", ""),
    (r"(?m)^ *(?:`{3,}[\w+-]* *$|#{1,6} +|> +|-{3,} *$)|`{3,}|\A[-*] +", ""),
    (r"!?\[([^\[\]\n]{1,200})\]\([^()\s]{1,300}\)", r"\1"),
    (r"(?<![\w*/])\*\*(?=[^\s*/])([^*\n]+)\*\*", r"\1"),
    (r"(?s)(?<![`\w])<([a-z][\w-]*)(?: [^<>]*)?>(.*?)</\1>", r" \2 "),
    (r"`([^`\n]+)`", r"\1"),
)
_HAS_MARKUP = re.compile(r"[\[`#*<>]|^-|\n *-")
_COMMAND = re.compile(r"[/$][\w:.-]+")
_SMALL_TALK = re.compile(
    r"(?i)(?>(?:hi|hello|hey|yo|hiya|there|claude|codex|gemini|good (?:morning|afternoon|evening)|how are you|are you"
    r"|test|testing|ping|yes|yeah|yep|no|ok|okay|sure|and|please|thanks|thank you|continue|go on|go ahead|do it|resume"
    r"|proceed|\d\d?)\b|你好|您好|嗨|哈[喽囉]|在[吗嗎]|[继繼][续續]|好的?|是的?|[谢謝]{2}|[测測][试試]|[啊呀吧]|\W)*+"
)
_USUAL_BRANCHES = ("main", "master", "trunk", "develop", "dev")


def opening(prompt: str) -> str:
    """Enough of a prompt for a title, and no part of a word, since half of a secret would not be masked."""
    text = prompt.lstrip()
    if text.startswith("<"):
        text = _after_blocks(text)
    if len(text) <= OPENING_LENGTH:
        return text
    return text[:OPENING_LENGTH].rstrip(_TOKEN_CHARACTERS) or text[: 1 << 16]


def _after_blocks(text: str) -> str:
    """Blocks in tags before a request are its material. Where there is nothing else, the last is the request."""
    for _ in range(_MOST_PROMPTS):
        tag = re.match(_BLOCK, text)
        inside, closing, rest = text[tag.end() :].partition(f"</{tag[1]}>") if tag else ("", "", "")
        if not closing:
            break
        is_apart = rest.lstrip(" ").startswith(("\n", "<")) and rest.strip()
        text = rest.lstrip() if is_apart else (inside + rest).lstrip()
    return text


def choose_title(
    own: str | None, prompts: Iterable[str], branches: Iterable[str], mask: Callable[[str], str]
) -> str | None:
    """The agent's own title, else the first prompt. If that says nothing, the first that does is added to it."""
    if own and not _says_nothing(own := _plain(opening(own), mask)):
        return own
    first = None
    for prompt in islice(prompts, _MOST_PROMPTS):
        text = _plain(prompt, mask)
        if not _says_nothing(text):
            return f"{first}{_SEPARATOR}{text}" if first and not text.startswith(f"{first} ") else text
        first, own = first or text, own or text or " ".join(mask(prompt).split())  # such as an image's mark
    branch = next((name for name in branches if name not in _USUAL_BRANCHES), None)
    return f"{first}{_SEPARATOR}{mask(branch)}" if first and branch else first or own


def gist(masked: str) -> str:
    """The start of a message whose secrets are masked already, as one plain line."""
    return _plain(opening(masked), str)


def _says_nothing(text: str) -> bool:
    return len(text) < 60 and bool(_COMMAND.fullmatch(text) or _SMALL_TALK.fullmatch(text))


def _plain(text: str, mask: Callable[[str], str]) -> str:
    """One masked line, without Markdown and tags. Of a plan, the heading."""
    if plan := _PLAN.match(text):
        text = _heading_of(text[plan.end() :]) or text
    text = mask(text)[:OPENING_LENGTH]  # first, as a tag or a quote may be what shows that a value is secret
    if _HAS_MARKUP.search(text):
        for pattern, replacement in _MARKUP:
            text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def _heading_of(plan: str) -> str:
    """The first heading, unless it only names a section; then the text below it."""
    while heading := re.match(_PLAN_HEADING, plan.partition("\n")[0]):
        if heading[1].strip().lower() not in _GENERIC_HEADINGS:
            return heading[1]
        plan = plan.partition("\n")[2].lstrip()
    return plan
