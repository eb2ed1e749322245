"""The words that may be put at a site: the language models' likeliest, and the row's own."""

import math
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor

from g2lc.errors import ModelError
from g2lc.models.branches import Branches
from g2lc.models.language_model import RESOLUTION, Gap
from g2lc.models.token_masks import Boundary
from g2lc.models.tokens import send
from g2lc.models.trained.language_models import LstmModel
from g2lc.objectives.objective import Objective
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.scoring import words_in_a_pass
from g2lc.searchers.chains.tensors import floats, integers, length_mask, lengths_of, padded, padded_ids
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.chains.word_table import PADDING

_RERANKED = 10  # times the shortlist's size: the forward model's words that the backward model chooses from


@torch.no_grad()
def shortlists(sites: Sequence[Site], size: int) -> list[list[str]]:
    """Return for each site the `size` likeliest words and the row's own, less those that its rules forbid there."""
    if not sites:
        return []
    objective = sites[0].walk.problem.objective
    found = []
    for _, gapped in Drafts.of(sites, [""] * len(sites)).parts(words_in_a_pass(objective.proposal_term.model)):
        for site, likeliest in zip(gapped.sites, _likeliest_words(objective, gapped, size), strict=True):
            state, start, stop = site
            if start == 0:
                likeliest = [word if word.islower() else state.walk.problem.first_word(word) for word in likeliest]
            words = list(dict.fromkeys(likeliest + _own_words(site)))
            found.append(state.walk.screen.allowed_words(state.draft, state.span, start, stop, words))
    return found


def _own_words(site: Site) -> list[str]:
    """Return the keywords, the source's words, and the variants of those that the source has near the site."""
    problem = site.walk.problem
    words = list(problem.own_words)
    for near in problem.given[max(0, site.start - 1) : site.start + 2]:
        words += [variant for variant in problem.variants(near) if " " not in variant]
    return words


def _likeliest_words(objective: Objective, gapped: Drafts, size: int) -> list[list[str]]:
    """Return the likeliest words for each gap, by the product of both models if there is a backward one."""
    if objective.backward is None:
        return _forward_words(objective, gapped, size)[0]
    words, forward_scores = _forward_words(objective, gapped, size * _RERANKED)
    assert isinstance(objective.backward, LstmModel)
    backward_scores = _backward_scores(objective.backward, gapped, words)
    scores = ((forward_scores[:, : backward_scores.shape[1]] + backward_scores) * RESOLUTION).round()
    best = scores.argsort(dim=1, descending=True, stable=True)[:, :size].tolist()
    return [[own[column] for column in columns[: len(own)]] for own, columns in zip(words, best, strict=True)]


def _forward_words(objective: Objective, gapped: Drafts, count: int) -> tuple[list[list[str]], Tensor]:
    """Return the proposal model's best words for each gap, and their log-probabilities, padded with -inf."""
    model = objective.proposal_term.model
    if not isinstance(model, LstmModel):
        gaps = [Gap(text, site.start, count) for text, site in zip(gapped.sentences, gapped.sites, strict=True)]
        offers = objective.next_words(list(zip(gapped.requests, gaps, strict=True)))
        scores = floats(list(chain.from_iterable(offer.values() for offer in offers)))
        return [list(offer) for offer in offers], padded(scores, lengths_of(offers), -math.inf)

    tokens = gapped.tokens(model, [])
    before = (tokens.words < gapped.starts[:, None]) & length_mask(tokens.lengths, tokens.ids.shape[1])
    features = _last_features(model, tokens.ids, before.sum(1))
    places = send(torch.where(gapped.starts == 0, int(Boundary.gap(0)), int(Boundary.gap(1))), model.device)
    no_extra_tokens = model.tensor([[], []])  # `top_k` can also score given tokens, which is not needed here
    best, scores, _ = model.top_k(features, places, count, no_extra_tokens)
    scores = scores.cpu().double()
    if scores.isnan().any():
        raise ModelError(f"the model {model.name} gave the loss nan")
    spelling = model.vocabulary.tokens.__getitem__
    counts = scores.isfinite().sum(1).tolist()
    return [list(map(spelling, row[:possible])) for row, possible in zip(best.tolist(), counts, strict=True)], scores


def _backward_scores(model: LstmModel, gapped: Drafts, words: Sequence[Sequence[str]]) -> Tensor:
    """Return the log-probability of each gap's words, given all that follows the gap."""
    tokens = gapped.tokens(model, [])
    after = (tokens.words >= gapped.starts[:, None]) & length_mask(tokens.lengths, tokens.ids.shape[1])
    backwards = (tokens.lengths[:, None] - torch.arange(tokens.ids.shape[1])).remainder(tokens.lengths[:, None])
    features = _last_features(model, tokens.ids.gather(1, backwards), after.sum(1) + 1)

    table = gapped.table
    ids = padded_ids([table.ids(own) for own in words], PADDING)
    inner = table.column((model.name, "leading token"), lambda word: model.token_ids_at(1, word)[0], 0)
    first = table.column((model.name, "opening token"), lambda word: model.token_ids_at(0, word)[0], 0)
    targets = first[ids].where(gapped.starts[:, None] == 0, inner[ids])
    nodes = integers(range(len(words))).repeat_interleave(ids.shape[1])
    surprisals = model.target_nll(features, send(nodes, model.device), send(targets.flatten(), model.device))
    return -surprisals.cpu().double().view_as(ids)


def _last_features(model: LstmModel, tokens: Tensor, lengths: Tensor) -> Tensor:
    """Return the model's features after the first `lengths` tokens of each sequence."""
    branches = Branches(tokens, lengths, torch.arange(len(tokens)), share=False)
    vectors = model.embedding(send(branches.tokens[branches.trunk_size :], model.device))
    return model.branch_reader([], branches)(vectors)[send(branches.last, model.device)]
