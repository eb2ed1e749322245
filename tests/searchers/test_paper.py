"""The paper's equations and Algorithm 1, against plain computations for one sentence and finite differences."""

import math
from collections import Counter
from dataclasses import replace

import pytest
import torch
from toy_problems import toy_problem, walk_of

import g2lc
from g2lc.constraints.draft_rules import DraftRules
from g2lc.models.loader import ModelLoader
from g2lc.models.tokens import FUZZY, Vectors, with_slot
from g2lc.objectives.registry import assemble
from g2lc.request import Request
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.shortlists import shortlists
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.chains.word_table import WordTable
from g2lc.searchers.paper import algorithm
from g2lc.searchers.paper.algorithm import PaperEditor
from g2lc.searchers.paper.equations import (
    action_probabilities,
    distances,
    likeliest_tokens,
    phrase_distances,
    word_log_likelihoods,
)
from g2lc.searchers.paper.keyword_distance import KeywordDistance
from g2lc.searchers.paper.loss import PaperLoss
from g2lc.searchers.paper.optimizers import RowwiseLbfgs
from g2lc.text.sentence import Sentence

DRAFT = "the dog sees a old cat."
WORDS = ["tiger", "big", "river"]


def objective_of(kind, lm, generator, hub):
    if kind in ("lstm", "gpt2", "bloom"):
        return assemble({"fluency": {}}, {"lm": lm if kind == "lstm" else hub[kind]}, ModelLoader())
    return assemble({"generator": {}}, {"generator": generator if kind == "pointer" else hub[kind]}, ModelLoader())


def plain_loss(loss, problem, vectors):
    """Equations 4 to 6 for one sentence, with every sum over the whole vocabulary."""
    model = loss.lead.model
    log_probs = model.log_probs(model.read_vectors([loss.lead.prompt(problem.request)], [vectors]))
    given_word = (-distances(vectors.values, model.embedding_matrix) / loss.temperature).log_softmax(1)
    total = vectors.encoding.oov_penalty - (given_word + log_probs[:-1]).logsumexp(1).sum()
    return total if model.end is None else total - log_probs[-1, model.end]


def plain_edit_loss(loss, site, vector):
    """The same with a fuzzy word at a site, or with no word there."""
    model, problem = loss.lead.model, site.walk.problem
    if vector is None:
        return plain_loss(loss, problem, model.embed(problem.rules.finish(site.edited(""))))
    encoding = with_slot(model.encode(problem.rules.finish(site.edited("word"))), site.start)
    values = model.embedding(torch.tensor(encoding.ids).clamp(min=0))
    values[encoding.ids.index(FUZZY)] = vector
    return plain_loss(loss, problem, Vectors(encoding, values))


def plain_norms(loss, problem, draft):
    vectors = loss.lead.model.embed(problem.rules.finish(draft))
    values = vectors.values.clone().requires_grad_()
    (gradient,) = torch.autograd.grad(plain_loss(loss, problem, replace(vectors, values=values)), values)
    squares = torch.zeros(len(draft)).index_add(0, torch.tensor(vectors.encoding.word_ids), gradient.square().sum(1))
    return squares.sqrt() / squares.sqrt().mean()


def test_distances_are_euclidean_with_a_finite_gradient_at_zero():
    table = torch.randn(7, 5, generator=torch.Generator().manual_seed(0))
    vectors = table[:3].clone().requires_grad_()
    assert torch.allclose(distances(vectors, table), torch.cdist(vectors, table), atol=1e-4)
    word_log_likelihoods(distances(vectors, table), 0.3)[:, 0].sum().backward()
    assert vectors.grad.isfinite().all()


def test_equation_1_has_every_window():
    sentence = torch.arange(12.0).view(4, 3)
    assert phrase_distances(sentence, sentence[None, 2:]) == 0  # the last of the n - m + 1
    phrase = torch.tensor([[1.0, 1, 1], [9, 0, 2]])
    expected = min((sentence[i : i + 2] - phrase).norm() for i in range(3))
    assert phrase_distances(sentence, phrase[None]).item() == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("text", "met"), [("Dog likes Zyloprax.", True), ("A cat likes Zyloprax.", False), ("A dog likes Qwerty.", False)]
)
def test_equation_2_is_zero_just_where_the_keywords_are_met(lm, text, met):
    model, sentence = ModelLoader().language_model(lm), Sentence(text)
    keywords = DraftRules(Request(keywords=(("dog",), ("Zyloprax",)))).matcher.keywords.items
    assert (float(KeywordDistance(model, keywords)(sentence, model.embed(sentence))) == 0) == met


