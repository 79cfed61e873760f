"""Secrets that stand near a telling name, whatever the syntax between the two.

The closer the tie, the less the value has to look like a secret: any literal that is assigned to `password` is one,
but a few words after `key` only a random string is. Each name costs a bounded look at the text around it.
"""

import re
from collections.abc import Iterator
from functools import cache

from sessctl.base.secrets.names import (
    ASCII_STEMS,
    LONGEST_NAME,
    STEMS,
    Name,
    is_generated,
    is_noisy,
    is_secret,
    meaning_of,
)
from sessctl.base.secrets.values import JUDGED_LENGTH, Secret, is_stand_in, looks_chosen, looks_like_code, looks_random

Span = tuple[int, int]

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-."
_QUOTE = r"""\\{0,3}["'`]"""
_TYPE = r"(?::? ?&?(?:'static )?(?i:str|string|text|\w{1,9}str|\w{1,9}\[str\]|str(?:ing)? \| \w{4,9})\??|\[\d*\])"
_ASSIGNMENT = (
    rf"(?:{_QUOTE})?\]?\*{{0,2}}(?:{_TYPE}(?= ?=))?[ \t]{{0,40}}+"
    r"(?:=>|<-|:-(?=\w)|(?::{1,3}|[?+.]|\?\?|\|\|)?=(?![=~])|:(?!:)|：)"
    r"(?:\*\* )?[ \t]{0,40}+(?:[|>][+-]?\r?\n[ \t]{1,40}"
    r"|\r?\n[ \t]{1,40}(?=[\"'][^\n\"']{1,200}[\"'](?! ?:)|(?=[^\s\d]{0,200}+\d)[^\s:=(\[]{6,200}+\r?(?:\n|$)))?"
)
_PAIR = (  # name="X" value="…", or <key>X</key><string>…, or variable "x" { default = …
    r"\W{1,60}?(?:(?:key|name)>\s{0,40}<|\d+[\t→]\s{0,40}|[a-z]{1,9}:(?=v))?"
    r"""(?:(?:type|description|sensitive|secure)"?[ :=]{1,20}+(?:"[^"\n]{0,80}+"|[^\n,"-]{1,80}+)[\s,"-]{1,40}+){0,2}"""
    rf"(?:(?i:(?:parameter)?value|default)(?:{_QUOTE})? {{0,20}}[:=>] {{0,4}}|string>|(?<=--)(?:value|body)[ =])"
)
_AS_LAST_ARGUMENT = r"""(?=["'][^"'\n]{1,200}["'](?!,))"""
_TIES = (
    # What stands before the name, and what may then tie it to its value.
    (r"", _PAIR),
    (r"", _ASSIGNMENT),
    (r"(?:^|\W)--?[a-z]\S*$", r"(?: {1,8}|\n(?=\S+(?:\n|$)))(?!-)"),
    (r"(?:\b(?:ENV|ARG|setx?|setenv|config)|set -\w+|#define) \S+$", r" {1,8}(?!-)"),
    (r"(?:\n|^|\s)(?:requirepass|masterauth)$", " "),
    (r"""["']-\S+$""", r"""["'],\s{0,40}(?=["'][^-])"""),
    (r"<[\w:.-]+$", r"(?: [^<>\n]{0,80})?>\s{0,40}(?:<!\[CDATA\[)?(?=[^\s<]{1,200}\s{0,40}</|.{1,200}\]\]>)"),
    (r"""\(["']\w+[_.A-Z][\w.]+$""", rf"""["'](?:, ?|\) ?(?:\|\||\?\?|\?:|or) ){_AS_LAST_ARGUMENT}"""),
    (r"\b(?:set|with)[A-Z_]\w+$|\.password$", rf"\({_AS_LAST_ARGUMENT}"),
    (r"", r""" (?:\|\||\?\?) (?=["'])| (?=["'][^\s"']{1,200}["'](?:;|\r?\n|$| [A-Z]{2}))"""),
)

_QUOTED = rf"""(?:[brfuLN@]|r#)?(?P<quote>\"\"\"|'''|{_QUOTE})(?P<value>(?>(?!(?P=quote))(?:\\.|.))++)"""
_BARE = r"""(?P<value>(?>(?!&\w+=|;\s|;$|;[\w ]{1,40}=|,\s|,$|,\w+[=:]|\\[nr"]|</|\]\]>)[!#-&(-_a-~])++)"""
_NEXT_IN_LIST = r"""(?a)["']?(?:,\s{0,40}|\n {0,40}- )["']?([\w+/.~-]{16,}+=*+)(?!["']?[:(\w])"""
_FLAT_OBJECT = r"\w+: (?:\w+: [^{(,]*, )*\w+: "  # an object among a tool's arguments, where only their text is kept
_WORD_AFTER_FLAG = r"[a-z]{1,5}|flags?|options?|argument|parameter|switch|instead|should"

