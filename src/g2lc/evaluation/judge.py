"""The judge of fluency: a model that no searcher has used."""

import math
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Protocol

from g2lc.data.training.corpus import file_shard, visible_files
from g2lc.data.training.readers import SentenceReader
from g2lc.errors import ConfigError, DataError, ModelError, first_line
from g2lc.files import replacing
from g2lc.models.vocabulary import tokenise
from g2lc.text.english.conventions import Convention
from g2lc.text.sentence import Sentence

ARPA = "judge.arpa"


class Verdict(NamedTuple):
    """A judge's score for one text."""

    nll: float  # in nats for each word or mark
    unknown: float  # the share of those that the judge does not know


class Judge(Protocol):
    """A model of fluency. `method` says how it scores."""

    method: str

    def __call__(self, texts: Sequence[str]) -> list[Verdict]: ...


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
        self.method = f"{self.model.order}-gram model {path.name}, {case} Moses-like tokens, sentence end counted"

    def _verdict(self, text: str) -> Verdict:
        tokens = tokenise(text if self.cased else text.lower())
        scores = list(self.model.full_scores(" ".join(tokens)))
        nll = -math.log(10) * sum(score for score, _, _ in scores) / len(scores)
        return Verdict(nll, sum(unknown for _, _, unknown in scores) / max(1, len(tokens)))

    def __call__(self, texts: Sequence[str]) -> list[Verdict]:
        return [self._verdict(_ordinary(text)) for text in texts]


class NeuralJudge:
    """A judge that is any language model that g2lc can load."""

    def __init__(self, name: str) -> None:
        from g2lc.models.loader import ModelLoader

        self.model = ModelLoader().language_model(name)
        self.method = f"language model {name}"

    def __call__(self, texts: Sequence[str]) -> list[Verdict]:
        sentences = [Sentence(_ordinary(text)) for text in texts]
        return [
            Verdict(nll / len(s), sum(self.model.tokenize_word(word, False)[1] > 0 for word in s.words) / len(s))
            for s, nll in zip(sentences, self.model.nll([""] * len(texts), sentences), strict=True)
        ]


def _ordinary(text: str) -> str:
    """No text is blamed for being tokenised, in lower case or without its closing mark, as whole data sets are."""
    return Convention.of(text.strip(), casual=True).ordinary(text.strip())


def open_judge(name: str) -> Judge:
    """A judge from a folder that `build_judge` made, an ARPA or KenLM binary file, or any language model."""
    path = Path(name).expanduser()
    path = path / ARPA if (path / ARPA).is_file() else path
    return KenlmJudge(path) if path.is_file() else NeuralJudge(name)


def build_judge(data: Path, out: Path, overwrite: bool = False, sentences: int | None = None) -> int:
    """Estimate a trigram judge.

    From a text file or every file of a folder, or their first `sentences`. Returns how many words were read.
    """
    from g2lc.evaluation.kneser_ney import write_arpa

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