def test_equation_11_charges_a_fuzzy_word_that_takes_a_keywords_place(lm):
    objective = assemble({"fluency": {}}, {"lm": lm}, ModelLoader())
    site = Site(walk_of(toy_problem(objective, keywords=[["dog", "tiger"]]), "the dog sees it.").current, 1, 2)
    parts = [next(PaperLoss(objective, weight, 10, 0.3).of_edits([site], [["tiger"]]))[1] for weight in (0, 3)]
    shift = torch.full_like(parts[0].first_vectors(), 0.01)
    without, charged = (part(part.first_vectors() + shift).item() for part in parts)
    assert charged - without == pytest.approx(3 * shift.norm().item(), abs=2e-3)


@pytest.mark.parametrize("temperature", [0.3, 0.1, 1e-3])
@pytest.mark.parametrize("kind", ["lstm", "gpt2", "bloom", "llama", "t5", "pointer"])
def test_equations_4_to_7_equal_the_plain_sums_with_their_gradients(lm, generator, hub, kind, temperature):
    """As the temperature falls, more words are isolated, and their sums are left out."""
    objective = objective_of(kind, lm, generator, hub)
    loss, table = PaperLoss(objective, 1, 1, temperature), WordTable()
    states = [
        walk_of(toy_problem(objective, keywords=["dog"], source=source), text, table).current
        for source, text in (("A dog.", DRAFT), ("The dog sees Zyloprax.", "dog likes Zyloprax's river."))
    ]
    sites = [Site(states[0], 3, 3), Site(states[0], 3, 4), Site(states[0], 3, 4), Site(states[1], 0, 0)]
    ((_, part),) = loss.of_edits(sites, [WORDS, WORDS[:2], [], WORDS])
    vectors = part.first_vectors().requires_grad_()
    assert torch.allclose(vectors[1], loss.lead.model.word_vectors(3, WORDS[:2]).mean(0), atol=1e-6)
    plain = [
        plain_edit_loss(loss, site, own) for site, own in zip(sites, [*vectors[:2], None, vectors[2]], strict=True)
    ]
    assert part(vectors).tolist() == pytest.approx([value.item() for value in plain], abs=5e-3)
    if temperature < 0.1:
        return
    (expected,) = torch.autograd.grad(sum(plain), vectors)
    ((_, changes),) = loss.of_edits([*sites[:2], sites[3]], [WORDS, WORDS[:2], WORDS], only_changes=True)
    for own in (part, changes):
        assert torch.allclose(torch.autograd.grad(own(vectors).sum(), vectors)[0], expected, rtol=0.01, atol=0.02)
    norms = loss.gradient_norms(Drafts.of([Site(state, 0, 0) for state in states], ["", ""]))
    for state, found in zip(states, norms, strict=True):
        expected = plain_norms(loss, state.walk.problem, state.draft)
        assert found[: len(expected)].tolist() == pytest.approx(expected.tolist(), abs=0.01)


def test_equations_4_to_6_equal_the_word_loss_when_cold(lm):
    objective = assemble({"fluency": {}}, {"lm": lm}, ModelLoader())
    loss, site = PaperLoss(objective, 1, 1, 1e-3), Site(walk_of(toy_problem(objective), DRAFT).current, 4, 5)
    ((_, part),) = loss.of_edits([site], [[]])
    assert loss.space.is_isolated(torch.arange(20)).all()
    assert not PaperLoss(objective, 1, 1, 3.0).space.is_isolated(torch.arange(20)).any()
    expected = loss.lead.model.nll([""], [Sentence("The dog sees a cat.")])
    assert part(part.first_vectors()).tolist() == pytest.approx(expected, abs=5e-3)


def test_the_fuzzy_words_gradient_matches_finite_differences_across_vocabularies(lm, hub):
    terms = {"fluency": {}, "classifier": {"weight": 2, "model": hub["bert"], "label": "entailment"}}
    objective = assemble(terms, {"lm": lm}, ModelLoader())
    for _, term in objective.differentiable:
        term.model.network.double()
    site = Site(walk_of(toy_problem(objective, keywords=["tiger"]), "the tiger sees a cat.").current, 1, 2)
    ((_, part),) = PaperLoss(objective, 1.0, 10.0, 0.3).of_edits([site], [["dog", "cat", "river"]])
    assert torch.autograd.gradcheck(part, part.first_vectors().requires_grad_(), rtol=1e-2, atol=1e-3)


def test_equations_8_to_10():
    root = math.sqrt(1.5)
    costs = torch.tensor([[1.0, 2, 3], [5, 5, 5], [7, math.inf, 9], [math.inf, 4, math.inf]])
    expected = torch.tensor([[root, 0, -root], [0, 0, 0], [1, -math.inf, -1], [-math.inf, 0, -math.inf]]).softmax(1)
    assert torch.allclose(action_probabilities(costs), expected)
    tokens, probabilities = likeliest_tokens(torch.tensor([[0.0, math.log(3)]]), torch.eye(2))
    assert (tokens.item(), probabilities.item()) == (1, pytest.approx(0.75))