_FILLER = (
    r"(?i:\\[nrt]|(?:value|val|default|string|str|text|char|const|bytes?|new|some|from|cdata|or|is|was|now|to|be|as"
    r"|here|set|eq|equals?|bearer|basic|token|key|api|apikey|bot|ssws|[brflu])\b)"
)
_GAPS = (
    rf"(?>[^\w\n./&]|{_FILLER}|(?<=[:=>(\[{{,\\：])\r?\n{{1,2}}|(?<=```)\w{{0,9}}\n|[是为為]){{1,60}}+",
    r"(?:[ '’][^\s,.;:=，。；]{1,24}){0,5}?(?: (?:is|was|to|be)\b:?| ?[:：])\s{1,4}[`\"'*]{0,3}",
    r" ?[^\x00-\x7f，。；]{1,12}?[是为為成：:][：:]?\s{0,2}[`\"'*“「]{0,3}",
    r"[\"']?: ?[\"']?[A-Z][\w-]{1,20} ",  # a scheme of authorization
)
_LONG_WORD = r"(?a)(?<![\w+/.~@%=-])[A-Za-z0-9][\w+/-]{19,}+(?![.(:]\w)"
_OTHER_SUBJECT = r"""[.;。] |[,;&] ?["']?\w+["']? ?[:=]|\w["']?[:=] ?["']?$|\n.*\S|[\w+/].*\n|^[+/]"""
_VALUE_FIRST = r"""(?i)value["']? ?[:=] ?["']([^"'\n]{4,200})["'],?\s{1,40}["']?(?:name|key)["']? ?[:=] ?["']$"""
_WORD_OF_ID = r"(?i)commit|\bsha|hash|\bids?\b|_id|uuid|digest|checksum|session|fingerprint|branch|revision|提交|哈希"
_ID = r"(?i)[0-9a-f]{40}|[0-9a-f-]{36}"
_SAYING = r"\b(?:is|was|to)\b|[是为為成]|^\W{0,2}[ (,|]\W{0,3}$"
_SPOKEN = r"[!#-&(-_a-{}~]{6,200}"
_STATED_WORD = r"""(?:(?<=is ["'])|(?<=[是为])|(?<=[是为] ))[a-z]{6,40}(?=["'，。\n]|$)"""
_GENERATED = r"(?a)[\w+/.~-][\w+/=.~%|:-]{7,199}"
_NAMED_AFTERWARDS = r"[\"'`]? ?(?:(?:is|as) (?:the|my|our|your|an?)(?: \w+){0,2} |是我?的?|作为)$"

_CONTEXT_LENGTH = 2048
"""Twice as much as is read on either side of a name to judge it."""
_LONGEST_PERIOD = 512


def named_secrets(text: str, lowered: str) -> Iterator[Secret]:
    stems, position = re.compile(ASCII_STEMS if lowered.isascii() else STEMS), 0
    seen: dict[str, int] = {}  # since the last secret, where each name last stood, by the text that it starts
    while stem := stems.search(lowered, position):
        start, end = stem.span()
        if len(seen) > _LONGEST_PERIOD:
            seen.clear()
        opening = text[start : start + 64]
        period, seen[opening] = start - seen.get(opening, start), start
        if skipped := _repeated_length(text, start, period):
            position = start + skipped
            seen.clear()
            continue
        if stem[0].isascii():
            before, after = lowered[max(start - LONGEST_NAME, 0) : start], lowered[end : end + LONGEST_NAME]
            start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
            end += len(after[: len(after) - len(after.lstrip(_NAME_CHARACTERS))].rstrip(".-"))
            start += text[start - 1 : start + 1] in ("\\n", "\\t")
        position = end
        meaning = meaning_of(text[start:end])
        if meaning and not _is_no_name(text, start, end):
            span = (
                _assigned(text, start, end, meaning)
                or _nearby(text, end, meaning)
                or _further_on(text, end, meaning)
                or _before(text, start, end, meaning)
            )
            while span:
                yield Secret(*span, meaning.value)
                seen.clear()
                position = max(position, span[1])
                following = re.compile(_NEXT_IN_LIST).match(text, span[1])
                span = following.span(1) if following and looks_random(following[1]) else None


