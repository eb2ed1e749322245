"""The project's one rule for "a" or "an": by the sound that the next word starts with."""

import re
import unicodedata

from g2lc.text.changes import Change
from g2lc.text.english.inflection import is_common

_VOWEL_NAMES = "aefhilmnorsx"  # the letters whose names start with a vowel
_VOWEL_NUMBER = re.compile(r"8|1[18](?:\d\d)?(?!\d)")  # "eighty", "eleven" and "eighteen hundred"
_SILENT_H = re.compile(r"hour(?!i)|honest|honou?r|heir|hors d")
# Words that start with the sound of "you" or "won".
_CONSONANT_SOUND = re.compile(
    r"eu|ew(?:e|an|ok)|one(?!r|i[dr]|al|ga|il|y)|once|ouija|oui\b"
    r"|u[bcdfgklrstv][aeiouy]|uk|unan(?:im)|unar[iy]\b|unesco|uni(?!n|m|d[ei]|ss|ron|gn)|unimod|unidi[rm]"
    r"|url|utf|uuid|usb|u(?:id?|v|x)\b"
)
_VOWEL_EXCEPTIONS = re.compile(r"uber|ubuntu|udon|euler")
_LETTER_FIRST = re.compile(r"[A-Za-z](?:$|\d)|[a-z][A-Z]|[A-Z][A-Z]+[a-z]{2}|Ui[A-Z]")  # "S3", "mDNS" and "HTMLParser"
# How a word that can be spoken starts, for the consonants whose names start with a vowel.
_ONSET = re.compile(
    r"(?:f[jlr]?|h|ll?|m[cn]?|n|r[hw]?|s(?:c[hlr]?|h[lmnrtw]?|[klmnqrvwz]|p[hlr]?|tr?|ch[lmnrw])?)[aeiouy]|x[aey]|xi[ao]|mc"
)
_SYLLABLES = re.compile(r"(?:[^AEIOU]{0,2}[AEIOU]+)+[^AEIOU]{0,2}")
_SAID_AS_WORDS = frozenset("FAT LAN MAC NAS NAT NIC RAM ROM SAN SCSI SIM SIP".split())
_SAID_AS_LETTERS = frozenset("LED SLA SOS UEFI USA".split())
_ARTICLE = re.compile(r"(?<![\w'’./-])(an?)\s+[\"“‘'(\[]?$", re.IGNORECASE)
_ARTICLE_REACH = 40  # characters
# After these, a capital "A" is a letter even in a title.
_LETTERED = frozenset(
    "annex appendix category class column exhibit figure grade group item level model option part plan point row "
    "schedule section series side size step table team tier type vitamin".split()
)


def article_for(phrase: str) -> str:
    """Return "a" or "an", as the phrase's first sound asks."""
    plain = unicodedata.normalize("NFD", phrase).encode("ascii", "ignore").decode()
    first = re.search(r"[^\W_]+", plain)
    if not first or re.match(r"\.[A-Za-z]", plain):  # ".NET" starts with "dot"
        return "a"
    return "an" if _starts_with_vowel_sound(first[0], plain[first.start() :].lower()) else "a"


def _starts_with_vowel_sound(word: str, text: str) -> bool:
    """Return True if a word starts with a vowel when it is spoken. `text` starts with the word, in lower case."""
    if word[0].isdigit():
        return _VOWEL_NUMBER.match(word) is not None
    if _is_spelt_out(word):
        return text[0] in _VOWEL_NAMES
    if _SILENT_H.match(text) or _VOWEL_EXCEPTIONS.match(text):
        return True
    return text[0] in "aeiou" and not _CONSONANT_SOUND.match(text)


def _is_spelt_out(word: str) -> bool:
    """Return True if a word starts by being read letter by letter: "SSD", "npm" and "mDNS", but not "NASA"."""
    if _LETTER_FIRST.match(word):
        return True
    capitals = re.sub(r"(?:s|v?\d+)$", "", word)  # without the ending of "URLs" or "SHA1"
    if capitals in _SAID_AS_WORDS:
        return False
    if capitals in _SAID_AS_LETTERS:
        return True
    is_shouted = len(capitals) > 2 and is_common(capitals)
    if capitals.isupper() and not is_shouted and (len(capitals) < 4 or not _SYLLABLES.fullmatch(capitals)):
        return True
    return not _is_sayable(word.lower())


def _is_sayable(word: str) -> bool:
    """Return False if a word starts with consonants that cannot be spoken, and would take "an" when spelt out."""
    return word[0] not in "fhlmnrsx" or _ONSET.match(word) is not None


def article_before(sentence: str, at: int, following: str) -> list[Change]:
    """Return the change that an article before this place needs, if any, once `following` stands there."""
    article = _ARTICLE.search(sentence, max(0, at - _ARTICLE_REACH), at)
    wanted = article_for(following)
    if not article or article[1].lower() == wanted:
        return []
    if article[1] == "A" and _is_letter(sentence[: article.start()], sentence[at:]):
        return []
    if sentence.isupper():
        wanted = wanted.upper()
    elif article[1][0].isupper():
        wanted = wanted.capitalize()
    return [Change(article.start(), article[1], wanted)]


def _is_letter(before: str, after: str) -> bool:
    """Return True if a capital "A" between these texts is a letter and no article, as in "a Type A plug"."""
    previous = re.search(r"(\w+)[,;]?\s+$", before[-_ARTICLE_REACH:])
    if not previous:
        return False
    return previous[1].lower() in _LETTERED or not after[:1].isupper()
