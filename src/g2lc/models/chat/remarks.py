"""Recognises what a chat model says about its task: a refusal, a preface, and a closing remark.

In each function, `given` is the user's own text. Words that it accounts for are content, and are never cut.
"""

import re


def _pattern(source: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case, and in which an apostrophe may be straight or curly."""
    return re.compile(source.replace("'", "['’]"), re.IGNORECASE)


# Refusals. Each `_REASON` pattern finds what, in the user's text, would make such words content.
_REFUSAL = _pattern(
    r"(?:(?:I'm|I am) (?:\w+ )?(?:sorry|afraid)|sorry|I apologi[sz]e|unfortunately|as an AI[\w ]{0,20})?"
    r"[,.!]? ?(?:but )?"
    r"(?:I (?:can't|cannot|can not|won't|will not|must decline to)(?: be able to)?"
    r"|(?:I'm|I am) (?:unable|not able) to) "
    r"(?P<verb>(?:help|assist)(?= with| you with|(?: you)?[.!]|$)|comply|fulfill?|paraphrase|rewrite|rephrase|generate"
    r"|do(?= (?:that|this)(?:[.!]|$))"
    r"|(?:write|create|produce|provide|complete|continue|engage)(?=.{0,40}\b(?:content|request|that|this|information)\b))"
)
_REASON_TO_DECLINE = _pattern(
    r"\b(?:sorry|apolog|regret|afraid|unfortunate|declin|refus|reject|turn\w* down|say no)"
    r"|\b(?:I|we)(?:'m|'re| am| are)? (?:\w+ )?(?:cannot|can't|couldn't|won't|unable|not)\b"
)

# Prefaces
_ASSENT = r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|no problem|got it|understood)"
_OFFER = r"(?:(?:I can|(?:I'd be |I'm )?(?:happy|glad) to) help(?: you)?(?: with that)?|here you go|here it is)"
_GREETING = _pattern(rf"(?:{_ASSENT}[,.!]\s+{_OFFER}[.!:]|{_ASSENT}(?:!|[.:](?=\n))|{_OFFER}[.!:](?=\n))\s+")
_REASON_TO_ASSENT = _pattern(
    rf"\b(?:{_ASSENT}|yes|yeah|yep|fine|all right|definitely|indeed|naturally|gladly|happy|glad|help|here"
    r"|agree\w*|accept\w*|confirm\w*|repl(?:y|ies)|respon\w+|answer\w*|dialog\w*)\b|\?"
)
_INTRODUCTION = _pattern(
    rf"(?P<assent>{_ASSENT}[,.!]\s+(?:{_OFFER}[.!]\s+)?)?"
    r"\**(?P<lead>(?:here's|here is|here are|below is|below are|the following is|I've|I have)\b[^:\n]{0,200}?)"
    r"(?::\**(?=\s|$)|[.!](?=\n))\s*"
)
_LABEL = _pattern(r"(?:#+ )?\**(?P<lead>[a-z][a-z ]{0,50})\**:(?:\*\*)?(?:\s+|$)")
_ECHO = _pattern(r"\**(?:original|source|input)(?: sentence| text)?\**:[^\n]*\n+")
_REQUEST = _pattern(  # "Write a short email": a preface may name that `thing`
    r"(?:^|\n|[.!?] |please )(?:write|draft|compose|create|generate|suggest|produce|give me|paraphrase|rewrite|revise)"
    r"\b(?P<thing>(?: (?!(?:about|for|to|that|with|of|on|in)\b)[\w-]+){0,5})"
)
_WRITING_WORDS = frozenset(
    """paraphrase paraphrased paraphrasing rephrased rephrasing reworded rewrite rewritten revised revision corrected
    correction edited edit fixed shortened simplified sentence text version draft attempt option alternative output
    answer response result assistant""".split()
)
_WAY_TO_SAY = _pattern(r"\bways? (?:to|of) (?:say|put|phras|word|express|writ)")
_FILLERS = frozenset(
    "a an the my your this one is be would could possible final new another shorter simpler improved updated".split()
)

# Closing remarks
_ABOUT_THE_WRITING = _pattern(
    r"\b(?:paraphras\w+|rephras\w+|reword\w*|rewrit\w+|wording|tone|tweak\w*|variations?|word count|keywords?"
    r"|(?:the original|this|the) (?:sentence|meaning)|original meaning|(?:another|different|this|shorter) version"
    r"|(?:any|further|other|more) (?:changes|adjustments|edits|revisions|alternatives)|grammar|grammatical\w*)\b"
)
_FAREWELL = _pattern(
    r"(?:please |just )?(?:let me know|feel free to|(?:I )?hope (?:this|that) helps|would you like|do you want me"
    r"|if you(?:'d| would)? (?:like|need|want)|is there anything else)\b"
)
_REASON_FOR_FAREWELL = _pattern(
    r"\b(?:know|tell|inform|notify|ask|contact|reach|touch|free|hesitate|hope\w*|help\w*|invit\w+|offer\w*"
    r"|feedback|if you|should you|would you|do you|anything|e-?mail|letter|message|reply)\b"
)
_NOTE = _pattern(
    r"[(\[*_]*(?:(?P<label>note|explanation|changes(?: made)?|word count)\**:\**\s*)?"
    r"(?P<edit>I(?:'ve| have)? (?:also )?"
    r"(?:changed|replaced|removed|kept|used|added|corrected|fixed|rephrased|avoided)\b"
    r"|(?:changed|replaced|corrected|removed) [\"“‘]|no (?:changes|corrections)\b|\d+ (?:words|characters)[.)\]])?"
)
_REASON_FOR_NOTE = _pattern(
    r"\(|\bnote\b|\b(?:I|we)(?:'ve| have)? (?:also )?(?:\w+ed|kept|made|took|put|left)\b|\bchange"
)
_BREAK = re.compile(r"\n\s*(?:-{3,}\s*)?|(?:(?<=[.!?])|(?<=[.!?][\"”*])|(?<=[.!?]\*\*)) +")


def is_refusal(text: str, given: str) -> bool:
    """Return whether a reply opens by declining the task."""
    refusal = _REFUSAL.match(text)
    if refusal is None or _REASON_TO_DECLINE.search(given):
        return False
    content = _REQUEST.sub(" ", given)
    return refusal["verb"].lower() not in _words(content)


def without_preface(text: str, given: str) -> str:
    """Return a reply without the greetings, introductions and labels before its answer."""
    while True:
        length = _echo_length(text, given) or _lead_length(text, given) or _greeting_length(text, given)
        if not length:
            return text
        text = text[length:]


def without_closing(text: str, given: str, is_chatty: bool) -> str:
    """Return a reply without the remarks after its answer.

    A plain "Let me know if you need anything" may close a letter. It is cut only from a reply that `is_chatty`.
    """
    breaks = list(_BREAK.finditer(text))
    end = len(text)
    for gap in reversed(breaks):
        remark = text[gap.end() : end]
        is_apart = "\n" in gap[0]
        # A remark is one paragraph. If another follows, such as a signature, this one is content.
        if "\n\n" in remark:
            break
        if _is_note(remark, given, is_apart) or _is_farewell(remark, given, is_chatty):
            end = gap.start()
    return text[:end].rstrip()


def _words(text: str) -> set[str]:
    """Return a text's words in lower case, without a plural's s."""
    return {re.sub(r"(?<=\w{3})s$", "", word) for word in re.findall(r"[a-z]+", text.lower())}


def _echo_length(text: str, given: str) -> int:
    """Return the length of a first line that repeats the source before a labelled answer, or 0."""
    echo = _ECHO.match(text)
    if echo and not _ECHO.search(f"{given}\n") and _lead_length(text[echo.end() :], given):
        return echo.end()
    return 0


def _greeting_length(text: str, given: str) -> int:
    """Return the length of an opening such as "Sure!", or 0."""
    greeting = _GREETING.match(text)
    if greeting is None:
        return 0
    opens_a_preface = _lead_length(text[greeting.end() :], given) > 0
    return greeting.end() if opens_a_preface or not _REASON_TO_ASSENT.search(given) else 0


def _lead_length(text: str, given: str) -> int:
    """Return the length of an opening such as "Here is a paraphrase:" or "Edited:", or 0."""
    introduction = _INTRODUCTION.match(text)
    lead = introduction or _LABEL.match(text)
    if lead is None:
        return 0
    words = _words(lead["lead"]) - _FILLERS - _words(" ".join(_FILLERS))
    rest = text[lead.end() :]
    requested = _words(" ".join(request["thing"] for request in _REQUEST.finditer(given)))
    subjects = words & (_WRITING_WORDS | requested)
    if _WAY_TO_SAY.search(lead["lead"]) and not re.search(r"\bways?\b|:", given):
        return lead.end()
    if introduction is None:
        names_the_writing = bool(words) and subjects == words
    elif introduction["lead"].lower().startswith("i"):  # "I have revised it:", but not "I have a draft for you."
        names_the_writing = ":" in introduction[0] and bool(subjects & _WRITING_WORDS)
    else:
        stands_alone = bool(introduction["assent"]) and "\n" in introduction[0][introduction.end("lead") :]
        names_the_writing = bool(subjects) or (stands_alone and not _REASON_TO_ASSENT.search(given))
    if not names_the_writing or _is_content(subjects & _WRITING_WORDS, rest, given):
        return 0
    return lead.end()


def _is_content(subjects: set[str], rest: str, given: str) -> bool:
    """Return whether an opening about these `subjects` renders a part of the user's text that the `rest` does not."""
    content = _REQUEST.sub(" ", given)
    own_leads = re.findall(r"(?:^|[\n.!?])([^\n.!?:]*):", content)
    has_own_lead = any(_words(lead) & _WRITING_WORDS for lead in own_leads)
    if has_own_lead and ":" not in rest:
        return True
    is_all_shared = bool(subjects) and subjects <= _words(content)
    return is_all_shared and not subjects <= _words(rest)


def _is_note(remark: str, given: str, is_apart: bool) -> bool:
    """Return whether the end of a reply explains its edits. `is_apart` says that it starts a line."""
    note = _NOTE.match(remark)
    if note is None or not (note["label"] or note["edit"]) or remark.strip("()[]*_") in given:
        return False
    is_bracketed = remark.lstrip("*_").startswith(("(", "["))
    if not is_apart and not is_bracketed and not note["label"]:
        return False
    quotes_words = bool(note["edit"]) and bool(re.search(r"[\"“‘]|\s'", remark)) and not re.search(r"[\"“‘]", given)
    if quotes_words or (_ABOUT_THE_WRITING.search(remark) and not _ABOUT_THE_WRITING.search(given)):
        return True
    is_set_off = is_bracketed or bool(note["label"])
    reports_edits = bool(note["edit"]) or (note["label"] or "").lower().startswith(("changes", "word count"))
    return is_set_off and reports_edits and not _REASON_FOR_NOTE.search(given)


def _is_farewell(remark: str, given: str, is_chatty: bool) -> bool:
    """Return whether the end of a reply offers more help."""
    if not _FAREWELL.match(remark.lstrip("(*_")) or "\n" in remark.strip():
        return False
    topic = _ABOUT_THE_WRITING.search(remark)
    if not _REASON_FOR_FAREWELL.search(given):
        offers_help = re.search(r"\b(?:me|I|helps?|else)\b", remark)
        return bool(topic or (is_chatty and offers_help))
    return topic is not None and is_chatty and not _words(topic[0]) & _words(given)
