"""`g2lc-paper`: Algorithm 1 of Sha (2020) for a batch of rows, repaired only where it cannot run as printed.

`PaperEditor.step` is the body of the algorithm's outer loop, and `PaperEditor.refine` is its inner loop.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from g2lc.models.token_masks import Boundary
from g2lc.models.tokens import send
from g2lc.objectives.objective import Objective
from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.scoring import exact_losses
from g2lc.searchers.chains.tensors import floats, integers, sample
from g2lc.searchers.chains.walk import Move, Site, State, Walk, remembered
from g2lc.searchers.paper.edits import Option, Place, edits_at, priced, random_place, steepest_places
from g2lc.searchers.paper.equations import action_probabilities, likeliest_tokens
from g2lc.searchers.paper.loss import PaperLoss
from g2lc.searchers.paper.optimizers import OPTIMIZERS
from g2lc.support.settings import Amount, Count, Positive, Share, Size


class Outcome(NamedTuple):
    """What an edit comes to: its real word, the backward passes that found that, and the sentence's exact loss."""

    word: str
    passes: int
    loss: float


@dataclass(frozen=True, kw_only=True)
class PaperEditor(Chain):
    """The method `g2lc-paper`: one sampled action a step, at the word with the largest gradient."""

    shortlist: Size = 50
    keyword_weight: Amount = 1.0  # the two weights of equation 11
    objective_weight: Positive = 10.0
    temperature: Positive = 0.3  # of equation 6
    threshold: Share = 0.9  # of equation 10
    optimizer: Literal["adagrad", "adam", "lbfgs"] = "adagrad"
    learning_rate: Positive = 0.5  # in standard deviations of the table's entries, whatever its scale
    inner_steps: Count = 4  # 0 is an ablation: the fuzzy word is not refined
    positions: Literal["gradient", "random"] = "gradient"  # the second is an ablation
    handicap: Amount = 0.0  # added to the start's loss when the sentence of lowest loss is picked as the result
    _losses: dict[Objective, PaperLoss] = field(default_factory=dict, init=False, compare=False, repr=False)

    def step(self, walks: Sequence[Walk]) -> list[Move]:
        """Take one turn of Algorithm 1 in every row."""
        loss = self._loss_of(walks[0].problem.objective)

        # Calculate L(Y) and its gradient, and select the edit position.
        if self.positions == "gradient":
            places = steepest_places([walk.current for walk in walks], loss)
        else:
            places = [random_place(walk) for walk in walks]

        # Calculate the cost of inserting, replacing and deleting there. A new word is still fuzzy.
        edits = [edit for walk, place in zip(walks, places, strict=True) for edit in edits_at(walk, place.position)]
        options = priced(edits, loss, self.shortlist)
        costs = floats([option.cost for option in options]).view(len(walks), 3)

        # Sample an action.
        actions = sample(action_probabilities(costs), floats([walk.draws[1] for walk in walks]))
        chosen = [options[3 * row + action] for row, action in enumerate(actions.tolist())]

        # Turn each fuzzy word into a real one.
        outcomes = iter(_outcomes([option for option in chosen if option.cost < math.inf], self, loss))
        counts = costs.isfinite().sum(1).tolist()
        return [
            self._move(place, option, next(outcomes) if count else None, count)
            for place, option, count in zip(places, chosen, counts, strict=True)
        ]

    @torch.enable_grad()
    def refine(self, options: Sequence[Option], loss: PaperLoss) -> list[tuple[str, int]]:
        """Move the fuzzy words down the gradient (section 3.2.3). Return each one's real word, and its passes.

        The paper's loop runs until equation 10 is sure, which may be never. This one ends after `inner_steps`, and
        then takes the nearest word of the shortlist.
        """
        sites = [option.edit.site for option in options]
        parts = list(loss.of_edits(sites, [option.words for option in options], only_changes=True))
        vectors = nn.Parameter(torch.cat([part.first_vectors() for _, part in parts]))  # [rows, width]
        optimizer = OPTIMIZERS[self.optimizer](vectors, self.learning_rate * loss.space.spread)

        settled: dict[int, tuple[str, int]] = {}
        for passes in range(1, self.inner_steps + 1):
            optimizer.zero_grad()
            for rows, part in parts:
                part(vectors[rows]).sum().backward()
            optimizer.step()
            for row, word in self._sure_words(vectors.detach(), sites, loss).items():
                settled.setdefault(row, (word, passes))
            if len(settled) == len(options):
                break

        nearest = [column for rows, part in parts for column in part.nearest_words(vectors[rows].detach())]
        return [
            settled.get(row, (option.words[column], self.inner_steps))
            for row, (option, column) in enumerate(zip(options, nearest, strict=True))
        ]

    def result(self, walk: Walk) -> State:
        start = walk.problem.start.wording

        def handicapped(state: State) -> float:
            return state.loss + self.handicap if self.handicap and state.draft.wording == start else state.loss

        return min(walk.samples, key=handicapped)

    def count_moves(self, walk: Walk) -> int:
        """Return how many different sets of three edits a step can offer: one for each side of each possible place."""
        if not walk.current.span:
            return 1
        return 2 * len(walk.current.span) if self.positions == "random" else 2

    def _loss_of(self, objective: Objective) -> PaperLoss:
        if objective not in self._losses:
            self._losses[objective] = PaperLoss(objective, self.keyword_weight, self.objective_weight, self.temperature)
        return self._losses[objective]

    def _sure_words(self, vectors: Tensor, sites: Sequence[Site], loss: PaperLoss) -> dict[int, str]:
        """Return, by row, the words of which equation 10 is sure, if they are whole words and new."""
        model = loss.lead.model
        tokens, probabilities = likeliest_tokens(vectors, model.embedding_matrix)
        boundaries = send(integers([Boundary.gap(site.start) for site in sites]), model.device)
        is_sure = (probabilities > self.threshold) & (model.token_masks.allowed[boundaries, tokens] == 0)
        words = {}
        for row, token in enumerate(tokens.where(is_sure, -1).tolist()):
            if token < 0:
                continue
            site = sites[row]
            word = model.token_masks.texts[token].strip()
            word = word if site.start else site.walk.problem.first_word(word)
            if word != site.old_word:
                words[row] = word
        return words

    def _move(self, place: Place, option: Option, outcome: Outcome | None, allowed_actions: int) -> Move:
        action, site = option.edit
        gradient_passes = int(self.positions == "gradient")
        if outcome is None:
            dead_ends = [(f"insert at {site.start}", place.position)]
            move = Move("none", place.position, "rules", evaluations=gradient_passes, dead_ends=dead_ends)
        else:
            evaluations = gradient_passes + allowed_actions + outcome.passes + 1
            move = Move(action, site.start, None, site, outcome.word, outcome.loss, evaluations)
        move.place = place.position
        move.gradient = place.gradient
        return move


@remembered(lambda option: option.edit)
def _outcomes(options: Sequence[Option], editor: PaperEditor, loss: PaperLoss) -> list[Outcome]:
    """Return what each chosen edit comes to."""
    fuzzy = [option for option in options if option.words]
    refined = iter(editor.refine(fuzzy, loss) if fuzzy else ())
    words = [next(refined) if option.words else ("", 0) for option in options]
    drafts = Drafts.of([option.edit.site for option in options], [word for word, _ in words])
    return [Outcome(*word, value) for word, value in zip(words, exact_losses(drafts).tolist(), strict=True)]
