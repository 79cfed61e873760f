"""Secrets that are known by their look alone."""

import re
from collections.abc import Iterator

from sessctl.base.secrets.values import Secret, looks_random

_PREFIXES = {
    "Anthropic key": r"sk-ant-",
    "API key": r"sk-|gsk_|xai-|r8_|pplx-|tvly-|nvapi-|pcsk_|lsv2_|fc-|csk-|jina_|bce-v3/",
    "1Password token": r"ops_",
    "Alibaba Cloud key": r"LTAI",
    "Atlassian token": r"AT[AC]TT|ATBB",
    "AWS key": r"ABSK|bedrock-api-key-",
    "Cloudflare key": r"v1\.0-(?=[0-9a-f]{24}-)",
    "Databricks token": r"dapi",
    "DigitalOcean token": r"do[por]_v1_",
    "Docker token": r"dckr_",
    "Doppler token": r"dp\.[a-z]{2,5}\.",
    "Dynatrace token": r"dt0[a-z]\d\d\.",
    "Fly.io token": r"fo1_|fm[12][ar]?_",
    "GitHub token": r"gh[pousr]_|github_pat_",
    "GitLab token": r"gl(?:pat|ptt|[dfr]t|cbt|ffct|imt|agent|oas|soat)-|GR1348941",
    "Google key": r"AIza|ya29\.|GOCSPX-|1//0",
    "Grafana token": r"glc_|glsa_|eyJrIjoi",
    "Heroku key": r"HRKU-",
    "Hugging Face token": r"hf_|api_org_",
    "New Relic key": r"NR(?:AK|JS|II)-",
    "npm token": r"npm_",
    "OpenShift token": r"sha256~",
    "PlanetScale token": r"pscale_",
    "Postman key": r"PMAK-",
    "PyPI token": r"pypi-",
    "RubyGems key": r"rubygems_",
    "SendGrid key": r"SG\.",
    "Sentry token": r"sntry[a-z]_",
    "Shopify token": r"shp(?:at|ca|pa|ss)_",
    "Slack token": r"xox[a-z][.-]|xapp-",
    "Square token": r"sq0[a-z]{3}-",
    "Stripe key": r"[sr]k_(?:live|test|prod)_|whsec_",
    "Tencent Cloud key": r"AKID",
    "Vault token": r"hv[bsr]\.",
    "token": r"AKCp|cmVmd|EZ[AT]K|AQVN|CLOJARS_|FLWSECK|dnkey-|fio-u-|ico-|lin_api_|ntn_|p8e-|pnu_|pul-|rdme_|sbp_|sgp_"
    r"|s-s4t2|sm_[aps]at_|sq[apu]_|tfp_|tk-us-|tskey-|xkeysib-|(?:duffel|shippo)_(?:live|test)_"
    r"|access-(?:sandbox|development|production)-|live_(?=[\w=-]{35})|sc_(?=\w{5,30}\.\w{4,6}\.acc)|t1\.(?=[\w.=-]{86})",
}
"""A vendor's prefix. Any generated string may follow it."""

_WHOLE = {
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "1Password key": r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}",
    "Airtable token": r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",
    "AWS key": r"(?:A[KSB]IA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16,}",
    "Azure secret": r"[\w.~-]{3}\dQ~[\w.~-]{31,}",
    "Discord token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.(?=[a-zA-Z_-]{0,30}\d)[\w-]{27,}",
    "JWT": r"ey[\w-]{14,2000}+\.ey[\w-]{8,}+(?:\.[\w+/-]*=*)?|eyJ[\w-]{8,2000}+\.[\w-]*+(?:\.[\w-]{8,}+)+",
    "Mailchimp key": r"[0-9a-f]{32}-us\d\d?\b",
    "MaxMind key": r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk",
    "Meta token": r"(?<![+/])EAA[A-Za-z0-9][\w-]{22,400}+(?![+/=\w])",
    "Slack token": r"xox[a-z]-\d[\w-]{10,}",
    "Terraform token": r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}",
    "Twilio key": r"SK[0-9a-fA-F]{32}\b",
    "Vault token": r"s\.(?=[A-Za-z]{0,20}\d\d?[A-Za-z]{1,9}\d)[A-Za-z0-9]{24}\b(?![(.])",
}

