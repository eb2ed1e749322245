"""The searchers against brute force, an enumerated target and the paper's equations."""

import math
import re
from collections import Counter
from itertools import count
from types import SimpleNamespace

import pytest
import torch
from conftest import QUICK, toy_sentences
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_problems import WORDS, enumerated, toy_objective, toy_problem

import g2lc
from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.initial_draft import initial_draft
from g2lc.constraints.request import Request
from g2lc.errors import ModelError
from g2lc.models.loader import ModelLoader
from g2lc.objectives.objective import Slot
from g2lc.objectives.paper.keyword_distance import KeywordDistance, phrase_distances
from g2lc.objectives.paper.loss import PaperLoss, Point
from g2lc.objectives.registry import assemble
from g2lc.searchers.baselines.cgmh import Cgmh
from g2lc.searchers.baselines.dba import DynamicBeamAllocation
from g2lc.searchers.baselines.gbs import GridBeamSearch
from g2lc.searchers.core.batching import ask, run_together
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.searchers.decoding.sentence_policy import SentencePolicy
from g2lc.searchers.editing.proposers import LocalProposer, Site
from g2lc.searchers.paper.algorithm import action_probabilities, likeliest_tokens
from g2lc.searchers.registry import GENERAL
from g2lc.tasks.plan import Segment
from g2lc.text.sentence import Sentence


@pytest.mark.parametrize("kind", [GridBeamSearch, DynamicBeamAllocation])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "fields",
    [
        {"keywords": ["cow", "ant"]},
        {"keywords": ["bee", "bee"], "avoid": ["ant cow"]},
        {"keywords": ["ant ant bee"]},
        {"keywords": ["ant bee", "bee cow"], "min_words": 4},
        {"keywords": ["cow", ["bee", "bee ant"], "ant"], "ordered": True},
        {"keywords": ["cow"], "prefix": "bee", "suffix": "ant."},
    ],
    ids=str,
)
def test_a_wide_beam_equals_brute_force(kind, seed, fields):
    objective = toy_objective(seed, spread=0.6)
    losses = enumerated(toy_problem(objective, max_words=5, **fields))
    search = kind(width=1500, patience=99, repeats=True)
    (best,) = run_together([search.search(toy_problem(objective, max_words=5, **fields))])
    assert losses[best] == pytest.approx(min(losses.values()), abs=1e-4)


def test_dba_finishes_with_fewer_places_than_banks():
    problem = toy_problem(toy_objective(0, 0.6), keywords=[*WORDS, *WORDS])
    (written,) = run_together([DynamicBeamAllocation(width=2).write(problem)])
    assert written and all(map(problem.rules.allows, written))


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 20), st.lists(st.integers(0, 12), min_size=1, max_size=8))
def test_dba_wastes_no_place_and_shares_evenly(width, candidates):
    places = DynamicBeamAllocation(width=width).allocate(candidates)
    assert sum(places) == min(width, sum(candidates))
    assert all(p == c or max(places) - 1 <= p < c for p, c in zip(places, candidates, strict=True))


@pytest.mark.parametrize("shortlist", [3, 2])
def test_cgmh_visits_sentences_as_often_as_the_target_says(shortlist):
    """With a shortlist of 2, some moves have no way back, and some sentences are out of reach."""
    objective = toy_objective(1, spread=0.25)
    fields = {"keywords": ["cow"], "max_words": 3}

    async def visits(problem):
        return [
            draft async for draft in Cgmh(steps=900, shortlist=shortlist).chain(problem, await Cgmh().begin(problem))
        ][100:]

    chains = run_together([visits(toy_problem(objective, seed, **fields)) for seed in range(50)])
    counts = Counter(draft for chain in chains for draft in chain)
    losses = enumerated(toy_problem(objective, **fields))
    assert set(counts) == set(losses) if shortlist == 3 else len(counts) > len(losses) / 2
    mass = sum(math.exp(-losses[draft]) for draft in counts)
    distance = sum(abs(n / counts.total() - math.exp(-losses[draft]) / mass) for draft, n in counts.items()) / 2
    assert distance < 0.035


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


def test_equations_8_to_10():
    root = math.sqrt(1.5)
    assert action_probabilities([1, 2, 3]) == pytest.approx(torch.tensor([root, 0, -root]).softmax(0).tolist())
    assert action_probabilities([5, 5, 5]) == pytest.approx([1 / 3] * 3)
    assert likeliest_tokens(torch.tensor([[0.0, math.log(3)]]), torch.eye(2)) == [(1, pytest.approx(0.75))]


