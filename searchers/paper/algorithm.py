"""`g2lc-paper`: Algorithm 1 of Sha (2020), repaired only where it cannot run as printed.

The repairs: an action that would break a constraint is not drawn, since deleting a keyword lowers
equation 11; equal costs do not divide by zero in equation 8; and the inner loop, which equation 10 may
never end, is capped and then takes the nearest candidate.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, pstdev
from typing import Literal

import torch
from torch import Tensor

from g2lc.models.token_masks import Boundary
from g2lc.objectives.objective import Objective, Slot
from g2lc.objectives.paper.loss import PaperLoss, Point
from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem, Sight, Steps
from g2lc.searchers.editing.edit import Edit
from g2lc.settings import Amount, Positive, Share, Size
from g2lc.text.sentence import Sentence


def action_probabilities(costs: Sequence[float]) -> list[float]:
    """Equations 8 and 9: the softmax of the negated, standardised costs."""
    mean, spread = fmean(costs), pstdev(costs) or 1.0
    weights = [math.exp((mean - cost) / spread) for cost in costs]
    return [weight / sum(weights) for weight in weights]


def likeliest_tokens(vectors: Tensor, table: Tensor) -> list[tuple[int, float]]:
    """Equation 10: each vector's token, and its probability."""
    probabilities, tokens = (vectors @ table.T).softmax(1).max(1)
    return list(zip(tokens.tolist(), probabilities.tolist(), strict=True))


@dataclass(frozen=True)
class PaperEditor(Chain):
    """The method `g2lc-paper`: one sampled action a step, at the word with the largest gradient."""

    steps: Steps = 100
    shortlist: Size = 50
    keyword_weight: Amount = 1.0  # the two weights of equation 11
    objective_weight: Positive = 10.0
    temperature: Positive = 0.3  # of equation 6
    threshold: Share = 0.9  # of equation 10
    optimizer: Literal["adagrad", "adam", "lbfgs"] = "adagrad"
    learning_rate: Positive = 0.5  # in standard deviations of the table's entries, whatever its scale
    inner_steps: Size = 4
    # The paper does not say which sentence is returned. It is the one of lowest loss, with this added to the start's.
    handicap: Amount = 0.0
    _losses: dict[Objective, PaperLoss] = field(default_factory=dict, init=False, compare=False, repr=False)

    async def search(self, problem: Problem) -> Sentence:
        if (objective := problem.objective) not in self._losses:  # all rows share one, and what it remembers
            self._losses[objective] = PaperLoss(objective, self.keyword_weight, self.objective_weight, self.temperature)
        walk, held = _Walk(self, self._losses[objective], problem), [current := await self.begin(problem)]
        for step in problem.steps(self.steps):
            position, norms = await walk.position(current)
            edit = await walk.edit(current, position)
            proposal = None if edit.action == "none" else edit.on(current)
            if accepted := proposal is not None and problem.rules.allows(proposal):
                await problem.loss(current := edit.on(current))
                held.append(current)
            problem.record(step, edit.action, edit.start, accepted, current, proposal, Sight((position,), norms))
        return min(held, key=lambda d: problem.scored[d] + self.handicap * (d.wording == problem.start.wording))


