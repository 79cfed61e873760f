"""The values that a parameter can take, going by its name and its placeholder in the help."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice

from sessctl.base.roles import ROLES
from sessctl.history import History
from sessctl.index.index import RefreshOptions, parse_row
from sessctl.index.session import HIDDEN_KINDS, STATES, Session
from sessctl.providers.registry import all_agents
from sessctl.selection.resolve import hidden_by, split_provider
from sessctl.settings.settings import load_settings

Offers = Iterable[tuple[str, str]]
"""Words, each with a description."""

_MOST_SESSIONS = 30
_BUDGET_BYTES = 24 << 20
"""Tab reads at most this much of the sessions that are not in the index yet, newest first."""
_POSITIONS = [
    ("@last", "the newest session"),
    ("@here", "the newest of this project"),
    ("@current", "the one whose agent runs this"),
]
_TIMES = ("today", "yesterday", "1h", "7d", "2w", "30d")


def shell_completes(placeholder: str, word: str, given: list[str]) -> str | None:
    """`files` or `folders`, where the shell's own completion is wanted."""
    if placeholder == "DIR" or (placeholder == "VALUE" and given[0].endswith((".paths", ".dirs"))):
        return "folders"
    if "FILE" in placeholder or placeholder == "PATH" or (placeholder == "ID" and word.startswith((".", "/", "~"))):
        return "files"
    return None


def offers(history: History, parameter: str, placeholder: str, word: str, given: list[str]) -> Offers:
    match parameter, placeholder:
        case _, "ID":
            return _sessions(history, word)
        case ("provider", _) | (_, "AGENT"):
            return [(agent.name, agent.label) for agent in all_agents()]
        case "term", _:
            return _terminals()
        case "branch", _:
            return _branches(history)
        case _, "TAG":
            return _tags(history)
        case _, "STATE":
            return _plain(STATES)
        case _, "WHEN":
            return _plain(_TIMES)
        case _, "ROLES":
            return _roles(word)
        case _, "KEY":
            return _setting_keys()
        case _, "VALUE":
            return _setting_values(given[0])
    return ()


def _terminals() -> Offers:
    from sessctl.launch.terminals import terminal_names

    return _plain(terminal_names(load_settings()))


def _roles(word: str) -> Offers:
    chosen = word.split(",")[:-1]
    return _plain(",".join([*chosen, role]) for role in ROLES if role not in chosen)


def _setting_keys() -> Offers:
    from sessctl.settings.file import all_keys, setting_of

    return ((key, setting_of(key)[1].help) for key in all_keys())


def _setting_values(key: str) -> Offers:
    from sessctl.settings.file import setting_of

    if key == "resume.terminal":
        return _terminals()
    setting = setting_of(key)[1]
    return _plain(("true", "false") if setting.kind == "switch" else setting.choices)


def _plain(words: Iterable[str]) -> Offers:
    return ((word, "") for word in words)


def _sessions(history: History, word: str) -> Offers:
    """Newest first. A session is offered by the first of its short id, name and id that fits the word."""
    return _POSITIONS if word.startswith("@") else islice(_fitting(history, word), _MOST_SESSIONS)


def _tags(history: History) -> Offers:
    return _distinct(tag for session in _holding(history, b'"tags":["') for tag in session.tags)


def _branches(history: History) -> Offers:
    return _distinct(name for session in islice(_holding(history, b'"branches":["'), 500) for name in session.branches)


def _fitting(history: History, word: str) -> Iterator[tuple[str, str]]:
    provider, key = split_provider(word + "*")  # so that `codex:` counts as a provider
    key = key[:-1]
    lead = word.removesuffix(key)
    in_json = key.replace("\\", "\\\\").replace('"', '\\"').encode(errors="replace")
    sessions = _holding(history, b'":"' + in_json)
    if not key:  # one that the settings hide is offered only once its id or name is begun
        settings = history.settings
        sessions = filterfalse(hidden_by(settings.hidden_dirs, scripted=settings.hides_scripted), sessions)
    for session in sessions:
        if session.kind not in HIDDEN_KINDS and provider in (None, session.provider):
            forms = (session.short, session.name, session.id)
            if form := next((form for form in forms if form and form.startswith(key)), None):
                yield lead + form, session.short if form == session.title else session.title or ""


def _holding(history: History, text: bytes) -> Iterable[Session]:
    return map(parse_row, history.index(RefreshOptions(budget=_BUDGET_BYTES)).data.rows_with(text))


def _distinct(values: Iterable[str]) -> Offers:
    return _plain(dict.fromkeys(values))