def _repeated_length(text: str, start: int, period: int) -> int:
    """How much from `start` on only repeats the `period` characters before it, in the same surroundings.

    If those held no secret, their repetitions hold none, and judging each of them would be slow.
    """
    end = start - _CONTEXT_LENGTH
    if not 0 < period <= min(_LONGEST_PERIOD, end):
        return 0
    while text[end : end + _LONGEST_PERIOD] == text[end - period : end - period + _LONGEST_PERIOD]:
        end += _LONGEST_PERIOD
    return max(end - _CONTEXT_LENGTH - start, 0) // period * period


def _is_no_name(text: str, start: int, end: int) -> bool:
    """The end of a line of base64, or a record's `key` that is a UUID."""
    if text[start:end] == "key":
        return re.compile(r"""["']?: ?["']?[0-9a-f]{8}-[0-9a-f-]{27}""").match(text, end) is not None
    return text[start - 1 : start] in ("+", "/") and text[end : end + 1] == "\n"


def _assigned(text: str, start: int, end: int, meaning: Name) -> Span | None:
    """The value that the syntax gives to the name."""
    name, before = text[start:end], text[max(start - 12, 0) : end]
    ties = (tie for lead, pattern in _ties() if (tie := pattern.match(text, end)) and re.search(lead, before))
    tie = next(ties, None)
    found = tie and _value_at(text, tie.end(), JUDGED_LENGTH)
    if not tie or not found or (name == "PASS" and ":" in tie[0]):  # a test's result
        return None
    if quote := found.groupdict().get("quote"):
        line = text[max(start - 200, 0) : tie.end()].rpartition("\n")[2]
        closes_a_label = line.count(quote) % 2 and not (found["value"][0].isalnum() and looks_chosen(found["value"]))
        is_code_span = quote == "`" and not looks_chosen(found["value"]) and "=" not in tie[0]
        is_other_branch = re.search(r"\? ?\S+ : $", line)  # ok ? "password" : "text"
        if closes_a_label or is_code_span or is_other_branch or not is_secret(name, found["value"]):
            return None
    elif not _is_bare_secret(name, tie[0], found, meaning):
        return None
    whole = _value_at(text, tie.end(), len(text)) or found
    return whole.start("value"), whole.start("value") + len(whole["value"] if quote else _trimmed(whole["value"]))


@cache
def _ties() -> list[tuple[str, re.Pattern[str]]]:
    """Compiled on first use: most texts hold no telling name."""
    return [(lead, re.compile(tie)) for lead, tie in _TIES]


def _value_at(text: str, position: int, length: int) -> re.Match[str] | None:
    end = position + length
    return re.compile(_QUOTED).match(text, position, end) or re.compile(_BARE).match(text, position, end)


