"""The score of a glossary's replacement, from a critic and a likelihood that are given."""

import math

import pytest

import g2lc
from g2lc.models.huggingface.causal import CausalModel
from g2lc.objectives.terms.critic import Critic


@pytest.mark.parametrize(
    ("new", "odds", "loss", "fits"),
    [
        ("account", 2, 5, True),
        ("account", 2, 10, False),
        ("account", -2, 0, False),
        ("log in", 2, 1, True),
        ("log in", 2, 5, False),
    ],
)
def test_the_likelihood_counts_in_part_but_in_full_where_the_words_sound_alike(hub, monkeypatch, new, odds, loss, fits):
    def nll(self, prompts, texts):
        read.extend(map(str, texts))
        return [20 + loss * (new in str(text)) for text in texts]

    read, source = [], "The login page is slow at night, they say."
    monkeypatch.setattr(Critic, "losses", lambda self, requests, texts: [math.log1p(math.exp(-odds))] * len(texts))
    monkeypatch.setattr(CausalModel, "nll", nll)
    result = g2lc.load(generator=hub["llama"]).revise(source, glossary={"login": new})
    assert result.output == (source.replace("login", new) if fits else source)
    assert read[0] == "The login page is slow at"
