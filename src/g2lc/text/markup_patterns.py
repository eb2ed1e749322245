"""Patterns for the markup that no parser marks: addresses, paths, placeholders, names from code, emoji and the like."""

from functools import cache

import regex

from g2lc.text import stand_ins

_URL = r"""(?:\b(?:https?|ftp|file|mailto):|\bwww\.)(?:[^\s<>()\[\]"“”`]|\([^\s()]*+\))+(?<![.,;:!?'’*_])"""
_EMAIL = r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+"

_PATH_FORMS = (
    r"(?:~|\.{1,2})?/[\w.~-]+(?:/[\w.~-]*)*",  # /etc/hosts, ~/notes, ../up
    r"[A-Za-z]:\\[\w.\\-]*",  # C:\Temp
    r"[\w.-]++(?:/[\w.-]++){2,}/?",  # src/app/main
    r"\\\\[\w.\\$-]+",  # \\server\share
)
_PATH = rf"(?<![\w/<.-])(?:{'|'.join(_PATH_FORMS)})(?<!\.)"
_ENDINGS = (
    "com|org|net|io|edu|gov|py|js|ts|json|ya?ml|toml|md|txt|csv|html?|css|xml|pdf|png|jpe?g|sh|exe|zip|docx?|xlsx?"
)
_FILE_OR_DOMAIN = rf"(?<![\w./-])[\w/-]++(?:\.[\w-]+)*?\.(?:{_ENDINGS})\b(?:/[\w./-]*\w)?"

_BRACE_DEPTH = 8  # a fixed depth, so that braces that are never closed cost little time
_BRACES = r"\{(?:[^{}\n]{1,200}+|" * _BRACE_DEPTH + "(?!)" + r"){0,20}+\}" * _BRACE_DEPTH
PRINTF = r"[-+#0']{0,3}(?:\d++|\*)?(?:\.(?:\d++|\*))?(?:hh|ll|[hljztLq])?[A-Za-z@]"  # what follows the %
_PLACEHOLDERS = (
    rf"[$%]?{_BRACES}",
    r"%[A-Za-z_]\w*+%",  # Windows
    r"(?<!\d)%L\d\d?",  # Qt
    rf"(?<!\d)%(?:\d++\$|\(\w++\)|<\w++>)?{PRINTF}(?![a-z]{{2}})",  # C, Java, Python, Ruby and strftime
    r"(?<!\d)%\d\d?(?!\d)",  # Qt
    r"(?<![\w:/.)\]]):[A-Za-z_]\w++(?![\w+-]*+:)",  # Rails and Laravel
    r"<%[^<>%]{1,200}+%>",  # ERB and EJS
    r"\$t\([^()\n]{1,200}\)",  # i18next
    r"\$[A-Za-z_]\w*",  # shells
)

_ATOMS = (
    _URL,
    _EMAIL,
    r"\[\[[^\]\n]{1,200}\]\]",  # [[a wiki's link]]
    *_PLACEHOLDERS,
    r"(?<![\w@#&])[@#][A-Za-z_]\w*",  # @handle, #hashtag
    _PATH,
    _FILE_OR_DOMAIN,
    r"\b[^\W_]++(?:_++[^\W_]++)+\b",  # snake_case
    r"(?<![\w-])--[A-Za-z][\w-]*+(?<!-)",  # --flag
    r"(?<![\w.])[\w.]++\(\)",  # call()
)

_NON_LATIN_LETTER = r"(?:(?![\p{Latin}])\p{L}\p{M}*)"
_FOREIGN = rf"{_NON_LATIN_LETTER}{{2,}}+(?:[ ·・]?{_NON_LATIN_LETTER}++)*+"
EMOJI = r"(?:(?=[\p{Emoji_Presentation}\p{Regional_Indicator}]|.\ufe0f|(?![©®™])\p{Extended_Pictographic})\X)+"
_EMOJI_NAME = r"(?<!\S):[a-z_+][a-z\d_+-]+:(?!\w)"

# The rest is looked for only in a text that no format's parser has read.
_RASA_OBJECT = r"\{[^{}\n]*+\}"
_RASA_LABELS = (
    _RASA_OBJECT,
    rf"\[ *+{_RASA_OBJECT}(?: *+, *+{_RASA_OBJECT})*+ *+\]",
    r"\((?!\s*\)|mailto:|tel:)(?:[^()\n/#.?]|\([^()\n/#.?]*+\)){1,2000}+\)",  # a name, and no URL or path
)
_ANNOTATION = rf"\[(?P<value>(?:[^\[\]]|\[[^\[\]]*+\]){{1,500}}+)\](?:{'|'.join(_RASA_LABELS)})"
_PLACEHOLDER_TAG = r"</?(?:[A-Za-z][\w:.-]*+|\d+)(?:\s[^<>]{0,2000}+)?/?>"  # no HTML: <0>, <xliff:g>, <a {attrs}>
_PLACEHOLDER_ENTITY = r"&[A-Za-z]\w{1,30};"  # no HTML: &brandName;
_FOOTNOTE_MARK = r"\[\^?\d+\]|\[\^\w+\]"

# No markup starts in a word of plain letters, so the search jumps over runs of them. That saves a third of its time.
SKIP_PLAIN_WORDS = r"(?: ?[A-Za-z]++(?=[,.]? ))++(*SKIP)(*FAIL)"


@cache
def markup_pattern(is_typed: bool) -> regex.Pattern[str]:
    """Return one pattern for all these kinds of markup. A match's `lastgroup` names its kind."""
    groups = {
        "stand_in": [stand_ins.ANY],
        "atom": list(_ATOMS),
        "foreign": [_FOREIGN],
        "ornament": [EMOJI, _EMOJI_NAME],
    }
    if is_typed:
        groups["atom"].append(_PLACEHOLDER_ENTITY)
        groups["annotation"] = [_ANNOTATION]
        groups["tag"] = [_PLACEHOLDER_TAG]
        groups["footnote"] = [_FOOTNOTE_MARK]
    kinds = [f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in groups.items()]
    return regex.compile("|".join([SKIP_PLAIN_WORDS, *kinds]))
