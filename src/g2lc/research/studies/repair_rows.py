"""Open repairs: rows for `revise` that are made from plain sentences, each with one rule that it breaks."""

import random
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

from g2lc.research.evaluation.judge import ordinary
from g2lc.text.english.inflection import is_function_word
from g2lc.text.sentence import Sentence, count_words

Fields = dict[str, Any]
# Common words that a style guide or a search engine might ask for.
_REQUIRED = "today major important simple help new clear really often key good make way example know".split()
_WORDS = range(12, 21)


def content_words(text: str) -> list[str]:
    """The different lower-case words of a text that carry its meaning."""
    words = dict.fromkeys(Sentence(text).bare)
    return [word for word in words if word.isalpha() and word.islower() and not is_function_word(word)]


def banning(text: str) -> Fields:
    """One of the sentence's own content words is banned."""
    return {"source": text, "avoid": [random.Random(text).choice(content_words(text))]}


def requiring(text: str) -> Fields:
    """A common word that the sentence lacks is required."""
    absent = [word for word in _REQUIRED if word not in text.lower()]
    return {"source": text, "keywords": [random.Random(text).choice(absent)]}


def cutting(text: str) -> Fields:
    """The sentence is cut to 70% of its characters."""
    return {"source": text, "max_chars": int(0.7 * len(text))}


def repair_rows(sentences: Iterable[str]) -> Iterator[Fields]:
    """A ban, a required word and a cut in turn. Only sentences of 12 to 20 words with no quotation are taken."""
    texts = (ordinary(text) for text in sentences if '"' not in text)
    usable = (text for text in texts if count_words(text) in _WORDS and content_words(text))
    return (rule(text) for rule, text in zip(cycle((banning, requiring, cutting)), usable))
