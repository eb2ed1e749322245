"""The exact loss of a batch of edited drafts."""

from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.errors import ModelError
from g2lc.models.branches import Branches
from g2lc.models.language_model import RESOLUTION, LanguageModel
from g2lc.models.tokens import send
from g2lc.models.trained.language_models import LstmModel
from g2lc.objectives.objective import Weighted
from g2lc.objectives.terms.likelihood import Fluency, Likelihood
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.surface_losses import SURFACE_LOSSES
from g2lc.searchers.chains.tensors import floats, integers
from g2lc.searchers.chains.walk import Site, remembered

_NUMBERS_IN_A_PASS = 1 << 21  # words times the model's width: a narrow model takes many words at once
_FEWEST_WORDS_IN_A_PASS = 8192


def words_in_a_pass(model: LanguageModel) -> int:
    """Return how many words of drafts are scored at once, where no gradient is taken."""
    return max(_FEWEST_WORDS_IN_A_PASS, _NUMBERS_IN_A_PASS // model.embedding_matrix.shape[1]) * model.scale


@torch.no_grad()
def exact_losses(drafts: Drafts) -> Tensor:
    """Return the objective's loss for each draft, rounded to `RESOLUTION` so that ties break alike in any batch."""
    objective = drafts.sites[0].walk.problem.objective
    losses = []
    for _, part in drafts.parts(words_in_a_pass(objective.proposal_term.model)):
        terms = torch.stack([weighted_losses(term, part) for term in objective.terms], 1)
        _offer_as_results(part, objective.terms, terms)
        losses.append(terms.sum(1))
    return (torch.cat(losses) * RESOLUTION).round() / RESOLUTION


@remembered()
def losses_after_deletion(sites: Sequence[Site]) -> list[float]:
    """Return the loss of each site's draft without the word there."""
    return exact_losses(Drafts.of(sites, [""] * len(sites))).tolist()


def weighted_losses(weighted: Weighted, drafts: Drafts) -> Tensor:
    """Return one term's weighted loss for each draft: from the word ids if the term can take them, or from the text."""
    term = weighted.term
    if type(term) in SURFACE_LOSSES:
        losses = SURFACE_LOSSES[type(term)](term, drafts)
        if drafts.irregular:
            rows = integers(drafts.irregular)
            requests = [drafts.sites[owner].walk.problem.request for owner in drafts.owners[rows].tolist()]
            losses[rows] = floats(term.losses(requests, list(map(drafts.sentence, drafts.irregular))))
    elif isinstance(term, Likelihood) and type(term) in (Fluency, Likelihood) and isinstance(term.model, LstmModel):
        losses = _lstm_losses(term, drafts)
    else:
        return floats(weighted.losses(list(zip(drafts.requests, drafts.sentences, strict=True))))
    if weighted.for_questions is None:
        return weighted.weight * losses
    return floats([weighted.weight_for(site.walk.problem.request) for site in drafts.sites])[drafts.owners] * losses


def _lstm_losses(term: Likelihood, drafts: Drafts) -> Tensor:
    """Return the negative log-likelihood of each draft. The words before an edit are read once for all its drafts."""
    model = term.model
    assert model.end is not None
    prompts = [""] * len(drafts)
    tokens = drafts.tokens(model, prompts)
    branches = Branches(tokens.ids, tokens.lengths, drafts.groups, share=len(drafts) > len(drafts.sites))
    vectors = model.embedding(send(branches.tokens[branches.trunk_size :], model.device))
    features = model.branch_reader(prompts, branches)(vectors)

    # Each token is predicted at its parent, and the end at the draft's last token.
    nodes = torch.cat([branches.parents[branches.start_count :], branches.last])
    targets = torch.cat([branches.tokens[branches.start_count :], torch.full_like(branches.last, model.end)])
    surprisals = model.target_nll(features, send(nodes, model.device), send(targets, model.device)).cpu().double()
    if surprisals.isnan().any():
        raise ModelError(f"the model {model.name} gave the loss nan")
    losses = branches.sum_by_sequence(surprisals[: -len(drafts)]) + surprisals[-len(drafts) :] + tokens.unknown_costs
    return losses / tokens.lengths if term.mean else losses


def _offer_as_results(drafts: Drafts, terms: Sequence[Weighted], losses: Tensor) -> None:
    """Add the drafts to their row's loss cache, if the row asks for several results or has critics to pass."""
    problems = (site.walk.problem for site in drafts.sites)
    wanted = [problem.request.n_best > 1 or bool(problem.objective.critics) for problem in problems]
    if not any(wanted):
        return
    names = [term.name for term in terms]
    for owner, (site, word), parts in zip(drafts.owners.tolist(), drafts.edits, losses.tolist(), strict=True):
        if wanted[owner]:
            site.walk.problem.cache.add_scored(site.edited(word), dict(zip(names, parts, strict=True)))
