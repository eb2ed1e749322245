"""Grid beam search (Hokamp and Liu 2017)."""

from collections.abc import Sequence

from g2lc.searchers.decoding.beam import BeamSearch


class GridBeamSearch(BeamSearch):
    """The method `gbs`.

    A whole beam for each number of keywords met, so the cost grows with their number.
    """

    def allocate(self, candidates: Sequence[int]) -> list[int]:
        return [min(count, self.width) for count in candidates]
