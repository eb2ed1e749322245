"""Constrained beam search (Anderson et al. 2017)."""

from collections.abc import Sequence

from g2lc.searchers.decoding.beam import BeamSearch

_TOLD_APART = 6  # keywords. Any more are only counted, or the states would be past counting


class ConstrainedBeamSearch(BeamSearch):
    """The method `cbs`.

    A whole beam for each state of the keywords' automaton, which is the set of those that are met: 2^k for k keywords.
    """

    def bank(self, missing: Sequence[int]) -> int:
        return (len(missing) << _TOLD_APART) + sum(1 << keyword for keyword in missing if keyword < _TOLD_APART)

    def banks(self, keywords: int) -> int:
        return 1 << min(keywords, _TOLD_APART)

    def allocate(self, candidates: Sequence[int]) -> list[int]:
        return [min(count, self.width) if bank < 1 << _TOLD_APART else 0 for bank, count in enumerate(candidates)]
