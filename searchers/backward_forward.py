"""sep-B/F and asyn-B/F (Mou et al. 2015, 2016): write backward from the one keyword, and then forward."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import ClassVar, NamedTuple

import torch

from g2lc.errors import ConfigError, RequestError
from g2lc.models.forest import ROOT
from g2lc.models.pieces import Place
from g2lc.models.trained import LstmModel
from g2lc.models.vocabulary import BOUNDARY, MIDWAY
from g2lc.objectives.objective import Objective
from g2lc.searchers.batching import ask
from g2lc.searchers.problem import Problem
from g2lc.settings import Size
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
        model, texts, forest = self.model, self.model.pieces.texts, self.model.forest([""])
        stops = [BOUNDARY] if model.backward else [model.spell(mark, False)[0][0] for mark in ".?!"]
        vectors = model.embedding(model.tensor(context))
        features = forest.grow([0] * len(context), range(ROOT, len(context) - 1), vectors)[-1:]
        live, finished, nodes = [_Half(0.0, (), len(context) - 1)], [], len(context)
        while live and len(live[0].tokens) <= self.words:
            outlooks = model.outlooks(features, [(Place.GAP, stops)] * len(live), self.width + 2)
            ends, longer = [], []
            for half, outlook in zip(live, outlooks, strict=True):
                seen = {*zip(written := context + half.tokens, written[1:], strict=False)}
                for token, score in zip([*stops, *outlook.tokens], outlook.asked + outlook.scores, strict=True):
                    option = _Half(half.cost - score, (*half.tokens, token), half.node)
                    if token in stops:
                        ends.append(option)
                    elif (written[-1], token) not in seen and not problem.frame.matcher.avoided(texts[token]):
                        longer.append(option)
            finished.append(min(ends))
            if live := heapq.nsmallest(self.width, longer):
                vectors = model.embedding(model.tensor([half.tokens[-1] for half in live]))
                features = forest.grow([0] * len(live), [half.node for half in live], vectors)
                live = [half._replace(node=nodes + index) for index, half in enumerate(live)]
                nodes += len(live)
        problem.evaluations += self.width
        return finished


@dataclass(frozen=True)
class SeparateBackwardForward:
    """The two halves know nothing of each other. The whole objective picks among the likeliest pairings."""

    width: Size = 10
    words: Size = 12  # in each half, at most
    finalists: Size = 8
    given_first_half: ClassVar[bool] = False

    def check(self, objective: Objective) -> None:
        backward, forward = objective.backward, objective.lead.model
        if not (isinstance(backward, LstmModel) and backward.chains and isinstance(forward, LstmModel)):
            raise ConfigError("the B/F methods need a trained --lm, and a --backward-lm from the recipe lm-backward")
        if not (forward.chains or self.given_first_half):
            raise ConfigError("sep-bf needs an --lm that can start in mid-sentence: train it with the recipe lm-chains")

    async def search(self, problem: Problem) -> Sentence:
        request, frame = problem.request, problem.frame
        if len(frame.matcher.keywords) != 1 or request.source or request.prefix or request.suffix:
            raise RequestError("the B/F methods take exactly one keyword, and no source, prefix or suffix")
        options = {}
        for cost, text in await self._sentences(problem, frame.matcher.keywords[0].forms[0]):
            if frame.allows(draft := Sentence(text)):
                options[draft] = cost + problem.objective.quick_loss(request, frame.finish(draft))
        best, *_ = await problem.ranked(
            heapq.nsmallest(self.finalists, options, options.__getitem__) or [problem.start]
        )
        problem.record(0, "beam", None, True, best)
        return best

    async def _sentences(self, problem: Problem, keyword: str) -> list[tuple[float, str]]:
        backward, forward = problem.objective.backward, problem.objective.lead.model
        assert isinstance(backward, LstmModel) and isinstance(forward, LstmModel)
        chain = _Chain(problem, (MIDWAY, *backward.spell_at(1, keyword)[::-1]))
        (halves,) = await ask(_ChainSearch(backward, self.width, self.words), [chain])
        begun = {(_text(backward, half.tokens[::-1]) + spaced(keyword)).lstrip(): half.cost for half in halves}
        begun = {text: cost for text, cost in begun.items() if text == keyword or not is_mark(text[0])}
        if self.given_first_half:
            begun = {text: begun[text] for text in heapq.nsmallest(self.finalists // 2 + 1, begun, begun.__getitem__)}
            chains = [_Chain(problem, (BOUNDARY, *forward.encode(Sentence(text)).ids)) for text in begun]
        else:
            chains = [_Chain(problem, (MIDWAY, *forward.spell_at(1, keyword)))]
        rests = await ask(_ChainSearch(forward, self.width, self.words), chains)
        return [
            (cost + half.cost, text + _text(forward, half.tokens))
            for (text, cost), rest in zip(begun.items(), cycle(rests))  # one for each, or the same for all
            for half in rest
        ]


class AsynchronousBackwardForward(SeparateBackwardForward):
    """The second half is written given the first."""

    given_first_half = True


def _text(model: LstmModel, tokens: Sequence[int]) -> str:
    return "".join(model.pieces.texts[token] for token in tokens)
