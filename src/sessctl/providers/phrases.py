"""The fixed wording in which clients report summaries, interruptions, refusals and the person's answers."""

import re

from sessctl.providers.model import Message

_SUMMARY = re.compile(
    r"This session is being continued from a previous conversation(?:.{0,20000}?\nSummary:|[^\n]*)"
    r"|Another language model started to solve this problem[^\n]*"
    r"|.{0,5000}?(?=<state_snapshot>)",
    re.DOTALL,
)
_AFTER_SUMMARY = r"\n(?:If you need specific details from before|Please continue the conversation from)"
_INTERRUPTION = re.compile(r"\[?(?:Request )?(?:[Ii]nterrupted|[Aa]borted|[Cc]ancelled)\b|API Error")
_STOP = _INTERRUPTION.pattern + r"|.{0,40}\b(?:usage|rate) limit"
_REFUSALS = (
    r"The user (?:doesn't want to|rejected|denied|declined|dismissed|chose to skip|has specified a rule)",
    r"User (?:denied|rejected|declined|cancelled) (?:permission|the|this|tool)",
    r"(?:The t|T)ool (?:call|use|execution) (?:is |was )?(?:rejected|denied|cancelled (?:by|because) (?:the )?user)",
    r'(?:Tool "[^"\n]*"|This tool call) (?:was not run because|was not approved|was denied|is disabled by policy)',
    r"Permission (?:to use \S|for this (?:tool use|action)|to run (?:this )?tool (?:was )?denied)",
    r"Permission denied and could not request",
    r"Plan (?:rejected|not approved)|(?:The user|User) wants to revise the plan",
    r"Claude requested permissions to",
    r"(?:exec command |patch )?rejected by (?:the )?user|patch rejected",  # Codex
    r"\[Operation Cancelled\]",  # Gemini CLI and Qwen Code
    r"The user cancelled the tool call",  # Copilot Chat
    r"The user elected to avoid running|Tool `[^`\n]*` was not executed:",  # Grok
    r"Tool cancelled: Spec mode",  # Droid
    r"<user_cancellation>(?!Tool execution interrupted)",  # Vibe
)
_REFUSAL = f"(?:Error: )?(?:{'|'.join(_REFUSALS)})"
_QUIT_WORDS = ("exit", "quit", "/exit", "/quit", "exit()", "quit()", ":q", ":q!", ":qa", ":wq", "退出")
_RAN_AFTER_ALL = "this call was stopped while running"
_UNFINISHED = (
    r"\[Request interrupted|Command running in background|(?:exec command )?aborted by user|\[?Operation [Cc]ancelled"
    r"|<tool_use_error>(?:Cancelled|Sibling tool call)|The user doesn't want to"
)
_BEFORE_REASON = (
    r"[Tt]he user said:|following feedback:(?:\n<feedback>)?|User feedback:|the plan\. Feedback:"
    r"|(?:approval request\.|denied by the user\.|denied by user: \S+)\sReason:"
    r'|Reason given by the user: "'
)
_AFTER_REASON = (
    r"\n\nNote: The user's next message|\nRe-plan with the user's|\n\nThe plan is stored at:|\n</feedback>"
    r"""|"\. The user has NOT consented| Try a different approach — don't retry|\Z"""
)
_REASON = rf"(?s).{{0,400}}?(?:{_BEFORE_REASON})\s*(.*?)(?:{_AFTER_REASON})"
_CLIENTS_REASONS = ("The user wants to clarify", "The user denied permission.")
_QUOTED_ANSWERS = ("User has answered your questions:", "Your questions have been answered:", "The user answered: ")
_QUOTED_ANSWER = (
    r'(?s)(?:"="|They also wrote: ")(.*?)"(?=, "|\. [A-Z]| selected preview:| (?:user )?notes:| They also|\.?\Z)'
)
_ANSWER_NOTE = r'(?s)(?:["\n)]) (?:user )?notes: (.*?)(?=, "|\. You can now|\. Read the answers|\Z)'
_LISTED_ANSWERS = "User has provided the following answers:"
_OTHER_ANSWERS = {
    r"(?:The user|User) (?:responded|selected): ": r"(?s): (.*)",
    r'User (?:answered|provided custom answer|selected option \d+): "': r'(?s)"(.*)"',  # Continue
    r"\d+\. \[question\] ": r"(?s)\n\[answer\] (.*?)(?=\n\n\d+\. \[question\] |\Z)",  # Droid
    r"Q1: ": (  # Crush
        r"(?s)\n(?:User (?:answered|selected|provided): |Notes:\n- )(.*?)(?=\nUser provided: |\n\nNotes:|\n\nQ\d+: |\Z)"
    ),
    r"[^\t\n]+\t": r"\t(?!\[(?:No answer provided|User declined to answer)\])(.+)",  # Auggie
}
"""By how a result begins, what finds the answers in it."""


def is_summary(text: str) -> bool:
    return _SUMMARY.match(text) is not None


def compaction_summary(notice: Message) -> str | None:
    """The agent's own summary, without the client's words around it."""
    if not notice.is_summary:
        return None
    preamble = _SUMMARY.match(notice.text)
    return re.split(_AFTER_SUMMARY, notice.text[preamble.end() if preamble else 0 :])[0].strip() or None


def tells_of_a_stop(notice: Message) -> bool:
    return re.match(_STOP, notice.text) is not None


def tells_of_an_interruption(notice: Message) -> bool:
    """Stricter than `tells_of_a_stop`, which would take a recap of work on a rate limit for one."""
    return _INTERRUPTION.match(notice.text) is not None


def wants_no_reply(prompt: Message) -> bool:
    """The person meant to leave the client, or told it what a compaction should keep."""
    text = prompt.text
    is_word = len(text) < 20 and text.strip().lower() in _QUIT_WORDS
    return prompt.call is None and (is_word or text.startswith("/compact "))


def has_no_outcome(output: Message) -> bool:
    """The call was refused, stopped or left running, so it neither worked nor failed."""
    return output.refused or re.match(_UNFINISHED, output.text) is not None


def is_refusal(result: str) -> bool:
    return re.match(_REFUSAL, result) is not None and _RAN_AFTER_ALL not in result[:1000]


def reason_in(refusal: str) -> str | None:
    """What the person typed on refusing a call."""
    found = re.match(_REASON, refusal)
    if found and found[1].startswith(_CLIENTS_REASONS):  # those questions that were answered follow it
        return "\n".join(re.findall(r"(?m)^  Answer: (.+)", found[1])) or None
    return (found[1].strip() or None) if found else None


def answers_in(result: str) -> str | None:
    """What the person chose or typed, in the result of a tool that asks them questions."""
    if result.startswith(_QUOTED_ANSWERS):
        answers = re.findall(_QUOTED_ANSWER, result) + re.findall(_ANSWER_NOTE, result)
        return "\n".join(answer for answer in answers if answer != "Unanswered") or None
    if result.startswith(_LISTED_ANSWERS):
        answers = re.split(r"\n\*\*[^\n]*?\*\*: ", result)[1:]
        return "\n".join(answers) or None
    answer = next((answer for start, answer in _OTHER_ANSWERS.items() if re.match(start, result)), None)
    return "\n".join(re.findall(answer, result)) if answer else None


def without_directives(reply: str) -> str:
    """Lines such as `::git-push{...}` are addressed to the agent's app."""
    return re.sub(r"(?m)^::[a-z]+-[a-z-]+\{.*\}$", "", reply)
