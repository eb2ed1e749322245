"""Stand-ins for the sets of `make quality`, made from our own sentences, for a run without the data sets."""

import json
import re
from pathlib import Path

from quality.rows import Row, without_a_modifier

from g2lc.research.studies.repair_rows import banning, content_words, cutting

_FOLDER = Path(__file__).parent.parent
_WORDS_TO_CUT = 8
_CHOICE = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")  # in errors.txt, as in "She [go|goes] home."


def _lines(name: str) -> list[str]:
    return (_FOLDER / name).read_text(encoding="utf-8").splitlines()


def own_pairs() -> list[Row]:
    """Return sentences with one error as the `source`, and their corrections as the `output`."""
    return [{"source": _CHOICE.sub(r"\1", line), "output": _CHOICE.sub(r"\2", line)} for line in _lines("errors.txt")]


def own_rows(name: str) -> list[Row]:
    """Return rows like those of the set with this name."""
    everyday = _lines("everyday.txt")
    words = list(filter(None, map(content_words, everyday)))
    return {
        "keywords": [{"keywords": own[: index % 4 + 1]} for index, own in enumerate(words)],
        "paraphrase": [{"source": text} for text in everyday],
        "bans": [banning(text) for text in everyday if content_words(text)],
        "placed": without_a_modifier(reversed(everyday)),
        "cuts": [cutting(text) for text in everyday if len(text.split()) >= _WORDS_TO_CUT],
        "jfleg": [{"source": pair["source"]} for pair in own_pairs()],
        "clean": [{"source": text} for text in everyday],
        "e2e": list(map(json.loads, _lines("briefs.jsonl"))),
    }[name]
