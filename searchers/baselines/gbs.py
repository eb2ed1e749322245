"""Grid beam search (Hokamp and Liu 2017)."""

from collections.abc import Sequence

from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.decoding.policy import OFFERED


class GridBeamSearch(BeamSearch):
    """The method `gbs`.

    A whole beam for each number of keywords met, so the cost grows with their number. Only the 17 fullest are kept.
    """

    def allocate(self, candidates: Sequence[int]) -> list[int]:
        return [min(count, self.width) if bank <= OFFERED else 0 for bank, count in enumerate(candidates)]