def test_a_step_has_the_distribution_of_algorithm_1_for_one_sentence(lm):
    objective = assemble({"fluency": {}}, {"lm": lm}, ModelLoader())
    editor, loss, table = PaperEditor(shortlist=8, beam=None), PaperLoss(objective, 1, 10, 0.3), WordTable()
    walks = [walk_of(toy_problem(objective, seed, keywords=["dog"]), DRAFT, table) for seed in range(600)]
    for walk in walks:
        walk.begin_step(1)
    drawn = Counter((move.action, move.position, move.word) for move in editor.step(walks))

    state, model = walks[0].current, loss.lead.model
    position = int(plain_norms(loss, state.walk.problem, state.draft)[:-1].argmax())

    def outcome(action, site):
        if action == "delete":
            return plain_edit_loss(loss, site, None).item(), (action, site.start, "")
        words = [word for word in shortlists([site], 8)[0] if word != site.old_word]
        candidates = model.word_vectors(site.start, words)
        vector = torch.nn.Parameter(candidates.mean(0))
        cost = plain_edit_loss(loss, site, vector).item()
        optimizer = torch.optim.Adagrad([vector], 0.5 * model.embedding_matrix.std().item())
        for _ in range(4):
            optimizer.zero_grad()
            plain_edit_loss(loss, site, vector).backward()
            optimizer.step()
            sureness, token = (model.embedding_matrix @ vector).softmax(0).max(0)
            if sureness > 0.9 and model.vocabulary.tokens[token] != site.old_word:
                return cost, (action, site.start, model.vocabulary.tokens[token])
        return cost, (action, site.start, words[(candidates - vector).norm(dim=1).argmin()])

    expected, word = Counter(), Site(state, position, position + 1)
    for gap in (position, position + 1):
        options = [outcome("insert", Site(state, gap, gap)), outcome("replace", word), outcome("delete", word)]
        costs = torch.tensor([cost for cost, _ in options])
        for (_, move), share in zip(
            options, ((costs.mean() - costs) / costs.std(correction=0)).softmax(0), strict=True
        ):
            expected[move] += share.item() / 2
    assert {move: count / len(walks) for move, count in drawn.items()} == pytest.approx(expected, abs=0.05)


def test_each_row_of_the_batched_lbfgs_moves_as_under_pytorchs_own():
    generator = torch.Generator().manual_seed(0)
    start, scales = torch.randn(2, 5, 6, generator=generator, dtype=torch.double)

    def losses(vectors, scales):  # not convex, so some rows meet a negative curvature
        return (scales * vectors.sin() + 0.1 * vectors.square()).sum()

    together = torch.nn.Parameter(start.clone())
    optimizer = RowwiseLbfgs(together)
    alone = [torch.nn.Parameter(row.clone()) for row in start]
    optimizers = [torch.optim.LBFGS([row], 1.0, max_iter=1) for row in alone]
    for _ in range(5):
        optimizer.zero_grad()
        losses(together, scales).backward()
        optimizer.step()
        for row, own, row_scales in zip(alone, optimizers, scales, strict=True):
            own.zero_grad()
            value = losses(row, row_scales)
            value.backward()
            own.step(value.detach)
    assert torch.allclose(together, torch.stack(alone))


@pytest.mark.parametrize("optimizer", ["adagrad", "adam", "lbfgs"])
def test_one_optimizer_moves_the_fuzzy_words_of_all_rows(lm, optimizer, monkeypatch):
    parameters, make = [], algorithm.OPTIMIZERS[optimizer]
    monkeypatch.setitem(algorithm.OPTIMIZERS, optimizer, lambda *given: parameters.append(given[0]) or make(*given))
    config = {"methods": {"g2lc-paper": {"optimizer": optimizer, "shortlist": 8}}}
    rows = [["dog", "river"], ["cat"], ["old", "tiger"]]
    for result in g2lc.load(lm=lm, method="g2lc-paper", steps=15, config=config).run("keywords", rows, trace=True):
        assert result.loss == pytest.approx(min(step.loss for step in result.trace), abs=1e-3)
        assert result.loss < result.trace[0].loss
    assert len(parameters) <= 15 and isinstance(parameters[0], torch.nn.Parameter) and len(parameters[0]) == 3


def test_the_two_ablations_together_take_no_gradient(lm, monkeypatch):
    monkeypatch.setattr(torch.autograd, "grad", None)
    monkeypatch.setattr(torch.autograd, "backward", None)
    config = {"methods": {"g2lc-paper": {"positions": "random", "inner_steps": 0}}}
    rows = [{"keywords": ["dog", "sees", "a", "cat"]}] * 3
    result, *_ = g2lc.load(lm=lm, method="g2lc-paper", steps=40, config=config).run("keywords", rows, trace=True)
    assert result.loss < result.trace[0].loss and not any(step.gradient for step in result.trace)
    places = {}
    for before, step in zip(result.trace, result.trace[1:], strict=False):
        places.setdefault(before.sentence, set()).update(step.places)
    assert max(map(len, places.values())) > 1  # the gradient would pick one place in a sentence
