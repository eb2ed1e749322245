"""Tells a sentence in another language of the Latin script from an English one, by its function words."""

import re

from g2lc.text.english.inflection import FUNCTION_WORDS

# No word here is an everyday word of English, or a common abbreviation in its manuals.
_WORD_LISTS = {
    "Spanish": "al con cuando de del el en es esta este la las los más para pero por puede que se si su sus un una y",
    "Portuguese": "ao com da das de dos em é esta este mais na não ou para pode por que se seu sua um uma você",
    "French": "au aux avec ce cette dans de des du en est et la le les ou pas pour que qui sont sur un une votre vous",
    "Italian": "che con del della di è gli il la le nel per più può questa questo si sono sul tuo un una",
    "German": "auf das dem den der die ein eine einen für ist kann mit nicht oder sich sie sind und von wird zu zum",
    "Dutch": "aan dat de deze die een en het je kan naar niet op te uw van voor wordt zijn",
}
_LANGUAGES = [frozenset(words.split()) for words in _WORD_LISTS.values()]
_ENGLISH = FUNCTION_WORDS - frozenset("a also am an as do he her in is me no of on so was we will".split())
_WORD = re.compile(r"""(?<![^\s(¿¡])[^\W\d_]+(?=[.,;:!?)]*+(?:\s|$))""")
_LEAST_WORDS = 2


def is_in_other_language(sentence: str) -> bool:
    """Return True if a sentence has two function words of one other language, and none that only English has.

    Unknown words do not count, since jargon is full of them. Nor do the capitalised words of a name.
    """
    words = _WORD.findall(sentence)
    if any(word.lower() in _ENGLISH for word in words):
        return False
    candidates = {word.lower() for word in words[:1]} | set(words[1:])
    return any(len(candidates & language) >= _LEAST_WORDS for language in _LANGUAGES)
