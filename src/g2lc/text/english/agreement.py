"""Putting one phrase in the place of another, with the grammar around it: form, capitals, possessive and number."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from g2lc.text.changes import Change
from g2lc.text.english.inflection import is_common, other_person
from g2lc.text.sentence import capitalised

_POSSESSIVE = re.compile(r"(['’])(s\b|(?<=s['’])(?=\s+\w))", re.IGNORECASE)
_NOUN_CUES = frozenset(
    "the a an my your our their his her its these those some many all no two three several of for".split()
)
_PARTICIPLE_CUES = frozenset("has have had having is are was were be been being am get gets got".split())
_SUBJECTS = frozenset("he she it who that which this".split())
_NUMBERED = {"this": "these", "that": "those", "is": "are", "was": "were", "has": "have", "does": "do", "much": "many"}
_NUMBERED |= {plural: singular for singular, plural in _NUMBERED.items()}
COLLECTIVES = ("staff", "personnel")  # mostly plural, but "the staff is" too
_PREPOSITIONS = ("of", "in", "for", "at", "with")


def _table(lemma: str, part: str) -> dict[str, tuple[str, ...]]:
    import lemminflect

    table = lemminflect.getAllInflections(lemma, part) or lemminflect.getAllInflectionsOOV(lemma, part)
    return {"VBN": table["VBD"], **table} if "VBD" in table else dict(table)


def _lemmas(word: str, part: str) -> tuple[str, ...]:
    import lemminflect

    return tuple(lemminflect.getAllLemmas(word, part).get(part, ()))


def _tags(written: str, term: str, before: Sequence[str]) -> list[tuple[str, str]]:
    """The parts of speech and forms that turn a term's word into the written one, the likeliest first."""
    found = [
        (part, tag)
        for part in ("NOUN", "VERB", "ADJ")
        for lemma in _lemmas(term, part) or ([term] if part != "ADJ" and not _lemmas(written, "NOUN") else [])
        for tag, forms in _table(lemma, part).items()
        if written in forms
    ]
    found = found or [
        ("NOUN", "NNS") if written.endswith("s") else ("VERB", "VBG" if written.endswith("ing") else "VBD")
    ]
    last = before[-1] if before else ""
    wanted = {
        "VBN": not _PARTICIPLE_CUES.isdisjoint(before[-3:]),
        "NNS": last in _NOUN_CUES or not last,
        "VBZ": last in _SUBJECTS,
    }
    return sorted(dict.fromkeys(found), key=lambda one: (not wanted.get(one[1], False), one[1] == "VBN"))


def _inflected(phrase: str, part: str, tag: str) -> str | None:
    """A verb inflects at its first word, and a noun at its last or before "of"."""
    words = re.split(r"([ -])", phrase)
    heads = (at - 2 for at, word in enumerate(words) if at and word in _PREPOSITIONS and at + 1 < len(words))
    at = (
        0 if part == "VERB" and (_lemmas(words[0].lower(), part) and len(words[0]) > 1) else next(heads, len(words) - 1)
    )
    word, lemmas = words[at], _lemmas(words[at].lower(), part)
    if word != word.lower() and not lemmas:
        form = word + {"NNS": "s", "VBZ": "s", "VBG": "ing", "VBD": "ed", "VBN": "ed"}.get(tag, "")
    elif not lemmas and is_common(word) and len(words) == 1:
        return None  # it is not that part of speech
    elif forms := _table(word.lower() if word.lower() in lemmas or not lemmas else lemmas[0], part).get(tag):
        forms = ("people",) if forms[0] == "persons" else forms
        form = word if tag == "NNS" and is_plural(word) else forms[0]
        form = form.capitalize() if word.istitle() else form
    else:
        return {"JJR": f"more {phrase}", "JJS": f"most {phrase}"}.get(tag)
    return "".join([*words[:at], form, *words[at + 1 :]])


def verb_of(word: str) -> str | None:
    """The verb of which the word is a form, if it is one."""
    lemmas = _lemmas(word.lower(), "VERB")
    return word.lower() if word.lower() in lemmas else next(iter(lemmas), None)


def is_plural(phrase: str) -> bool:
    last = re.split(r"[ -]", re.split(r" (?:of|in|for|with) ", phrase.lower())[0])[-1]
    lemmas = _lemmas(last, "NOUN")
    return last in ("people", "police", *COLLECTIVES) or (bool(lemmas) and last not in lemmas)


def singular(phrase: str) -> str:
    return _inflected(phrase, "NOUN", "NN") or phrase


def forms_like(replacement: str, written: str, term: str, before: str) -> list[str]:
    """The replacement in each form that the `written` word may be of the term's word, the likeliest first."""
    tags = _tags(written.lower(), term.lower(), re.findall(r"[\w']+", before.lower()))
    forms = (_inflected(replacement, part, tag) for part, tag in tags)
    return list(dict.fromkeys(filter(None, forms))) or [replacement]


def cased_like(replacement: str, written: str, term: str, opens: bool, in_title: bool) -> str:
    """The capitals that the place gave the term, but not those that the term has by itself."""
    if written.isupper() and not term.isupper() and len(written) > 1:
        return replacement.upper()
    if written[0].isupper() and (opens or in_title or not term[0].isupper()):
        titled = in_title or not opens or (written.istitle() and " " in written and not term.istitle())
        return re.sub(r"[^ -]+", lambda word: capitalised(word[0]), replacement) if titled else capitalised(replacement)
    return replacement


def possessive_after(text: str, start: int, stop: int, new: str) -> list[Change]:
    """The change that the possessive ending of a span needs, once `new` stands there."""
    ending = _POSSESSIVE.match(text, stop)
    if not ending or (not ending[2] and re.search(r"(?<!\w)['‘]", text[:start])):  # it closes a quotation
        return []
    is_bare = new.lower().endswith("s") and is_plural(new)
    wanted = ending[1] + ("" if is_bare else "S" if text.isupper() else "s")
    return [Change(stop, ending[0], wanted)] if wanted != ending[0] else []


def renumbered(text: str, start: int, stop: int) -> Iterator[list[Change]]:
    """The ways in which the determiner before a span and a verb after it might follow a change of its number."""
    determiners: list[list[Change]] = [[]]
    if found := re.search(r"(?<!\S)(an?|this|that|these|those|much|many)\s(?:\w+\s)?$", text[:start], re.IGNORECASE):
        other = _NUMBERED.get(found[1].lower(), "some")
        determiners.insert(0, [Change(found.start(), found[1], other.capitalize() if found[1].istitle() else other)])
    verbs: list[list[Change]] = []
    for word in islice(re.compile(r"[\w']+").finditer(text, stop), 5):
        others = [_NUMBERED[word[0]]] if word[0] in _NUMBERED else other_person(word[0]) * (word.start() < stop + 2)
        verbs += [[Change(word.start(), word[0], other)] for other in others[:1]]
    for determiner, verb in product(determiners, [*verbs, []]):
        yield determiner + verb
