"""What the wording of a request or a reply shows, in English or Chinese: an answer, a question, steps that remain."""

import re

from sessctl.providers.phrases import without_directives

_SHORT_BYTES = 30
_ANSWER_BYTES = 240
_END_CHARACTERS = 2500
_LONG_REPORT = 1200
_LEFT_OUT = "[… more on the same work]"

_ASSENT = (
    r"(?:y|yes|yeah|yep|yup|sure|ok|okay|cool|great|good|nice|perfect|please|pls|thanks|thank you|lgtm|sounds good"
    r"|(?:let'?s )?(?:do|try) (?:it|that|this|both)|go(?: ahead| on| for it)?|continue|proceed|keep going|carry on"
    r"|try again|retry|resume|both|all|[好是对對行嗯要]|可以|[继繼][续續]|[谢謝]{2}|[开開]始|[没沒][问問][题題]|[请請]"
    r"|同意|[确確][认認]|[的吧啊了])"
)
_ONLY_ASSENT = re.compile(rf"(?i)(?:{_ASSENT}\W*)+")
_ANSWER = re.compile(
    r"(?i)(?:yes|yeah|yep|yup|sure|no|nope|nah|agreed?|go (?:ahead|with|for)|sounds good|please do|both|neither"
    r"|the (?:first|second|third|last|former|latter)|(?:ok\W+)?(?:let'?s )?(?:do|try|apply) (?:it|that|this|both))\b"
    r"|[好是对對都]|可以\W|不用|不要|不需要|就按|按你|[选選]"
)
_CHOICE = re.compile(
    r"(?<![0-9A-Za-z./_-])(?:[1-9]|[B-F]|(?:(?<=ption )|(?<=方案)|(?<=[选選])|^)[A-Fa-f])(?![0-9A-Za-z/_]|\.\w|-\d)"
    r"(?! (?!(?:and|or|too|then|as|is|first|please|also|now|but|for|sounds|only|with)\b)[a-z])"  # not "4 comments"
)
_LEADS_TO_A_CHOICE = re.compile(  # and not to a count or a name, as in "all 3" or "session 2"
    r"(?i)(?:^|[^a-z ]|\b(?:options?|approach|number|items?|points?|suggestions?|do|try|fix|implement|apply|use|pick"
    r"|like|prefer|think|with|for|and|or|is|about|just|only|then|yes|yeah|ok|okay|please)) *$"
)
_ORDINAL = re.compile(
    r"(?ia)\bthe (first|second|third)(?= one| option| too| please|[,.!]|$)|第([一二三])[个個种種条條项項点點]"
)
_ORDINALS = {"first": "1", "second": "2", "third": "3", "一": "1", "二": "2", "三": "3"}
_CHANGE_OF_MIND = re.compile(
    r"(?i)(?:^|[,.;!] |\b(?:let's|please|actually|just|ok|no) )(?:drop|forget|scrap|scratch|skip|cancel|abandon|ignore)"
    r" (?:about )?(?:that|it|this|all|the)\b|\bnever ?mind\b|\bchange (?:of|in) plans?\b|^\W*stop\b"
    r"|算了|不用了|不做了|[别別]做|放[弃棄]|先不"
)
_REPLACES = re.compile(r"(?i)\binstead\b(?! of)|(?<!修)改[为為用做]")
_ASKS = re.compile(
    r"(?i)[?？][*_)）\s]*$|^\W*if you(?: want|['’]d (?:like|prefer|rather)| like| prefer)\b.*\bI\b"
    r"|\b(?:let me know|tell me) (?:if you(?: want|['’]d)|wh|how|once)|\bsay the word\b|^\W*(?:happy|ready) to\b"
    r"|\byour call\b|\bplease (?:confirm|choose|pick|(?:re-?)?(?:run|try|test))\b"
    r"|如果?你?(?:需要|[愿願]意|想|要).*我|如需.*我|[请請](?:告[诉訴]我|[确確][认認]|[选選][择擇])|要不要我|需要我"
)
_NEEDS_ITS_CHOICES = re.compile(r"(?i)\b(?:which|either|these|those|them|any of|thoughts|you think)\b|哪|[这這]些")
_NEEDS_ITS_SUBJECT = re.compile(r"(?i)\b(?:it|that|this|these|those|them|which|so|one)\b|^.{0,15}$|[它这這那]")
_LIST_LINE = re.compile(r"\s*(?:[-*•|]|\**(?:\d+|[A-Fa-f])[.)、]|\**(?:Option|方案))|\s{2,}")
_REMAINING = re.compile(
    r"(?im)^[-#*\d. ]*(?:(?:suggested|recommended|optional|possible) )?"
    r"(?:next(?: steps?| up)?|remaining(?: \w+){0,2}|what(?:['’]s| is) (?:left|next)"
    r"|still (?:to do|open|needed|failing)[\w ]{0,30}|to-?dos?|follow-?ups?|not (?:yet )?done|open (?:items|questions)"
    r"|outstanding(?: \w+)?|left to do|(?:[\w ]{0,20}\()?manual steps\)?|action required|you['’]ll need to"
    r"|下一步|接下[来來]|[后後][续續]|待[办辦]|剩[余餘]|未完成)(?:建[议議]|工作|步[骤驟]|事[项項])?[* ]*(?:[:：]|$)"
)
_ANNOUNCES = re.compile(
    r"(?i)(?:(?:now|next|first|ok),? )?(?:let me|let['’]s|i['’]ll|i will|i['’]m going to) (?:now |also |first )?"
    r"(?:check|run|read|look|start|update|fix|add|verify|see|search|find|write|create|try|inspect|examine|implement)\b"
    r"|(?:[现現]在|接下[来來])?(?:[让讓]我|我[来來先])"
)
_TELLS_OF_FAILURE = re.compile(
    r"(?i)\b(?:still (?:fail|broken)|(?:is|are|tests?|keeps?) failing|fails\b"
    r"|(?:could|can)(?:n?['’]t| ?not) (?:fix|get)"
    r"|(?:do|does|did)(?:n['’]t| not) pass)|❌|(?:仍|依然|[还還]是?).{0,8}(?:失[败敗]|[报報][错錯])|未通[过過]"
)
_RETRACTS = re.compile(
    r"(?i)\byou(?:['’]re| are| were) (?:\w+ )?(?:right|correct)\b|\bI was wrong|\bmy (?:mistake|bad)\b|\bI mis[a-z]{4}"
    r"|\b(?:sorry|apolog|correction)|[你您][说說]得[对對]|我.{0,2}[错錯]了|抱歉|更正"
)
_DISPUTES = re.compile(
    r"(?i)^\W*(?:no|nope|but|hm+|wait|actually)\b|n['’]?t (?:work|fix|right|see)"
    r"|\b(?:still|not|wrong|broken?|fail\w*|errors?|revert\w*|undo)\b|不[对對行是]|[还還]是|[报報][错錯]|失[败敗]|撤[销銷]|回[滚滾]"
)
_RESERVATION = re.compile(
    r"(?i)\b(?:still|remain\w*|failing|failures?|skipped|pre-?existing|unrelated|however|caveats?|notes?|left|yet|next"
    r"|deferred|follow-?ups?|todo|untested|uncommitted|unstaged|reverted|your?|not (?:\w+ed|done|run)"
    r"|(?:I|we) \w+(?:n['’]t| not))\b|[⚠❌]|仍|未|[没沒]有|失[败敗]|注意|[跳略][过過]|下一步|[你您]"
)
_SECTION = re.compile(r"(?m)^(?=#{1,6} |\*\*[^*\n]+\*\*:?$)")
_LOGGED_ERROR = re.compile(r"(?m)^\s*(?:(?i:fatal|panic|\w*error)(?:\[\w+\])?: |(?:--- )?FAIL|\w+: .*\bdenied\b).*")


