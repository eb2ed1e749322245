"""Judges: models that score outputs, and that no search has asked. Those here give the papers' measure of fluency."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from g2lc.data.training.corpus import file_shard, visible_files
from g2lc.data.training.readers import SentenceReader
from g2lc.errors import ConfigError, DataError, ModelError, first_line
from g2lc.models.vocabulary import tokenise
from g2lc.request import Request
from g2lc.support.files import replacing
from g2lc.text.english.conventions import Convention
from g2lc.text.sentence import Sentence

if TYPE_CHECKING:
    from g2lc.models.loader import ModelLoader

ARPA = "judge.arpa"
Scores = dict[str, float]


class Answer(NamedTuple):
    """A text to judge, with the task and the request that it answers."""

    text: str
    task: str = "keywords"
    request: Request = Request()


class Judge(Protocol):
    """Gives each answer's scores by name. `methods` says by what model each is computed."""

    methods: Mapping[str, str]

    def __call__(self, answers: Sequence[Answer]) -> list[Scores]: ...


class KenlmJudge:
    """A judge that is an n-gram model."""

    def __init__(self, path: Path) -> None:
        try:
            import kenlm
        except ImportError:
            raise ConfigError(
                "an n-gram judge needs kenlm: run `make judge` or `pip install 'g2lc[judge]'` (g++, Python 3.12 or "
                "older), or name a Hugging Face model as the judge"
            ) from None
        config = kenlm.Config()
        config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        try:
            self.model = kenlm.Model(str(path), config)
        except OSError as error:
            raise ModelError(f"{path} is not an ARPA or KenLM file: {first_line(error)}") from None
        self.cased = "The" in self.model
        case = "cased" if self.cased else "lower-case"
        method = f"{self.model.order}-gram model {path.name}, {case} Moses-like tokens, sentence end counted"
        self.methods: Mapping[str, str] = {"nll": method}

    def _scores(self, text: str) -> Scores:
        tokens = tokenise(text if self.cased else text.lower())
        scores = list(self.model.full_scores(" ".join(tokens)))
        nll = -math.log(10) * sum(score for score, _, _ in scores) / len(scores)
        return {"nll": nll, "unknown": 100 * sum(unknown for _, _, unknown in scores) / max(1, len(tokens))}

    def __call__(self, answers: Sequence[Answer]) -> list[Scores]:
        return [self._scores(ordinary(answer.text)) for answer in answers]


class NeuralJudge:
    """A judge that is any language model that g2lc can load."""

    def __init__(self, name: str, library: "ModelLoader") -> None:
        self.model = library.language_model(name)
        self.methods: Mapping[str, str] = {"nll": f"language model {name}"}

    def _unknown(self, sentence: Sentence) -> int:
        return sum(self.model.tokenize_word(word, False)[1] > 0 for word in sentence.words)

    def __call__(self, answers: Sequence[Answer]) -> list[Scores]:
        sentences = [Sentence(ordinary(answer.text)) for answer in answers]
        return [
            {"nll": nll / len(sentence), "unknown": 100 * self._unknown(sentence) / len(sentence)}
            for sentence, nll in zip(sentences, self.model.nll([""] * len(answers), sentences), strict=True)
        ]


def ordinary(text: str) -> str:
    """No text is blamed for being tokenised, in lower case or without its closing mark, as whole data sets are."""
    return Convention.of(text.strip(), casual=True).ordinary(text.strip())


def build_judge(data: Path, out: Path, overwrite: bool = False, sentences: int | None = None) -> int:
    """Estimate a trigram judge.

    From a text file or every file of a folder, or their first `sentences`. Returns how many words were read.
    """
    from g2lc.research.evaluation.kneser_ney import write_arpa

    if not data.exists():
        raise DataError(f"{data} does not exist; pass DATA= (or --data) a text file or a folder of them")
    if (out / ARPA).exists() and not overwrite:
        raise ConfigError(f"{out} already holds a judge; pass --overwrite or another OUT")
    files = visible_files(data) if data.is_dir() else [data]
    texts = islice(chain.from_iterable(file_shard(file, SentenceReader())() for file in files), sentences)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with replacing(out / ARPA) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            return write_arpa((tokenise(text.lower()) for text in texts), file)
    except OSError as error:
        raise DataError(f"cannot write to {out}: {error.strerror}") from None
