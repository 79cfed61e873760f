"""Writing `~` for the home folder, whose name is usually the person's."""

import os
import re
from functools import lru_cache
from urllib.parse import quote

from sessctl.export.shell_quotes import Quoting, quoting_at
from sessctl.index.session import Session

# The lengths are bounded, as a file's name is, since the pattern for a folder's spellings grows with their square.
_USER = r"(?!(?:Shared|Public|linuxbrew)\b)[^\W_][\w.@-]{0,127}+"
_PERSONAL_HOME = rf"(?:/mnt/[a-z]|/?[A-Za-z]:)?[\\/]Users[\\/]{_USER}"
_HOME = rf"{_PERSONAL_HOME}|(?:/var|/usr|/export|/data\d{{0,9}})?/home/{_USER}"
_SEPARATOR = r"(?:'\\\\'|\\{0,4}/|\\{1,4}|%2[Ff]|%5[Cc])"
_CODE = (
    r"(?m)^(?P<margin>[ >]*+)(?P<fence>```++|~~~++)(?P<language>.*+)\n(?P<block>[\s\S]*?)(?:^[ >]*+(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,4}+)(?P<span>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
)
_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console")
_AS_FOLDER_NAME = "${HOME//[^a-zA-Z0-9]/-}"


class HomeFolders:
    """Rewrites the home folder on this machine and on the one where a session ran, but not other people's."""

    def __init__(self, session: Session) -> None:
        cwd, own = session.recorded_cwd or "", os.environ.get("HOME", "").rstrip("/")
        self._homes = [own] if own else []
        self._sign: str | None = None
        """A pattern that finds the session's home folder in its text. It is set until that folder is known."""
        if own and f"{cwd}/".startswith(f"{own}/"):
            return
        if found := re.match(rf"(?:{_HOME}|/root)(?:[^\\/]{{0,127}}(?=[\\/]))?(?![^\\/])", cwd):
            self._homes.insert(0, found[0])
        else:
            in_use = r"(?=/\.)" if cwd else "(?=/)"  # /home/NAME may as well be a server's, or a route
            self._sign = rf"(?<![\w.~-])(?:{_PERSONAL_HOME}(?=[\\/])|(?:{_HOME}){in_use})"

    def in_text(self, text: str) -> str:
        """The pattern is slow, so it stops after the last line that may name a home folder: in a diff, the header."""
        pattern = self._pattern_for(text)
        if not pattern:
            return text
        last = max(text.rfind(word) for home in self._homes for word in _words_of(home) or [""])
        end_of_line, newline, rest = text[last:].partition("\n")
        return re.sub(pattern, _tilde, text[:last] + end_of_line) + newline + rest

    def in_markdown(self, text: str) -> str:
        """What may be a command, in a code block or span, stays runnable."""
        if not self._pattern_for(text):
            return text
        pieces: list[str] = []
        position = 0
        for code in re.finditer(_CODE, text):
            if code["language"].strip() in _SHELLS if code["fence"] else " " in code["span"].strip():
                start, end = code.span("block" if code["fence"] else "span")
                pieces += self.in_text(text[position:start]), self.in_command(text[start:end])
                position = end
        return "".join([*pieces, self.in_text(text[position:])])

    def in_command(self, command: str) -> str:
        """A shell expands `~` only at the start of an unquoted word, so `$HOME` stands elsewhere."""
        pattern = self._pattern_for(command)
        if not pattern:
            return command
        found = list(re.finditer(pattern, command))
        pieces: list[str] = []
        position = 0
        for home, quoting in zip(found, quoting_at(command, [home.start() for home in found]), strict=True):
            start, end, replacement = _for_shell(home, quoting)
            pieces += command[position:start], replacement
            position = end
        return "".join([*pieces, command[position:]])

    def _pattern_for(self, text: str) -> str:
        """Empty if the text names no home folder."""
        if self._sign and ("Users" in text or "/home/" in text) and (found := re.search(self._sign, text)):
            self._homes.append(found[0])
            self._sign = None
        named = [home for home in self._homes if all(map(text.__contains__, _words_of(home)))]
        return "|".join(map(_spellings, sorted(named, key=len, reverse=True)))


@lru_cache(maxsize=64)
def _words_of(home: str) -> list[str]:
    """The words in every spelling of the folder. The person's name is not one, as it may be clipped or encoded."""
    return re.findall(r"[A-Za-z0-9]{2,}", re.sub(r"(?<=\w)[\\/][^\\/]+$", "", home))


@lru_cache(maxsize=64)
def _spellings(home: str) -> str:
    """A pattern for the folder as a path (plain, escaped, in a URL or clipped), or as part of a folder's name."""
    drive, *folders, user = re.split(r"[\\/]", re.sub("^/(?=.:)", "", home))
    above = "".join(re.escape(folder) + _SEPARATOR for folder in folders)
    letter = f"[{drive[0].lower()}{drive[0].upper()}]" if drive else ""
    root = f"(?:/?{letter}(?::|%3[Aa])|(?:/mnt)?/{letter})?" if drive else ""
    clipped = "|".join(re.escape(user[:length]) for length in range(1, len(user)))
    name = rf"(?:(?:{re.escape(user)}|{re.escape(quote(user))})(?![A-Za-z0-9_@-]|\.\w)|(?:{clipped or '(?!)'})(?=…))"
    path = f"{root}{_SEPARATOR}{above}{name}"
    if not folders:  # /root names nobody, and is a common part of other paths and names
        return rf"(?<![\w.~}}/-]){path}"
    words = "-".join(
        re.sub(r"[^A-Za-z0-9]", lambda sign: f"[-{re.escape(sign[0])}]", part) for part in (*folders, user)
    )
    first = re.escape(drive[:1].lower() + drive[:1].upper() + folders[0][:1])  # looking ahead saves most of the time
    return rf"(?=[-/\\%'{first}])(?:{path}|(?<![A-Za-z0-9])(?:{letter}--?|(?<=/)|-){words}(?![A-Za-z0-9])())"


def _tilde(home: re.Match[str]) -> str:
    """The home folder may also stand within a longer path, as in a diff's a/Users/NAME."""
    before = home.string[max(home.start() - 2, 0) : home.start()]
    return "/~" if home[0][0] == "/" and re.fullmatch(r"[^\\]?[A-Za-z0-9]", before) else "~"


def _for_shell(home: re.Match[str], quoting: Quoting) -> tuple[int, int, str]:
    """The start and end of what to replace in the command, and its replacement."""
    command, (start, end) = home.string, home.span()
    is_in_name = home.lastindex is not None  # as in -Users-NAME-code, the one spelling whose pattern has a group
    variable = _AS_FOLDER_NAME if is_in_name else "$HOME"
    if quoting is Quoting.LITERAL or (is_in_name and not home[0].startswith("-")):
        return start, end, _tilde(home)
    if quoting is Quoting.DOUBLE:
        return start, end, variable
    if quoting is Quoting.NONE:
        is_word = _starts_word(command, start) and re.match(r"[/\s;&|)`]|$", command[end : end + 1])
        return start, end, "~" if is_word and not is_in_name else variable
    if command[start - 1] != "'":
        return start, end, f"'\"{variable}\"'"
    if _starts_word(command, start - 1) and command[end : end + 1] == "/" and not is_in_name:
        return start - 1, end + 1, "~/'"
    return start - 1, end, f'"{variable}"\''


def _starts_word(command: str, position: int) -> bool:
    return position == 0 or command[position - 1] in " \t\n;&|(<>"
