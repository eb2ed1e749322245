"""Writing freely: a beam that is only nudged towards the keywords, and so costs no more than an unconstrained one."""

from collections.abc import Sequence

from g2lc.searchers.decoding.beam import BeamSearch

_NUDGE = 1.5  # nats


class FreeBeam(BeamSearch):
    """All hypotheses compete in one bank, where each keyword that is still missing costs a little."""

    def bank(self, missing: Sequence[int]) -> int:
        return 0

    def banks(self, keywords: int) -> int:
        return 1

    def charge(self, first_tokens: Sequence[float], weight: float) -> float:
        return weight * _NUDGE * len(first_tokens)

    def allocate(self, candidates: Sequence[int]) -> list[int]:
        return [min(count, self.width) for count in candidates]
