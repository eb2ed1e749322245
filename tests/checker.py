"""Checks a text against a row's constraints by walking over its words. It shares no code with the matcher."""

from collections import Counter
from itertools import product

import lemminflect

MARKS = ".,;:!?\"'()[]“”‘’…"


def forms(phrase, inflect):
    if not inflect:
        return {phrase}
    choices = []
    for word in phrase.split():
        found = {word, word + "s"}
        for lemmas in lemminflect.getAllLemmas(word).values():
            for lemma in lemmas:
                found.update(form for spellings in lemminflect.getAllInflections(lemma).values() for form in spellings)
        choices.append(found)
    return {" ".join(words) for words in product(*choices)}


def starts(text, phrase):
    """The word positions at which the phrase stands, with nothing but marks touching it."""
    pieces, size, found = text.split(), len(phrase.split()), []
    for position in range(len(pieces) - size + 1):
        window = " ".join(pieces[position : position + size])
        for spelling in {phrase, phrase[0].upper() + phrase[1:]} if position == 0 else {phrase}:
            before, match, after = window.partition(spelling)
            if match and not (before + after).strip(MARKS):
                found.append(position)
                break
    return found


def faults(row, text):
    found, inflect = [], row.get("inflect", False)
    groups = [tuple(item) if isinstance(item, list) else (item,) for item in row.get("keywords", [])]
    places = [sorted({p for a in group for f in forms(a, inflect) for p in starts(text, f)}) for group in groups]
    for group, count in Counter(groups).items():
        if len(places[groups.index(group)]) < count:
            found.append(f"keyword {group}")
    if row.get("ordered"):
        last = -1
        for options in places:
            last = next((place for place in options if place > last), len(text))
        if last == len(text):
            found.append("order")
    for phrase in row.get("avoid", []):
        if any(starts(text.lower(), form.lower()) for form in forms(phrase.lower(), inflect)):
            found.append(f"avoid {phrase}")
    if not text.startswith(row.get("prefix", "")):
        found.append("prefix")
    if not text.endswith(row.get("suffix", "")):
        found.append("suffix")
    words = sum(any(character.isalnum() for character in piece) for piece in text.split())
    if not row.get("min_words", 0) <= words <= row.get("max_words", words):
        found.append(f"{words} words")
    return found


def result_faults(row, result):
    texts = [alternative.output for alternative in result.alternatives]
    found = [f"{fault} in {text!r}" for text in texts for fault in faults(row, text)]
    short = len(set(texts)) != row.get("n_best", 1)
    if short != ("options could be found" in (result.caveat or "")) or texts[0] != result.output:
        found.append(f"alternatives {texts}")
    return found
