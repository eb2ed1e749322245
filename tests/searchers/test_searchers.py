"""The searchers against brute force, and what all of them must do."""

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
from g2lc.errors import ModelError
from g2lc.models.loader import ModelLoader
from g2lc.objectives.objective import Slot
from g2lc.objectives.registry import assemble
from g2lc.request import Request
from g2lc.searchers.baselines.dba import DynamicBeamAllocation
from g2lc.searchers.baselines.gbs import GridBeamSearch
from g2lc.searchers.core.batching import ask, run_together
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.searchers.decoding.sentence_policy import SentencePolicy
from g2lc.searchers.editing.proposers import LocalProposer, Site
from g2lc.searchers.registry import GENERAL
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


@pytest.fixture
def mixed_objective(lm, hub):
    terms = {"fluency": {}, "classifier": {"weight": 2, "model": hub["bert"], "label": "entailment"}}
    return assemble(terms, {"lm": lm}, ModelLoader())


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
    weights = [
        w for network in editor.session.engine("keywords").library.networks.values() for w in network.parameters()
    ]
    before = [weight.clone() for weight in weights]
    (result,) = editor.run("keywords", [["dog", "river"]])
    assert result.output or result.rejected
    assert all(torch.equal(old, new) and new.grad is None for old, new in zip(before, weights, strict=True))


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


@pytest.mark.parametrize("kind", ["lstm", "llama", "t5", "pointer"])
def test_the_loss_that_a_beam_hands_over_is_the_exact_one(lm, generator, hub, kind):
    models = {"lm": lm} if kind == "lstm" else {"generator": generator if kind == "pointer" else hub[kind]}
    objective = g2lc.load(config={"task": "paraphrase"}, **models).session.engine("paraphrase").objective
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
