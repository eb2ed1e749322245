"""The corrector in the code of CGMH's authors. It draws one candidate of each kind, and takes the likeliest."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from g2lc.result import Refusal
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.fillings import (
    NO_FILLINGS,
    Fillings,
    allows_deletion,
    fillings,
    loss_matrix,
    scored_fillings,
)
from g2lc.searchers.chains.scoring import exact_losses, losses_after_deletion
from g2lc.searchers.chains.tensors import floats, sample
from g2lc.searchers.chains.walk import Move, Site, Walk, dead_end, site_of
from g2lc.text.english.inflection import inflections
from g2lc.text.english.spelling import is_misspelt, respellings

# What each kind of correction multiplies a sentence's probability by.
FACTORS = {"insert": 0.1, "variant": 1.0, "replace": 0.3, "delete": 0.001}
_KINDS = tuple(FACTORS)


def likeliest_corrections(
    walks: Sequence[Walk], positions: Sequence[int], shortlist: int, factors: Mapping[str, float]
) -> list[Move]:
    """Return each walk's likeliest correction at its position. It is accepted if it beats the sentence as it is."""
    gaps = [site_of(walk.current, "insert", position) for walk, position in zip(walks, positions, strict=True)]
    candidates = _candidates(gaps, shortlist)  # for each row, the options of each kind

    losses = loss_matrix([options for row in candidates for options in row])  # [rows * kinds, words]
    columns = sample((-losses).softmax(1), floats([walk.draws for walk in walks]).flatten())
    drawn_losses = losses.gather(1, columns[:, None]).view(len(walks), len(_KINDS))
    costs, best_kinds = (drawn_losses - floats([factors[kind] for kind in _KINDS]).log()).min(1)
    best_columns = columns.view_as(drawn_losses).gather(1, best_kinds[:, None])[:, 0]

    moves = []
    choices = zip(gaps, candidates, costs.tolist(), best_kinds.tolist(), best_columns.tolist(), strict=True)
    for gap, row, cost, kind, column in choices:
        if cost == math.inf:
            moves.append(dead_end("none", gap.start, "rules"))
            continue
        action = _KINDS[kind]
        site = site_of(gap.state, action, gap.start)
        refusal: Refusal | None = None if cost < gap.state.loss else "worse"
        scored = sum(len(options.words) for name, options in zip(_KINDS, row, strict=True) if name != "replace")
        moves.append(Move(action, gap.start, refusal, site, row[kind].words[column], evaluations=scored + 1))
    _add_exact_losses(moves)
    return moves


def _candidates(gaps: Sequence[Site], shortlist: int) -> list[list[Fillings]]:
    """Return for each gap the options of each kind, with the losses that they are judged by."""
    inserted = fillings(gaps, shortlist)
    candidates = [[options, NO_FILLINGS, NO_FILLINGS, NO_FILLINGS] for options in inserted]
    rows = [row for row, gap in enumerate(gaps) if gap.start in gap.state.span]
    words = [site_of(gaps[row].state, "replace", gaps[row].start) for row in rows]
    for row, site, variants, deletion in zip(rows, words, _variants(words), _deletions(words), strict=True):
        candidates[row][1:] = [variants, _replacements(site, inserted[row]), deletion]
    return candidates


def _variants(sites: Sequence[Site]) -> list[Fillings]:
    """Return a spelling checker's suggestions for each word that it does not know, and else the word's other forms."""
    words = []
    for site in sites:
        old = site.old_word
        variants = respellings(old) if is_misspelt(old) else inflections(old)
        words.append([word for word in variants if word != old and site.walk.problem.rules.allows(site.edited(word))])
    return scored_fillings(sites, words)


def _replacements(site: Site, inserted: Fillings) -> Fillings:
    """Return the other words, each judged by the sentence that has it *beside* the old one, and by their likeness.

    That is what the authors' code does, and it is all that keeps a sentence from drifting.
    """
    state, start, stop = site
    model = site.walk.problem.objective.proposal_term.model
    vectors = model.word_vectors(start, [site.old_word, *inserted.words])
    likeness = torch.cosine_similarity(vectors[:1], vectors[1:]).tolist()
    allowed = set(site.walk.screen.allowed_words(state.draft, state.span, start, stop, inserted.words))
    losses = {}
    for word, loss, like in zip(inserted.words, inserted.losses.tolist(), likeness, strict=True):
        if like > 0 and word in allowed and word != site.old_word:
            losses[word] = loss - math.log(like)
    return Fillings(list(losses), np.array(list(losses.values())))


def _deletions(sites: Sequence[Site]) -> list[Fillings]:
    """Return each word's deletion, judged by the models alone, and with no gain from an unknown word's letters."""
    allowed = list(filter(allows_deletion, sites))
    found = {}
    for site, loss in zip(allowed, losses_after_deletion(allowed), strict=True):
        problem = site.walk.problem
        _, unknown_cost = problem.objective.proposal_term.model.tokenize_word(site.state.draft.words[site.start], False)
        quick_before = problem.objective.quick_loss(problem.request, site.state.draft)
        quick_after = problem.objective.quick_loss(problem.request, site.edited(""))
        found[site] = Fillings([""], np.array([loss + unknown_cost + quick_before - quick_after]))
    return [found.get(site, NO_FILLINGS) for site in sites]


def _add_exact_losses(moves: Sequence[Move]) -> None:
    """Give each proposal its true loss, which need not be the one that it was judged by."""
    proposals = [(move, move.site) for move in moves if move.site is not None]
    if proposals:
        drafts = Drafts.of([site for _, site in proposals], [move.word for move, _ in proposals])
        for (move, _), loss in zip(proposals, exact_losses(drafts).tolist(), strict=True):
            move.loss = loss
