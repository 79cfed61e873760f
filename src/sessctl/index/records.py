"""Decoding single records of a transcript, without reading what comes before them."""

import os

from sessctl.base.files import read_at
from sessctl.index.stream import MessageStream
from sessctl.index.transcript import Transcript
from sessctl.providers.model import Message


class Records:
    """The reader lacks the earlier records, so the caller has to check that it gets the messages that it expects."""

    def __init__(self, transcript: Transcript, *, skim: bool = False) -> None:
        """Raises LookupError if the session is not read line by line, or is merged from several copies."""
        source = transcript.summary.source
        reader = MessageStream(transcript.store.provider_for(source), source).reader
        if reader is None or transcript.summary.copies:
            raise LookupError
        if skim:
            reader.skim()
        self._reader = reader
        self._descriptors: dict[int, int] = {}

    def lines_at(self, file: int, offset: int, length: int) -> bytes:
        """The bytes at a `Message.place`."""
        if file not in self._descriptors:
            self._descriptors[file] = os.open(self._reader.paths[file], os.O_RDONLY)
        return read_at(self._descriptors[file], length, offset)

    def messages_in(self, lines: bytes) -> list[Message]:
        """May raise one of `MALFORMED`."""
        reader = self._reader
        reader.out = []
        for line in filter(None, lines.split(b"\n")):
            reader.feed(reader.decode(line))
        return reader.out

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])
