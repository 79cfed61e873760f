"""What a tool call changed, as a unified diff for each file.

The diff that the agent stored is preferred, since it has line numbers and context. Otherwise one is made from the
call's arguments, and its lines are numbered from the start of the replaced text.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from sessctl.base.path_names import absolute
from sessctl.providers.model import Edit, Message
from sessctl.providers.provider import MALFORMED
from sessctl.stores.jsonl import Json

NO_FILE = "/dev/null"
_REPLACEMENT_KEYS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("old_str", "new_str"),
    ("oldStr", "newStr"),
    ("oldText", "newText"),
    ("old_text", "new_text"),
    ("old", "new"),
    ("before", "after"),
    ("search", "replace"),
    ("TargetContent", "ReplacementContent"),
)
_LIST_KEYS = ("edits", "edit", "replacements", "ReplacementChunks", "str_replace_entries", "insert_line_entries")
_CONTENT_KEYS = ("content", "contents", "file_text", "file_content", "fileText", "CodeContent", "text")
_INSERTION_KEYS = ("new_source", "insert_text", "code_edit", "code")
_SEARCH_AND_REPLACE = (
    r"(?ms)^[-<]{3,} SEARCH>?\n(?::start_line:\d+\n-{3,}\n)?(.*?)(?:^={3,}\n(.*?)(?:^[+>]{3,} REPLACE|\Z)|\Z)"
)
_PATCH_HEADING = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: ([^\r\n]+)\r?(?:\n[ \t]*\*\*\* Move to: ([^\r\n]+))?"
_PATCH_IN_SCRIPT = (
    r"""(?m)(?:\bcd +("[^"\n]+"|'[^'\n]+'|[^\s;&]+) *&& *|^[ \t]*|[;&] *)apply_?patch *<<.{1,80}\n"""
    r"(\*\*\* Begin Patch(?s:.*?)(?:^\*\*\* End Patch|\Z))"
)


class LazyEdits(Struct, gc=False):
    """Calls `make(*arguments)` when iterated, so that only a command that shows diffs pays for them."""

    make: Callable[..., Iterable[Edit]]
    arguments: tuple[Any, ...]

    def __iter__(self) -> Iterator[Edit]:
        try:
            return iter(list(self.make(*self.arguments)))
        except MALFORMED:  # arguments of an unforeseen shape cost the diff, not the message
            return iter(())


def prefer(call: Message, edits: Iterable[Edit]) -> None:
    """Give a call the diffs that the agent stored. It keeps its own if these turn out to be empty."""
    call.edits = LazyEdits(_first_not_empty, (edits, call.edits))


def _first_not_empty(first: Iterable[Edit], second: Iterable[Edit]) -> Iterable[Edit]:
    return list(first) or second


def unified(old_path: str, new_path: str, hunks: str) -> Edit:
    """`NO_FILE` stands for the missing side of a file that is created or deleted."""
    end = "\n" if hunks and not hunks.endswith("\n") else ""
    return Edit(old_path if new_path == NO_FILE else new_path, f"--- {old_path}\n+++ {new_path}\n{hunks}{end}")


def stored_diff(files: tuple[str, ...], diff: object) -> Iterable[Edit]:
    """The unified diff that an agent stored for a call that changed one file."""
    return LazyEdits(_with_our_header, (files[0], diff)) if len(files) == 1 and isinstance(diff, str) else ()


def _with_our_header(path: str, diff: str) -> Iterator[Edit]:
    header, found, hunks = f"\n{diff}".partition("\n@@ -")
    if found:
        is_new = NO_FILE in header or hunks.startswith("0,0 ")
        hunks = re.sub(r"\A\d+,0 ", "0,0 ", hunks) if is_new else hunks
        yield unified(NO_FILE if is_new else path, path, f"@@ -{hunks}")


def from_arguments(path: str, name: str, arguments: Json) -> Iterator[Edit]:
    """The diff of an editing tool, which is known by the names of its arguments."""
    if pairs := list(_replacements(arguments)):
        is_new = len(pairs) == 1 and not pairs[0][0] and "insert" not in str(arguments.get("command"))
        if hunks := _numbered(hunk for old, new in pairs for hunk in _compared(_lines(old), _lines(new))):
            yield unified(NO_FILE if is_new else path, path, hunks)
    elif "delete" in name.lower():
        yield unified(path, NO_FILE, "")
    elif (diff := _first_text(arguments, ("diff", "patch", "content"))) and re.match(r"(?:Index:|---|@@) ", diff):
        yield from list(_with_our_header(path, diff)) or [whole_file(path, "", diff)]
    elif (content := _first_text(arguments, _CONTENT_KEYS)) is not None and not re.search("(?i)insert|edit$", name):
        yield whole_file(path, "", content)
    elif inserted := _first_text(arguments, (*_INSERTION_KEYS, *_CONTENT_KEYS, "new_str", "new_text")):
        yield unified(path, path, _numbered([["+" + line for line in _lines(inserted)]]))


