"""Whether paraphrases keep their meaning, which iBLEU does not tell.

    .venv/bin/python benchmarks/meaning.py OUTPUTS.jsonl [--entailment] [--rare TRAINING_PAIRS]

`--entailment`: the share that are reworded, and that entail their source and are entailed by it, by the likeliest
label of a model that no recipe uses. `--rare`: the share that keep every word of their source that occurs
fewer than 20 times in those pairs.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from g2lc.data.training.corpus import file_shard
from g2lc.data.training.readers import SentenceReader

JUDGE = "facebook/bart-large-mnli"


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


@torch.no_grad()
def entailed(pairs: list[tuple[str, str]]) -> list[bool]:
    tokenizer, model = AutoTokenizer.from_pretrained(JUDGE), AutoModelForSequenceClassification.from_pretrained(JUDGE)
    order, labels = sorted(set(pairs), key=lambda pair: len("".join(pair))), {}
    for start in range(0, len(order), 16):
        batch = order[start : start + 16]
        logits = model(**tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")).logits
        labels |= dict(zip(batch, logits.argmax(1).tolist(), strict=True))
    return [model.config.id2label[labels[pair]] == "entailment" for pair in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", type=Path)
    parser.add_argument("--entailment", action="store_true")
    parser.add_argument("--rare", type=Path)
    given = parser.parse_args()
    pairs = [(row["source"], row["output"] or "") for row in map(json.loads, given.outputs.read_text().splitlines())]
    if given.rare:
        counts = Counter(word for text in file_shard(given.rare, SentenceReader())() for word in words(text))
        rare = [({word for word in words(source) if counts[word] < 20}, set(words(new))) for source, new in pairs]
        lost, holders = sum(not own <= kept for own, kept in rare), sum(bool(own) for own, _ in rare)
        print(f"{lost} of {len(pairs)} rows lose a rare word; {holders} have one")
    if given.entailment:
        verdicts = entailed([*pairs, *(pair[::-1] for pair in pairs)])
        both_ways = zip(pairs, verdicts, verdicts[len(pairs) :], strict=False)
        failed = [pair for pair, onward, back in both_ways if not (onward and back) or words(pair[0]) == words(pair[1])]
        print(*(f"{source}  ->  {output}" for source, output in failed), sep="\n")
        print(f"{len(pairs) - len(failed)} of {len(pairs)} are reworded and entail both ways")


if __name__ == "__main__":
    main()