@pytest.fixture
def mixed_objective(lm, hub):
    terms = {"fluency": {}, "classifier": {"weight": 2, "model": hub["bert"], "label": "entailment"}}
    return assemble(terms, {"lm": lm}, ModelLoader())


def test_the_fuzzy_words_gradient_matches_finite_differences_across_vocabularies(mixed_objective):
    for _, term in mixed_objective.differentiable:
        term.model.network.double()
    loss = PaperLoss(mixed_objective, 1.0, 10.0, 0.3)
    rules, sentence, words = (
        DraftRules(Request(keywords=(("tiger",),))),
        Sentence("The word sees a cat."),
        ["dog", "cat", "river"],
    )
    vector = loss.candidates(Point(rules, sentence, 1, words)).mean(0).requires_grad_()
    assert torch.autograd.gradcheck(lambda v: loss([Point(rules, sentence, 1, words, v)]), vector, rtol=1e-2, atol=1e-3)


def test_estimates_rank_words_by_what_follows_them(lm):
    objective = assemble({"fluency": {}}, {"lm": lm}, ModelLoader())
    words = ["sees", "old", "in"]
    (estimates,) = objective.estimates([(Request(), Slot(Sentence("The word dog sees a cat."), 1, words, [1 / 3] * 3))])
    assert min(zip((rest for _, rest in estimates), words, strict=True))[1] == "old"


def test_saliency_points_at_the_broken_word(mixed_objective):
    (found,) = mixed_objective.saliency([(Request(), Sentence("The dog sees a follows in my river."))])
    assert found.surprisal.index(max(found.surprisal)) == 4
    assert sum(found.gradient) == pytest.approx(3 * len(found.gradient))  # weights 1 and 2, each at a mean of 1


@pytest.mark.parametrize("method", GENERAL)
def test_a_search_leaves_the_weights_alone(lm, hub, method):
    editor = g2lc.load(lm=lm, generator=hub["llama"], method=method, config=QUICK)
    weights = [w for network in editor._engine("keywords").library.networks.values() for w in network.parameters()]
    before = [weight.clone() for weight in weights]
    editor.keywords(["dog", "river"])
    assert all(torch.equal(old, new) and new.grad is None for old, new in zip(before, weights, strict=True))


@pytest.mark.parametrize("optimizer", ["adagrad", "adam", "lbfgs"])
def test_the_paper_editor_improves_on_the_keywords_with_each_optimizer(lm, optimizer):
    config = {"methods": {"g2lc-paper": {"optimizer": optimizer, "shortlist": 8}}}
    result = g2lc.load(lm=lm, method="g2lc-paper", steps=15, config=config).keywords(["dog", "river"], trace=True)
    assert result.loss == pytest.approx(min(step.loss for step in result.trace), abs=1e-3)
    assert result.loss < result.trace[0].loss


@pytest.mark.parametrize("start", ["bare", "beam"])
def test_g2lc_never_ends_worse_than_it_began(lm, start):
    editor = g2lc.load(lm=lm, steps=25, config={"beam": {"width": 2}, "methods": {"g2lc": {"start": start}}})
    results = list(editor.run("keywords", [["dog"], ["river", "sees"], ["old", "night", "buys", "cat"]], trace=True))
    assert all(r.loss == pytest.approx(min(step.loss for step in r.trace), abs=1e-2) for r in results)
    assert any(r.loss < r.trace[0].loss - 0.1 for r in results)


def test_the_other_article_is_proposed_wherever_the_editor_looks():
    draft, problem = Sentence("an cow sees a ant."), toy_problem(toy_objective(0, 0.6), keywords=["cow"])
    (edits,) = run_together([LocalProposer().propose(problem, Site(draft, ()))])
    assert [edit.on(draft).text for edit in edits] == ["a cow sees a ant.", "an cow sees an ant."]


def test_cgmh_runs_on_a_shortlist_from_both_directions(lm, backward_lm):
    both = g2lc.load(lm=lm, backward_lm=backward_lm, method="cgmh", steps=60, config=QUICK)
    engine, rules = both._engine("keywords"), DraftRules(Request(keywords=(("York",),)))
    problem = Problem(Segment(rules, initial_draft(rules)), engine.objective, 0)
    assert run_together([problem.shortlist(Sentence("a dog sees a cat in York."), 6, 1)]) == [["New", "York"]]
    result = both.keywords(["York"], trace=True)
    assert result.loss < result.trace[0].loss


