"""Finds the text that was asked for in a chat model's reply.

A remark is cut only if it speaks of the writing itself, and the user's own text gives no reason for it. A doubtful
one stays, since the rules and the meaning check still have to pass it.
"""

import re

from g2lc.models.chat.remarks import is_refusal, without_closing, without_preface

_FENCE = re.compile(r"(`{3,}|~{3,})[\w+-]*[ \t]*\n(.*?)\n?\1(?:\n(.*))?", re.DOTALL)
_RULED = re.compile(r"(-{3,})\n(.*?)\n\1(?:\n(.*))?", re.DOTALL)
_EMPHASES = ("```", "***", "**", "__", "*", "`")
_LIST_MARK = re.compile(r"(?:[-*•]|\(?\d{1,2}[.)]|\**(?:Option|Version|Alternative) \d\**[:.]\**)\s+")
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e)\.$")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)*_]*$")


def answer_in(reply: str, given: str, one_line: bool) -> str | None:
    """Return the text that a reply was asked for, or None if the reply is empty or refuses.

    Args:
        reply: What the model wrote, without its reasoning.
        given: The user's own text for the row: its instruction, source, keywords and prefix.
        one_line: Whether one sentence or line is wanted. Of several options, the first is then taken.
    """
    text = reply.replace("\r\n", "\n").strip()
    if text and text in given:
        return _first_line(text, given) if one_line and "\n" in text else text
    text = _unwrapped(text, given)
    if is_refusal(text, given):
        return None
    answer = without_preface(text, given)
    had_preface = answer != text
    answer = _unwrapped(answer, given)
    if one_line:
        answer = _unwrapped(_first_line(answer, given), given)
    answer = without_closing(answer, given, is_chatty=had_preface or one_line)
    answer = _unwrapped(answer, given)
    return answer if any(character.isalnum() for character in answer) else None


def _unwrapped(text: str, given: str) -> str:
    """Return the text without a code fence, rules, a block quote or emphasis round the whole.

    What follows a closing fence or rule is a remark, and is dropped.
    """
    block = _FENCE.fullmatch(text) or _RULED.fullmatch(text)
    if block and block[1] not in given and block[1] not in (block[3] or ""):
        text = block[2].strip()
    if ">" not in given and all(line.startswith(">") for line in text.split("\n")):
        text = re.sub(r"(?m)^> ?", "", text)
    for mark in _EMPHASES:
        inside = text[len(mark) : -len(mark)]
        is_wrapped = text == f"{mark}{inside}{mark}" and mark not in inside
        if is_wrapped and mark not in given:
            return inside.strip()
    return text


def _first_line(text: str, given: str) -> str:
    """Return the first sentence or option of a text as one line. Lines that only wrap it are joined."""
    first, *rest = [line.strip() for line in text.split("\n")]
    mark = _LIST_MARK.match(first)
    if mark and not any(_LIST_MARK.match(line) for line in given.split("\n")):
        first = first[mark.end() :]
    lines = [first]
    for line in rest:
        has_ended = _SENTENCE_END.search(lines[-1]) and not (line[:1].islower() or _TITLE.search(lines[-1]))
        if not line or has_ended or _LIST_MARK.match(line):
            break
        lines.append(line)
    are_titles = not _SENTENCE_END.search(lines[-1]) and not any(line[:1].islower() for line in lines)
    return first if are_titles else " ".join(lines)
