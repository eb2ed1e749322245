"""The papers' metrics. All run from 0 to 100."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from nltk.stem.porter import PorterStemmer
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.functional.text import rouge_score
from torchmetrics.utilities import dim_zero_cat

from g2lc.text.bleu import ngrams, paper_tokens, sentence_bleu
from g2lc.text.sentence import Sentence, straightened

_CLITIC = re.compile(r"(?<=\w)(?=(?:n't|'(?:s|re|ve|ll|d|m))$)")
_DRAWS = 500
_STEMMER = PorterStemmer()


def paper_bleu(output: str, references: Sequence[str]) -> float:
    """One sentence's BLEU as the paraphrase papers have it. sacreBLEU reads about 3 higher."""
    return 100 * sentence_bleu(paper_tokens(output), [paper_tokens(text) for text in references])


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return _STEMMER.stem(word) if len(word) > 3 else word


def rouge(output: str, references: Sequence[str]) -> dict[str, float]:
    """ROUGE-1 and ROUGE-2, by torchmetrics, with the stems cached."""
    found = rouge_score(
        output, [references], rouge_keys=("rouge1", "rouge2"), tokenizer=lambda text: [*map(_stem, text.split())]
    )
    return {name: 100 * float(found[f"{name}_fmeasure"]) for name in ("rouge1", "rouge2")}


def gleu_of(totals: Tensor) -> Tensor:
    """GLEU from the sums of `Gleu.counts`: [..., 10] -> [...]."""
    brevity = (1 - totals[..., 1] / totals[..., 0]).clamp(max=0)
    return 100 * (brevity + (totals[..., 2::2] / totals[..., 3::2]).log().mean(-1)).exp().nan_to_num()


def treebank_tokens(text: str) -> list[str]:
    """Marks and clitics apart, as in JFLEG. Text that is tokenised so already stays as it is."""
    return [part for word in Sentence(straightened(text)).bare for part in _CLITIC.split(word)]


class Gleu(Metric):
    """GLEU (Napoles et al. 2016): the mean corpus score over 500 seeded draws of one reference a sentence."""

    higher_is_better = True
    full_state_update = False
    counts: list[Tensor]  # for each reference of each sentence
    sizes: list[Tensor]  # how many references each sentence has

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_state("counts", [], dist_reduce_fx="cat")
        self.add_state("sizes", [], dist_reduce_fx="cat")

    def update(self, output: str, source: str, references: Sequence[str]) -> None:
        written, given, rows = treebank_tokens(output), treebank_tokens(source), []
        for reference in map(treebank_tokens, references):
            row = [len(written), len(reference)]
            for size in range(1, 5):
                found, right, before = (ngrams(tokens, size) for tokens in (written, reference, given))
                left_in = sum(min(found[gram], count) for gram, count in before.items() if gram not in right)
                row += [max(0, (found & right).total() - left_in), found.total()]
            rows.append(row)
        self.counts.append(torch.tensor(rows))
        self.sizes.append(torch.tensor([len(rows)]))

    def compute(self) -> Tensor:
        counts, sizes = dim_zero_cat(self.counts).double(), dim_zero_cat(self.sizes)
        draws = torch.rand(_DRAWS, len(sizes), generator=torch.Generator().manual_seed(0))
        picks = sizes.cumsum(0) - sizes + (draws * sizes).long()
        return gleu_of(torch.stack([counts[row].sum(0) for row in picks])).mean()
