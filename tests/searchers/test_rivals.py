"""UPSA, the B/F methods, the VAE, and CGMH's paraphrase and correction."""

import math
from itertools import pairwise

import pytest
import torch
from checker import result_faults
from conftest import QUICK, toy_sentences
from nltk.translate import bleu_score
from toy_problems import enumerated, toy_objective, toy_problem

import g2lc
from g2lc.models.loader import ModelLoader
from g2lc.objectives.terms.similarity import SentenceMatch, WordMatch
from g2lc.request import Request
from g2lc.searchers.baselines.cgmh_corrector import FACTORS
from g2lc.searchers.baselines.upsa import Upsa
from g2lc.searchers.core.batching import run_together
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.text.bleu import sentence_bleu
from g2lc.text.english.rake import rake
from g2lc.text.sentence import Sentence

SOURCE = "The old doctor sees a big tiger in my forest."


@pytest.mark.parametrize("seed", range(3))
def test_upsa_anneals_to_the_best_sentence(seed):
    objective, fields = toy_objective(seed, spread=0.5), {"keywords": ["cow"], "max_words": 3}
    losses, problem = enumerated(toy_problem(objective, **fields)), toy_problem(objective, **fields)
    (best,) = run_together([Upsa(steps=250, temperature=3, beam=None).search(problem)])
    assert losses[best] == min(losses.values())
    rises = [b.loss > a.loss for a, b in zip(problem.trace, problem.trace[1:], strict=False)]
    assert sum(rises[:80]) > sum(rises[-80:])


def test_upsas_recipe_is_its_published_objective(lm):
    result = g2lc.load(lm=lm, config="paraphrase-upsa", steps=30).paraphrase(SOURCE)
    model, written = ModelLoader().language_model(lm), Sentence(result.output)
    keywords, words = (model.word_vectors(1, list(side)) for side in (rake(SOURCE), written.wording))
    similarity = torch.cosine_similarity(keywords[:, None], words[None], dim=-1).amax(1).min()
    smoothing = bleu_score.SmoothingFunction().method1
    bleu = bleu_score.sentence_bleu([Sentence(SOURCE).wording], written.wording, smoothing_function=smoothing)
    expected = model.nll([""], [written])[0] - math.log(float(similarity) ** 8 * (1.01 - bleu))
    assert result.loss == pytest.approx(expected, abs=0.01)


def test_rake_prefers_long_phrases():
    assert rake("Is a dog or the linear constraint solver for cats in big towns?") == (
        *("linear", "constraint", "solver", "big", "towns", "dog"),
    )


def test_word_and_sentence_matches(lm, hub):
    texts = [SOURCE, SOURCE.replace("tiger", "cat"), SOURCE.replace("tiger", "Qwerty")]
    given = [Request(SOURCE)] * 3, list(map(Sentence, texts))
    mean, least = (WordMatch(ModelLoader(), lm, over).losses(*given) for over in ("mean", "least"))
    assert mean[0] == least[0] == 0 and 0 < least[1] < least[2]
    assert math.exp(-mean[1]) == pytest.approx((9 + math.exp(-least[1])) / 10)
    same, *others = SentenceMatch(ModelLoader(), hub["encoder"]).losses(*given)
    assert same == pytest.approx(0, abs=1e-5) and min(others) > 1e-4


def test_cgmh_stops_at_the_first_sample_that_is_far_enough_and_keeps_the_keywords(lm):
    result = g2lc.load(lm=lm, config="paraphrase-cgmh-kw").paraphrase(SOURCE, trace=True)
    *near, far = (sentence_bleu(Sentence(s.sentence).wording, [Sentence(SOURCE).wording]) for s in result.trace)
    assert min(near) >= 0.55 > far and result.output == result.trace[-1].sentence
    assert set(rake(SOURCE)) <= set(Sentence(result.output).wording)


def test_cgmh_corrects_with_spelling_variants(lm):
    config = {"methods": {"cgmh": {"shortlist": 1, "steps": 150}}}
    editor = g2lc.load(lm=lm, method="cgmh", config=config)
    assert editor.correct("The dog sees a lotery.").output == "The dog sees a lottery."


@pytest.mark.parametrize("method", ["sep-bf", "asyn-bf"])
def test_backward_and_forward_write_round_one_keyword(chains_lm, backward_lm, method):
    editor = g2lc.load(lm=chains_lm, backward_lm=backward_lm, method=method, config={"terms": {"length": {"words": 5}}})
    rows = [
        {"keywords": ["buys"]},
        {"keywords": ["New York"], "avoid": ["the", "a"], "n_best": 2},
        {"keywords": ["Zyloprax"], "min_words": 30},
        {"keywords": ["dog"], "max_words": 1},
    ]
    *results, refused = editor.run("keywords", [*rows, ["dog", "cat"]])
    assert not any(result_faults(row, result) for row, result in zip(rows, results, strict=True))
    words = results[0].output.lower().split()
    assert {words[0], words[words.index("buys") + 1]} <= {"the", "a", "my", "it."}
    assert "exactly one keyword" in refused.error


