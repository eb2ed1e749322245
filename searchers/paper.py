"""`g2lc-paper`: Algorithm 1 of Sha (2020), repaired only where it cannot run as printed.

The repairs: an action that would break a constraint is not drawn, since deleting a keyword lowers
equation 11; equal costs do not divide by zero in equation 8; and the inner loop, which equation 10 may
never end, is capped and then takes the nearest candidate.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pstdev
from typing import Literal

import torch
from torch import Tensor

from g2lc.models.pieces import Place
from g2lc.objectives.objective import Slot
from g2lc.objectives.paper_loss import PaperLoss, Point
from g2lc.searchers.batching import ask
from g2lc.searchers.edits import Edit
from g2lc.searchers.problem import Problem, Steps
from g2lc.settings import Amount, Positive, Share, Size
from g2lc.text.sentence import Sentence


def action_probabilities(costs: Sequence[float]) -> list[float]:
    """Equations 8 and 9: the softmax of the negated, standardised costs."""
    mean, spread = fmean(costs), pstdev(costs) or 1.0
    weights = [math.exp((mean - cost) / spread) for cost in costs]
    return [weight / sum(weights) for weight in weights]


def likeliest_token(vector: Tensor, table: Tensor) -> tuple[int, float]:
    """Equation 10: the token, and its probability."""
    probability, token = (table @ vector).softmax(0).max(0)
    return int(token), float(probability)


@dataclass(frozen=True)
class PaperEditor:
    steps: Steps = 100
    shortlist: Size = 50
    keyword_weight: Amount = 1.0  # the two weights of equation 11
    objective_weight: Positive = 10.0
    temperature: Positive = 0.3  # of equation 6
    threshold: Share = 0.9  # of equation 10
    optimizer: Literal["adagrad", "adam", "lbfgs"] = "adagrad"
    learning_rate: Positive = 0.5  # in standard deviations of the table's entries, whatever its scale
    inner_steps: Size = 4

    async def search(self, problem: Problem) -> Sentence:
        loss = PaperLoss(problem.objective, self.keyword_weight, self.objective_weight, self.temperature)
        best = current = problem.start
        await problem.loss(current)
        problem.record(0, "start", None, True, current)
        for step in problem.steps(self.steps):
            position, norms = await self._position(problem, loss, current)
            edit, point = await self._action(problem, loss, current, position)
            if point is not None and point.words:
                edit = replace(edit, words=await self._word(problem, loss, point, current, edit))
            accepted = point is not None and problem.frame.allows(edited := edit.on(current))
            if accepted:
                await problem.loss(current := edited)
                best = min(best, current, key=problem.scored.__getitem__)
            problem.record(step, edit.action, edit.start, accepted, current, norms)
        return best

    async def _position(self, problem: Problem, loss: PaperLoss, draft: Sentence) -> tuple[int, list[float]]:
        """Section 3.2.1: the word with the largest gradient, and every word's."""
        problem.evaluations += 1
        (norms,) = await ask(loss.gradient_norms, [Point(problem.frame, problem.frame.finish(draft))])
        span = problem.frame.editable(draft)
        return max((place for place in span if place < len(norms)), key=norms.__getitem__, default=span.start), norms

    async def _action(
        self, problem: Problem, loss: PaperLoss, draft: Sentence, position: int
    ) -> tuple[Edit, Point | None]:
        """Section 3.2.2: an action drawn by its cost, and the point that it leads to."""
        gap = min(position + problem.random.randrange(2), problem.frame.editable(draft).stop)
        options: list[tuple[Edit, Point]] = []
        for edit in (Edit("insert", gap, gap), Edit("replace", position, position + 1)):
            words = await problem.shortlist(draft, edit.start, self.shortlist)
            words = [word for word in words if (word,) != draft.bare[edit.start : edit.stop]]
            words = [word for word in words if problem.frame.allows(replace(edit, words=(word,)).on(draft))]
            if words:
                slot = problem.shown(Slot(replace(edit, words=("word",)).on(draft), edit.start, words, ()))
                point = Point(problem.frame, slot.sentence, slot.position, slot.words)
                options.append((edit, replace(point, vector=loss.candidates(point).mean(0))))
        deletion = Edit("delete", position, position + 1)
        if problem.frame.allows(shorter := deletion.on(draft)):
            options.append((deletion, Point(problem.frame, problem.frame.finish(shorter))))
        if not options:
            return Edit("none", position, position), None
        problem.evaluations += len(options)
        costs = await ask(loss.values, [point for _, point in options])
        return problem.random.choices(options, action_probabilities(costs))[0]

    async def _word(self, problem: Problem, loss: PaperLoss, point: Point, draft: Sentence, edit: Edit) -> tuple[str]:
        ((word, passes),) = await ask(_Refiner(loss, self), [(point, draft.bare[edit.start : edit.stop])])
        problem.evaluations += passes
        return (word if edit.start else problem.frame.draft(word).text,)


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
        settings, table = self.settings, self.loss.term.model.table
        rate = settings.learning_rate * float(table[:2000].std())
        vectors = [torch.nn.Parameter(point.vector.clone()) for point, _ in items if point.vector is not None]
        points = [replace(point, vector=vector) for (point, _), vector in zip(items, vectors, strict=True)]
        optimizers = [_OPTIMIZERS[settings.optimizer](vector, rate) for vector in vectors]
        words: dict[int, str] = {}
        passes = [0] * len(points)
        for _ in range(settings.inner_steps):
            if not (fuzzy := [index for index in range(len(points)) if index not in words]):
                break
            losses = self.loss([points[index] for index in fuzzy])
            losses.sum().backward()
            for index, value in zip(fuzzy, losses.detach(), strict=True):
                optimizers[index].step(lambda value=value: value)  # type: ignore[misc]
                optimizers[index].zero_grad()
                passes[index] += 1
                if word := self._settled(vectors[index].detach(), points[index].position, items[index][1]):
                    words[index] = word
        return [
            (words.get(index) or self._nearest(points[index], vector), passes[index])
            for index, vector in enumerate(vectors)
        ]

    def _settled(self, vector: Tensor, position: int, old: tuple[str, ...]) -> str | None:
        model = self.loss.term.model
        token, probability = likeliest_token(vector, model.table)
        word = model.pieces.texts[token].strip()
        is_word = bool(model.pieces.allowed[Place.gap(position), token] == 0)
        return word if probability > self.settings.threshold and is_word and (word,) != old else None

    @torch.no_grad()
    def _nearest(self, point: Point, vector: Tensor) -> str:
        return point.words[int((self.loss.candidates(point) - vector).norm(dim=1).argmin())]


# Each takes one step for each gradient, so the rows of a batch share their passes but never their state.
_OPTIMIZERS: dict[str, Callable[[Tensor, float], torch.optim.Optimizer]] = {
    "adagrad": lambda vector, rate: torch.optim.Adagrad([vector], rate),
    "adam": lambda vector, rate: torch.optim.Adam([vector], rate),
    "lbfgs": lambda vector, rate: torch.optim.LBFGS([vector], 1.0, max_iter=1),
}
