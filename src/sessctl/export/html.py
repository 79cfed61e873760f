"""One self-contained HTML page. It has no script, and its policy forbids loading anything."""

import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from importlib.resources import files

from markdown_it import MarkdownIt

from sessctl.base.text import printable, squeeze
from sessctl.export.document import MOST_PARSED_CHARACTERS, Document, folded_label
from sessctl.export.html_code import Highlighter
from sessctl.export.html_outline import Outline, counts
from sessctl.providers.model import Message
from sessctl.providers.shared.images import rasters_in
from sessctl.views.calls import TODO_MARKS, Card, Change, card_of, outcome_of
from sessctl.views.syntax import language_of_fence

_MOST_OPEN_DIFF_LINES = 40

_START = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'{image_policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<dl>{facts}</dl>
</header>
<main>
"""


def render(document: Document) -> Iterator[str]:
    """The outline is written last, so that one reading is enough. The style sheet moves it to the front."""
    yield _START.format(
        title=escape(document.title),
        style=files(__package__).joinpath("page.css").read_text(encoding="utf-8"),
        facts="".join(f"<dt>{label}</dt><dd>{escape(value)}</dd>" for label, value in document.facts()),
        image_policy="; img-src data:" if document.has_images else "",
    )
    page, closing = _Page(document), ""
    for turn, message in document.turns():
        anchor = f' id="m{message.n}"'
        if turn:
            speaker, time = map(escape, turn)
            side = "user" if message.role == "user" else "agent"
            yield f'{closing}<section class="{side}"{anchor}>\n'
            yield f'<h2>{speaker} <a href="#m{message.n}">{time}</a></h2>\n'
            closing, anchor = "</section>\n", ""
        yield page.message(message, anchor)
        for media_type, data in rasters_in(message.images):
            yield f'<img alt="Image" src="data:{media_type};base64,{b64encode(data).decode()}">\n'
    yield f"{closing}</main>\n"
    yield from page.outline.render()
    yield "</body>\n</html>\n"


class _Page:
    def __init__(self, document: Document) -> None:
        self._document, self._highlighter = document, Highlighter()
        self.outline = Outline()
        self._todos: list[str] = []
        options = {"html": False, "breaks": True, "highlight": self._fenced}
        self._markdown = MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("image")
        self._markdown.validateLink = _is_plain_link  # type: ignore[method-assign]

    def message(self, message: Message, anchor: str) -> str:
        if message.role == "user" and not message.call:
            self.outline.add_prompt(message)
        if message.role in ("user", "assistant"):
            return self._prose(message.text, anchor)
        card = card_of(message)
        return self._card(card, message, anchor) if card else self._folded(message, anchor)

    def _prose(self, text: str, anchor: str = "") -> str:
        text = printable(text)
        body = self._markdown.render(text) if len(text) <= MOST_PARSED_CHARACTERS else f"<pre>{escape(text)}</pre>"
        return f'<div class="text" dir="auto"{anchor}>{body}</div>\n'

    def _fenced(self, code: str, language: str, _: str) -> str:
        return self._highlighter.code(code, language_of_fence(language))

    def _card(self, card: Card, call: Message, anchor: str) -> str:
        items = "".join(
            f'<li class="{todo.state}"><i>{TODO_MARKS[todo.state]}</i> {escape(squeeze(todo.wording))}</li>'
            for todo in card.todos
        )
        if items and not card.summary:
            return f'<ul class="todos"{anchor}>{items}</ul>\n'
        body = f'<ul class="todos">{items}</ul>' if items else self._prose(card.markdown)
        wordings = [todo.wording for todo in card.todos]
        if items and wordings == self._todos:  # the same list again is folded, under the item in progress
            active = "".join(f": {squeeze(todo.wording)}" for todo in card.todos if todo.state == "active")
            return _details(call, anchor, card.label, f"<span>{escape(card.summary + active)}</span>", body)
        self._todos = wordings or self._todos
        return _details(call, f' class="card"{anchor} open', card.label, escape(card.summary), body)

    def _folded(self, message: Message, anchor: str) -> str:
        name, summary = folded_label(message, self._document.session.recorded_cwd)
        changes = self._document.changes(message)
        body = "".join(self._change(change, is_only=len(changes) == 1) for change in changes)
        if message.command or not changes:
            text = self._highlighter.code(printable(message.text).strip("\n"), "sh" if message.command else "")
            body = f"<pre>{text}</pre>{body}"
        label = f"<span>{escape(summary)}</span>"
        if outcome_of(message):
            return _details(message, f' class="failed"{anchor}', name, label, body)
        for change in changes:
            self.outline.add_change(change, message.n)
        if changes:
            label += counts(*map(sum, zip(*(change.counts for change in changes), strict=True)))
        is_open = 0 < sum(change.hunks.count("\n") for change in changes) <= _MOST_OPEN_DIFF_LINES
        return _details(message, anchor + " open" * is_open, name, label, body)

    def _change(self, change: Change, *, is_only: bool) -> str:
        heading = f'<p class="file">{escape(change.path)} <em>{escape(change.note)}</em></p>'
        return ("" if is_only and not change.note else heading) + self._highlighter.diff(change)


def _details(message: Message, attributes: str, name: str, label: str, body: str) -> str:
    note = f" <em>{outcome}</em>" if (outcome := outcome_of(message)) else ""
    return f"<details{attributes}><summary><b>{escape(name)}</b>{note} {label}</summary>{body}</details>\n"


def _is_plain_link(url: str) -> bool:
    return re.match("(?i)https?://|mailto:", url) is not None