def _is_bare_secret(name: str, tie: str, found: re.Match[str], meaning: Name) -> bool:
    """Without quotes, it may as well be code, or the next word of a sentence."""
    value, following = _trimmed(found[0]), found.string[found.end() : found.end() + 1]
    if not is_secret(name, value) or re.match(r"[A-Z][A-Z_]+=[^=]|(?:id|type|src)=", value):
        return False
    if is_generated(meaning, value):
        is_call = re.fullmatch(r"[&*]?[A-Za-z_][\w.:]*[(\[{](?:.*[)\]}])?[,;]?", found[0])
        return not is_call and (looks_random(value, 20) or not looks_like_code(value) or value.isalnum())
    is_literal = (name.isupper() and tie in ("=", ":-")) or (name[0] == "-" and tie == "=") or tie.strip()[-1:] in ">|["
    if is_literal and not tie.endswith(("=>", "=> ")) and not re.search(r"[(\[]|^[A-Z_]+$|^[a-z]+\.\w+\.", value):
        return bool(tie.strip()) or looks_chosen(value) or not re.fullmatch(_WORD_AFTER_FLAG, value)
    if meaning is Name.PASSWORD and re.fullmatch(r"[A-Za-z][a-z]{3,}(?:-[a-z]+)*", value):
        is_whole = value == found[0] and following in ("", "\n", "\r", *(";&" if tie == "=" else ""))
        is_whole |= re.compile(r" +#| \w+=").match(found.string, found.end()) is not None and tie != " = "
        line = found.string[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
        is_whole |= found.string.startswith(", ", found.end()) and re.fullmatch(_FLAT_OBJECT, line) is not None
        return is_whole and not re.fullmatch(_WORD_AFTER_FLAG, value) and "=>" not in tie and ":=" not in tie
    return not looks_like_code(value) and (looks_chosen(value) or value.isdigit())


def _nearby(text: str, end: int, meaning: Name) -> Span | None:
    """A value that looks like a secret by itself, with only signs or a few words between it and the name."""
    for pattern in _GAPS:
        gap = re.compile(pattern).match(text, end)
        if gap and not re.fullmatch(r"(?a)[\w+-]*", gap[0]) and (span := _after_gap(text, gap, meaning)):
            return span
    return None


def _further_on(text: str, end: int, meaning: Name) -> Span | None:
    """A long random word later in the line, or alone on the next, unless the subject has changed by then."""
    words = re.compile(_LONG_WORD).finditer(text, end, end + 120)
    found = next((word for word in words if is_generated(Name.KEY, word[0])), None)
    if not found or re.search(f"{_WORD_OF_ID}|{_OTHER_SUBJECT}", gap := text[end : found.start()]):
        return None
    if re.fullmatch("[0-9a-fA-F-]+", found[0]):  # it may be a hash, so only the syntax of a surer name counts
        is_likely = meaning is not Name.KEY and "\n" not in gap and bool(re.search(r"=.*\W$|[|>] ?$|\.{3} $", gap))
    else:
        is_likely = re.match("(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]{20}", found[0]) is not None
    return (found.start(), _end_of_token(text, found.end())) if is_likely and not is_stand_in(found[0]) else None


def _before(text: str, start: int, end: int, meaning: Name) -> Span | None:
    """A value that is named afterwards, as in "use … as the token"."""
    if text[start - 1 : start] in "\"'" and (pair := re.compile(_VALUE_FIRST).search(text, max(start - 300, 0), start)):
        return pair.span(1) if is_secret(text[start:end], pair[1]) else None
    link = re.compile(_NAMED_AFTERWARDS).search(text, max(start - 50, 0), start) if meaning is not Name.KEY else None
    if link:
        *words, value = re.split(r"[^!#-&(-_a-~]", text[max(link.start() - JUDGED_LENGTH, 0) : link.start()])
        is_password = meaning is Name.PASSWORD and words[-1:] != ["the"] and _is_spoken(value)
        if is_password or (is_generated(Name.KEY, value) and not is_stand_in(value)):
            return link.start() - len(value), link.start()
    return None


def _after_gap(text: str, gap: re.Match[str], meaning: Name) -> Span | None:
    position = gap.end() - len(gap[0]) + len(gap[0].rstrip("-+_"))  # the value's first signs
    if meaning is Name.PASSWORD and re.search(_SAYING, gap[0]):
        found = re.compile(_SPOKEN).match(text, position)
        if found and _is_spoken(value := _trimmed(found[0]).rstrip(":*")):
            return position, position + len(value)
        word = re.compile(_STATED_WORD).match(text, position)
        if word and is_secret("password", word[0]):
            return word.span()
    found = re.compile(_GENERATED).match(text, position)
    standard = Name.TOKEN if text[max(position - 7, 0) : position].endswith(("Bearer ", "Basic ")) else Name.KEY
    if not found or not is_generated(standard, value := found[0].rstrip(".:|")):
        return None
    # After a word such as `key` in a sentence, a commit or a UUID is likelier than a secret.
    is_id = meaning is Name.KEY and re.fullmatch(_ID, value) and not gap[0].strip(" `(@")
    if is_id or is_stand_in(value) or re.search(_WORD_OF_ID, gap[0]) or re.match(r"[A-Z][A-Z_]+=[^=]", value):
        return None
    return position, _end_of_token(text, position + len(value))


def _end_of_token(text: str, position: int) -> int:
    rest = re.compile(r"(?a)(?>\.?[\w+/=~%-])*+").match(text, position)
    return rest.end() if rest else position


def _is_spoken(value: str) -> bool:
    """A password within a sentence."""
    is_odd = is_noisy(value) or re.fullmatch(r"\d{6,}", value) is not None
    return is_odd and not (looks_like_code(value) or is_stand_in(value) or re.search(r"[=/]|:\d", value))


def _trimmed(value: str) -> str:
    """Without the brackets and stops of the code or sentence around it."""
    return value if value.endswith("...") else value.rstrip(")]},;.")
