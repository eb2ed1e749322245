"""sep-B/F and asyn-B/F (Mou et al. 2015, 2016): write backward from the one keyword, and then forward."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import ClassVar, NamedTuple

import torch

from g2lc.errors import ConfigError, RequestError
from g2lc.models.token_masks import Boundary
from g2lc.models.trained.language_models import LstmModel
from g2lc.models.tree_decoder import ROOT
from g2lc.models.vocabulary import BOUNDARY, MIDWAY
from g2lc.objectives.objective import Objective
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem
from g2lc.support.settings import Size
from g2lc.text.sentence import Sentence, is_mark, spaced


class _Half(NamedTuple):
    cost: float
    tokens: tuple[int, ...]  # in the order of writing
    node: int = ROOT


class _Chain(NamedTuple):
    problem: Problem
    context: tuple[int, ...]


@dataclass(frozen=True)
class _ChainSearch:
    """A beam search from a context to the sentence's boundary. It gives the best half of each length."""

    model: LstmModel
    width: int
    words: int

    @torch.no_grad()
    def __call__(self, chains: Sequence[_Chain]) -> list[list[_Half]]:
        return [self._search(*chain) for chain in chains]

    def _search(self, problem: Problem, context: tuple[int, ...]) -> list[_Half]:
        model, texts, decoder = self.model, self.model.token_masks.texts, self.model.decoder([""])
        stops = [BOUNDARY] if model.backward else [model.tokenize_word(mark, False)[0][0] for mark in ".?!"]
        vectors = model.embedding(model.tensor(context))
        features = decoder.extend([0] * len(context), range(ROOT, len(context) - 1), vectors)[-1:]
        live, finished, nodes = [_Half(0.0, (), len(context) - 1)], [], len(context)
        while live and len(live[0].tokens) <= self.words:
            next_tokens = model.next_tokens(features, [(Boundary.GAP, stops)] * len(live), self.width + 2)
            ends, longer = [], []
            for half, found in zip(live, next_tokens, strict=True):
                seen = {*zip(written := context + half.tokens, written[1:], strict=False)}
                for token, score in zip([*stops, *found.tokens], found.asked + found.scores, strict=True):
                    option = _Half(half.cost - score, (*half.tokens, token), half.node)
                    if token in stops:
                        ends.append(option)
                    elif (written[-1], token) not in seen and not problem.rules.matcher.avoid.find(texts[token]):
                        longer.append(option)
            finished.append(min(ends))
            if live := heapq.nsmallest(self.width, longer):
                vectors = model.embedding(model.tensor([half.tokens[-1] for half in live]))
                features = decoder.extend([0] * len(live), [half.node for half in live], vectors)
                live = [half._replace(node=nodes + index) for index, half in enumerate(live)]
                nodes += len(live)
        problem.evaluations += self.width
        return finished


@dataclass(frozen=True)
class SeparateBackwardForward(Method):
    """The method `sep-bf`.

    The two halves know nothing of each other. The whole objective picks among the likeliest pairings.
    """

    width: Size = 10
    words: Size = 12  # in each half, at most
    finalists: Size = 8
    given_first_half: ClassVar[bool] = False

    def check(self, objective: Objective) -> None:
        backward, forward = objective.backward, objective.proposal_term.model
        if not (isinstance(backward, LstmModel) and backward.chains and isinstance(forward, LstmModel)):
            raise ConfigError("the B/F methods need a trained --lm, and a --backward-lm from the recipe lm-backward")
        if not (forward.chains or self.given_first_half):
            raise ConfigError("sep-bf needs an --lm that can start in mid-sentence: train it with the recipe lm-chains")

    async def search(self, problem: Problem) -> Sentence:
        request, rules = problem.request, problem.rules
        if len(rules.matcher.keywords.items) != 1 or request.source or request.prefix or request.suffix:
            raise RequestError("the B/F methods take exactly one keyword, and no source, prefix or suffix")
        options = {}
        for cost, text in await self._sentences(problem, rules.matcher.keywords.items[0].forms[0]):
            if rules.allows(draft := Sentence(text)):
                options[draft] = cost + problem.objective.quick_loss(request, rules.finish(draft))
        best, *_ = await problem.ranked(
            heapq.nsmallest(self.finalists, options, options.__getitem__) or [problem.start]
        )
        problem.record(0, "beam", None, True, best)
        return best

    async def _sentences(self, problem: Problem, keyword: str) -> list[tuple[float, str]]:
        backward, forward = problem.objective.backward, problem.objective.proposal_term.model
        assert isinstance(backward, LstmModel) and isinstance(forward, LstmModel)
        chain = _Chain(problem, (MIDWAY, *backward.token_ids_at(1, keyword)[::-1]))
        (halves,) = await ask(_ChainSearch(backward, self.width, self.words), [chain])
        partial = {(_text(backward, half.tokens[::-1]) + spaced(keyword)).lstrip(): half.cost for half in halves}
        partial = {text: cost for text, cost in partial.items() if text == keyword or not is_mark(text[0])}
        if self.given_first_half:
            partial = {
                text: partial[text] for text in heapq.nsmallest(self.finalists // 2 + 1, partial, partial.__getitem__)
            }
            chains = [_Chain(problem, (BOUNDARY, *forward.encode(Sentence(text)).ids)) for text in partial]
        else:
            chains = [_Chain(problem, (MIDWAY, *forward.token_ids_at(1, keyword)))]
        rests = await ask(_ChainSearch(forward, self.width, self.words), chains)
        return [
            (cost + half.cost, text + _text(forward, half.tokens))
            for (text, cost), rest in zip(partial.items(), cycle(rests))  # one for each, or the same for all
            for half in rest
        ]


class AsynchronousBackwardForward(SeparateBackwardForward):
    """The method `asyn-bf`: the second half is written given the first."""

    given_first_half = True


def _text(model: LstmModel, tokens: Sequence[int]) -> str:
    return "".join(model.token_masks.texts[token] for token in tokens)
