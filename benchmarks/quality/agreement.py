"""Checks a study's judge against blind labels, and gives each method's figures by those labels.

    PYTHONPATH=benchmarks python -m quality.agreement --study modern --out runs/reproduce

The first call writes every method's texts to sheet.csv in OUT. Fill in its `label` column without looking at the other
files, and call again.
"""

import json
import math
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch
from torchmetrics.functional.classification import binary_auroc, binary_cohen_kappa

from g2lc.data.io.row import Row as FileRow
from g2lc.research.evaluation.judge import Scores
from g2lc.research.evaluation.registry import open_judge
from g2lc.research.evaluation.scores import Scorer, read_outputs
from g2lc.research.evaluation.statistics import bootstrap, wilcoxon, wilson, with_ones
from g2lc.research.studies.comparison import output_file
from g2lc.research.studies.reproduce import Study
from g2lc.research.studies.run_comparison import JUDGED
from g2lc.research.studies.tables import interval
from g2lc.support import settings
from quality import sheet
from quality.rows import Row


def _by_labels(systems: Mapping[str, Sequence[Row]], labels: Mapping[str, str]) -> Iterator[str]:
    given = {name: [labels[sheet.item_of(r)] if r["output"] else "error" for r in own] for name, own in systems.items()}
    good = {name: with_ones(100.0 * (label == "good") for label in own) for name, own in given.items()}
    for name, own in good.items():
        first = next(iter(good.values()))[: len(own)]
        share, gap = wilson(given[name].count("good"), len(own)), interval("", bootstrap(own, first), "+")
        test = wilcoxon(own[:, 0] - first[:, 0])
        yield f"  {name:22}{interval('', share)}; from the first {gap}, p {test:.3f}; {dict(Counter(given[name]))}"


def _agreement(judged: Mapping[str, Scores], labels: Mapping[str, str]) -> str:
    """Over the different texts. No model rules out a paraphrase that is only close, so the AUC leaves it out."""
    said = torch.tensor([int(scores["good"] > 0) for scores in judged.values()])
    truth = torch.tensor([int(labels[item] == "good") for item in judged])
    margins = torch.tensor([min(s["fluent_margin"], s.get("faithful_margin", math.inf)) for s in judged.values()])
    is_far = torch.tensor([labels[item] != "close" for item in judged])
    auc = binary_auroc(margins[is_far].sigmoid(), truth[is_far])
    return (
        f"  the judge, on {len(judged)} texts: agrees on {int((said == truth).sum())}, "
        f"kappa {binary_cohen_kappa(said, truth):.2f}, AUC {auc:.2f}; "
        f"passes {int(said[truth == 1].sum())} of {int(truth.sum())} good "
        f"and {int(said[truth == 0].sum())} of {int((1 - truth).sum())} others"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--study", default="modern")
    parser.add_argument("--out", type=Path, default=Path("runs/reproduce"), help="where `make reproduce` has run it")
    given = parser.parse_args()
    study = settings.build(Study, settings.read(given.study, "studies"))
    results = {
        (name, label): [json.loads(line) | {"rejected": None} for line in path.read_bytes().splitlines()]
        for name, stage in study.stages.items()
        for label in stage.entries
        if (path := output_file(given.out / name, label)).exists()
    }
    labels = sheet.update(given.out, results)
    judge = open_judge(study.judged_by or "panel", memory=given.out / JUDGED)
    for name, stage in study.stages.items():
        systems = {label: rows for (own, label), rows in results.items() if own == name}
        texts = {sheet.item_of(row): row for rows in systems.values() for row in rows if row["output"]}
        if left := len(texts.keys() - labels.keys()):
            print(f"{name}: {left} texts of {given.out / 'sheet.csv'} have no label yet")
        elif texts:
            scores = Scorer(stage.task, judge).add_all(read_outputs(map(FileRow, texts.values()), task=stage.task))
            print(
                name, *_by_labels(systems, labels), _agreement(dict(zip(texts, scores, strict=True)), labels), sep="\n"
            )


if __name__ == "__main__":
    main()
