"""How well the meaning check sees a changed fact, finds it, and how long it takes.

    .venv/bin/python benchmarks/verify.py DATA [--test]
    .venv/bin/python benchmarks/verify.py DATA --fit

DATA/meaning holds DEMETR, DeFacto and our own labelled drafts. Each is split in half by its sources. `--fit` fits the
weights of meaning/entailment.py on the first halves, and `--test` reports on the second.
"""

import gzip
import json
import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from torchmetrics.functional.classification import binary_auroc

from g2lc.meaning.check import MeaningCheck
from g2lc.meaning.entailment import Features
from g2lc.meaning.rewrite import Claim, Rewrite, claims_of
from g2lc.models.loader import ModelLoader
from g2lc.result import MeaningChange, Verification
from g2lc.support import settings
from g2lc.text.sentence import Sentence

SETS = ("demetr", "drafts", "defacto")


class Pair(NamedTuple):
    """A rewrite with the kind of its fault, or "" if it has none, and the words that are in the fault."""

    rewrite: Rewrite
    fault: str
    words: frozenset[str] = frozenset()


def _differing_words(one: str, other: str) -> frozenset[str]:
    old, new = Sentence(one).wording, Sentence(other).wording
    words: set[str] = set()
    for tag, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            words.update(old[start:stop], new[first:last])
    return frozenset(words)


def _pairs(name: str, row: dict[str, Any]) -> Iterator[Pair]:
    if name == "demetr":
        yield Pair(Rewrite(row["source"], row["faithful"]), "")
        for kind, text in row["faulty"].items():
            yield Pair(Rewrite(row["source"], text), kind, _differing_words(row["faithful"], text))
    elif name == "defacto":
        yield Pair(Rewrite(row["source"], row["output"], allow_omissions=True), "faulty" if row["faulty"] else "")
    elif row["label"] != "bad":
        words = frozenset(word.lower() for word in row.get("fault", ()))
        yield Pair(Rewrite(row["source"], row["output"]), "false" if row["label"] == "false" else "", words)


def read_pairs(data: Path, name: str, test: bool, most: int | None = None) -> list[Pair]:
    """Return the pairs of one half of a set, from at most so many sources."""
    with gzip.open(data / f"meaning/{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    sources = list(dict.fromkeys(row["source"] for row in rows))
    half = sources[len(sources) // 2 :] if test else sources[: len(sources) // 2]
    chosen = set(half[:most])
    return [pair for row in rows if row["source"] in chosen for pair in _pairs(name, row)]


def fit(check: MeaningCheck, sets: Sequence[Sequence[Pair]]) -> Features:
    """Return the weights under which the labels are likeliest. In each set, both labels weigh the same."""
    pairs = [pair for own in sets for pair in own]
    shares = []
    for own in sets:
        faulty = sum(bool(pair.fault) for pair in own)
        shares += [1 / (faulty if pair.fault else len(own) - faulty) for pair in own]
    claims: list[Claim] = []
    groups = []
    for index, pair in enumerate(pairs):
        for claim in claims_of(pair.rewrite):
            claims.append(claim)
            groups.append(2 * index + (claim.kind == "lost"))
    features = torch.tensor(check.entailment.features(claims))
    faithful = torch.tensor([float(not pair.fault) for pair in pairs])
    weights = torch.zeros(features.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        probabilities = (features @ weights).sigmoid()
        weakest = torch.ones(2 * len(pairs)).scatter_reduce(0, torch.tensor(groups), probabilities, "amin")
        confidences = weakest.view(-1, 2).prod(1).clamp(1e-6, 1 - 1e-6)
        total = torch.nn.functional.binary_cross_entropy(confidences, faithful, torch.tensor(shares), reduction="sum")
        total.backward()
        return total

    optimizer.step(loss)
    return Features(*(round(weight, 2) for weight in weights.tolist()))


def _auc(pairs: Sequence[Pair], verdicts: Sequence[Verification], kinds: set[str]) -> float:
    chosen = [(pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True) if pair.fault in {"", *kinds}]
    confidences = torch.tensor([verdict.confidence for _, verdict in chosen])
    return float(binary_auroc(confidences, torch.tensor([int(not pair.fault) for pair, _ in chosen])))


def _is_in_the_fault(changes: Sequence[MeaningChange], pair: Pair) -> bool:
    return bool(changes) and not pair.words.isdisjoint(Sentence(changes[0].text).wording)


def _is_in_the_fault_on_its_side(changes: Sequence[MeaningChange], pair: Pair) -> bool:
    """Return whether the first change in the text that holds the fault is in it. A draft's fault may be in either."""
    own_side = "lost" if pair.fault.endswith("lost") else "added"
    sides = ["added", "lost"] if pair.fault == "false" else [own_side]
    return any(_is_in_the_fault([one for one in changes if one.kind == side], pair) for side in sides)


def report(check: MeaningCheck, name: str, pairs: Sequence[Pair]) -> None:
    """Print one set's figures. The pairs are checked one at a time, as lone requests are."""
    began = time.perf_counter()
    verdicts = [check.verify([pair.rewrite])[0] for pair in pairs]
    seconds = (time.perf_counter() - began) / len(pairs)
    kinds = {pair.fault for pair in pairs if pair.fault}
    print(f"{name}: {len(pairs)} pairs, AUC {_auc(pairs, verdicts, kinds):.3f}, {seconds:.2f} s a pair")
    for kind in ("", *sorted(kinds)):
        own = [(pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True) if pair.fault == kind]
        line = f"  {kind or 'faithful':14}{len(own):5} pairs, {fmean(one.faithful for _, one in own):4.0%} pass"
        print(f"{line}, AUC {_auc(pairs, verdicts, {kind}):.3f}" if kind else line)
    caught = [(pair, one) for pair, one in zip(pairs, verdicts, strict=True) if pair.words and not one.faithful]
    if caught:
        hits = fmean(_is_in_the_fault(verdict.meaning_changes, pair) for pair, verdict in caught)
        on_its_side = fmean(_is_in_the_fault_on_its_side(verdict.meaning_changes, pair) for pair, verdict in caught)
        print(f"  of {len(caught)} faults that it caught, the first change is in the fault for {hits:.0%}")
        print(f"  the first change on the fault's side is in it for {on_its_side:.0%}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", action="store_true", help="the half that is not tuned on")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--sources", type=int, help="of each set (default: all)")
    given = parser.parse_args()
    recipe = settings.read("paraphrase", "search")
    model = ModelLoader().at(lambda name: recipe["precision"]).recognizer(recipe["models"]["recognizer"])
    check = MeaningCheck(model, recipe["terms"]["recognizer"]["guard"])
    if given.fit:
        print(fit(check, [read_pairs(given.data, name, False, given.sources) for name in ("demetr", "drafts")]))
        return
    for name in given.sets:
        report(check, name, read_pairs(given.data, name, given.test, given.sources))


if __name__ == "__main__":
    main()
