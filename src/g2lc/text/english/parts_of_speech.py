"""Whether a word is a noun or a verb, as far as the words beside it leave no doubt. This takes no model."""

import re
from typing import Literal

from g2lc.text.english.dictionary import lemmas_by_part, lemmas_of
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.english.phrase_forms import PARTICLES, can_be

Part = Literal["noun", "verb", "other"]

ANY_PART: frozenset[Part] = frozenset(["noun", "verb", "other"])

# No verb follows one of these. "Her", "this" and "each" are not among them, as they are pronouns too.
_ARTICLES = frozenset("a an the my your his its our their every".split())
_DETERMINERS = _ARTICLES | frozenset("her this that these those each another any some all no".split())
# Prepositions that are no verb's particle and seldom end a clause.
_PREPOSITIONS = frozenset("of at during per upon via without".split())
_SUBJECTS = frozenset("i we they he she".split())
_AUXILIARIES = frozenset(
    "can cannot could may might must shall should will would can't couldn't didn't doesn't don't mustn't shouldn't "
    "won't wouldn't".split()
)
_BEFORE_VERB = ("also", "then", "to")  # a word between one of these and an article is a verb
_OBJECTS = frozenset("it them me us him".split())
_POINTERS = ("above", "below")  # adjectives before a noun, but adverbs or prepositions anywhere else
_MODIFIERS = 2  # that may stand between a determiner and its noun
_WORDS_BEFORE = re.compile(r"(?:[\w'’-]+\s+)*$")
_WORD_AFTER = re.compile(r"\s+([\w'’]+)")
_POSSESSIVE = re.compile(r"['’]s\b")
_NAME_OR_CODE = re.compile(r"\s+[^\sa-z.,;:!?()–—-]")


def _words_before(before: str) -> list[str]:
    """Return the last few words of a text, back to the nearest mark."""
    run = _WORDS_BEFORE.search(before[-80:])
    return run[0].replace("’", "'").split() if run else []


def _word_after(after: str) -> str:
    """Return the first word of a text in lower case, or "" if a mark comes first."""
    word = _WORD_AFTER.match(after)
    return word[1].lower() if word else ""


def possible_parts(before: str, written: str, after: str) -> frozenset[Part]:
    """Return the parts of speech that a word or phrase may be between these two pieces of its sentence."""
    words = _words_before(before)
    following = _word_after(after)
    if _POSSESSIVE.match(after) or _is_noun_cue(words):
        may_modify = bool(following) and following not in FUNCTION_WORDS
        if may_modify and lemmas_of(written.lower(), "adj"):
            return frozenset(["noun", "other"])  # "a firm offer"
        return frozenset(["noun"])
    is_question = after.rstrip().endswith("?")
    may_start_verb = not before.strip() or (bool(words) and words[-1].lower() in _BEFORE_VERB)
    if (may_start_verb and following in _ARTICLES) or _is_verb_cue(words, is_question):
        return frozenset(["verb"])
    return ANY_PART


def _is_noun_cue(words: list[str]) -> bool:
    """Return True if no verb can follow these words."""
    if not words:
        return False
    is_letter = words[-1] == "A" and len(words) > 1  # "Plan A works"
    return not is_letter and words[-1].lower() in _ARTICLES | _PREPOSITIONS


def _is_verb_cue(words: list[str], is_question: bool) -> bool:
    """Return True if only a verb can follow these words."""
    if not words:
        return False
    last = words[-1].lower()
    if last == "please" or (last in _SUBJECTS and last != "i"):
        return True
    if last == "i":
        return len(words) == 1 or words[-2].lower() in FUNCTION_WORDS  # not "Phase I"
    if last == "not" and len(words) > 1:
        return words[-2].lower() in _AUXILIARIES | {"do", "does", "did"}
    # A subject follows the auxiliary in "Can login fail?" and "Should login fail, ...".
    is_inverted = is_question or len(words) == 1
    is_noun = len(words) > 1 and words[-2].lower() in _ARTICLES  # "a can opener"
    return words[-1] in _AUXILIARIES and not (is_inverted or is_noun)


def is_phrasal_verb(phrase: str) -> bool:
    """Return True if a phrase is a word and a particle with a space between them, as "log in" is."""
    words = phrase.lower().split()
    return len(words) == 2 and words[0] not in FUNCTION_WORDS and words[1] in PARTICLES


def is_phrasal_noun(word: str) -> bool:
    """Return True if a word is a verb and a particle written as one, as "login" and "set-up" are."""
    word = word.lower()
    verbs = (word.removesuffix(particle).removesuffix("-") for particle in PARTICLES if word.endswith(particle))
    return any(lemmas_of(verb, "verb") for verb in verbs)


def may_be_noun_and_preposition(before: str, written: str, after: str) -> bool:
    """Return True if a phrasal verb's words may only happen to stand side by side, as in "the log in the folder"."""
    following = _word_after(after)
    has_object = following in _DETERMINERS | _OBJECTS or _NAME_OR_CODE.match(after) is not None
    if not has_object:
        return False
    if written.split()[0].lower().endswith("s"):  # a plural needs no determiner
        return True
    return has_determiner(before)


def has_determiner(before: str) -> bool:
    """Return True if a noun after this text has a determiner, with at most a few modifiers between them."""
    for word in reversed(_words_before(before)[-_MODIFIERS - 1 :]):
        if word.lower() in _DETERMINERS:
            return True
        if word.lower() in FUNCTION_WORDS:
            return False
    return False


def may_modify_noun(after: str) -> bool:
    """Return True if the text after a word may begin with a noun, as it does in "functionality tests"."""
    following = _word_after(after)
    return following not in FUNCTION_WORDS and bool(lemmas_of(following, "noun"))


def can_stand_for(replacement: str, before: str, written: str) -> bool:
    """Return False if a replacement surely cannot be the part of speech that a word is after the text `before`."""
    word = written.lower()
    if list(lemmas_by_part(word)) == ["verb"] and word in lemmas_of(word, "verb"):
        return replacement.lower() not in PARTICLES and can_be(replacement, "verb")
    if word in _POINTERS:
        parts = lemmas_by_part(replacement.lower())
        is_only_adjective = bool(parts) and "adv" not in parts and replacement.lower() not in FUNCTION_WORDS
        words = _words_before(before)
        is_attributive = bool(words) and words[-1].lower() in _ARTICLES
        return is_attributive or not is_only_adjective
    return True
