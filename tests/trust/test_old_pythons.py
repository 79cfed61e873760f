"""What the source has to avoid for the sake of the oldest Python that it supports."""

import ast
import re
from pathlib import Path

import sessctl


def strings_in(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def possessive_groups(pattern):
    """How each group opens that is followed by a possessive quantifier."""
    opened = []
    for token in re.finditer(r"\\.|\[\^?\]?(?:\\.|[^]])*\]|(\((?:\?[:>])?)|(\))((?:[*+?]|\{[\d,]+\})\+)?", pattern):
        if token[1]:
            opened.append(token[1])
        elif token[2] and opened and (opening := opened.pop()) and token[3]:
            yield opening


def test_a_group_that_is_repeated_possessively_is_atomic():
    """Before 3.11.5, as in Debian 12, `(?:ab)*+` also takes in a last try that failed halfway. `(?>ab)*+` does not."""
    groups = [
        (path.name, opening)
        for path in Path(sessctl.__file__).parent.rglob("*.py")
        for text in strings_in(path)
        for opening in possessive_groups(text)
    ]
    assert groups and [group for group in groups if group[1] != "(?>"] == []
