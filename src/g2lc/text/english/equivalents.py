"""Other ways to write a name, a quantity or a negation, which a rewrite may use in its place."""

import re
from collections.abc import Iterator, Sequence

from g2lc.text.english.bounds import HEDGES, SAME_AFTER, SAME_BEFORE
from g2lc.text.english.frequency import word_counts
from g2lc.text.english.inflection import inflections, is_function_word
from g2lc.text.english.negation import NEGATIONS
from g2lc.text.english.numbers import CARDINALS
from g2lc.text.sentence import Sentence

# Words that can do the work of "not".
NEGATIVE_WORDS = tuple(
    """without unable impossible nor nowhere fail fails failed failing lack lacks lacked lacking unavailable unknown
    unclear unsure unaware unwilling unnecessary incorrect invalid ineligible insufficient illegal avoid avoids avoided
    avoiding refrain refuse refuses refused prohibited forbidden banned""".split()
)
# Words that are often put with "not" or "no", though they cannot stand for every negation.
_PARTLY_NEGATIVE = frozenset(
    "unless unlikely rarely seldom hardly barely scarcely free absent missing deny denies denied".split()
)
_NEGATIVE_PREFIXES = ("un", "in", "im", "dis", "non")
_NEGATED_WORDS = 3  # after a negation, that may take a negative prefix in its place
_PERCENT = ("%", " percent", " per cent")
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_OTHER_SPELLING = {word: str(value) for word, value in CARDINALS.items()}
_OTHER_SPELLING |= {digits: word for word, digits in _OTHER_SPELLING.items()}
_POSSESSIVE = re.compile(r"['’]s$|(?<=s)['’]$")


def with_equivalents(forms: Sequence[str], source: str) -> tuple[str, ...]:
    """Return the forms of a thing that is kept from a source, and after them those that say the same."""
    first = forms[0]
    if any(form in NEGATIONS for form in forms):
        others = _of_a_negation(source)
    elif first[0].isupper() and not re.search(r"\d", first):
        others = list(_of_a_name(first))
    else:
        others = list(_of_a_quantity(first))
    return tuple(dict.fromkeys([*forms, *others]))


def implies_negation(text: str) -> bool:
    """Return whether a text has a word that a rewrite may put with "not", such as "unable" or "unhappy"."""
    for word in Sentence(text).wording:
        if word in NEGATIVE_WORDS or word in _PARTLY_NEGATIVE or word.startswith("non-"):
            return True
        if word.startswith("un") and not is_function_word(word) and _is_an_adjective(word[2:]):
            return True
        if word.endswith("less") and len(word) > len("bless"):
            return True
    return False


def _is_an_adjective(word: str) -> bool:
    is_known = word in word_counts() and len(word) > 3
    return is_known and (word.endswith(("ed", "able", "ful", "al", "ly")) or len(inflections(word, "ADJ")) > 1)


def _of_a_negation(source: str) -> list[str]:
    """Return the words that may stand for the source's negation. One that the source has already does other work."""
    words = Sentence(source).wording
    others = list(NEGATIVE_WORDS)
    for at, word in enumerate(words):
        if word in NEGATIONS:
            negated = [after for after in words[at + 1 : at + 1 + _NEGATED_WORDS] if not is_function_word(after)]
            opposites = [prefix + after for after in negated[:1] for prefix in _NEGATIVE_PREFIXES]
            others += [opposite for opposite in opposites if opposite in word_counts()]
    present = {form for word in words for form in inflections(word)}
    return [word for word in others if word not in present]


def _of_a_name(name: str) -> Iterator[str]:
    """Yield a name with and without the possessive ending."""
    bare = _POSSESSIVE.sub("", name)
    yield from (bare, f"{bare}'s", f"{bare}’s")


def _of_a_quantity(quantity: str) -> Iterator[str]:
    """Yield a quantity with each phrase for its bound, before or after it."""
    bound, amount = _split_bound(quantity)
    for written in _amounts(amount):
        if not bound:
            yield written
            continue
        group = next(group for group in HEDGES if group[0] == bound)
        yield from (f"{phrase} {written}" for phrase in (*group, *SAME_BEFORE.get(bound, ())))
        yield from (f"{written} {phrase}" for phrase in SAME_AFTER.get(bound, ()))


def _split_bound(quantity: str) -> tuple[str, str]:
    """Return a quantity's bound, by the first phrase of its group or "", and the rest of it."""
    for group in HEDGES:
        for phrase in group:
            if quantity.lower().startswith(f"{phrase} "):
                return group[0], quantity[len(phrase) + 1 :]
        for phrase in SAME_AFTER.get(group[0], ()):
            if quantity.endswith(f" {phrase}"):
                return group[0], quantity.removesuffix(f" {phrase}")
    return "", quantity


def _amounts(amount: str) -> Iterator[str]:
    """Yield an amount in digits and in words, with a hyphen, and with the sign or the word for its unit."""
    for written in _with_unit_signs(amount):
        number, space, unit = written.partition(" ")
        for spelling in dict.fromkeys([number, _OTHER_SPELLING.get(number, number)]):
            yield from _with_unit_signs(spelling + space + unit)
            if unit.isalpha():  # "a 6-year deal"
                compound = f"{spelling}-{unit.removesuffix('s')}"
                yield from (compound, f"{compound}-old", f"{compound}-long")


def _with_unit_signs(amount: str) -> list[str]:
    """Return an amount of money or a percentage with its sign and with its word."""
    for sign in _PERCENT:
        if amount.endswith(sign):
            number = amount.removesuffix(sign)
            return [number + other for other in _PERCENT if other != "%" or number[-1:].isdigit()]
    for sign, word in _CURRENCIES.items():
        if amount.startswith(sign):
            return [amount, f"{amount[1:].lstrip()} {word}"]
        if amount.endswith(f" {word}") and amount[0].isdigit():
            return [amount, sign + amount.removesuffix(f" {word}")]
    return [amount]
