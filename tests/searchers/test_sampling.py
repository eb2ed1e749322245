"""Sampling a generator's own answers."""

import random
from collections import Counter

from conftest import toy_sentences

import g2lc
from g2lc.models.loader import ModelLoader
from g2lc.searchers.decoding.sampling import Sampler, Sampling
from g2lc.text.english.faithfulness import rewording_flaws
from g2lc.text.sentence import Sentence


def asked(seed, rules_out=lambda text: False, taken=None):
    return Sampling("", 8, 30, random.Random(seed), rules_out, Counter() if taken is None else taken)


def test_samples_are_whole_differ_and_do_not_depend_on_their_neighbours(lm):
    sampler = Sampler(ModelLoader().language_model(lm))
    texts, banned = sampler([asked(0), asked(1, lambda text: " the " in text)])
    assert sampler([asked(0)]) == [texts] and len(texts) == 8 and all(text.endswith(".") for text in texts)
    assert {text.split()[0].lower() for text in texts} == {text.split()[0].lower() for text in toy_sentences(50)}
    assert banned and not any(" the " in text for text in banned)


def test_a_second_round_shuns_the_first(lm):
    sampler, taken = Sampler(ModelLoader().language_model(lm)), Counter()
    (first,), (second,) = (sampler([asked(0, taken=taken)]) for _ in range(2))
    assert len(set(first) & set(second)) <= 1


def test_sampled_options_are_styled_as_the_source_and_keep_the_keywords_case(hub, monkeypatch):
    answers = ["Please see my Tiger.", "The dog sees a cat.", "Go and see my tiger!", "See the tiger."]
    monkeypatch.setattr(Sampler, "__call__", lambda self, items: [answers for _ in items])
    editor = g2lc.load(generator=hub["llama"])
    result = editor.paraphrase("see the tiger", keywords="tiger", n_best=2, trace=True)
    assert {one.output for one in result.alternatives} == {"please see my tiger", "go and see my tiger"}
    assert [step.action for step in result.trace] == ["sample"]


def test_a_request_may_be_put_politely_but_not_turned_on_its_listener():
    source = Sentence("book a table for two")
    assert not list(rewording_flaws(source, Sentence("could you book a table for two")))
    assert list(rewording_flaws(source, Sentence("would you like to book a table for two")))
