"""UPSA (Liu et al. 2020): simulated annealing over single-word edits.

Its published objective is the recipe `paraphrase-upsa`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.chains.fillings import (
    Fillings,
    allows_deletion,
    fillings_where,
    loss_matrix,
    random_edit,
    without_word,
)
from g2lc.searchers.chains.scoring import losses_after_deletion
from g2lc.searchers.chains.tensors import floats, sample
from g2lc.searchers.chains.walk import Move, Site, State, Walk, dead_end
from g2lc.support.settings import Amount, Size
from g2lc.text.sentence import Sentence, count_words


@dataclass(frozen=True, kw_only=True)
class Upsa(Chain):
    """The method `upsa`: simulated annealing over replacements, insertions and deletions."""

    shortlist: Size = 50
    temperature: Amount = 1.0  # at the first step; it falls evenly to 0
    per_word: bool = False  # anneal on the loss divided by length + 1, as published with the temperature 0.03

    def step(self, walks: Sequence[Walk]) -> list[Move]:
        """Propose a random edit for each row, and accept a rise in energy with probability exp(-rise / temperature)."""
        draws = floats([walk.draws for walk in walks])
        edits = [random_edit(walk) for walk in walks]
        options = self._options(edits)
        # A word is drawn in proportion to the objective of the sentence that it makes.
        columns = sample((-loss_matrix(options)).softmax(1), draws[:, 3]).tolist()
        moves = [_proposal(*edit, own, column) for edit, own, column in zip(edits, options, columns, strict=True)]

        rises = floats([self._rise(move) for move in moves])
        temperatures = floats([self._temperature_of(walk) for walk in walks])
        rejected = rises > -temperatures * (1 - draws[:, 2]).log()
        for row in rejected.nonzero()[:, 0].tolist():
            moves[row].refusal = "chance"
        return moves

    def result(self, walk: Walk) -> State:
        return min(dict.fromkeys(walk.samples), key=lambda state: self._energy(state.loss, state.draft))

    def _options(self, edits: Sequence[tuple[str, Site | None]]) -> list[Fillings]:
        """Return the words that each edit could put at its site. A deletion's only option is ""."""
        found = fillings_where([None if action == "delete" else site for action, site in edits], self.shortlist)
        deletions = {}
        for row, (action, site) in enumerate(edits):
            if site is not None and action == "replace":
                found[row] = without_word(found[row], site.old_word)
            elif site is not None and action == "delete" and allows_deletion(site):
                deletions[row] = site
        for row, loss in zip(deletions, losses_after_deletion(list(deletions.values())), strict=True):
            found[row] = Fillings([""], np.array([loss]))
        return found

    def _energy(self, loss: float, draft: Sentence) -> float:
        return loss / (count_words(draft.text) + 1) if self.per_word else loss

    def _rise(self, move: Move) -> float:
        """Return by how much a move would raise the energy."""
        if move.site is None:
            return -math.inf
        current = move.site.state
        if not self.per_word:
            return move.loss - current.loss
        return self._energy(move.loss, move.site.edited(move.word)) - self._energy(current.loss, current.draft)

    def _temperature_of(self, walk: Walk) -> float:
        progress = max((walk.step - 1) / self.steps, walk.problem.spent())
        return self.temperature * max(0.0, 1 - progress)


def _proposal(action: str, site: Site | None, options: Fillings, column: int) -> Move:
    if site is None:
        return Move(action, None, "no_place")
    if not options.words:
        return dead_end(action, site.start, "rules")
    loss = float(options.losses[column])
    return Move(action, site.start, None, site, options.words[column], loss, len(options.words))
