"""What a name says of its value: `DB_PASSWORD` holds a secret, `cache_key` none, and `openai_key` may."""

import re
from enum import Enum
from functools import lru_cache

from sessctl.base.secrets.values import JUDGED_LENGTH, is_stand_in, looks_chosen, looks_random


class Name(Enum):
    PASSWORD = "password"
    """A person may have made the value up, so it can be any word."""
    TOKEN = "token"
    """The value is one word with some noise in it."""
    KEY = "key"
    """The value is a secret only if it is random."""


LONGEST_NAME = 80
_OTHER_PASSWORD = "密码|密碼|口令|パスワード|비밀번호|пароль|contraseña"
_OTHER_TOKEN = "密钥|密鑰|秘钥|私钥|金鑰|令牌|凭证|凭据|憑證|授权码|キー|トークン"
ASCII_STEMS = (
    "pass|pw|psk|secret|token|key|cred|auth|bearer|salt|sess|client_?id|api|licen|_pat|access|hmac|mnemonic|_sk|_pin"
)
STEMS = f"{ASCII_STEMS}|{_OTHER_PASSWORD}|{_OTHER_TOKEN}"
"""Every telling name holds one of these, in lower case. `ASCII_STEMS` is quicker, and enough for ASCII text."""

# The rest is matched against a name's words, in lower case and with spaces between them.
_MEANINGS = {
    Name.PASSWORD: r"pass ?(?:word|wort|wd|phrase|code)(?![a-z])|(?:\b|db)(?:pwd|pw|psk|mnemonic)\b|secret(?: ?key)?\b"
    rf"|(?:db|sql|user|admin|root|require|store|key|ssh|smtp|mail|ftp|redis|become) ?pass\b"
    rf"|^masterauth|{_OTHER_PASSWORD}",
    Name.TOKEN: r"token\b|credentials?\b|\b(?:creds?|authorization|bearer|pass)\b|(?<=. )(?:pat|pin)\b"
    rf"|(?:api|app|access|private|account|auth|signing|encryption|master|licen[cs]e|shared) ?key\b|{_OTHER_TOKEN}",
    Name.KEY: r"keys?\b|secret|password|tokens\b|\b(?:auth|salt|hmac|sk)\b"
    r"|\b(?:api|access|licen[cs]e|(?:client|access key|access) ?id)$"
    r"|(?:^j|php|net )sess(?:ion)? ?id$|^gitlab session$",
}
_SAME_THING = r"(?: (?:\d+|v|value|val|str|string|plain|raw|base|prod|production|dev|staging|test|live|local|old|new))*"
_ABOUT_A_SECRET = (
    r"\b(?:files?|path|dir|url|uri|endpoint|names?|type|kind|ids?|uuid|ref|arn|hash|sha|digest"
    r"|fingerprint|checksum|address|count|version|etag|commit|branch|encoder|encryption|algorithm|method|policy)$"
)
_NO_SECRET = (
    r"\b(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object|row|dedupe?|routing|host|gpg"
    r"|hot|mon|tur|query|lookup|page|next|continuation|cursor|issue|s 3|site) ?keys?$"
    r"|(?:page|next|continuation|cursor|sync|eos|bos|pad|unk|lease|lock) ?token$"
    r"|\b(?:no|ask|has|is|show|forgot|enter) pass(?:word)?$|(?:existing|pull|tls) secret$|^public key token$"
)
_SEVERAL_WORDS = r"[a-z0-9]\S*(?: \S+){1,3}|[a-z]+(?: [a-z]{3,8}){11,}|.*[0-9][!-~]*"  # and no sentence
_TELLING_WORD = r"(?:pass(?:word|wd|phrase)?|pwd|token|secret|key|credentials?)"


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+(?:ñ[a-z]+)?|[A-Z]+(?![a-z])|[0-9]+|[^\x00-\x7f]+", name)).lower()


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Name | None:
    words = _words(name[-LONGEST_NAME:])
    if name in ("PWD", "OLDPWD") or re.search(_NO_SECRET, words) or _is_encoded(name):
        return None
    if name.isupper() and words.endswith(" pass"):
        return Name.PASSWORD
    for meaning, pattern in _MEANINGS.items():
        if re.search(f"(?:{pattern}){_SAME_THING}$", words):
            return meaning
    is_telling = any(re.search(pattern, words) for pattern in _MEANINGS.values())
    return Name.KEY if is_telling and not re.search(_ABOUT_A_SECRET, words) else None  # a suffix may mean anything


