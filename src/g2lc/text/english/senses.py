"""Whether a term can be replaced without a look at its sense, and whether a word can simply go."""

import re

from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.english.negation import negations

_VARIANTS = re.compile(r"(?<=\w{2}o)u(?=r)|(?<=og)ue|(?<=m)me\b|[ao](?=e\w)|(?<=dg)e(?=m)")
_RESPELT = (("ll", "l"), ("is", "iz"), ("ys", "yz"), ("re", "er"), ("ence", "ense"), ("grey", "gray"))
_PARTICLES = frozenset("up in out on off over down".split())
_DERIVED = re.compile(r"(?:[st]ion|ment|ure|[ae]nc[ey]|ing|al|ive|ate)$")  # an act or its result, or a figure of speech
_PERSON = re.compile(r"\w{4}(?:ee|man|ist|ian)$")
_RARE, _RARE_OR_LONG = 13.0, 14.8  # nats; the second with half a nat added for each letter
_FILLERS = frozenset(
    "very, just, please, quite, rather, indeed, so, pretty, somewhat, kind of, sort of, of course, in fact, a bit, "
    "note that, please note that, needless to say, as you know, absolutely, actually, basically, certainly, clearly, "
    "definitely, easily, essentially, extremely, frankly, honestly, incredibly, literally, obviously, really, simply, "
    "surely, totally, truly, utterly".split(", ")
)


def _spelling(text: str) -> str:
    """The letters of a phrase, the same for its British and its American spelling."""
    letters = _VARIANTS.sub("", re.sub(r"[\W_]", "", text.lower()))
    for british, american in _RESPELT:
        letters = letters.replace(british, american)
    return letters


def is_respelling(term: str, replacement: str) -> bool:
    """Whether two phrases differ only in spelling. "Setup" and "set up" are a noun and a verb, and "Go" is a name."""
    lasts = {re.split(r"[\s-]", phrase.lower())[-1] for phrase in (term, replacement)}
    is_recased = term.lower() == replacement.lower()
    return _spelling(term) == _spelling(replacement) and lasts.isdisjoint(_PARTICLES) and not is_recased


def has_one_sense(term: str) -> bool:
    """A guess: that a compound has, and jargon, and of one part of speech a long or rare word or one for a person.

    The commoner and shorter a word, the more senses it has (Zipf 1945).
    """
    words = re.split(r"[\s-]+", term)
    if term.isupper() or not "".join(words).replace("'", "").isalpha():
        return True
    if not FUNCTION_WORDS.isdisjoint(word.lower() for word in words):
        return False
    import lemminflect

    word = term.lower()
    parts = {} if len(words) > 1 else lemminflect.getAllLemmas(word)
    if len(parts) != 1:
        return not parts
    surprisal = unigram_surprisal(word)
    is_narrow = surprisal + len(word) / 2 > _RARE_OR_LONG and not _DERIVED.search(word)
    return is_narrow or surprisal > _RARE or _PERSON.search(word) is not None


def may_simply_go(phrase: str, before: str) -> bool:
    """Whether a phrase only adds emphasis after these words. "Very" does, but "not very safe" is not "not safe"."""
    return " ".join(phrase.lower().split()) in _FILLERS and not negations(" ".join(before.split()[-2:]))
