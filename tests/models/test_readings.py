"""A classifier's hidden states, and the gradient that names words, against transformers and a finite difference."""

import pytest
import torch
import transformers

from g2lc.meaning.entailment import Entailment
from g2lc.meaning.rewrite import Claim
from g2lc.models.int8.deberta import Int8Deberta
from g2lc.models.loader import ModelLoader
from g2lc.text.sentence import Sentence

PAIRS = [
    ("The old dog sees a big cat in the river", "A Zyloprax sees it"),
    ("My tiger buys coffee", "The doctor likes a very good party at night"),
    ("A cat", "The cat"),
]
CLAIMS = [Claim("added", Sentence(premise), Sentence(hypothesis), hypothesis, 0) for premise, hypothesis in PAIRS]


@pytest.fixture(scope="module")
def deberta(hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deberta")
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub["bert"])
    config = transformers.DebertaV2Config(
        vocab_size=len(tokenizer), hidden_size=32, num_hidden_layers=3, num_attention_heads=2, intermediate_size=48,
        pooler_hidden_size=32, max_position_embeddings=64, position_buckets=8, relative_attention=True,
        share_att_key=True, norm_rel_ebd="layer_norm", pos_att_type=["p2c", "c2p"], position_biased_input=False,
        initializer_range=0.2, id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
    )  # fmt: skip
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(params=["padded", "int8"])
def case(request, hub, deberta):
    """Our model, a function that runs one pair through transformers, and the relative error that is allowed."""
    is_int8 = request.param == "int8"
    folder = deberta if is_int8 else hub["bert"]
    model = ModelLoader().at(lambda name: 8 if is_int8 else 32).recognizer(folder)
    assert isinstance(model.network, Int8Deberta) == is_int8
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def run(pair):
        tokens = tokenizer(*pair, return_tensors="pt")
        return tokens, network(**tokens, output_hidden_states=True)

    return model, run, 0.15 if is_int8 else 1e-3


def vectors_of(model, claim):
    return [vectors.values for vectors in model.embed_all([claim.premise, claim.hypothesis])]


def is_near(found, expected, error):
    return found.shape == expected.shape and (found - expected).norm() <= error * expected.norm()


@torch.no_grad()
def test_a_reading_in_a_batch_has_the_hidden_states_of_each_text(case):
    model, run, error = case
    for pair, reading in zip(PAIRS, model.read([vectors_of(model, claim) for claim in CLAIMS]), strict=True):
        tokens, output = run(pair)
        assert is_near(reading.log_probs, output.logits[0].log_softmax(0), error)
        for ours, theirs in zip(reading.layers, output.hidden_states[1:], strict=True):
            for text in (0, 1):
                own = [owner == text for owner in tokens.sequence_ids()]
                assert is_near(reading.of_text(ours, text), theirs[0, own], error)


def test_a_words_saliency_is_the_norm_of_the_gradient_at_the_middle_layer(case):
    model, run, error = case
    for pair, found in zip(PAIRS, Entailment(model).saliencies(CLAIMS), strict=True):
        tokens, output = run(pair)
        logits, layers = output.logits[0], output.hidden_states[1:]
        (gradient,) = torch.autograd.grad(logits[1] - logits[[0, 2]].logsumexp(0), layers[(len(layers) - 1) // 2])
        spans = [tokens.word_to_tokens(word, sequence_index=1) for word in range(len(pair[1].split()))]
        expected = torch.stack([gradient[0, span.start : span.end].norm() for span in spans])
        assert is_near(torch.tensor(found), expected, error)


def test_a_trained_recognizers_saliency_matches_a_finite_difference(recognizer):
    model = ModelLoader().recognizer(recognizer)
    saliency, *_ = Entailment(model).saliencies(CLAIMS[1:])
    premise, hypothesis = vectors_of(model, CLAIMS[1])
    (reading,) = model.read([[premise, hypothesis]])
    assert torch.equal(reading.of_text(reading.layers[0], 1), hypothesis)
    assert torch.allclose(reading.log_probs, model.log_probs([[premise, hypothesis]])[0])
    step = 1e-6  # the network takes maxima, so a step must be tiny, and that needs float64
    model.network.double()
    premise, hypothesis = premise.double(), hypothesis.double()
    nudges = step * torch.eye(hypothesis.numel()).view(-1, *hypothesis.shape)
    with torch.no_grad():
        up, down = (model.log_probs([[premise, hypothesis + sign * nudge] for nudge in nudges]) for sign in (1, -1))
    slopes = (up.diff() - down.diff()).view(hypothesis.shape) / (2 * step)  # [words, width], as each word is a token
    assert is_near(torch.tensor(saliency), slopes.norm(dim=1), 1e-3)


@torch.no_grad()
def test_the_features_of_a_claim_are_those_of_transformers_hidden_states(case):
    model, run, error = case
    for pair, found in zip(PAIRS, Entailment(model).features(CLAIMS), strict=True):
        tokens, output = run(pair)
        states = torch.nn.functional.normalize(output.hidden_states[-1][0], dim=1)
        premise = states[[owner == 0 for owner in tokens.sequence_ids()]]
        spans = [tokens.word_to_tokens(word, sequence_index=1) for word in range(len(pair[1].split()))]
        distance = max(1 - float((states[span.start : span.end] @ premise.T).amax(1).mean()) for span in spans)
        log_odds = float(output.logits[0, 1] - output.logits[0, [0, 2]].logsumexp(0))
        assert (found.log_odds, found.last_layer_distance) == pytest.approx((log_odds, distance), abs=error)
