"""A request: what one row asks for."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from g2lc.text.sentence import Sentence, closing, straightened

if TYPE_CHECKING:
    from g2lc.constraints.constraint import RequestConstraint
    from g2lc.glossary.glossary import Glossary

_UNSEEDED = ("n_best", "allow_fewer", "glossary", "rules", "format")


@dataclass(frozen=True)
class Request:
    """What one row asks for. Each keyword is a tuple of alternatives."""

    source: str = ""
    keywords: tuple[tuple[str, ...], ...] = ()
    avoid: tuple[str, ...] = ()
    ordered: bool = False
    inflect: bool = False
    prefix: str = ""
    suffix: str = ""
    min_words: int = 0
    max_words: int | None = None
    n_best: int = 1
    novelty: float | None = None  # how far a paraphrase's wording should move, from 0 to 1
    kept: tuple[tuple[str, ...], ...] = ()  # set by the task: more keywords, in any order and never inflected
    instruction: str = ""
    min_chars: int = 0
    max_chars: int | None = None
    max_sentences: int | None = None
    glossary: "Glossary | None" = None
    toward: str = ""
    allow_fewer: bool = False
    writes_freely: bool = False  # set by the task: a source is to write from, and not to edit
    revises: bool = False  # set by the task: the source, with its glossary applied, changes only where it must
    summarises: bool = False  # set by the task: the text says less than the source, and nothing else
    format: str = "text"  # of a source that is a whole file
    rules: "tuple[RequestConstraint, ...]" = ()  # the user's own, made for this row

    @cached_property
    def sentence(self) -> Sentence:
        """The source."""
        return Sentence(self.source.strip())

    @cached_property
    def is_question(self) -> bool:
        return "?" in closing(self.sentence.text)

    def is_own_text(self, text: str) -> bool:
        """Whether a text is the source to edit."""
        return not self.writes_freely and text == self.sentence.text

    def seed(self, run_seed: int) -> int:
        """A seed that depends on nothing but the run's seed and these fields.

        Fields at their defaults are left out, so that adding a field changes no existing result.
        """
        stated = {f.name: v for f in dataclasses.fields(self) if (v := getattr(self, f.name)) != f.default}
        stated = {name: value for name, value in stated.items() if name not in _UNSEEDED}
        text = json.dumps([run_seed, stated], ensure_ascii=False, sort_keys=True)
        return int.from_bytes(hashlib.sha256(straightened(text).encode()).digest()[:8])
