"""The sentences in which the person tells the agent what not to do, in English or Chinese.

Only orders count. A false constraint misleads, while one that is missed can still be read in its request.
"""

import re
from collections.abc import Iterator

from sessctl.handoff.language import sentences
from sessctl.handoff.quotes import Quote, Quoter

_MOST_PROMPT_CHARACTERS = 50_000
_LONGEST_SENTENCE = 300
_LONGEST_LEAD_IN = 60
_LONGEST_TYPED = 1200
_MOST_KEPT = 200

_CLAUSE = r"(?:^|[,;—–] ?|\b(?:please|pls|and|but|just|also|ok|okay|sure you) )"
_NO_ORDER = (
    r"(?! (?:know|think|see|understand|remember|recall|get|have|worry|mind|care|believe|seem|work|exist|match|like"
    r"|need|want|really|quite|forget|hesitate|you|we|they|i)\b)"
)
_ENGLISH = (
    rf"{_CLAUSE}(?:do not|don['’]?t|never(?! (?:mind|\w+(?:[^s\W]s|[^e]ed))\b)|(?<!and )avoid)\b{_NO_ORDER}"
    r"|\b(?:sure|careful|try) (?:to not|not to|to never|to avoid)\b"
    rf"|{_CLAUSE}(?:you (?:must|should) (?:not|never)|you(?: are|['’]re) not allowed to"
    r"|i (?:do not|don['’]?t) want you to)\b"
    r"|^(?:(?:can|could) you|please) [^`]{,80}"
    r"\bwithout (?:chang|touch|modify|edit|break|add|remov|us|commit|push)t?ing\b"
    rf"|{_CLAUSE}(?:let's )?(?:keep|leave)\b.{{1,80}}"
    r"\b(?:alone|as[ -]is|as (?:it is|they are)|unchanged|untouched|intact)\b"
    rf"|{_CLAUSE}(?:always (?:use|run|ask)|stick (?:to|with)|only (?:use|edit|change|touch|modify)"
    r"|(?:use|edit|change|touch|modify) only|no (?:new dependencies|breaking changes))\b"
    r"|\boff[ -]limits\b"
)
_CHINESE = (
    r"(?<!要)不要(?![紧緊])|不[准許许]|不得(?![不了已])|禁止|[严嚴]禁|[切请請]勿|必[须須]|[务務]必|一定要"
    r"|(?<![特分区區类類级級识識个個性差告])[别別](?![的人处處名])"
    r"|不(?:能|可以?|用|需要|允[许許])(?:[再去]|随便)?(?:修改|改|[动動]|[删刪]|碰|引入|添加|新增|提交|使用|破坏|影响)"
    r"|(?:保持|[维維]持).{0,30}(?:不[变變]|原[样樣]|兼容|一致)|只(?:能|允[许許]|修?改)"
)
_CONSTRAINT = re.compile(f"{_ENGLISH}|{_CHINESE}", re.IGNORECASE)
_FORBIDS_A_CHANGE = re.compile(
    r"(?i)[*\s]*(?:(?:important|note)[:*\s]+)?(?:please )?(?:do not|don['’]?t|never)\W+"
    r"(?:change|touch|modify|edit|commit|push|make (?:any )?changes)\b"
    r"|[请請]?(?:不要|禁止|勿|[别別])(?:修改|改|[动動]|碰|提交)"
)
_DESCRIBES = re.compile(
    r"(?i)\b(?:if|when|whether|unless|that|which|would|could(?! you)|should|maybe|either|or|i|it|they|we|says?)\b"
    r"|如果|是否|或者"
)
_LIST_HEADING = re.compile(
    r"(?i)[#*\s]*(?:(?:hard )?constraints?|restrictions|non-goals|out of scope|约束|約束|限制|注意事项)[*:：\s]*"
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)、])\s*")
_PASTED = re.compile(
    r"(?i)\s*(?:[>✓×✗]|\$ |at |hint:|warning:|fatal:|npm |[\w./-]*(?:error|exception)\b[^ ]*:|\S+:\d+)"
)
_PERMISSION = re.compile(
    r"(?i)\b(?:you (?:can|may)|go ahead|feel free|(?:fine|ok|okay|allowed) to|after all|no longer)\b|可以|允[许許]"
)
_FOR_NOW = re.compile(r"(?i)\b(?:yet|for now|until)\b|先|[暂暫]")
_NO_COMMITS = re.compile(
    r"(?i)(?:n['’]?t|not) (?:commit|push)(?: it| this| anything)?(?:\W*$|,| (?:yet|for now|until|but|just|and|or)\b)"
    r"|(?:不要|[别別])提交(?:\W|$)"
)
_NO_EDITS = re.compile(
    r"(?i)(?:fix|change|edit|implement|modify|write|make|touch)(?: it)?"
    r" (?:anything|(?:any )?(?:code|files|changes)|yet)(?: yet| for now)?(?:[,.;!]|$| just| but)"
    r"|(?:[改动動写寫])(?:任何)?(?:代[码碼]|文件|[东東]西)(?:[，。,！]|$)"
)
_LACKS_ITS_SUBJECT = re.compile(
    r"(?i)^(?:\w+,? ){,2}(?:do not|don['’]?t|never) (?!commit|push)\w+ (?:it|them)\b"
    r"|\b(?:it|this|that|them|those|own)(?: in| up| yet)?\W*$|[它这那這]个?\W*$"
)
_NOT_THE_SUBJECT = re.compile(
    r"(?i)\b(?:do|don|t|not|never|must|please|touch|change|edit|modify|use|keep|leave|alone|unchanged|the|an?|any"
    r"|anything|it|this|that|yet|for|now|just|and|but|you|to)\b"
    r"|不[要能准许許得用]|禁止|[暂暫][时時]|修改|使用|保持|不[变變]|[别別先请請勿改动動碰的了]"
)


