"""Decoding records into structs, where a field of an unexpected type costs only that field."""

import re
from typing import Any

from msgspec import Raw, ValidationError, json

from sessctl.stores.jsonl import parse_json

_MOST_REPAIRS = 50


class Decoder:
    """Like msgspec's, whose `decode_lines` is used as it is: a batch that it refuses is decoded line by line."""

    def __init__(self, record: Any) -> None:
        self._decoder = json.Decoder(record, strict=False)  # which takes 12.0 and "12" for 12
        self.decode_lines = self._decoder.decode_lines

    def decode(self, line: bytes) -> Any:
        fields = None
        for _ in range(_MOST_REPAIRS):
            try:
                return self._decoder.decode(line)
            except ValidationError as error:
                fields = json.decode(line) if fields is None else fields
                if not _remove(fields, str(error).rpartition(" - at `$")[2]):
                    raise
                line = json.encode(fields)
        return self._decoder.decode(line)


def decoded(field: Any) -> Any:
    """The value of a field that may be left as `Raw`, since few records need it.

    The parser has not checked it, so invalid bytes or a number out of range are mended here as they are in a line.
    """
    if not isinstance(field, Raw):
        return field
    try:
        return json.decode(field)
    except ValueError:
        return parse_json(b'{"value":%b}' % bytes(field))["value"]


def _remove(fields: Any, path: str) -> bool:
    """`path` is as in msgspec's errors: `.message.content[0].text`. False if it names the whole record."""
    steps = [key or int(index) for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", path)] if path[:1] == "." else []
    for step in steps[:-1]:
        fields = fields[step]
    if steps:
        del fields[steps[-1]]
    return bool(steps)
