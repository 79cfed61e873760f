"""The vocabulary of `--in` and of `role` in JSON."""

from sessctl.base.errors import SessctlError
from sessctl.base.text import split_at_commas

ROLES = ("user", "assistant", "tool", "output", "thinking", "system")
DEFAULT_ROLES = frozenset(ROLES[:3])


def parse_roles(lists: list[str], *, everything: bool) -> frozenset[str]:
    """The roles that `--in a,b` and `--all` ask for."""
    named = [name.strip().lower() for name in split_at_commas(lists)]
    for name in named:
        if name not in ROLES and name != "all":
            raise SessctlError(f"no role is called {name!r}; choose from {', '.join(ROLES)}")
    return frozenset(ROLES) if everything or "all" in named else frozenset(named) or DEFAULT_ROLES