def sentences(line: str) -> list[str]:
    return [
        part.strip()
        for part in re.split(r"(?<=[.!?])\s+|(?<=[。！？；])|(?<=[\u4e00-\u9fff][?!])", line)
        if part.strip()
    ]


def is_assent(request: str) -> bool:
    """It says only yes, thanks or go on."""
    return len(request) < 40 and _ONLY_ASSENT.fullmatch(request) is not None


def is_short_answer(request: str) -> bool:
    """It may mean nothing without the reply before it."""
    size = len(request[: _ANSWER_BYTES + 1].encode(errors="replace"))
    if size > _ANSWER_BYTES or request.startswith(("/", "$")):
        return False
    names_a_choice = size <= _ANSWER_BYTES // 2 and _choices_in(request)
    return size <= _SHORT_BYTES or bool(_ANSWER.match(request) or names_a_choice) or is_assent(request)


def is_question(request: str) -> bool:
    return request.endswith(("?", "？", "吗", "嗎", "呢"))


def changes_course(request: str, *, is_about_a_call: bool) -> bool:
    """It calls off the task. Said of one tool call, "instead" only corrects that call."""
    start = request[:300]
    return bool(_CHANGE_OF_MIND.search(start) or (_REPLACES.search(start) and not is_about_a_call))


def announces_more(reply: str) -> bool:
    """The agent says what it is about to do, so this is not its closing reply."""
    last = sentences(reply[-300:].strip().rpartition("\n")[2])
    return bool(last) and (last[-1].endswith((":", "：")) or bool(_ANNOUNCES.match(last[-1]) and not _asks(last[-1])))


def tells_of_failure(reply: str) -> bool:
    return _TELLS_OF_FAILURE.search(reply) is not None


def disputes(request: str) -> bool:
    """It may object to the reply before it. This errs towards yes, which only costs a quotation."""
    return _DISPUTES.search(request[:_END_CHARACTERS]) is not None


def retracts(reply: str) -> bool:
    return _RETRACTS.search(reply[:400]) is not None


