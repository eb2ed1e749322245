"""Word surprisals and the roughness of an edit, against transformers' own logits."""

import math

import pytest
import torch
import transformers

from g2lc.models.loader import ModelLoader
from g2lc.objectives.terms.grammar import Grammar, usual_surprisal
from g2lc.text.sentence import Sentence

OLD = Sentence("The dog sees a cat in the river.")
# Each edit of OLD, with the places that count: the changed words and the two after them, but never the first word.
EDITS = {
    "The dog sees a Zyloprax in the river.": [4, 5, 6],
    "The dog sees in the river.": [3, 4],
    "My dog sees a cat in the old river.": [1, 2, 7, 8, 9],
    "The dog quietly, oddly sees a cat in the river.": [2, 3, 4, 5, 6],
}


@pytest.fixture(scope="module")
def grammar(hub):
    return Grammar(ModelLoader(), hub["llama"], limit=3.5)


@pytest.fixture(scope="module")
def plain_surprisals(hub, grammar):
    """Return a function that gives each word's surprisal, from one pass of transformers over one sentence."""
    network = transformers.AutoModelForCausalLM.from_pretrained(hub["llama"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub["llama"])

    @torch.no_grad()
    def surprisals(sentence):
        words = [tokenizer.encode(word, add_special_tokens=False) for word in sentence.words]
        tokens = torch.tensor([tokenizer.bos_token_id, *(token for word in words for token in word)])
        losses = torch.nn.functional.cross_entropy(network(tokens[None]).logits[0, :-1], tokens[1:], reduction="none")
        return [float(part.sum()) for part in losses.split(list(map(len, words)))]

    return surprisals


def test_word_surprisals_are_those_of_each_sentence_alone(grammar, plain_surprisals):
    sentences = [OLD, *map(Sentence, EDITS)]
    for sentence, found in zip(sentences, grammar.surprisals(sentences), strict=True):
        assert found == pytest.approx(plain_surprisals(sentence), abs=1e-2)


def test_an_lstms_word_surprisals_add_up_to_its_loss_less_the_end(lm):
    model = ModelLoader().language_model(lm)
    ((*_, end),) = model.token_nll([""], [model.encode(OLD)])
    (words,) = model.word_surprisals([""], [OLD])
    assert len(words) == len(OLD) and [sum(words) + end] == pytest.approx(model.nll([""], [OLD]), abs=1e-3)


def test_roughness_is_the_largest_excess_of_three_neighbouring_words_at_a_change(grammar, plain_surprisals):
    expected = [-math.inf]
    for text, places in EDITS.items():
        new = Sentence(text)
        surprisals = plain_surprisals(new)
        excess = {at: max(0.0, surprisals[at] - usual_surprisal(new.bare[at])) for at in places}
        expected.append(max(sum(excess.get(at + after, 0.0) for after in range(3)) for at in range(len(new))))
    pairs = [(OLD, new) for new in (OLD, *map(Sentence, EDITS))]
    assert grammar.roughness(pairs) == pytest.approx(expected, abs=2e-2) and min(expected[1:]) > 0


@pytest.mark.parametrize(("roughness", "passes"), [(-math.inf, True), (3.4, True), (3.6, False), (9999.0, False)])
def test_an_edit_passes_up_to_the_limit(grammar, monkeypatch, roughness, passes):
    monkeypatch.setattr(Grammar, "roughness", lambda self, pairs: [roughness])
    (loss,) = grammar.of_edits([(OLD, OLD)])
    assert 0 <= loss < math.inf and (loss <= grammar.most) == passes
