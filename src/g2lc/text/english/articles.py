"""The choice of "a" or "an", by the sound that the next word starts with."""

import re
import unicodedata

from g2lc.text.changes import Change
from g2lc.text.english.inflection import is_common
from g2lc.text.english.spelling import is_foreign

_SILENT_H = re.compile(r"hour|honest|honou?r|heir")
_CONSONANT_SOUND = re.compile(
    r"eu|ewe|one(?:\b|s\b|self|time)|once|ouija|u[bfgklrstv][aeiouy]|uk|uni(?!n|m|de[an]|ss)|unan|unary|url|utf|uuid|u[ix]\b"
)
_VOWEL_NAMES = "aefhilmnorsx"  # the letters whose names start with a vowel
_ONSET = re.compile(r"(?:f[jlr]?|h|ll?|m[cn]?|n|rh?|s(?:c[hlr]?|h[lmnr]?|[klmnqvw]|p[hlr]?|tr?|ch[lmnrw])?|x)[aeiouy]")
_SPOKEN = re.compile(r"(?:[^AEIOU]{0,2}[AEIOU]+)+[^AEIOU]{0,2}")
_SAID_AS_WORDS = frozenset("FAT LAN MAC NAS NAT NIC RAM ROM SAN SIM SIP".split())
_ARTICLE = re.compile(r"(?<![\w'’./-])(an?)\s+[\"“‘'(\[]?$", re.IGNORECASE)
_LETTERED = frozenset(
    "annex appendix category class column exhibit figure grade group item level model option part plan point row "
    "schedule section series side size step table team tier type vitamin".split()
)


def _is_spelt_out(head: str) -> bool:
    """Whether a word is read letter by letter, at least at its start: "SSD", "npm", "mDNS", but not "NASA"."""
    if len(head) == 1 or re.match(r"[a-z][A-Z\d]|[A-Z][A-Z]+[a-z]{2}|[A-Za-z]\d", head):
        return True
    capitals = head.removesuffix("s")
    if capitals in _SAID_AS_WORDS:
        return False
    if capitals.isupper() and not (len(capitals) > 2 and is_common(capitals) and capitals not in ("LED", "USA")):
        return len(capitals) < 4 or not _SPOKEN.fullmatch(capitals) or not _is_sayable(head.lower())
    return not _is_sayable(head.lower())


def _is_sayable(word: str) -> bool:
    return word[0] not in "fhlmnrsx" or (_ONSET.match(word) is not None and not re.match("x[^aey]", word))


def article_for(word: str) -> str:
    """Gives "a" or "an"."""
    plain = unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
    head = re.search(r"[^\W_]+", plain)
    if not head:
        return "a"
    if head[0][0].isdigit():
        return "an" if re.match(r"8|1[18](?:\d\d)?(?!\d)", head[0]) else "a"
    lower = plain[head.start() :].lower()
    if _is_spelt_out(head[0]):
        return "an" if lower[0] in _VOWEL_NAMES else "a"
    return "an" if _SILENT_H.match(lower) or (lower[0] in "aeiou" and not _CONSONANT_SOUND.match(lower)) else "a"


def article_before(sentence: str, at: int, following: str) -> list[Change]:
    """The change that an article before this place needs, once `following` stands there."""
    article = _ARTICLE.search(sentence, max(0, at - 40), at)
    if not article or (wanted := article_for(following)) == article[1].lower():
        return []
    before = re.findall(r"\w+|:", sentence[: article.start()])
    is_inside = bool(before) and before[-1] != ":" and sentence[article.start() - 1] not in '"“('
    if article[1] == "A" and is_inside and (before[-1].lower() in _LETTERED or not sentence[at].isupper()):
        return []  # a letter, as in "Type A"
    if not any(len(word) > 3 and is_common(word) for word in re.findall(r"\w+", sentence)) and is_foreign(sentence):
        return []  # a preposition of another language
    cased = wanted.upper() if sentence.isupper() else wanted.capitalize() if article[1][0] == "A" else wanted
    return [Change(article.start(), article[1], cased)]
