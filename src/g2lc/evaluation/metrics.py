"""The metrics that torchmetrics lacks, as its classes. All run from 0 to 100."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torchmetrics import MeanMetric, Metric
from torchmetrics.utilities import dim_zero_cat

from g2lc.text.bleu import ngrams, paper_tokens, sentence_bleu
from g2lc.text.sentence import Sentence, straightened

_CLITIC = re.compile(r"(?<=\w)(?=(?:n't|'(?:s|re|ve|ll|d|m))$)")
_DRAWS = 500


class MeanSentenceBleu(MeanMetric):
    """BLEU as the paraphrase papers have it. sacreBLEU reads about 3 higher."""

    def update(self, output: str, references: Sequence[str]) -> None:  # type: ignore[override]
        super().update(100 * sentence_bleu(paper_tokens(output), [paper_tokens(text) for text in references]))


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
        totals = torch.stack([counts[row].sum(0) for row in picks])
        brevity = (1 - totals[:, 1] / totals[:, 0]).clamp(max=0)
        return 100 * (brevity + (totals[:, 2::2] / totals[:, 3::2]).log().mean(1)).exp().nan_to_num().mean()