def _is_encoded(name: str) -> bool:
    """A stretch of base64 that happens to hold a telling word."""
    return name.isalnum() and looks_random(name, 24)


def is_secret(name: str, value: str) -> bool:
    """Whether a string that is given as the value of that name is a secret."""
    meaning, value = meaning_of(name), value[:JUDGED_LENGTH]
    if meaning is None or len(value) < 4 or is_stand_in(value):
        return False
    if is_generated(meaning, value):
        return True
    if not value.isascii() or value != value.strip() or _is_label(name, value):
        return False
    if meaning is Name.PASSWORD:
        return " " not in value or "phrase" in name.lower() or re.fullmatch(_SEVERAL_WORDS, value) is not None
    if meaning is Name.KEY:  # a password with a suffix of any kind, such as PASSWORD_ADMIN
        return re.search("(?i)passw|secret", name) is not None and len(value) >= 8 and is_noisy(value)
    if is_noisy(value):
        return len(value) >= 8 or "pass" in name.lower()
    if value.isdigit():
        return _words(name).endswith((" pin", "pass"))
    is_qualified = " " in _words(name) and not _words(name).endswith(("pass", "pat", "pin"))
    return (
        (is_qualified or name == "PASS")
        and len(value) >= 8
        and value.isalpha()
        and not re.search(f"(?i){_TELLING_WORD}", value)
    )


def is_generated(meaning: Name, value: str) -> bool:
    """Random enough for a name of that meaning."""
    value = value[:JUDGED_LENGTH]
    if re.search(r"(?:^|[:/])[a-z]{3,}[:/][a-z]{3}|^sha\d+[:-]|^\d{4}-\d\d-\d\d|^v?\d+\.\d+\.\d", value):
        return False  # a path, a hash, a time or a version
    if re.fullmatch(r"[A-Z][A-Z0-9]{1,9}(?:_[A-Z0-9]{1,9})+|[a-z]{2,9}(?:_[a-z]{2,9})+", value):  # a name
        return False
    if meaning is Name.KEY:
        return (
            looks_random(value, 14)
            and re.match(r"(?!.*[{}<>,]|[a-z_.]+\(|.*(?i:abcdefghij.{13}xyz)).*[^-_.]{8}", value) is not None
        )
    return looks_random(value, 8) or (len(value) >= 16 and value.replace("-", "").isdigit())


def is_noisy(value: str) -> bool:
    """Not just words, with perhaps a small number among them."""
    return looks_chosen(value) and not re.fullmatch(r"[A-Za-z]+\d?(?:[_.:/=-]+(?:[A-Za-z]+\d?|\d\d?))+", value)


def _is_label(name: str, value: str) -> bool:
    """It names a secret or asks for one, as "Forgot password?" and "DB_PASSWORD" do."""
    if _words(value) and f" {_words(name)}".endswith(f" {_words(value)}") and value.replace("-", "_").isidentifier():
        return True
    if " " in _words(name) and _words(value).endswith(_words(name)):  # CHANGE_PASSWORD = "user/changePassword"
        return True
    label = rf"(?i)(?:[a-z_.]+[_.])?{_TELLING_WORD}\W{{0,3}}|(?=.* )(?=.*\b{_TELLING_WORD})[a-z .,:?!'-]+"
    return re.fullmatch(label, value) is not None or re.fullmatch("[A-Z]+(?:_[A-Z]+)+", value) is not None
