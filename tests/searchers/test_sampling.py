"""A writer's own text: greedy, sampled, from an opening, and with guesses."""

import math
import random
from collections import Counter
from dataclasses import replace

import pytest
from conftest import toy_sentences

from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.searchers.core.guessing import Guesser, likeliest
from g2lc.searchers.decoding.sampling import Opening, Sampler, Sampling
from g2lc.text.sentence import Sentence


def asked(seed, **more):
    return Sampling("", [Opening()] * 8, 30, 0.6, seed, **more)


def texts(samples):
    return [sample.text for sample in samples]


def test_samples_are_whole_differ_and_do_not_depend_on_their_neighbours(lm):
    sampler = Sampler(ModelLoader().language_model(lm))
    free, banned = map(texts, sampler([asked(0), asked(1, rules_out=lambda text, token: token == " the")]))
    assert texts(sampler([asked(0)])[0]) == free and len(set(free)) == 8 and all(text.endswith(".") for text in free)
    assert {text.split()[0].lower() for text in free} == {text.split()[0].lower() for text in toy_sentences(50)}
    assert banned and not any(" the " in text for text in banned)


def test_a_second_round_shuns_the_first(lm):
    sampler, taken = Sampler(ModelLoader().language_model(lm)), Counter()
    (first,), (second,) = (sampler([asked(0, taken=taken)]) for _ in range(2))
    assert len(set(texts(first)) & set(texts(second))) <= 1


def test_a_sample_goes_on_from_its_opening_with_any_word_but_the_shunned_one_and_knows_its_likelihood(lm):
    model = ModelLoader().language_model(lm)
    start = model.encode(Sentence("My tiger")).ids
    ((free,),) = Sampler(model)([Sampling("", [Opening(start)], 30)])
    ((other,),) = Sampler(model)([Sampling("", [Opening(start, frozenset([free.tokens[2]]), 99.0)], 30)])
    assert free.tokens[:2] == other.tokens[:2] == start and other.tokens[2] != free.tokens[2]
    ((unmoved,),) = Sampler(model)([Sampling("", [Opening(start, frozenset([free.tokens[2]]), 1e-6)], 30)])
    assert unmoved.tokens == free.tokens
    assert [free.nll, other.nll] == pytest.approx(model.nll(["", ""], [*map(Sentence, texts([free, other]))]), abs=0.02)


@pytest.fixture(params=["llama", "t5"])
def rambler(request, hub, monkeypatch):
    """An untrained model that ends after 12 tokens, and a list of its steps."""
    model, steps = ModelLoader().generator(hub[request.param], Prompt(ask="{source}")), []
    read, draw = Sampler._read, Sampler._draw

    def drawn(self, item, branch, scores):
        if len(branch.path) == 12:
            return {model.end: list(branch.openings)}
        return draw(self, item, branch, scores | {model.end: -math.inf})

    monkeypatch.setattr(Sampler, "_read", lambda *given: steps.append(1) or read(*given))
    monkeypatch.setattr(Sampler, "_draw", drawn)
    monkeypatch.setattr(Sampler, "_text", lambda *given: "text")
    return model, steps


def test_the_greedy_answer_takes_the_likeliest_token_each_time(rambler):
    model, _ = rambler
    ((sample,),) = Sampler(model)([Sampling("A dog.", [Opening()], 20, one_line=False)])
    vectors = model.embedding(model.tensor([model.start("A dog."), *sample.tokens[:11]]))
    logits = model.decoder(["A dog."]).extend([0] * 12, range(-1, 11), vectors) + model.token_masks.allowed[-1]
    assert list(sample.tokens[:12]) == logits.argmax(1).tolist()


@pytest.mark.parametrize("temperature", [0, 0.6])
def test_guesses_save_steps_and_change_nothing(rambler, temperature):
    (model, steps), item = rambler, Sampling("A dog.", [Opening()], 20, temperature, one_line=False)
    ((plain,),) = Sampler(model)([item])
    assert 5 < len(steps) <= 13
    ids = plain.tokens
    for known, most in ((ids, 5), ([*ids[:3], 9, 9, *ids[3:6], *ids[7:]], 11), (sorted(ids), 13)):
        steps.clear()
        ((guessed,),) = Sampler(model)([replace(item, guesser=Guesser(known), taken=Counter())])
        assert guessed.tokens == plain.tokens and len(steps) <= most


def test_where_a_token_costs_much_fewer_are_guessed(rambler, monkeypatch):
    model, _ = rambler
    item, read, sizes, found = Sampling("A dog.", [Opening()], 20, one_line=False), Sampler._read, [], {}
    ((plain,),) = Sampler(model)([item])
    monkeypatch.setattr(Sampler, "_read", lambda *given: sizes.append(len(given[3][0])) or read(*given))
    for cost in (0.02, 0.35, 1):
        monkeypatch.setattr(model, "token_cost", cost)
        sizes.clear()
        assert Sampler(model)([replace(item, guesser=Guesser(plain.tokens))])[0][0].tokens == plain.tokens
        found[cost] = max(sizes)
    assert found[0.02] > found[0.35] > found[1] == 1


def test_guesses_form_trees_of_the_size_that_is_asked_for():
    rng = random.Random(0)
    for count in range(12):
        guesser = Guesser(known := rng.choices(range(6), k=12))
        guesser.note({(one,): {token: -rng.random() - 1 for token in rng.sample(range(9), 3)} for one in range(6)}, 8)
        starts = [(guesser, ()), (guesser, tuple(known[:2]))]
        read = {(index, path) for index, (_, path) in enumerate(starts)}
        for index, path in likeliest(starts, count, 0.02):
            assert (index, path[:-1]) in read and (index, path) not in read and 8 not in path
            read.add((index, path))
        assert len(read) == 2 + count


def test_after_a_wrong_guess_what_followed_that_guess_is_tried():
    guesser = Guesser([1, 2])
    guesser.note({(1,): {7: -0.1, 2: -3.0}, (1, 2): {9: -0.1}}, None)
    assert next(likeliest([(guesser, (1, 7))], 1, 0.02)) == (0, (1, 7, 9))
