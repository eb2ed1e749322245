"""The verdicts on a glossary's replacements, from a critic and a likelihood that are given."""

import math

import pytest

import g2lc
from g2lc.models.huggingface.causal import CausalModel
from g2lc.objectives.terms.critic import Critic


def loss_for(log_odds):
    return math.log1p(math.exp(-log_odds))


@pytest.mark.parametrize(
    ("new", "odds", "loss", "fits"),
    [
        ("daily", 2, 5, True),
        ("daily", 2, 8, False),
        ("daily", -2, 0, False),
        ("every day", 2, 1, True),
        ("every day", 2, 5, False),
    ],
)
def test_the_likelihood_counts_in_part_but_in_full_where_the_words_sound_alike(hub, monkeypatch, new, odds, loss, fits):
    source = "We use everyday words on this page, they say."
    read = []

    def nll(self, prompts, texts):
        read.extend(map(str, texts))
        return [20 + loss * (f"use {new}" in str(text)) for text in texts]

    monkeypatch.setattr(Critic, "losses", lambda self, requests, texts: [loss_for(odds)] * len(texts))
    monkeypatch.setattr(CausalModel, "nll", nll)
    result = g2lc.load(generator=hub["llama"]).revise(source, glossary={"everyday": new})
    assert result.output == (source.replace("everyday", new) if fits else source)
    assert read[0] == "We use everyday words on this page,"


@pytest.mark.parametrize(("loss_alone", "fits"), [(0, False), (8, True)])
def test_a_replacement_that_is_rare_anywhere_is_not_taken_for_a_bad_fit(hub, monkeypatch, loss_alone, fits):
    losses = {"Hosts are allowlisted.": 30, 'The term "allowlisted"': 20 + loss_alone}
    monkeypatch.setattr(Critic, "losses", lambda self, requests, texts: [loss_for(2)] * len(texts))
    monkeypatch.setattr(CausalModel, "nll", lambda self, prompts, texts: [losses.get(str(text), 20) for text in texts])
    result = g2lc.load(generator=hub["llama"]).revise("Hosts are whitelisted.", glossary={"whitelist": "allowlist"})
    assert result.output == ("Hosts are allowlisted." if fits else "Hosts are whitelisted.")


@pytest.mark.parametrize(
    ("part", "expected"),
    [("noun", "Staff memos help."), ("verb", "Staff describes help."), ("adjective", "Staff reports help.")],
)
def test_the_model_says_which_entry_applies_where_the_part_of_speech_is_in_doubt(
    hub, monkeypatch, tmp_path, part, expected
):
    def nll(self, prompts, texts):
        assert all("Staff [reports] help." in prompt for prompt in prompts)
        return [1 if str(text) == part else 5 for text in texts]

    monkeypatch.setattr(CausalModel, "nll", nll)
    glossary = tmp_path / "terms.csv"
    glossary.write_text("term,replacement,pos,always\nreport,memo,noun,yes\nreport,describe,verb,yes\n")
    result = g2lc.load(generator=hub["llama"]).revise("Staff reports help.", glossary=glossary)
    assert result.output == expected


def test_without_a_critic_a_term_of_a_doubtful_part_of_speech_is_left(lm, tmp_path):
    glossary = tmp_path / "terms.csv"
    glossary.write_text("term,replacement,pos\ndog,cat,noun\n")
    result = g2lc.load(lm=lm).revise("A dog sees big dogs run.", glossary=glossary)
    assert result.output == "A cat sees big dogs run."
    assert [(one.text, one.reason) for one in result.skipped] == [("dogs", "another part of speech")]