def whole_file(path: str, old: str, new: str) -> Edit:
    """From all of a file's text before and after. Without `old` it is created; with only `old`, deleted."""
    hunks = _hunk_lines(_lines(old, mark_end=True), _lines(new, mark_end=True))
    return unified(path if old else NO_FILE, NO_FILE if old and not new else path, "".join(hunks))


def _first_text(fields: Json, keys: Iterable[str]) -> str | None:
    return next((value for value in map(fields.get, keys) if isinstance(value, str)), None)


def _replacements(arguments: Json) -> Iterator[tuple[str, str]]:
    for old, new in _REPLACEMENT_KEYS:
        if isinstance(arguments.get(old), str) and isinstance(arguments.get(new), str):
            yield arguments[old], arguments[new]
            return
    for key in arguments:  # numbered replacements, and insertions, which have no old text
        if re.fullmatch(r"new_str_\d+", key) or (key == "new_str" and "insert_line" in arguments):
            yield arguments.get(key.replace("new", "old")) or "", arguments[key]
    for listed in map(arguments.get, _LIST_KEYS):
        for item in listed if isinstance(listed, list) else [listed]:
            yield from _replacements(item) if isinstance(item, dict) else ()
    blocks = _first_text(arguments, ("diff", "content")) or ""
    if re.match(r"\s*(?:`{3}\w*\n)?[-<]{3,} SEARCH", blocks):
        yield from re.findall(_SEARCH_AND_REPLACE, blocks)


def _lines(text: str, *, mark_end: bool = False) -> list[str]:
    """Each with its newline. A part of a file may end in mid-line, so only a whole file gets git's mark."""
    *lines, last = (line + "\n" for line in text.split("\n"))
    return lines if last == "\n" else [*lines, last + "\\ No newline at end of file\n" * mark_end]


def _hunk_lines(old: list[str], new: list[str]) -> Iterator[str]:
    from sessctl.base.diffs import hunk_lines

    return hunk_lines(old, new)


def _compared(old: list[str], new: list[str]) -> list[list[str]]:
    return _hunks_in("".join(_hunk_lines(old, new)))


def _hunks_in(text: str) -> list[list[str]]:
    """The marked lines between the `@@` lines. Models often leave the mark off an empty line."""
    hunks: list[list[str]] = [[]]
    for line in _lines(text):
        if line.startswith("@@"):
            hunks.append([])
        elif line.startswith(("+", "-", " ", "\n")):
            hunks[-1].append(" \n" if line == "\n" else line)
    return [hunk for hunk in hunks if any(line[0] != " " for line in hunk)]


def _numbered(hunks: Iterable[list[str]]) -> str:
    """Hunks whose place in the file is unknown, numbered as if they followed one another."""
    parts, old_end, new_end = [], 0, 0
    for hunk in hunks:
        old, new = sum(line[0] != "+" for line in hunk), sum(line[0] != "-" for line in hunk)
        parts += [f"@@ -{old_end + bool(old)},{old} +{new_end + bool(new)},{new} @@\n", *hunk]
        old_end, new_end = old_end + old, new_end + new
    return "".join(parts)


def files_in_patch(patch: str, cwd: str | None) -> tuple[str, ...]:
    """The files that a patch in OpenAI's `apply_patch` format names."""
    names = re.findall(r"\n[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", "\n" + patch)
    return tuple(dict.fromkeys([absolute(name, cwd) for name in names]))


def from_patches(patches: Iterable[tuple[str, str | None]]) -> Iterator[Edit]:
    """The diffs of patches in the `apply_patch` format, each with the directory that it was applied in."""
    for patch, cwd in patches:
        parts = re.split(_PATCH_HEADING, patch.partition("\n*** End Patch")[0])
        for kind, name, moved_to, body in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
            old, new = absolute(name, cwd), absolute(moved_to or name, cwd)
            hunks = _numbered(_hunks_in(body.strip("\r\n")))
            yield unified(NO_FILE if kind == "Add" else old, NO_FILE if kind == "Delete" else new, hunks)


def from_changes(changes: dict[str, Json]) -> Iterator[Edit]:
    """The diffs in Codex's record of a patch, by path."""
    for path, change in changes.items():
        kind, content = change.get("type"), change.get("content")
        if content:
            yield whole_file(path, content, "") if kind == "delete" else whole_file(path, "", content)
        else:
            hunks = (_first_text(change, ["unified_diff"]) or "").partition("\n\nMoved to: ")[0]
            new_path = NO_FILE if kind == "delete" else _first_text(change, ["move_path"]) or path
            yield unified(NO_FILE if kind == "add" else path, new_path, hunks)


def patches_in_script(script: str, cwd: str | None) -> list[tuple[str, str | None]]:
    """The patches that a shell script applies as here-documents, each with its directory."""
    patches = []
    for folder, patch in re.findall(_PATCH_IN_SCRIPT, script):
        cwd = absolute(folder.strip("\"'"), cwd) if folder else cwd
        patches.append((patch, cwd))
    return patches
