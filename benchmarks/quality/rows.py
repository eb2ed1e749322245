"""The fixed rows of each set. Those to tune on come from the first half of a file, and the others from the second."""

import gzip
import json
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import lemminflect

from g2lc.research.evaluation.judge import ordinary
from g2lc.research.studies.repair_rows import banning, content_words, cutting, requiring
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.sentence import Sentence

Row = dict[str, Any]
_RESTAURANT = "Describe this restaurant in one or two sentences, using only these facts."


@dataclass(frozen=True)
class Data:
    """One half of the data sets, each in a fixed random order."""

    folder: Path
    test: bool

    def half(self, items: list[Any], seed: str) -> list[Any]:
        own = items[len(items) // 2 :] if self.test else items[: len(items) // 2]
        return random.Random(seed).sample(own, len(own))

    def rows(self, name: str, *fields: str, seed: str = "") -> list[Row]:
        lines = (self.folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        return [{field: row[field] for field in fields} for row in map(json.loads, self.half(lines, name + seed))]

    def web(self, seed: str) -> list[str]:
        return [row["source"] for row in self.rows("web/sentences", "source", seed=seed)]


def in_turn(*sets: list[Row]) -> list[Row]:
    return list(chain.from_iterable(zip(*sets, strict=False)))


def _keywords(data: Data) -> list[Row]:
    concepts = [row | {"inflect": True} for row in data.rows("commongen/dev", "keywords", "references")]
    return in_turn(concepts, data.rows("news/keywords", "keywords"))


def _paraphrase(data: Data) -> list[Row]:
    web = [{"source": text} for text in data.web("paraphrase")]
    return in_turn(web, data.rows("quora/search-valid", "source"), data.rows("intents/banking77", "source"))


def _bans(data: Data) -> list[Row]:
    return [banning(text) for text in data.web("banned") if content_words(text)]


def _required(data: Data) -> list[Row]:
    return [requiring(text) for text in data.web("required")]


def _is_a_modifier(sentence: Sentence, at: int) -> bool:
    """Return whether a word is an adjective before a noun, or an adverb in -ly, that the sentence can do without."""
    before, word, after = sentence.bare[at - 1 : at + 2]
    parts = set(lemminflect.getAllLemmas(word))
    if word not in content_words(sentence.text) or sentence.wording.count(word) > 1 or not (before + after).isalpha():
        return False
    if before in ("and", "or", "very", "more", "most", "so", "too") or after in ("and", "or"):
        return False
    is_before_a_noun = "NOUN" in lemminflect.getAllLemmas(after)
    return (parts == {"ADJ"} and is_before_a_noun) or (parts == {"ADV"} and word.endswith("ly"))


def without_a_modifier(texts: Iterable[str]) -> list[Row]:
    """Return rows in which a modifier has been taken out of a sentence. That word is required, so it has a place."""
    rows = []
    for text in map(ordinary, texts):
        sentence = Sentence(text)
        places = [at for at in range(1, len(sentence) - 1) if _is_a_modifier(sentence, at)]
        if places:
            at = random.Random(text).choice(places)
            rows.append({"source": tidied(sentence, at, at + 1, ()).text, "keywords": [sentence.bare[at]]})
    return rows


def _cuts(data: Data) -> list[Row]:
    return [cutting(text) for text in data.web("cuts") if len(text.split()) >= 12]


def _summaries(data: Data) -> list[Row]:
    """Four sentences of a news article, and their two rarest content words as the terms."""
    with gzip.open(data.folder / "judge/us-news.txt.gz", "rt", encoding="utf-8") as file:
        lines = [line.strip() for line in islice(file, 40_000)]
    passages = (" ".join(lines[start : start + 4]) for start in range(0, len(lines), 50))
    rows = []
    for text in data.half([text for text in passages if 50 <= len(text.split()) <= 90], "summaries"):
        terms = sorted(content_words(text), key=unigram_surprisal)[-2:]
        rows.append({"instruction": "Summarise this in one sentence.", "source": text, "keywords": terms})
    return rows


def _e2e(data: Data) -> list[Row]:
    return [row | {"instruction": _RESTAURANT} for row in data.rows("e2e/test", "source", "keywords")]


@dataclass(frozen=True)
class Set:
    """A kind of work: its task, its rows, and how many of them are run for a test."""

    task: str
    rows: Callable[[Data], list[Row]]
    size: int
    labelled: bool = True  # whether its texts go on the sheet


SETS = {
    "keywords": Set("keywords", _keywords, 100),
    "paraphrase": Set("paraphrase", _paraphrase, 100),
    "bans": Set("revise", _bans, 40),
    "placed": Set("revise", lambda data: without_a_modifier(data.web("placed")), 40),
    "required": Set("revise", _required, 40),
    "cuts": Set("revise", _cuts, 40),
    "jfleg": Set("correct", lambda data: data.rows("jfleg/dev", "source", "references"), 100, labelled=False),
    "clean": Set("correct", lambda data: [{"source": text} for text in data.web("clean")], 100, labelled=False),
    "e2e": Set("generate", _e2e, 15),
    "summaries": Set("generate", _summaries, 30),
}
