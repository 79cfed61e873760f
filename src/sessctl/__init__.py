"""List, search, show, resume and export the sessions of coding agents. `History` is the way in for programs."""

TYPE_CHECKING = False  # the command imports this before it forks its prefetch, which `typing` would delay by 2 ms
if TYPE_CHECKING:
    from sessctl.base.errors import NotFoundError, SessctlError
    from sessctl.base.version import __version__ as __version__
    from sessctl.history import History
    from sessctl.index.session import Session, Tokens
    from sessctl.providers.model import Edit, Message
    from sessctl.search.matches import BlameResult, Match, SearchResult


__all__ = [
    "BlameResult",
    "Edit",
    "History",
    "Match",
    "Message",
    "NotFoundError",
    "SearchResult",
    "SessctlError",
    "Session",
    "Tokens",
]

_MODULES = {
    "BlameResult": "search.matches",
    "Edit": "providers.model",
    "History": "history",
    "Match": "search.matches",
    "Message": "providers.model",
    "NotFoundError": "base.errors",
    "SearchResult": "search.matches",
    "SessctlError": "base.errors",
    "Session": "index.session",
    "Tokens": "index.session",
    "__version__": "base.version",
}


def __getattr__(name: str) -> object:
    """Each name is imported when it is first used, so that a command loads only what it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module 'sessctl' has no attribute {name!r}")
    return getattr(__import__(f"sessctl.{_MODULES[name]}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