@pytest.mark.parametrize("kind", ["lstm", "llama", "t5", "pointer"])
def test_the_loss_that_a_beam_hands_over_is_the_exact_one(lm, generator, hub, kind):
    models = {"lm": lm} if kind == "lstm" else {"generator": generator if kind == "pointer" else hub[kind]}
    objective = g2lc.load(config={"task": "paraphrase"}, **models)._engine("paraphrase").objective
    problem, drafter = (
        toy_problem(objective, source="The dog sees Zyloprax.", novelty=0.7),
        objective.writers(Request())[0],
    )
    search = GridBeamSearch(fresh=1.0, words=6)
    beam = Beam(SentencePolicy(search, problem, drafter, drafter.term.prompt(problem.request)))
    (finished,) = run_together([search.decode(problem, beam)])
    known = {problem.rules.finish(draft): nll for draft in finished if (nll := beam.likelihood(draft)) is not None}
    assert known and list(known.values()) == pytest.approx(
        drafter.term.losses([problem.request] * len(known), list(known)), abs=0.02
    )


def test_dropping_hopeless_drafts_early_changes_no_winner(mixed_objective):
    drafts = [Sentence(text) for text in toy_sentences(40, seed=3)]
    plain, pruning = (toy_problem(mixed_objective, keywords=["dog"]) for _ in range(2))
    (ranked,) = run_together([plain.ranked(drafts)])
    assert run_together([pruning.better_than(drafts, plain.scored[ranked[8]] - 0.002)]) == [ranked[:8]]
    assert len(pruning.scored) < len(plain.scored)


@pytest.mark.parametrize("method", ["g2lc", "g2lc-paper", "cgmh", "upsa"])
def test_a_search_ends_with_the_step_that_uses_up_its_budget(lm, method):
    config = {"budget": {"evaluations": 120}, "methods": {"g2lc": {"start": "bare"}}}
    trace = g2lc.load(lm=lm, method=method, steps=5000, config=config).keywords(["dog", "river"], trace=True).trace
    assert trace[-2].evaluations < 120 <= trace[-1].evaluations


def test_a_budget_of_time_also_ends_steps_that_need_no_model(lm, monkeypatch):
    clock = SimpleNamespace(perf_counter=count().__next__)
    for module in ("batching", "stopwatch"):
        monkeypatch.setattr(f"g2lc.searchers.core.{module}.time", clock)
    editor = g2lc.load(lm=lm, method="upsa", steps=5000, config={"budget": {"seconds": 200}})
    assert 1 < len(editor.keywords(["dog"], max_words=1, trace=True).trace) <= 200


def test_the_gradient_free_recipe_takes_no_gradient(lm, monkeypatch):
    monkeypatch.setattr(torch.autograd, "grad", None)
    editor = g2lc.load(lm=lm, config={"base": "gradient-free", "methods": {"g2lc": {"start": "bare", "steps": 8}}})
    result = editor.keywords(["dog", "river"], trace=True)
    assert result.loss < result.trace[0].loss and not any(step.gradient for step in result.trace)


def test_rows_share_batches_and_keep_their_errors_to_themselves():
    calls = []

    def halve(items):
        calls.append(list(items))
        if 3 in items:
            raise ModelError("odd")
        return [item // 2 for item in items]

    async def row(number):
        while number > 1:
            (number,) = await ask(halve, [number])
        return number

    first, failed, last = run_together([row(8), row(6), row(2)])
    assert (first, str(failed), last) == (1, "odd", 1)
    assert calls[0] == [8, 6, 2]


def test_the_beams_work_grows_about_linearly_with_the_keywords(lm, monkeypatch):
    offered, offer = Counter(), Beam._offer

    def counted(beam, hypothesis):
        offered[size] += len(offer(beam, hypothesis).moves)
        return hypothesis

    monkeypatch.setattr(Beam, "_offer", counted)
    for size in (16, 64):
        keywords = [f"word{number}" for number in range(size)]
        output = g2lc.load(lm=lm, method="gbs", config={"beam": {"width": 4}}).keywords(keywords).output
        assert set(keywords) <= set(re.findall(r"\w+", output.lower()))
    assert offered[64] < 6 * offered[16]
