"""Markdown that reads well on GitHub, and that no message can break out of."""

import html
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from sessctl.base.text import printable
from sessctl.export.document import MOST_PARSED_CHARACTERS, Document, folded_label
from sessctl.providers.model import Message
from sessctl.views.calls import card_of, outcome_of

_PARSER = MarkdownIt("commonmark").enable("table")
_PARSER.core.ruler.disable("inline")  # the text within a block is parsed only where it may hold HTML or a link
_PARSER.validateLink = lambda url: True  # type: ignore[method-assign]
_SCRIPT_LINK = r"(?i)\s*(?:javascript|vbscript|data):"
_SUSPECT_INLINE = r"<|!\[|\]\((?!/|https?:)"
"""What may be HTML, an image, or a link that leads neither to a path nor to a web page."""
_END = "end-of-message"


def render(document: Document) -> Iterator[str]:
    yield f"# {plain(document.title)}\n\n"
    yield "".join(f"- **{label}:** {plain(value)}\n" for label, value in document.facts())
    for turn, message in document.turns():
        if turn:
            yield f"\n## {' · '.join(filter(None, turn))}\n"
        body = prose(message.text) if message.role in ("user", "assistant") else _folded(message, document)
        yield f"\n{body}\n"


def _folded(message: Message, document: Document) -> str:
    """Plans, questions and to-do lists are not folded: they are meant for the reader."""
    outcome = outcome_of(message)
    if card := card_of(message):
        note = ", ".join(filter(None, (card.summary, outcome)))
        return f"**{card.label}**{note and f' ({note})'}\n\n{prose(card.as_markdown())}"
    name, summary = folded_label(message, document.session.recorded_cwd)
    label = f"<b>{html.escape(name)}</b> <code>{html.escape(summary)}</code>{f' <b>{outcome}</b>' if outcome else ''}"
    parts = [fenced(change.patch, "diff") for change in document.changes(message)]
    if message.command or not parts:
        parts.insert(0, fenced(message.text, "sh" if message.command else ""))
    return "\n\n".join([f"<details><summary>{label}</summary>", *parts, "</details>"])


def plain(line: str) -> str:
    """One line in which nothing is markup."""
    return re.sub(r"([\\`*\[\]<>&|~#$]|(?<!\w)_|_(?!\w))", r"\\\1", line)


def fenced(text: str, language: str = "") -> str:
    text = printable(text).strip("\n")
    fence = "`" * max([2, *map(len, re.findall("```+", text))]) + "`"
    return f"{fence}{language}\n{text}\n{fence}"


def prose(text: str) -> str:
    """A message's own Markdown, with its fences closed, its headings below ours, and its HTML and images made text."""
    text = printable(text).strip("\n")
    if not re.search(r"(?m)<|!\[|\][(:]|```|~~~|^ *(?:#|[-=]+[ \t]*$)", text):
        return text
    if len(text) <= MOST_PARSED_CHARACTERS:
        without_html = text.replace("<", "‹")
        blocks = _blocks_of(without_html)
        escaped = _escaped(text, blocks.tokens)
        if _is_harmless(blocks if escaped == without_html else _blocks_of(escaped)):
            return escaped
    return fenced(text)


class _Blocks(NamedTuple):
    tokens: list[Token]
    definitions: EnvType
    """Where links of the form `[name]` lead."""


def _blocks_of(text: str) -> _Blocks:
    """With an end mark, which a block that is left open swallows."""
    definitions: EnvType = {}
    return _Blocks(_PARSER.parse(f"{text}\n\n{_END}", definitions), definitions)


def _escaped(text: str, tokens: list[Token]) -> str:
    lines = text.split("\n")
    code: set[int] = set()
    for token in tokens:
        if token.type in ("fence", "code_block") and token.map:
            code.update(range(*token.map))
            if token.map[1] > len(lines) + 1:  # it swallowed the end mark
                lines.append(token.markup)
        elif token.type == "heading_open" and token.map:
            last = token.map[1] - 1
            if token.markup.startswith("#"):
                lines[last] = lines[last].replace(token.markup, f"{token.markup}##"[:6], 1)
            elif token.level == 0:  # an underline, which a blank line turns into a rule
                lines[last] = "\n" + lines[last]
    return "\n".join(line if number in code else _escape_outside_code(line) for number, line in enumerate(lines))


def _escape_outside_code(line: str) -> str:
    if "<" not in line and "![" not in line:
        return line
    pattern = r"\\.|(?<!`)(`+)(?!`).{1,1000}?(?<!`)\1(?!`)|<https?://[^\s<>]*>|(?P<markup><|!(?=\[))"
    return re.sub(pattern, lambda match: "\\" + match[0] if match["markup"] else match[0], line)


def _is_harmless(blocks: _Blocks) -> bool:
    """Whether it parses with no HTML, image, script link or heading of our rank, and leaves no block open."""
    tokens, defined = blocks.tokens, blocks.definitions.get("references", {}).values()
    if any(re.match(_SCRIPT_LINK, link["href"]) for link in defined):  # another message could use it
        return False
    suspect = r"[<\]]" if blocks.definitions else _SUSPECT_INLINE
    suspects = (token.content for token in tokens if token.type == "inline" and re.search(suspect, token.content))
    inline = (token for text in suspects for token in _PARSER.inline.parse(text, _PARSER, blocks.definitions, []))
    for token in chain(tokens, inline):
        is_script_link = "href" in token.attrs and re.match(_SCRIPT_LINK, str(token.attrs["href"]))
        is_our_heading = token.tag in ("h1", "h2") and token.level == 0
        if token.type in ("html_block", "html_inline", "image") or is_script_link or is_our_heading:
            return False
    return len(tokens) >= 3 and tokens[-2].content == _END and tokens[-2].level == 1
