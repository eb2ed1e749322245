"""Constrained beam search as a method. The published ones differ only in how many slots each bank gets."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import torch

from g2lc.models.language_model import LanguageModel
from g2lc.objectives.objective import Writer
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.searchers.decoding.open_policy import OpenPolicy
from g2lc.searchers.decoding.policy import BeamSettings
from g2lc.searchers.decoding.sentence_policy import SentencePolicy
from g2lc.support.pausing import pause_point
from g2lc.text.sentence import Sentence

_SCORED_FIRST = 2
_FURTHER = 0.5  # nats against each trigram that has been written before
_SAME_LENGTH_PENALTY = 6.0  # what a finalist is set back for each better one of its length


class BeamSearch(BeamSettings, Method):
    """A constrained beam search. A subclass says how the beam is allocated among the banks."""

    async def search(self, problem: Problem) -> Sentence:
        written = await self.write(problem)
        best = (written or await problem.ranked([problem.start]))[0]
        problem.record(0, "beam" if written else "start", None, True, best)
        return best

    async def write(
        self, problem: Problem, writer: Writer | None = None, prompt: str | None = None, unlike: Sequence[Sentence] = ()
    ) -> list[Sentence]:
        """Finished drafts. The first is the best, and is scored. `prompt` replaces the writer's own."""
        writer = writer or problem.objective.writers(problem.request)[0]
        own = writer.term.prompt(problem.request)
        if problem.rules.style.open_ended:
            return await self._answer(problem, writer.term.model, own, unlike)
        beam = Beam(SentencePolicy(self, problem, writer, own if prompt is None else prompt, unlike=unlike))
        finalists = _finalists(await self.decode(problem, beam), max(self.finalists, 2 * problem.request.n_best))
        for draft in finalists if beam.prompt == own and not writer.term.mean else ():
            if (nll := beam.likelihood(draft)) is not None:
                problem.cache.cache_term(draft, writer.term, nll)
        # The first few set the mark, and the others are asked about only as long as they can beat it.
        first = len(finalists) if problem.objective.shares_prefixes else _SCORED_FIRST
        best = (await problem.ranked(finalists[:first]))[:1]
        if best:
            best = (await problem.better_than(finalists[first:], problem.scored[best[0]]) or best)[:1]
        return list(dict.fromkeys([*best, *finalists]))

    async def _answer(
        self, problem: Problem, model: LanguageModel, prompt: str, unlike: Sequence[Sentence]
    ) -> list[Sentence]:
        """Open-ended texts: the model's own search's if its best obeys, or else a constrained one's."""
        request, allows = problem.request, problem.rules.allows
        found: list[Sentence] = []
        for constrained in (True,) if model.chats or unlike or request.prefix or request.suffix else (False, True):
            finished = await self.decode(problem, Beam(OpenPolicy(self, problem, model, prompt, constrained, unlike)))
            found = sorted(finished, key=finished.__getitem__)
            if found and allows(found[0]):
                break
        found = list(filter(allows, found))[: 2 * request.n_best - 1]
        await problem.losses(found)
        return found

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:
        """Write again, with each writer in turn, ever further from the source and from the drafts that are in hand."""
        writers = problem.objective.writers(problem.request)
        beam = replace(self, fresh=_FURTHER * (attempt + 1), finalists=max(self.finalists, problem.request.n_best))
        await beam.write(problem, writers[attempt % len(writers)], unlike=found)

    @staticmethod
    async def decode(problem: Problem, beam: Beam) -> dict[Sentence, float]:
        await ask(_Decoder(beam.model, beam.policy.free_tokens if beam.model.prunes else None), [beam])
        problem.evaluations += math.ceil(beam.nodes / max(1, beam.steps))
        return beam.finished


def _finalists(finished: dict[Sentence, float], count: int) -> list[Sentence]:
    """The best by the writer's own loss, spread over lengths, since the other terms may want another."""
    seen: Counter[int] = Counter()
    ranks = {}
    for draft in sorted(finished, key=finished.__getitem__):
        ranks[draft] = seen[len(draft)]
        seen[len(draft)] += 1
    return sorted(ranks, key=lambda draft: finished[draft] + _SAME_LENGTH_PENALTY * ranks[draft])[:count]


@dataclass(frozen=True)
class _Decoder:
    model: LanguageModel
    tokens: int | None  # only beams that ask for so many may share its steps
    defer = True

    def __call__(self, beams: Sequence[Beam]) -> Sequence[Beam]:
        """In even groups, each of about as many hypotheses as the model takes at once. That bounds the memory."""
        groups = math.ceil(sum(beam.policy.size for beam in beams) / (1.5 * self.model.chunk))
        for group in range(min(groups, len(beams))):
            _decode(self.model, beams[group::groups])
        return beams


@torch.no_grad()
def _decode(model: LanguageModel, beams: Sequence[Beam]) -> None:
    """Step the beams of all rows together, one token at a time."""
    nodes = 0
    for beam in beams:
        beam.begin()
    decoder = model.decoder([beam.prompt for beam in beams])
    while live := [(row, hypothesis) for row, beam in enumerate(beams) for hypothesis in beam.live]:
        pause_point()
        vectors = model.embedding(model.tensor([hypothesis.tokens[0] for _, hypothesis in live]))
        features = decoder.extend([row for row, _ in live], [h.node for _, h in live], vectors)
        most = max(beam.policy.free_tokens for beam in beams)
        next_tokens = iter(
            model.next_tokens(features, [(h.boundary, [m.tokens[0] for m in h.moves]) for _, h in live], most)
        )
        for beam in beams:
            if count := len(beam.live):
                beam.advance(nodes, islice(next_tokens, count))
                nodes += count
