"""CGMH (Miao et al. 2019), as an exact Metropolis-Hastings sampler.

The target is exp(-loss) over the drafts that obey the constraints. Unlike the authors' code, the ratio
counts the choice of position and the shortlist, and there is no bonus for insertion and no floor on length:
any such preference belongs in the objective.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.chains.fillings import Fillings, allows_deletion, fillings_where, loss_matrix, random_edit
from g2lc.searchers.chains.scoring import losses_after_deletion
from g2lc.searchers.chains.tensors import floats, integers, sample
from g2lc.searchers.chains.walk import Move, Site, State, Walk, dead_end
from g2lc.searchers.core.problem import Steps
from g2lc.support.settings import Share, Size
from g2lc.text.bleu import sentence_bleu


@dataclass(frozen=True, kw_only=True)
class Cgmh(Chain):
    """The method `cgmh`: a Markov chain of replacements, insertions and deletions."""

    steps: Steps = 200
    shortlist: Size = 50
    burn_in: Share = 0.0  # the share of steps that cannot be the result; the paper has 0.5, which is never better
    stop_bleu: Share = 0.0  # the paper's paraphrase is the first sample whose BLEU to the source is under 0.55

    def step(self, walks: Sequence[Walk]) -> list[Move]:
        return metropolis_hastings(walks, [random_edit(walk) for walk in walks], self.shortlist)

    def has_arrived(self, walk: Walk) -> bool:
        return is_far_from_source(walk, self.stop_bleu)

    def result(self, walk: Walk) -> State:
        if walk.step and self.has_arrived(walk):
            return walk.current
        return min(walk.samples[int(self.burn_in * walk.step) :], key=lambda state: state.loss)


def is_far_from_source(walk: Walk, stop_bleu: float) -> bool:
    """Return whether the row has a source, and the current sentence's BLEU to it is under a limit that is not 0."""
    if not stop_bleu:
        return False
    source = walk.problem.request.sentence.wording
    return bool(source) and sentence_bleu(walk.current.draft.wording, [source]) < stop_bleu


def metropolis_hastings(walks: Sequence[Walk], edits: Sequence[tuple[str, Site | None]], shortlist: int) -> list[Move]:
    """Return each walk's move for its action and site. It uses the walks' last two draws.

    A new word is drawn in proportion to the target, so a replacement is a Gibbs step and is always accepted.
    An insertion picks one of n + 1 gaps, and the deletion that undoes it one of n + 1 words, so the choices of
    position cancel. So does the drawn word's own probability. That leaves the ratio between the mass of all the
    gap's fillings and the probability of the sentence without a word there.
    """
    draws = floats([walk.draws for walk in walks])
    least_log_ratio = (1 - draws[:, 2]).log()
    current = floats([walk.current.loss for walk in walks])
    inserts = integers([action == "insert" for action, _ in edits]).bool()
    deletes = integers([action == "delete" for action, _ in edits]).bool()

    # The mass includes the sentence itself, so most deletions fail before their shortlist is scored.
    shorter = floats(_deletion_losses(edits))
    hopeless = deletes & (current - shorter <= least_log_ratio)
    wanted = [None if skip else site for (_, site), skip in zip(edits, hopeless.tolist(), strict=True)]
    filled = fillings_where(wanted, shortlist)

    losses = loss_matrix(filled)  # [rows, words]
    log_mass = (-losses).logsumexp(1)
    log_ratio = torch.where(inserts, log_mass + current, torch.where(deletes, -shorter - log_mass, 0.0))
    accepted = (log_ratio >= least_log_ratio) & ~hopeless
    # A rejected insertion needs no word to be drawn, so the trace shows its likeliest.
    columns = torch.where(accepted, sample((-losses).softmax(1), draws[:, 3]), losses.argmin(1))
    return list(map(_as_move, edits, filled, columns.tolist(), accepted.tolist(), shorter.tolist()))


def _deletion_losses(edits: Sequence[tuple[str, Site | None]]) -> list[float]:
    """Return the loss after each edit that is a deletion which the rules allow, and infinity for any other."""
    sites = [site if action == "delete" and site and allows_deletion(site) else None for action, site in edits]
    losses = iter(losses_after_deletion([site for site in sites if site]))
    return [next(losses) if site else math.inf for site in sites]


def _as_move(edit: tuple[str, Site | None], filled: Fillings, column: int, accepted: bool, shorter: float) -> Move:
    """Return one row's outcome as a move, with the reason if it is refused."""
    action, site = edit
    if site is None:
        return Move(action, None, "no_place")
    if action == "delete":
        if shorter == math.inf:
            return dead_end(action, site.start, "rules")
        move = Move(action, site.start, None, site, "", shorter, 1 + len(filled.words))
    elif not filled.words:
        return dead_end(action, site.start, "rules" if action == "insert" else "no_reverse")
    elif action == "replace" and filled.words == [site.old_word]:
        return dead_end(action, site.start, "rules")
    else:
        word = filled.words[column]
        move = Move(action, site.start, None, site, word, float(filled.losses[column]), len(filled.words))

    was_scored = accepted or bool(filled.words)
    if action != "insert" and was_scored and site.old_word not in filled.words:
        move.refusal = "no_reverse"
        move.dead_ends = [(action, site.start)]
    elif not accepted:
        move.refusal = "chance"
    elif move.word == site.old_word:
        move.refusal = "same_word"
    elif not _can_be_undone(site, move.word):
        move.refusal = "no_reverse"
    return move


def _can_be_undone(site: Site, word: str) -> bool:
    """Return whether the opposite edit gives the text back. It does not where words merge, or spacing changes."""
    state = site.walk.state_after(site, word)
    edited = state.draft
    stop = site.start + 1 if word else site.start
    if len(edited) - stop != len(site.state.draft) - site.stop:
        return False
    if state.is_plain and site.state.is_plain:
        return True
    return edited.splice(site.start, stop, [site.old_word] if site.old_word else []) == site.state.draft
