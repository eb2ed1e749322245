"""Stands in for the user's data and for the minutes of training that the manual's examples ask for."""

import json
import random
from contextlib import contextmanager
from unittest import mock

from manual_pages import ROOT

from g2lc.support import settings

_STEPS = 3
_EVALUATIONS = 100  # for each sentence of a comparison on such models
_SPLITS = {"train": 2000, "valid": 100}  # sentences in each


@contextmanager
def brief_training(folder):
    """Write `my/corpus` and `my/pairs` into a folder, and cut short any training or comparison."""
    from g2lc.research.training import fit

    _write_data(folder / "my")
    train_model = fit.train_model

    def train_briefly(kind, values, *arguments):
        brief = settings.merge(values, {"schedule": {"minutes": None, "steps": _STEPS}})
        return train_model(kind, brief, *arguments)

    with (
        mock.patch.object(fit, "train_model", train_briefly),
        mock.patch("g2lc.cli.studies.COMPARED_EVALUATIONS", _EVALUATIONS),
    ):
        yield


def _write_data(folder):
    (folder / "corpus").mkdir(parents=True)
    (folder / "pairs").mkdir()
    for split, count in _SPLITS.items():
        sentences = _made_up_sentences(count)
        (folder / "corpus" / f"{split}.txt").write_text("\n".join(sentences) + "\n")
        rows = [f"{sentence}\tSo {sentence}\tentailment\n" for sentence in sentences]
        (folder / "pairs" / f"{split}.tsv").write_text("premise\thypothesis\tlabel\n" + "".join(rows))


def _made_up_sentences(count):
    """Return sentences that each join the start of one shipped example to the end of another."""
    lines = (ROOT / "configs" / "comparisons" / "paraphrase.jsonl").read_text().splitlines()
    examples = [json.loads(line)["source"].split() for line in lines]
    rng = random.Random(count)
    sentences = []
    for _ in range(count):
        first, second = rng.sample(examples, 2)
        words = first[: rng.randint(2, 6)] + second[-rng.randint(2, 6) :]
        sentences.append(" ".join(words))
    return sentences
