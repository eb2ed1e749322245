"""CGMH as its authors' code runs it, which is not the sampler of their paper. `cgmh.py` has that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from g2lc.errors import ConfigError
from g2lc.searchers.baselines.cgmh import is_far_from_source, metropolis_hastings
from g2lc.searchers.baselines.cgmh_corrector import FACTORS, likeliest_corrections
from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.chains.walk import ACTIONS, Move, Site, State, Walk, site_of
from g2lc.support.settings import Count, Positive, Share, Size
from g2lc.text.sentence import count_words


@dataclass(frozen=True, kw_only=True)
class AuthorsCgmh(Chain):
    """The method `cgmh-authors`. It visits the positions in turn, from the left."""

    shortlist: Size = 100
    rule: Literal["metropolis", "likeliest"] = "metropolis"  # the second is their corrector's
    factors: Mapping[str, Positive] = field(default_factory=dict)  # laid over its `FACTORS`
    idle: bool = False  # whether a fourth action does nothing
    floor: Share = 0.0  # a move to this share of the probability, or less, is rejected
    floor_every: Count = 0  # if set, that holds only in every other run of so many steps
    least_words: Count = 0  # the result is the best sample of this length, if there is one
    stop_bleu: Share = 0.0  # or else the first whose BLEU to the source is under this

    def __post_init__(self) -> None:
        if unknown := self.factors.keys() - FACTORS.keys():
            raise ConfigError(
                f"methods.cgmh-authors.factors has no {min(unknown)!r}; choose from: {', '.join(FACTORS)}"
            )

    def step(self, walks: Sequence[Walk]) -> list[Move]:
        positions = [_next_position(walk) for walk in walks]
        if self.rule == "likeliest":
            return likeliest_corrections(walks, positions, self.shortlist, {**FACTORS, **self.factors})
        edits = [self._edit_at(walk, position) for walk, position in zip(walks, positions, strict=True)]
        moves = metropolis_hastings(walks, edits, self.shortlist)
        for walk, move, position in zip(walks, moves, positions, strict=True):
            move.position = position
            if move.refusal is None and self._is_below_floor(walk, move):
                move.refusal = "worse"
        return moves

    def has_arrived(self, walk: Walk) -> bool:
        return is_far_from_source(walk, self.stop_bleu)

    def count_moves(self, walk: Walk) -> int:
        return len(walk.current.span) + 1 if self.rule == "likeliest" else super().count_moves(walk)

    def result(self, walk: Walk) -> State:
        if self.rule == "likeliest" or (walk.step and self.has_arrived(walk)):
            return walk.current
        states = dict.fromkeys(walk.samples)
        return min(states, key=lambda state: (count_words(state.draft.text) < self.least_words, state.loss))

    def _edit_at(self, walk: Walk, position: int) -> tuple[str, Site | None]:
        """Return a random action and its site, or "none" if it idles or needs a word where there is none."""
        actions = (*ACTIONS, "none") if self.idle else ACTIONS
        action = actions[int(walk.draws[0] * len(actions))]
        if action == "none" or (action != "insert" and position not in walk.current.span):
            return "none", None
        return action, site_of(walk.current, action, position)

    def _is_below_floor(self, walk: Walk, move: Move) -> bool:
        is_lenient_run = self.floor_every > 0 and (walk.step - 1) // self.floor_every % 2 == 0
        if not self.floor or is_lenient_run:
            return False
        return walk.current.loss - move.loss <= math.log(self.floor)


def _next_position(walk: Walk) -> int:
    """Return the position after the last step's, or the first one again after the end."""
    span = walk.current.span
    last = walk.last_move
    if last is None or last.position is None:
        return span.start
    was_deleted = last.action == "delete" and last.refusal is None  # then the next word has come to this place
    position = last.position if was_deleted else last.position + 1
    return position if span.start <= position <= span.stop else span.start