class _Walk:
    """One row's steps. They often come back to a sentence, so all but the draws are remembered."""

    def __init__(self, settings: PaperEditor, loss: PaperLoss, problem: Problem) -> None:
        self.settings, self.loss, self.problem = settings, loss, problem
        self._norms: dict[Sentence, list[float]] = {}
        self._points: dict[tuple[Sentence, Edit], Point | None] = {}
        self._costs: dict[tuple[Sentence, Edit], float] = {}
        self._words: dict[tuple[Sentence, Edit], tuple[str, int]] = {}

    async def position(self, draft: Sentence) -> tuple[int, list[float]]:
        """Section 3.2.1: the word with the largest gradient, and every word's."""
        rules = self.problem.rules
        self.problem.evaluations += 1
        if draft not in self._norms:
            (self._norms[draft],) = await ask(self.loss.gradient_norms, [Point(rules, rules.finish(draft))])
        span, norms = rules.editable(draft), self._norms[draft]
        return max((place for place in span if place < len(norms)), key=norms.__getitem__, default=span.start), norms

    async def edit(self, draft: Sentence, position: int) -> Edit:
        """Section 3.2.2: an action drawn by its cost. Then its word, if it needs one."""
        problem = self.problem
        gap = min(position + problem.random.randrange(2), problem.rules.editable(draft).stop)
        edits = (
            Edit("insert", gap, gap),
            Edit("replace", position, position + 1),
            Edit("delete", position, position + 1),
        )
        points = {(draft, edit): point for edit in edits if (point := await self._point(draft, edit))}
        if not points:
            return Edit("none", position, position)
        new = [key for key in points if key not in self._costs]
        self._costs.update(zip(new, await ask(self.loss.values, [points[key] for key in new]), strict=True))
        (key,) = problem.random.choices(list(points), action_probabilities([self._costs[key] for key in points]))
        problem.evaluations += len(points)
        if (edit := key[1]).action == "delete":
            return edit
        if key not in self._words:
            item = points[key], draft.bare[edit.start : edit.stop]
            (self._words[key],) = await ask(_Refiner(self.loss, self.settings), [item])
        word, passes = self._words[key]
        problem.evaluations += passes
        return replace(edit, words=(word if edit.start else problem.rules.draft(word).text,))

    async def _point(self, draft: Sentence, edit: Edit) -> Point | None:
        """Where an action leads, if the constraints allow it. A new word starts at the mean of its shortlist."""
        if (draft, edit) in self._points:
            return self._points[draft, edit]
        rules, point = self.problem.rules, None
        if edit.action == "delete":
            point = Point(rules, rules.finish(shorter)) if rules.allows(shorter := edit.on(draft)) else None
        else:
            words = await self.problem.shortlist(draft, edit.start, self.settings.shortlist)
            words = [word for word in words if (word,) != draft.bare[edit.start : edit.stop]]
            if words := [word for word in words if rules.allows(draft.splice(edit.start, edit.stop, [word]))]:
                slot = self.problem.shown(Slot(draft.splice(edit.start, edit.stop, ["word"]), edit.start, words, ()))
                point = Point(rules, slot.sentence, slot.position, slot.words)
                point = replace(point, vector=self.loss.candidates(point).mean(0))
        return self._points.setdefault((draft, edit), point)


@dataclass(frozen=True)
class _Refiner:
    """Section 3.2.3: for each fuzzy word, the word that it becomes, and the passes that this took."""

    loss: PaperLoss
    settings: PaperEditor

    def __call__(self, items: Sequence[tuple[Point, tuple[str, ...]]]) -> list[tuple[str, int]]:
        parts = self.loss.objective.in_passes([point.sentence for point, _ in items])
        return [found for part in parts for found in self._refine(items[part])]

    @torch.enable_grad()
    def _refine(self, items: Sequence[tuple[Point, tuple[str, ...]]]) -> list[tuple[str, int]]:
        settings, table = self.settings, self.loss.term.model.embedding_matrix
        vectors = [torch.nn.Parameter(point.vector.clone()) for point, _ in items if point.vector is not None]
        points = [replace(point, vector=vector) for (point, _), vector in zip(items, vectors, strict=True)]
        optimizers = list(map(self._optimizer, vectors))
        words: dict[int, str] = {}
        passes = [0] * len(points)
        for _ in range(settings.inner_steps):
            fuzzy = sorted(set(range(len(points))) - words.keys())
            if not fuzzy:
                break
            losses = self.loss([points[index] for index in fuzzy])
            losses.sum().backward()
            for index, value in zip(fuzzy, losses.detach(), strict=True):
                optimizers[index].step(lambda value=value: value)  # type: ignore[misc]
                optimizers[index].zero_grad()
                passes[index] += 1
            moved = torch.stack([vectors[index].detach() for index in fuzzy])
            for index, (token, probability) in zip(fuzzy, likeliest_tokens(moved, table), strict=True):
                if probability > settings.threshold and (word := self._word(token, points[index], items[index][1])):
                    words[index] = word
        return [
            (words.get(index) or self._nearest(points[index], vector), passes[index])
            for index, vector in enumerate(vectors)
        ]

    def _optimizer(self, vector: Tensor) -> torch.optim.Optimizer:
        spread = float(self.loss.term.model.embedding_matrix[:2000].std())
        return _OPTIMIZERS[self.settings.optimizer](vector, self.settings.learning_rate * spread)

    def _word(self, token: int, point: Point, old: tuple[str, ...]) -> str | None:
        pieces = self.loss.term.model.token_masks
        word = pieces.texts[token].strip()
        return word if pieces.allowed[Boundary.gap(point.position), token] == 0 and (word,) != old else None

    @torch.no_grad()
    def _nearest(self, point: Point, vector: Tensor) -> str:
        return point.words[int((self.loss.candidates(point) - vector).norm(dim=1).argmin())]


# Each takes one step for each gradient, so the rows of a batch share their passes but never their state.
_OPTIMIZERS: dict[str, Callable[[Tensor, float], torch.optim.Optimizer]] = {
    "adagrad": lambda vector, rate: torch.optim.Adagrad([vector], rate),
    "adam": lambda vector, rate: torch.optim.Adam([vector], rate),
    "lbfgs": lambda vector, rate: torch.optim.LBFGS([vector], 1.0, max_iter=1),
}
