"""A word's other forms, from lemminflect's dictionary."""

import re
from functools import lru_cache

from g2lc.text.english.dictionary import lemminflect
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.sentence import Sentence

FUNCTION_WORDS = frozenset(
    """a about above across after against all along also although am among an and another any anyone anything
    are around as at be because been before behind being below between both but by can cannot could despite did
    do does down during each either even ever every everybody everyone everything few for from had has have he
    her here hers him his how however if in inside into is it its just many me might more most much must my
    near neither never no nobody none nor not nothing now of off on once one only onto or other our out outside
    over please several shall she should since so some somebody someone something such than that the their them
    then there these they this those though through to too toward under unless until up upon us very was we
    were what whatever when where whether which while who whom whose why will with within without would yes yet
    you your""".split()
)
_IRREGULAR_NEGATIVES = {"can't": "can", "won't": "will", "shan't": "shall"}


@lru_cache(maxsize=1 << 16)
def inflections(word: str, part: str | None = None) -> tuple[str, ...]:
    """The word, then its other forms as any part of speech or as `part`. Names have none."""
    front, hyphen, last = word.rpartition("-")
    if front and last.isalpha():  # "e-mails"
        return tuple(front + hyphen + form for form in inflections(last, part))
    lemmas = lemminflect().getAllLemmas(word) if word.isalpha() else {}
    # The dictionary also lists words under others that they only resemble, as "clothing" under "clothes".
    lemmas = {tag: (word,) if word in own else own for tag, own in lemmas.items()}
    if word.endswith("ing") and word in lemmas.get("NOUN", ()) and part is None and _is_mainly_a_noun(word):
        lemmas = {"NOUN": (word,)}
    tables = [
        lemminflect().getAllInflections(lemma, tag)
        for tag, spellings in lemmas.items()
        for lemma in spellings
        if part in (None, tag) and (word.lower() not in FUNCTION_WORDS or tag == "VERB")
    ]
    regular = word.isascii() and word.isalpha() and word.islower() and not word.endswith("s")
    if not lemmas and regular and part is None and word not in FUNCTION_WORDS:
        tables.append({"NNS": lemminflect().getAllInflectionsOOV(word, "NOUN")["NNS"][:1]})
    forms = sorted({form for table in tables for spellings in table.values() for form in spellings})
    return (word, *(form for form in forms if form != word and form.isalpha()))


def _is_mainly_a_noun(word: str) -> bool:
    """Whether a word in -ing is far commoner than the verb that it comes from: "clothing", "evening", "ceiling"."""
    verbs = lemminflect().getAllLemmas(word, "VERB").get("VERB", ())
    pasts = (form for verb in verbs for form in lemminflect().getAllInflections(verb, "VERB").get("VBD", ()))
    return all(unigram_surprisal(past) > unigram_surprisal(word) + 3 for past in pasts)


def other_person(word: str) -> list[str]:
    """Gives "goes" for "go" and "go" for "goes", if the word can be a verb in the present tense."""
    lemmas = set(lemminflect().getAllLemmas(word, "VERB").get("VERB", ())) - {"be"}
    pairs = ((v, s) for v in sorted(lemmas) for s in lemminflect().getAllInflections(v, "VERB").get("VBZ", ())[:1])
    return [other for pair in pairs if word in pair for other in pair if other != word]


def phrase_inflections(phrase: str) -> tuple[str, ...]:
    """A phrase inflects at its last word ("ice creams"), or at its first as a verb ("picked up")."""
    *front, last = phrase.split(" ")
    forms = [" ".join([*front, form]) for form in inflections(last)]
    if front and front[0].islower():
        forms += [" ".join([form, *front[1:], last]) for form in inflections(front[0], "VERB")]
    return tuple(dict.fromkeys(forms))


def _stem(word: str) -> str:
    lower = word.lower().replace("’", "'")
    return _IRREGULAR_NEGATIVES.get(lower, lower.removesuffix("n't").partition("'")[0])


def is_function_word(word: str) -> bool:
    """With "I", and contractions such as "what's"."""
    return (stem := _stem(word)) in FUNCTION_WORDS or stem == "i"


def is_common(word: str) -> bool:
    """Whether the word, in lower case, is ordinary English and not just a name."""
    if (stem := _stem(word)) in FUNCTION_WORDS:
        return True
    return stem != "i" and bool(lemminflect().getAllLemmas(stem))


def uncapitalised(sentence: Sentence, context: str = "") -> Sentence:
    """Return the sentence with its first word in the case that it would have further in.

    A word such as "Bill" is a name if the `context` gives it a capital in the middle of a sentence.
    """
    first = sentence.bare[0] if sentence.words else ""
    if first.lower() not in FUNCTION_WORDS and re.search(rf"[\w,] {re.escape(first)}\b", context):
        return sentence
    if first[1:] == first[1:].lower() and first != first.lower() and is_common(first):
        return Sentence(sentence.text[0].lower() + sentence.text[1:])
    return sentence


def regular_stems(word: str) -> list[str]:
    """The words of which this one could be a regular form."""
    endings = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"))
    stems = [word.removesuffix(ending) + back for ending, back in endings if word.endswith(ending)]
    return [*stems, *(stem[:-1] for stem in stems if stem[-2:] == stem[-1:] * 2)] if len(word) > 3 else []
