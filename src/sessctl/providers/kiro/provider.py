"""Kiro's stores, which are of three formats."""

from sessctl.providers.kiro.database import KiroDatabase
from sessctl.providers.kiro.files import KiroFiles
from sessctl.providers.kiro.folders import KiroFolders
from sessctl.providers.shared.combined import Combined


class Kiro(Combined):
    formats = {
        r"/data\.sqlite3(-wal)?$": KiroDatabase,
        r"/sess_[^/]+/(sub-executions/)?[^/]+$": KiroFolders,
        "": KiroFiles,
    }
