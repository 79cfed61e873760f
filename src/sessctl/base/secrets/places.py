"""Secrets that no name announces, but that a URL, a command or a file format has a place for."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sessctl.base.secrets.values import Secret, is_stand_in, looks_random


class _Place(NamedTuple):
    kind: str
    hints: str
    """The pattern is tried only on text that holds one of these words, in lower case."""
    pattern: str
    """Its last group that matches is the value. Any password will do there, but a token has to look random."""


_WORD = r"""(?:"([^"\n]{3,300})"|'([^'\n]{3,300})'|([^\s"'`;|\\-][^\s"'`]{2,300}+))"""
_SAME_COMMAND = r"(?:[^\n;|&`]|(?<=\\)\n){0,300}?(?<=\s)"

_PLACES = (
    _Place("password", "://", r"""://[^\s:/@"']{0,200}:(?![0-9]+[/?#])([^\s/"']{1,300}|[^\s@"']{1,100})@(?=[\w\[$])"""),
    _Place("password", "@tcp(", r":([^\s:]{3,100})@tcp\("),
    _Place("password", "jdbc:oracle", r"jdbc:oracle:\w+:\w{1,60}/([^\s@]{3,100})@"),
    _Place("password", ":5432:", r":5432:[\w*-]{1,60}:[\w*-]{1,60}:(\S{3,200})"),  # .pgpass
    _Place("password", "login", r"login \S{1,100}\s{1,20}password (\S{4,})"),  # .netrc
    _Place("password", "identified", rf"(?i)identified (?:with \w+ )?by (?=['\"]){_WORD}"),
    _Place("password", "mysql mariadb", rf"(?:mysql|mariadb)[a-z-]{{0,8}} {_SAME_COMMAND}-p{_WORD}"),
    _Place(
        "password",
        "sshpass login mongo",
        rf"(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?) {_SAME_COMMAND}-p ?{_WORD}",
    ),
    _Place("password", "redis-cli", rf"redis-cli {_SAME_COMMAND}(?:-a|AUTH) {_WORD}"),
    _Place("password", "sqlcmd zip", rf"(?:sqlcmd|zip) {_SAME_COMMAND}-P {_WORD}"),
    _Place("password", "ldap", rf"ldap[a-z]{{3,6}} {_SAME_COMMAND}-w {_WORD}"),
    _Place("password", "htpasswd", rf"htpasswd -[a-zA-Z]{{0,3}}b[a-zA-Z]{{0,3}}(?: [^\s|>;&]{{1,99}}){{1,2}} {_WORD}"),
    _Place(
        "password",
        "-stdin sudo chpasswd",
        rf"echo (?:-n )?{_WORD} ?\| ?(?:sudo -S|(?:sudo )?chpasswd|.{{0,200}}?d-stdin)",
    ),
    _Place(
        "password",
        "curl",
        r""" (?:-u ?|--(?:proxy-)?user[ =])\s{0,4}["']?[\w.@${}-]{0,100}:(?![0-9]+\b)([^\s"'`]{3,300})""",
    ),
    _Place("token", "curl", r""" (?:-u ?|--user[ =])["']?([^\s:"']{12,300}):"""),
    _Place("password", "auth", r"""[aA]uth(?: ?= ?)?\(["'][^"'\n]{1,100}["'], ?["']([^"'\n]{3,200})["']\)"""),
    _Place("password", "openssl", rf"-pass(?:in|out|word)? pass:{_WORD}"),
    _Place("password", "connection(", r"""[cC]onnection\([^,\n]{1,200}, ?"[^"\n]{1,100}", ?"([^"\n]{3,200})"\)"""),
    _Place("token", "login", r"[a-z] login (?:--\w+ )?([\w.+/=-]{20,})"),
    _Place("token", "echo", r"""echo (?:-n )?["']?([\w.+/=-]{20,}+)["']? ?[|>].{0,80}?(?i:token|key|secret)"""),
    _Place("token", "appid=", r"[?&]appid=(\w{32})"),
    _Place("token", "://", r"://(\w{20,200})(?::[\w-]{0,20})?@"),
    _Place("token", "sig= signature=", r"(?i)[?&](?:sig|(?:x-\w+-)?signature)=([\w%+/=-]{24,})"),
    _Place(
        "token",
        "hooks.slack /webhook /hook/",
        r"(?:hooks\.slack\.com/[a-z]+|/api/webhooks|/bot/v2/hook|\.office\.com/webhookb2)/([\w@/+-]{20,})",
    ),
    _Place(
        "cookie", "cookie", r"""(?i)cookie["']?[: ] ?["']?(?=[^\n"']{0,2000}?=[\w%.+/-]{16})([\w.-]{1,80}=[^\n"']+)"""
    ),
)

_HINTS = frozenset(hint for place in _PLACES for hint in place.hints.split())

_SECRET_MANIFEST = r"""kind["']?: ?["']?[Ss]ecret\b"""
_DATA_BLOCK = (
    r"(?m)^(?P<number> *+\d++[\t→])?(?P<indent>[ \t]*+)(?:data|stringData): *\r?\n"
    r"((?>(?(number) *+\d++[\t→])(?P=indent)[ \t].*+\n?|\r?\n)++)"
)
_YAML_ENTRY = (
    r"""(?m)^(?: *+\d++[\t→])?[ \t]++(?:[\w."-]++: ++(?![|>])|(?![\w."-]++:(?:\s|$)))["']?([^\s"'#].*?)["']?\r?$"""
)


def placed_secrets(text: str, lowered: str) -> Iterator[Secret]:
    present = set(filter(lowered.__contains__, _HINTS))
    for kind, hints, pattern in _PLACES if present else ():
        if not present.isdisjoint(hints.split()):
            for found in re.finditer(pattern, text):
                group = found.lastindex or 0
                if _fits(kind, found[group]):
                    yield Secret(*found.span(group), kind)
    if "secret" in lowered and re.search(_SECRET_MANIFEST, text):
        yield from _kubernetes_data(text)


def _fits(kind: str, value: str) -> bool:
    if kind == "password":
        return not is_stand_in(value) and not re.fullmatch(r"(?i)<?(?:pass(?:word|wd)?|pwd?|token|secret)\W*", value)
    return kind == "cookie" or looks_random(value, 12)


def _kubernetes_data(text: str) -> Iterator[Secret]:
    """Every value of a Secret, in YAML or JSON, whatever its key is called."""
    starts = [found.start() for found in re.finditer(r"(?m)^(?: *+\d++[\t→])?(?:---|- apiVersion)", text)]
    for start, end in pairwise([0, *starts, len(text)]):
        if not re.search(_SECRET_MANIFEST, text[start:end]):
            continue
        for block, entry in ((_DATA_BLOCK, _YAML_ENTRY), (r'"(?:data|stringData)": ?\{([^{}]*+)', r': ?"([^"]+)"')):
            for data in re.compile(block).finditer(text, start, end):
                values = re.compile(entry).finditer(text, *data.span(data.lastindex or 0))
                yield from (
                    Secret(*value.span(1), "Kubernetes secret") for value in values if not is_stand_in(value[1])
                )
