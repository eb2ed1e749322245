"""Constrained beam search: all that grid beam search and dynamic beam allocation share.

The two differ only in how many places each bank of hypotheses gets.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import torch

from g2lc.models.language_model import LanguageModel
from g2lc.objectives.objective import Drafter
from g2lc.objectives.terms.answer import Answer
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.hypotheses import Beam, BeamSettings
from g2lc.searchers.decoding.open_ended import OpenBeam, longest_answer
from g2lc.searchers.decoding.sampling import sample
from g2lc.text.sentence import Sentence

_SCORED_FIRST = 2
_SAMPLES = 4
_QUOTED = re.compile(r'^["“]([^"“”]+)["”]$')  # a chat model puts a short answer in quotes
_FURTHER = 0.5  # nats against each trigram that has been written before
_SAME_LENGTH_PENALTY = 6.0  # what a finalist is set back for each better one of its length


class BeamSearch(BeamSettings):
    """A constrained beam search. A subclass says how the beam is allocated among the banks."""

    async def search(self, problem: Problem) -> Sentence:
        best = (await self.write(problem) or await problem.ranked([problem.start]))[0]
        problem.record(0, "beam", None, True, best)
        return best

    async def write(
        self,
        problem: Problem,
        partial: str | None = None,
        instead_of: str = "",
        drafter: Drafter | None = None,
        prompt: str | None = None,
        ceiling: float = math.inf,
        unlike: Sequence[Sentence] = (),
    ) -> list[Sentence]:
        """Finished drafts that go on from `partial` with any word but `instead_of`.

        The first is the best, and is scored; the rest follow by the drafter's loss. `prompt` replaces the drafter's.
        A hypothesis is given up when its loss reaches the `ceiling`.
        """
        drafter = drafter or problem.objective.drafters(problem.request)[0]
        if problem.rules.style.open_ended and isinstance(drafter.term, Answer) and partial is None:
            return await self.answer(problem, drafter.term, unlike)
        partial = problem.request.prefix if partial is None else partial
        own = drafter.term.prompt(problem.request)
        beam = Beam(
            self,
            problem,
            drafter,
            own if prompt is None else prompt,
            partial,
            instead_of,
            ceiling=ceiling,
            unlike=unlike,
        )
        finalists = _finalists(await self.decode(beam), max(self.finalists, 2 * problem.request.n_best))
        for draft in finalists if beam.prompt == own and not drafter.term.mean else ():
            if (nll := beam.likelihood(draft)) is not None:
                problem.cache.cache_term(draft, drafter.term, nll)
        # The first few set the mark, and the others are asked about only as long as they can beat it.
        first = len(finalists) if problem.objective.shares_prefixes else _SCORED_FIRST
        best = (await problem.ranked(finalists[:first]))[:1]
        if best:
            best = (await problem.better_than(finalists[first:], problem.scored[best[0]]) or best)[:1]
        return list(dict.fromkeys([*best, *finalists]))

    async def answer(self, problem: Problem, term: Answer, unlike: Sequence[Sentence] = ()) -> list[Sentence]:
        """Scored drafts, the best first, by the first of three ways that gives enough which obey.

        Those are the generator's own search, samples of a chat model that is told the rules, and a constrained search.
        """
        request, allows = problem.request, problem.rules.allows
        exact = request.max_chars and request.min_chars > 0.9 * request.max_chars
        by_chance = not (request.prefix or request.suffix or exact)  # whether a text may obey without being made to

        async def searched(prompt: str, constrained: bool) -> list[Sentence]:
            finished = await self.decode(OpenBeam(self, problem, term.model, prompt, constrained, unlike))
            return sorted(finished, key=finished.__getitem__)

        own = await searched(term.plain_prompt(request), False) if by_chance and not unlike else []
        found = list(filter(allows, own)) if own and allows(own[0]) else []
        if not found and by_chance and term.model.chats:
            count, longest = _SAMPLES + 2 * (request.n_best - 1), longest_answer(problem, term.model)
            one_line = request.max_sentences == 1
            texts = await sample(problem, term.model, term.prompt(request), count, longest, one_line)
            drafts = (Sentence(_QUOTED.sub(r"\1", text)) for text in texts)
            found = await problem.ranked(draft for draft in drafts if allows(draft) and draft not in unlike)
        found = found or list(filter(allows, await searched(term.prompt(request), True)))
        await problem.losses(found := found[: 2 * request.n_best - 1])
        return found

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:
        """Write again, with each drafter in turn, ever further from the source and from the drafts that are in hand."""
        drafters = problem.objective.drafters(problem.request)
        beam = replace(self, fresh=_FURTHER * (attempt + 1), finalists=max(self.finalists, problem.request.n_best))
        await beam.write(problem, drafter=drafters[attempt % len(drafters)], unlike=found)

    @staticmethod
    async def decode(beam: Beam | OpenBeam) -> dict[Sentence, float]:
        await ask(_Decoder(beam.model, beam.free_tokens if beam.model.prunes else None), [beam])
        beam.problem.evaluations += math.ceil(beam.nodes / max(1, beam.steps))
        return beam.finished


def _finalists(finished: dict[Sentence, float], count: int) -> list[Sentence]:
    """The best by the drafter's own loss, spread over lengths, since the other terms may want another."""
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

    def __call__(self, beams: Sequence[Any]) -> Sequence[Any]:
        """In even groups, each of about as many hypotheses as the model takes at once. That bounds the memory."""
        groups = math.ceil(sum(beam.size for beam in beams) / (1.5 * self.model.chunk))
        for group in range(min(groups, len(beams))):
            _decode(self.model, beams[group::groups])
        return beams


@torch.no_grad()
def _decode(model: LanguageModel, beams: Sequence[Any]) -> None:
    """Step the beams of all rows together, one token at a time."""
    nodes = 0
    for beam in beams:
        beam.begin()
    decoder = model.decoder([beam.prompt for beam in beams])
    while live := [(row, hypothesis) for row, beam in enumerate(beams) for hypothesis in beam.live]:
        vectors = model.embedding(model.tensor([hypothesis.tokens[0] for _, hypothesis in live]))
        features = decoder.extend([row for row, _ in live], [h.parent for _, h in live], vectors)
        most = max(beam.free_tokens for beam in beams)
        next_tokens = iter(
            model.next_tokens(features, [(h.place, [m.tokens[0] for m in h.moves]) for _, h in live], most)
        )
        for beam in beams:
            if count := len(beam.live):
                beam.advance(nodes, islice(next_tokens, count))
                nodes += count
