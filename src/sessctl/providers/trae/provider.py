"""Trae's stores. TRAE CLI 2 is a fork of Codex, and writes the same files.

The editor's newer chats are encrypted, so of those only the summaries and the person's exports are read.
"""

from sessctl.providers.codex.provider import Codex
from sessctl.providers.shared.combined import Combined
from sessctl.providers.trae.coco import Coco
from sessctl.providers.trae.editor import Editor
from sessctl.providers.trae.exports import Exports
from sessctl.providers.trae.summaries import Summaries


class Trae(Combined):
    formats = {
        r"/(state\.vscdb(-wal)?|database\.db)$": Editor,
        r"/session_memory_[^/]+$": Summaries,
        r"\.md$": Exports,
        r"/(events\.jsonl|session\.json)$": Coco,
        "": Codex,
    }
