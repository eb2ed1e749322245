"""The trained recognizer's accuracy and the trained generator's BLEU, on held-out pairs.

    .venv/bin/python benchmarks/trained.py PAIRS [--recognizer FOLDER] [--generator FOLDER]

The generator writes by plain beam search, with nothing kept but the closing mark.
"""

import argparse
import math
from pathlib import Path
from statistics import fmean

import g2lc
from g2lc.data.training.corpus import file_shard
from g2lc.data.training.readers import PairReader
from g2lc.models.loader import ModelLoader
from g2lc.objectives.terms.classifiers import Recognizer
from g2lc.request import Request
from g2lc.research.evaluation.metrics import paper_bleu
from g2lc.text.sentence import Sentence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--recognizer")
    parser.add_argument("--generator")
    given = parser.parse_args()
    pairs = list(file_shard(given.pairs, PairReader())())
    if given.recognizer:
        term = Recognizer(ModelLoader(), given.recognizer, both_ways=False)
        losses = term.losses([Request(pair.first) for pair in pairs], [Sentence(pair.second) for pair in pairs])
        right = [(loss < math.log(2)) == pair.positive for loss, pair in zip(losses, pairs, strict=True)]
        print(f"accuracy {100 * fmean(right):.1f} on {len(pairs)} pairs")
    if given.generator:
        same = [pair for pair in pairs if pair.positive]
        editor = g2lc.load(generator=given.generator, method="beam", config={"task": "paraphrase", "keep": ["kind"]})
        outputs = [result.output or "" for result in editor.run("paraphrase", [pair.first for pair in same])]
        for name, texts in (("generator", outputs), ("copy", [pair.first for pair in same])):
            bleu = fmean(paper_bleu(text, [pair.second]) for text, pair in zip(texts, same, strict=True))
            print(f"{name}: BLEU {bleu:.1f} on {len(same)} pairs")


if __name__ == "__main__":
    main()
