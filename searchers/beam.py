"""Constrained beam search: all that grid beam search and dynamic beam allocation share.

The two differ only in how many places each bank of hypotheses gets.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import torch

from g2lc.constraints.request import Request
from g2lc.models.language import LanguageModel
from g2lc.objectives.objective import Writer
from g2lc.searchers.batching import ask
from g2lc.searchers.hypotheses import Beam, BeamSettings
from g2lc.searchers.problem import Problem
from g2lc.text.sentence import Sentence

_TWIN_NATS = 6.0  # what a finalist is set back for each better one of its length


class BeamSearch(BeamSettings):
    async def search(self, problem: Problem) -> Sentence:
        best = (await self.write(problem) or await problem.ranked([problem.start]))[0]
        problem.record(0, "beam", None, True, best)
        return best

    async def write(
        self,
        problem: Problem,
        begun: str | None = None,
        instead_of: str = "",
        writer: Writer | None = None,
        told: Request | None = None,
    ) -> list[Sentence]:
        """Finished drafts, best first, that go on from `begun` with any word but `instead_of`.

        `told` is the request as the writer's prompt is to give it.
        """
        writer = writer or problem.objective.writers[0]
        begun = problem.request.prefix if begun is None else begun
        beam = Beam(self, problem, writer, writer.term.prompt(told or problem.request), begun, instead_of)
        await ask(_Decoder(writer.term.model), [beam])
        problem.evaluations += math.ceil(beam.nodes / max(1, beam.steps))
        return await problem.ranked(_finalists(beam.finished, max(self.finalists, 2 * problem.request.n_best)))


def _finalists(finished: dict[Sentence, float], count: int) -> list[Sentence]:
    """The best by the writer's own loss, spread over lengths, since the other terms may want another."""
    seen: Counter[int] = Counter()
    ranks = {}
    for draft in sorted(finished, key=finished.__getitem__):
        ranks[draft] = seen[len(draft)]
        seen[len(draft)] += 1
    return sorted(ranks, key=lambda draft: finished[draft] + _TWIN_NATS * ranks[draft])[:count]


@dataclass(frozen=True)
class _Decoder:
    model: LanguageModel

    def __call__(self, beams: Sequence[Beam]) -> Sequence[Beam]:
        _decode(self.model, beams)
        return beams


@torch.no_grad()
def _decode(model: LanguageModel, beams: Sequence[Beam]) -> None:
    """Step the beams of all rows together, one token at a time."""
    nodes = 0
    for beam in beams:
        beam.begin()
    forest = model.forest([beam.prompt for beam in beams])
    while live := [(row, hypothesis) for row, beam in enumerate(beams) for hypothesis in beam.live]:
        vectors = model.embedding(model.tensor([hypothesis.tokens[0] for _, hypothesis in live]))
        features = forest.grow([row for row, _ in live], [h.parent for _, h in live], vectors)
        most = max(beam.free_tokens for beam in beams)
        outlooks = iter(model.outlooks(features, [(h.place, [m.tokens[0] for m in h.moves]) for _, h in live], most))
        for beam in beams:
            if count := len(beam.live):
                beam.advance(nodes, islice(outlooks, count))
                nodes += count
