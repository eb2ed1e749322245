"""Seeded random requests that use the whole request language."""

import random

WORDS = "dog cat tiger river doctor coffee night buy walk rain art good old".split()
WORDS += ["Zyloprax", "naïve", "東京", "C++", "$4.99", "U.S.", "iPhone"]
PHRASES = ["New York", "York Times", "very very good", "ice cream", "rain forest", "the old doctor", "don't stop"]
AVOIDED = ["the", "a", "my", "in", "and", "it", "sees", "likes", "dog", "ice", "very good", "New York", "the dog"]
PREFIXES = ["The tiger", "In New York,", "my cat", "Yesterday", 'She said: "hello" and', "Is it"]
SUFFIXES = ["at night.", "in the river", ", he said.", "York is big.", "!", "for $4.99?"]
SOURCES = [
    "The dog sees a cat in New York.",
    "Does my doctor like coffee?",
    "a tiger follows the river",
    "I do not want 2 cats. The artist buys an umbrella!",
]


def satisfiable(rng):
    """A request made from a text that obeys it, so that any refusal is a fault."""
    parts = [rng.choice(WORDS + PHRASES) for _ in range(rng.randint(1, 5))]
    prefix, suffix = (rng.choice(options) if rng.random() < 0.3 else "" for options in (PREFIXES, SUFFIXES))
    witness = " ".join([prefix, *parts, suffix]).lower().replace(",", " ").replace(".", " ")
    words = sum(any(map(str.isalnum, piece)) for piece in " ".join([prefix, *parts, suffix]).split())
    row = {"keywords": [[part, rng.choice(WORDS)] if rng.random() < 0.2 else part for part in parts]}
    optional = {
        "ordered": True,
        "inflect": True,
        "avoid": [phrase for phrase in rng.sample(AVOIDED, 3) if f" {phrase.lower()} " not in f" {witness} "],
        "min_words": rng.randint(1, words + 8),
        "n_best": rng.randint(2, 4),
    }
    row |= {name: value for name, value in optional.items() if rng.random() < 0.3}
    row |= {name: text for name, text in (("prefix", prefix), ("suffix", suffix)) if text}
    if rng.random() < 0.35:
        row["max_words"] = max(words, row.get("min_words", 0)) + rng.randint(2 if "n_best" in row else 0, 4)
    return row


def wild(rng):
    """A request that may well contradict itself."""
    row = satisfiable(rng) | {"avoid": rng.sample(AVOIDED, 2)}
    return row | {"max_words": rng.randint(1, 12)} if rng.random() < 0.5 else row


ODD = [
    "!",
    ".",
    "...",
    ",",
    '"',
    "'s",
    "(",
    ")",
    "-",
    "—",
    "&",
    "👍",
    "ß",
    "İ",
    "Mr.",
    "a.",
    "A",
    "i",
    "\\",
    "x\ny",
    "dog",
]


def odd(rng):
    """Marks, symbols and scraps in every field."""

    def scrap():
        return rng.choice(["", " "]).join(rng.choices(ODD, k=rng.randint(1, 3)))

    fields = {
        "keywords": [scrap(), scrap()][: rng.randint(1, 2)],
        "avoid": [scrap()],
        "prefix": scrap(),
        "suffix": scrap(),
    }
    fields |= {"max_words": rng.randint(1, 8), "n_best": 2, "inflect": True}
    return {name: value for name, value in fields.items() if rng.random() < 0.45} | {"source": scrap()}


def requests(count, seed, make=satisfiable, sources=False):
    rng = random.Random(seed)
    return [make(rng) | ({"source": rng.choice(SOURCES)} if sources else {}) for _ in range(count)]