def test_methods_say_which_models_they_need(lm, backward_lm):
    for options, message in (
        ({"method": "vae"}, "needs a VAE as --generator"),
        ({"method": "asyn-bf"}, "--backward-lm"),
        ({"method": "sep-bf", "backward_lm": backward_lm}, "lm-chains"),
    ):
        with pytest.raises(g2lc.ConfigError, match=message):
            g2lc.load(lm=lm, **options)


def test_the_vaes_code_holds_its_source_and_samples_obey_constraints(vae):
    editor = g2lc.load(generator=vae, method="vae", config={**QUICK, "task": "paraphrase"})
    model, texts = editor.session.engine("paraphrase").objective.proposal_term.model, list(toy_sentences(20, seed=5))
    own, others = (sum(model.nll(sources, list(map(Sentence, texts)))) for sources in (texts, texts[::-1]))
    assert own < 0.7 * others
    rows = [{"source": text, "keywords": ["river"], "avoid": ["my"]} for text in texts[:5]]
    results = list(editor.run("paraphrase", rows))
    assert not any(result_faults(row, result) for row, result in zip(rows, results, strict=True))
    assert editor.paraphrase(**rows[3]).output == results[3].output


def test_the_authors_corrector_goes_from_the_left_and_takes_an_edit_only_past_its_factor(lm):
    config = {"base": "correct-cgmh-authors", "methods": {"cgmh-authors": {"factors": FACTORS}}}
    result = g2lc.load(lm=lm, config=config, steps=7).correct("The dog sees a lotery.", trace=True)
    assert result.output == "The dog sees a lottery." and [s.position for s in result.trace[1:]] == [
        0,
        1,
        2,
        3,
        4,
        5,
        0,
    ]
    for before, step in pairwise(result.trace):
        gains = math.exp(before.loss - step.proposal_loss) * FACTORS[step.action] > 1
        assert step.accepted == gains or step.action in ("replace", "delete")  # those are judged by other losses


def test_the_authors_sampler_idles_and_has_a_floor_in_every_other_run_of_steps(lm):
    config = {"base": "keywords-cgmh-authors", "methods": {"cgmh-authors": {"shortlist": 8, "least_words": 6}}}
    result = g2lc.load(lm=lm, config=config, steps=200).keywords(["dog"], trace=True)
    halved = {(b.step - 1) // 10 % 2 for a, b in pairwise(result.trace) if b.loss - a.loss >= math.log(2)}
    assert halved == {0} and 30 < sum(step.action == "none" for step in result.trace) < 110
    assert result.loss == pytest.approx(min(s.loss for s in result.trace if len(s.sentence.split()) >= 6), abs=0.01)


def test_the_mean_recipes_divide_by_the_tokens_and_return_an_edited_sentence(lm, generator):
    config = {"base": "paraphrase-paper-mean", "methods": {"g2lc-paper": {"handicap": 100}}}
    editor = g2lc.load(lm=lm, generator=generator, config=config, steps=4)
    result = editor.paraphrase(SOURCE, trace=True)
    written, edited = Sentence(result.output), [step for step in result.trace if step.sentence != SOURCE]
    summed = ModelLoader().language_model(lm).nll([""], [written])[0]
    assert result.terms["fluency"] == pytest.approx(summed / (len(written) + 1), abs=1e-3)
    assert result.output == min(edited, key=lambda step: step.loss).sentence


def test_andersons_search_keeps_a_beam_for_each_set_of_keywords(lm, monkeypatch):
    states, advance = {"gbs": 0, "cbs": 0}, Beam.advance

    def watched(beam, *arguments):
        advance(beam, *arguments)
        states[method] = max(states[method], len({h.missing for h in beam.live if h.ending is None}))

    monkeypatch.setattr(Beam, "advance", watched)
    for method in states:
        g2lc.load(lm=lm, method=method, config={"beam": {"width": 1}}).keywords(["dog", "cat", "river"])
    assert states == {"gbs": 4, "cbs": 8}


def test_shallow_fusion_scores_each_word_by_both_models(lm, generator, monkeypatch):
    beams, begin = [], Beam.begin
    monkeypatch.setattr(Beam, "begin", lambda beam: (beams.append(beam), begin(beam)))
    config = {"base": "paraphrase-shallow-fusion", "terms": {"fluency": {"weight": 0.7}}}
    result = g2lc.load(lm=lm, generator=generator, config=config).paraphrase("The dog sees a cat.")
    assert result.terms.keys() == {"fluency", "generator"}
    assert min(beams[0].finished.values()) / beams[0].policy.weight == pytest.approx(result.loss, abs=0.05)