class Constraints:
    """Those of a session that the person has not lifted since."""

    def __init__(self, quoter: Quoter) -> None:
        self._quoter = quoter
        self._stated: dict[str, Quote] = {}

    @property
    def standing(self) -> list[Quote]:
        return list(self._stated.values())

    def see_request(self, n: int, text: str) -> None:
        # An order to change nothing is about its own request.
        self._stated = {stated: quote for stated, quote in self._stated.items() if not _NO_EDITS.search(stated)}
        if self._stated:
            self._drop_lifted(text)
        if any(constraints_in(text)):  # few prompts have one, and only those need masking
            for sentence in constraints_in(self._quoter.clean(text)):
                self._stated.setdefault(sentence.casefold(), Quote(n, sentence.strip))
        while len(self._stated) > _MOST_KEPT:  # the earliest and the latest stay
            del self._stated[list(self._stated)[_MOST_KEPT // 2]]

    def see_commit(self, request: int) -> None:
        """An order not to commit has lapsed once a later request has led to a commit."""
        self._stated = {
            stated: quote
            for stated, quote in self._stated.items()
            if quote.n == request or not _NO_COMMITS.search(stated)
        }

    def _drop_lifted(self, request: str) -> None:
        """A permission that names its whole subject lifts a constraint. Any order does, if it was only for now."""
        for sentence in sentences(request[:_LONGEST_SENTENCE]):
            if _is_question(sentence) or _CONSTRAINT.search(sentence):
                continue
            permits, named = _PERMISSION.search(sentence), _subject_of(sentence)
            for stated in [s for s in self._stated if permits or _FOR_NOW.search(s) or _NO_COMMITS.search(s)]:
                order = _CONSTRAINT.search(stated)
                if (subject := _subject_of(stated[order.start() if order else 0 :])) and subject <= named:
                    del self._stated[stated]


def _subject_of(sentence: str) -> set[str]:
    """Its telling words, and each of its Chinese characters."""
    return set(re.findall(r"[a-z0-9_]+|[\u4e00-\u9fff]", _NOT_THE_SUBJECT.sub(" ", sentence.casefold())))


def constraints_in(prompt: str) -> Iterator[str]:
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "", prompt[:_MOST_PROMPT_CHARACTERS])
    is_document = len(prose) > _LONGEST_TYPED or re.search(r"(?m)^#{1,6} ", prose) is not None
    asks = any(map(_is_question, sentences(prose[:_LONGEST_TYPED].replace("\n", " "))))
    heading = None
    for line in filter(str.strip, prose.split("\n")):
        bullet = _BULLET.match(line)
        text = line[bullet.end() if bullet else 0 :].strip()
        if bullet and heading is not None:
            yield heading + text
        elif _LIST_HEADING.fullmatch(line):
            heading = ""
        elif len(text) < 60 and text.endswith((":", "：")) and _FORBIDS_A_CHANGE.match(text):
            heading = text + " "  # such as "Do not touch:", without which its items would say the opposite
        else:
            heading = None
            if not _PASTED.match(line) and not (bullet and asks):  # a list beside a question holds its choices
                yield from _stated_in(text, may_be_pasted=is_document or bool(bullet))


def _stated_in(line: str, *, may_be_pasted: bool) -> Iterator[str]:
    before = ""
    for sentence in sentences(line):
        if not _is_order(sentence) or (may_be_pasted and not _FORBIDS_A_CHANGE.match(sentence)):
            before = sentence
            continue
        if not _LACKS_ITS_SUBJECT.search(sentence):
            yield sentence
        elif before:
            yield f"{before[-_LONGEST_SENTENCE // 2 :]} {sentence}"
        before = ""


def _is_order(sentence: str) -> bool:
    """After a long lead-in, a condition or a subject, the same words describe how something behaves."""
    if len(sentence) > _LONGEST_SENTENCE or _is_question(sentence) or sentence.endswith((":", "：")):
        return False
    own_words = re.sub(r'`[^`]*`|"[^"]*"|“[^”]*”', "x", sentence)
    found = _CONSTRAINT.search(own_words)
    return bool(found and found.start() <= _LONGEST_LEAD_IN and not _DESCRIBES.search(own_words[: found.start()]))


def _is_question(sentence: str) -> bool:
    if re.match(r"(?i)(?:can|could|would|will) you|please", sentence):
        return False
    return sentence.endswith(("?", "？")) or bool(
        re.match(r"(?i)(?:\w+,? )?(?:why|how|(?:.*: )?if i|would it|is it|should we)\b|.*(?:为什么|為什麼)", sentence)
    )