def without_details(report: str) -> str:
    """A long report of edits, less the later sections that have no reservation: they restate the diff, unchecked."""
    body, _, end = report.rpartition("\n\n")
    if "\n" in end:  # only a closing sentence stands apart from its section
        body, end = report, ""
    sections = [section for section in _SECTION.split(body) if section.strip()]
    if len(report) < _LONG_REPORT or len(sections) < 3 or any(section.count("```") % 2 for section in sections):
        return report
    kept: list[str] = []
    for section in map(str.strip, sections):
        is_wanted = len("".join(kept)) < _LONG_REPORT // 3
        if is_wanted or _RESERVATION.search(section):
            kept.append(section)
        elif kept[-1] != _LEFT_OUT:
            kept.append(_LEFT_OUT)
    return "\n\n".join([*kept, end]).strip()


def pasted_error(request: str) -> str:
    """The first line that names an error in a pasted log. Empty if none."""
    found = _LOGGED_ERROR.search(request)
    return found[0].strip() if found and not re.search(r"(?m)^#{2,6} ", request) else ""


def tidy_reply(reply: str) -> str:
    """Without lines for the agent's app, and without the long addresses to which some agents link each file."""
    link = r"\[([^\[\]\n]{1,200})\]\((?:<?|https://[^()\s]{1,200}?/blob)/[^()\n]{1,500}\)"
    return re.sub(link, r"\1", without_directives(reply)).strip()


def closing_question(reply: str) -> str:
    """The questions or the offer with which a reply ends, with any list of choices after them. Empty if none."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "", tidy_reply(reply))
    prose = re.sub(r"(?<=[^\s.:!?])\n(?=[a-z(])", " ", prose[-_END_CHARACTERS:])  # lines that were wrapped
    lines = [line for line in prose.split("\n") if line.strip()]
    first, plain_lines = None, 0
    for index in reversed(range(len(lines))):
        is_listed = _LIST_LINE.match(lines[index])
        if _asks(lines[index]) and not (is_listed and plain_lines and first is None):
            first = index
        elif (first is not None and not is_listed) or (not is_listed and (plain_lines := plain_lines + 1) > 1):
            break
    if first is None:
        return ""
    parts = sentences(lines[first])
    start = next((index for index, part in enumerate(parts) if _asks(part)), 0)
    if _NEEDS_ITS_SUBJECT.search(parts[start]) or _LIST_LINE.match(lines[first]):  # as in "Want me to fix it?"
        start = 0
    return "\n".join([lines[first][lines[first].find(parts[start]) :], *lines[first + 1 :]]).strip()


def what_is_answered(request: str, reply: str) -> str:
    """The part of a reply that a short request answers: the choices that it names, the question, or the end."""
    reply, question = tidy_reply(reply), closing_question(reply)
    chosen = []
    for choice in _choices_in(request):
        label = rf"(?im)^[#*| -]*(?:(?:option|方案|[选選][项項]) ?{choice}\b|#?\(?{choice}(?:[.):：、]| \|)).*"
        found = re.findall(label, reply)
        if len(found) > 1 or (not question and "option" in request.lower()):  # it may belong to some other list
            found = [line for line in found if line in question or re.match(r"(?i)\W*(?:option|方案|[选選])", line)]
        chosen += found if len(found) == 1 else []
    if chosen:
        return "\n".join(chosen if all(line in question for line in chosen) else [*chosen, question]).strip()
    is_vague = "\n" not in question and (len(question.encode()) < 25 or _NEEDS_ITS_CHOICES.search(question))
    if is_vague and (question or is_assent(request) or _ANSWER.match(request)):
        return reply if len(reply) <= 300 else "…" + reply[-300:]
    return question


def remaining_steps(reply: str) -> str:
    """The part of a reply under a heading such as "Next steps". Empty if none."""
    reply = tidy_reply(reply)
    headings = [found for found in _REMAINING.finditer(reply) if reply.count("```", 0, found.start()) % 2 == 0]
    if not headings:
        return ""
    heading, *rest = reply[headings[-1].start() :].split("\n")
    kept, has_body = [heading], bool(heading[len(headings[-1][0]) :].strip("* "))
    for line in rest:
        if has_body and not kept[-1] and line and not _LIST_LINE.match(line) and not line.startswith("```"):
            break
        kept.append(line)
        has_body |= bool(line)
    return "\n".join(kept).strip() if has_body else ""


def _asks(line: str) -> bool:
    unquoted = re.sub(r'`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」', "x", line)
    return not line.lstrip().startswith((">", "#", "|")) and any(map(_ASKS.search, sentences(unquoted)))


def _choices_in(request: str) -> list[str]:
    named = [_ORDINALS[english.lower() or chinese] for english, chinese in _ORDINAL.findall(request)]
    found = list(_CHOICE.finditer(request))
    are_choices = any(_LEADS_TO_A_CHOICE.search(request[: choice.start()]) for choice in found)
    numbered = [choice[0] for choice in found if are_choices]
    return list(dict.fromkeys(numbered + named))
