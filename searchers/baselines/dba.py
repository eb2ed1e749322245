"""Dynamic beam allocation (Post and Vilar 2018)."""

from collections.abc import Sequence

from g2lc.searchers.decoding.beam import BeamSearch


class DynamicBeamAllocation(BeamSearch):
    """The method `dba`.

    One beam that the banks share, so the cost does not grow with the number of keywords.
    """

    def allocate(self, candidates: Sequence[int]) -> list[int]:
        """Deal the places out in turn, fullest bank first. A bank with no candidates left passes.

        With fewer places than banks, those that lack fewest keywords get them, so the search still ends.
        """
        places, left = [0] * len(candidates), min(self.width, sum(candidates))
        while left:
            for bank, count in enumerate(candidates):
                if left and places[bank] < count:
                    places[bank] += 1
                    left -= 1
        return places