_START = r"(?:(?<![A-Za-z0-9_])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))"  # also after a written-out \n, or a percent escape
_KNOWN = "(?a){}(?:{})".format(_START, "|".join(f"(?:{shape})()" for shape in (*_WHOLE.values(), *_PREFIXES.values())))
_LONGEST_LEAD = 300
"""Further into a word, a prefix is only chance in encoded data."""
_KINDS = (*_WHOLE, *_PREFIXES)

# Other vendors do alike: a short prefix, then more random characters than an id needs.
_PREFIXED = r"(?P<prefix>(?:(?:[a-z][a-z0-9]{0,11}|[A-Z]{2,12})[_.-]){1,3})(?P<body>[A-Za-z0-9]{20}[\w.-]*)"
_TELLING_PREFIX = r"(?i)(?<![a-z])(?:[sar]k|[ps]at|api|key|apikey|token|tkn|secret|live)[_.-]"
_PREFIX_OF_ID = (
    r"(?i)sha\d|md5|blake|h1|(?:call|tool|toolu|tooluse|msg|req|resp|run|chatcmpl|ses|session|id|pk|pub|cs)[_.-]"
)

# An app's number, a sign, and its secret. The first pattern finds just the sign, which is much quicker.
_NUMBERED = (
    (r":A(?<=[0-9]:A)", "Telegram token", r"(?a)[0-9]{5,16}:A[\w-]{34,}"),
    (r"\|(?<=[0-9]{15}\|)", "Meta token", r"(?a)[0-9]{15,16}\|[\w-]{27,40}\b"),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----BEGIN )[\s\S]){32,20000}?-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    # A key that was cut off, perhaps with its lines numbered.
    r"|(?:(?:\s|\\[nr]){1,20}(?:[0-9]{1,6}[\t→:] ?)?(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): \S+))+)"
)


def shaped_secrets(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        keys = re.finditer(_PRIVATE_KEY, text)
        yield from (Secret(*key.span(), "private key") for key in keys if re.search("[A-Za-z0-9+/]{16}", key[0]))
    for sign, kind, pattern in _NUMBERED:
        if re.search(sign, text):
            yield from (Secret(*token.span(), kind) for token in re.finditer(pattern, text) if looks_random(token[0]))
    for word in re.finditer(r"[A-Za-z0-9_.~+/=-]{20,}", text):
        if re.search("[0-9]|[A-Z][A-Z]", word[0]):
            yield from _tokens_in(text, *word.span())


def _tokens_in(text: str, start: int, end: int) -> Iterator[Secret]:
    known, position = re.compile(_KNOWN), start
    while found := known.search(text, position, end):
        index, position = (found.lastindex or 1) - 1, found.end()
        if index < len(_WHOLE):
            yield Secret(found.start(), position - found[0].endswith("."), _KINDS[index])
        elif found.start() - start < _LONGEST_LEAD and _is_generated(text[position : min(position + 100, end)]):
            position = end  # some vendors use all of base64's characters, and dots between the parts
            yield Secret(found.start(), end - (text[end - 1] == "."), _KINDS[index])
    for found in re.compile(rf"(?a)(?:^|(?<=\\[nt])|(?<![\w./+\\-])){_PREFIXED}").finditer(text, start, end):
        if _is_unknown_token(found["prefix"], found["body"]):
            yield Secret(found.start(), found.end() - found[0].endswith("."), "token")


def _is_generated(rest: str) -> bool:
    body = re.split(r"/(?=[a-z._-]+(?:/|$))", rest)[0]  # without the rest of a path
    is_unbroken = re.match(r"(?:[\w-]{0,9}[_-])?[A-Za-z0-9]{20}", body) and not re.search("(?i)xxxx|your", body)
    return looks_random(body, 12) or bool(is_unbroken and not re.match("[A-Za-z][a-z]+[A-Z][a-z]{2}", body))


def _is_unknown_token(prefix: str, body: str) -> bool:
    if re.search(r"\.[a-z]{2,5}\.?$", body) or not looks_random(body):  # a file
        return False
    is_mixed = re.match(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]{32}", body[:32]) is not None
    return (is_mixed or re.search(_TELLING_PREFIX, prefix) is not None) and not re.match(_PREFIX_OF_ID, prefix)
