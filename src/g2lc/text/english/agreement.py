"""Putting one phrase in the place of another, with the grammar around it: form, capitals, article and possessive."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, product

from g2lc.text.english.confusions import confusion_set
from g2lc.text.english.inflection import is_common
from g2lc.text.sentence import capitalised

_SILENT_H = re.compile(r"hour|honest|honou?r|heir")
_CONSONANT_SOUND = re.compile(r"eu|ewe|one\b|once|u[bfklrst][aeiou]|uk\b|uni(?!n|m|d[e])|unan|url")
_BEFORE = re.compile(r"(?<![\w'’-])(an?)(\s+[\"“‘'(]?)$", re.IGNORECASE)
_POSSESSIVE = re.compile(r"(['’])(s\b|(?<=s['’])(?=\s+\w))", re.IGNORECASE)
_NOUN_CUES = frozenset(
    "the a an my your our their his her its these those some many all no two three several of for".split()
)
_PARTICIPLE_CUES = frozenset("has have had having is are was were be been being am get gets got".split())
_SUBJECTS = frozenset("he she it who that which this".split())
_NUMBERED = {"this": "these", "that": "those", "is": "are", "was": "were", "has": "have", "does": "do", "much": "many"}
_NUMBERED |= {plural: singular for singular, plural in _NUMBERED.items()}
_PREPOSITIONS = ("of", "in", "for", "at", "with")


def article_for(word: str) -> str:
    """Gives "a" or "an", by the word's first sound. Capitals are read letter by letter unless they make a word."""
    head = re.split(r"[\s-]", word)[0]
    if head.isupper() and (len(head) < 4 or not re.fullmatch(r"(?:[^AEIOU]{0,2}[AEIOU]+)+[^AEIOU]{0,2}", head)):
        return "an" if head[0] in "AEFHILMNORSX8" else "a"
    lower = unicodedata.normalize("NFD", word.lower())
    vowel = lower[:1] in "aeiou8" or re.match(r"1[18](?!\d)|[fhlmnrsx]-", lower)
    return "an" if _SILENT_H.match(lower) or (vowel and not _CONSONANT_SOUND.match(lower)) else "a"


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


def is_plural(phrase: str) -> bool:
    last = re.split(r"[ -]", re.split(r" (?:of|in|for|with) ", phrase.lower())[0])[-1]
    lemmas = _lemmas(last, "NOUN")
    return last in ("people", "staff", "personnel", "police") or (bool(lemmas) and last not in lemmas)


def forms_like(replacement: str, written: str, term: str, before: str) -> list[str]:
    """The replacement in each form that the `written` word may be of the term's word, the likeliest first."""
    tags = _tags(written.lower(), term.lower(), re.findall(r"[\w']+", before.lower()))
    forms = (_inflected(replacement, part, tag) for part, tag in tags)
    return list(dict.fromkeys(filter(None, forms))) or [replacement]


def cased_like(replacement: str, written: str, term: str, opens: bool) -> str:
    """The capitals that the place gave the term, but not those that the term has by itself."""
    if written.isupper() and not term.isupper() and len(written) > 1:
        return replacement.upper()
    if written[0].isupper() and (opens or not term[0].isupper()):
        titled = not opens or (written.istitle() and " " in written and not term.istitle())
        return " ".join(map(capitalised, replacement.split(" "))) if titled else capitalised(replacement)
    return replacement


def substituted(text: str, start: int, stop: int, new: str) -> str:
    """The text with `new` in place of a span, and with the article before it and the possessive after it to match."""
    before, after = text[:start], text[stop:]
    if article := _BEFORE.search(before):
        wanted = article_for(new) if not (new.isupper() and is_common(new)) else article_for(new.lower())
        wanted = wanted.upper() if text.isupper() else wanted.capitalize() if article[1][0] == "A" else wanted
        before = before[: article.start()] + wanted + article[2]
    if (possessive := _POSSESSIVE.match(text, stop)) and (possessive[2] or not re.search(r"(?<!\w)['‘]", before)):
        bare = new.lower().endswith("s") and is_plural(new)
        after = possessive[1] + ("" if bare else "S" if text.isupper() else "s") + text[possessive.end() :]
    return before + new + after


def renumbered(text: str, start: int, stop: int) -> Iterator[str]:
    """The ways in which the determiner before a span and a verb after it might follow a change of its number."""
    before, after = text[:start], text[stop:]
    befores = [before]
    if determiner := re.search(r"(?<!\S)(an?|this|that|these|those|much|many) ((?:\w+ )?)$", before, re.IGNORECASE):
        other = _NUMBERED.get(determiner[1].lower(), "")
        changed = before[: determiner.start()] + f"{other} {determiner[2]}".lstrip()
        befores.insert(0, changed)
    afters = [after]
    for word in islice(re.finditer(r"[\w']+", after), 5):
        for other in (
            [_NUMBERED[word[0]]] if word[0] in _NUMBERED else confusion_set(word[0])[:1] if word.start() < 2 else ()
        ):
            afters.insert(len(afters) - 1, after[: word.start()] + other + after[word.end() :])
    for new_before, new_after in product(befores, afters):
        joined = new_before + text[start:stop] + new_after
        yield capitalised(joined) if text[0].isupper() else joined
