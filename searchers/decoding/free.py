"""Writing freely: a beam that is only nudged towards the keywords, and so costs no more than an unconstrained one."""

from collections.abc import Sequence

from g2lc.searchers.decoding.beam import BeamSearch

_NUDGE = 1.5  # nats


class FreeBeam(BeamSearch):
    """All hypotheses compete in one bank, where each keyword that is still missing costs a little."""

    def rank(self, first_tokens: Sequence[float], weight: float) -> tuple[int, float]:
        return 0, weight * _NUDGE * len(first_tokens)

    def allocate(self, candidates: Sequence[int]) -> list[int]:
        return [min(candidates[0], self.width), *[0] * (len(candidates) - 1)]
