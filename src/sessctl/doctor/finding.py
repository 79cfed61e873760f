"""What a check comes to."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "absent", "note", "warning", "error"]
    message: str
    fix: str | None = None
    facts: dict[str, object] = field(default_factory=dict)
    """The numbers and paths in the message, for scripts."""


def add_folder_command(name: str, folder: str = "FOLDER") -> str:
    return f"sessctl config providers.{name}.paths --add {folder}"
