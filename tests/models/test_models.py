"""Each kind of frozen model against a plain computation, and its gradients against finite differences."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers

from g2lc.models.language_model import Gap
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Example, Prompt
from g2lc.models.tokens import Fuzzy
from g2lc.models.tree_decoder import ROOT
from g2lc.models.vocabulary import BOUNDARY, UNKNOWN, tokenise
from g2lc.text.sentence import Sentence

PROMPT = Prompt("Words: {keywords}", instruction="Write.", examples=(Example("A cat sees it.", "cat"),))
TEXTS = ["The dog sees a cat.", "The dog sees my old river, and a cat likes it.", "A tiger.", "The dog sees a cat."]
SENTENCES = [Sentence(text) for text in TEXTS]
ASKS = ["Words: dog", "Words: dog", "Words: tiger, and more", "Words: cat"]
KINDS = ["lstm", "gpt2", "bloom", "llama+prompt", "gpt2+prompt", "bloom+prompt", "t5+prompt", "bart+prompt"]


def load(kind, lm, hub):
    name, _, prompted = kind.partition("+")
    folder = lm if name == "lstm" else hub[name]
    return ModelLoader().generator(folder, PROMPT) if prompted else ModelLoader().language_model(folder)


@pytest.fixture(scope="module", params=KINDS)
def model(request, lm, hub):
    return load(request.param, lm, hub)


def plain_nll(folder, context, text):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ids = torch.tensor([tokenizer.encode(context + text, add_special_tokens=False)])
    labels = ids.clone()
    labels[:, : len(tokenizer.encode(context, add_special_tokens=False))] = -100
    loss = transformers.AutoModelForCausalLM.from_pretrained(folder)(ids, labels=labels).loss
    return loss.item() * int((labels != -100).sum())


@pytest.mark.parametrize("window", [3, 24, 60])
@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("Mistral", {}),
        ("Qwen2", {"use_sliding_window": True, "max_window_layers": 1}),
        ("Qwen2", {"use_sliding_window": False}),
        ("Gemma3Text", {"head_dim": 8, "layer_types": ["sliding_attention", "full_attention"]}),
    ],
)
def test_a_sliding_window_is_no_limit_on_length_and_agrees_with_transformers(hub, tmp_path, name, more, window):
    torch.manual_seed(0)
    sizes = transformers.AutoConfig.from_pretrained(hub["llama"]).to_diff_dict()
    sizes = {key: sizes[key] for key in sizes if key.endswith(("_size", "_heads", "_id", "_range", "_layers"))}
    config = getattr(transformers, f"{name}Config")(**sizes, **more, sliding_window=window)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(hub["gpt2"]).save_pretrained(tmp_path)
    model, expected = ModelLoader().generator(str(tmp_path), PROMPT), []
    for ask, sentence in zip(ASKS, SENTENCES, strict=True):
        prompt, answer = [*model.head, *model.tail(ask)], [*model.encode(sentence).ids, model.end]
        labels = torch.tensor([[-100] * len(prompt) + answer])
        network = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
        expected.append(network(torch.tensor([prompt + answer]), labels=labels).loss.item() * len(answer))
    assert model.packed and model.nll(ASKS, SENTENCES) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("kind", "context", "answer"),
    [
        ("gpt2", "<s>", "{}"),
        ("bloom", "<s>", "{}"),
        ("gpt2+prompt", "<s>Write.\n\nWords: cat\nSentence: A cat sees it.\n\n{}\nSentence:", " {}\n"),
        ("bloom+prompt", "<s>Write.\n\nWords: cat\nSentence: A cat sees it.\n\n{}\nSentence:", " {}\n"),
        (
            "llama+prompt",
            "<s>system\nWrite.</s>\n<s>user\nWords: cat</s>\n<s>assistant\nA cat sees it.</s>\n"
            "<s>user\n{}</s>\n<s>assistant\n",
            "{}</s>",
        ),
    ],
)
def test_causal_models_agree_with_transformers(hub, kind, context, answer):
    model = load(kind, None, hub)
    assert model.packed == ("bloom" not in kind)  # its attention is its own, so it takes the plain path
    folder = hub[kind.partition("+")[0]]
    expected = [
        plain_nll(folder, context.format(ask), answer.format(text)) for ask, text in zip(ASKS, TEXTS, strict=True)
    ]
    assert model.nll(ASKS, SENTENCES) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("name", ["t5", "bart"])
def test_seq2seq_agrees_with_transformers(hub, name):
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub[name])
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(hub[name])
    model, expected = load(f"{name}+prompt", None, hub), []
    assert bool(model.t5_scale) == (name == "t5")  # the other takes the plain path
    for ask, sentence in zip(ASKS, SENTENCES, strict=True):
        labels = torch.tensor([[*model.encode(sentence).ids, tokenizer.eos_token_id]])
        assert tokenizer.decode(labels[0, :-1]).strip() == sentence.text
        expected.append(network(torch.tensor([tokenizer.encode(ask)]), labels=labels).loss.item() * labels.shape[1])
    assert model.nll(ASKS, SENTENCES) == pytest.approx(expected, abs=2e-3)


def test_lstm_agrees_with_its_training_pass(lm):
    model, expected = load("lstm", lm, None), []
    for text in TEXTS:
        ids = torch.tensor([BOUNDARY, *model.vocabulary.ids(tokenise(text)), BOUNDARY])
        log_probs = model.network.log_probs(model.network(model.embedding(ids[None, :-1]))[0])
        assert torch.allclose(log_probs.logsumexp(1), torch.zeros(1), atol=1e-5)
        expected.append(-float(log_probs[range(len(ids) - 1), ids[1:]].sum()))
    assert model.nll([""] * 4, SENTENCES) == pytest.approx(expected, abs=1e-3)


def test_chunks_change_nothing(model, monkeypatch):
    whole = model.nll(ASKS, SENTENCES)
    monkeypatch.setattr(model, "_chunk", 3)
    assert model.nll(ASKS, SENTENCES) == pytest.approx(whole, abs=1e-3)


def test_stepping_a_beam_equals_reading_at_once(model):
    a, b = model.start(ASKS[0]), model.start(ASKS[2])
    vectors = model.embedding(model.tensor([a, b, 9, 10, 11, 12, 13]))
    rows, parents = [0, 1, 1, 0, 0, 0, 1], [ROOT, ROOT, 1, 0, 0, 4, 2]
    at_once = model.decoder([ASKS[0], ASKS[2]]).extend(rows, parents, vectors)
    decoder = model.decoder([ASKS[0], ASKS[2]])
    stepped = [decoder.extend(rows[s], parents[s], vectors[s]) for s in (slice(0, 2), slice(2, 5), slice(5, 7))]
    assert torch.allclose(torch.cat(stepped), at_once, atol=1e-3)


@pytest.mark.parametrize("kind", ["llama+prompt", "gpt2", "t5+prompt"])
def test_random_trees_give_each_node_what_its_path_gives_alone_and_forget_the_rest(kind, lm, hub):
    model, rng, nodes, last = load(kind, lm, hub), random.Random(0), [], []
    decoder, read_alone = model.decoder(ASKS), 0
    for count in (3, 70, 1, 40, 9):
        first, parents = len(nodes), []
        for _ in range(count):
            parents.append(parent := rng.choice([ROOT, *last[:8], *range(first, len(nodes))[-3:]]))
            row, path = (rng.randrange(len(ASKS)), ()) if parent == ROOT else nodes[parent]
            nodes.append((row, (*path, rng.randrange(5, 30))))
        new, last = nodes[first:], list(range(first, len(nodes)))
        found = decoder.extend([row for row, _ in new], parents, model.embedding(model.tensor([p[-1] for _, p in new])))
        for (row, path), features in list(zip(new, found, strict=True))[::4]:
            chain = [0] * len(path), range(ROOT, len(path) - 1), model.embedding(model.tensor(path))
            assert torch.allclose(features, model.decoder([ASKS[row]]).extend(*chain)[-1], atol=1e-3)
            read_alone += len(path) > 3
    assert read_alone > 5 and decoder._slots[-1] + 1 - decoder._roots[-1].stop < 40


def test_vector_loss_equals_word_loss_at_real_words(model):
    losses = model.vector_nll(ASKS, [model.embed(sentence) for sentence in SENTENCES])
    assert [float(each.sum()) for each in losses] == pytest.approx(model.nll(ASKS, SENTENCES), abs=5e-3)


def test_a_fuzzy_word_with_all_weight_on_one_candidate_is_that_word(model):
    weights = torch.tensor([0.0, 1.0])
    vectors = model.embed(Sentence("The word sees a cat."), Fuzzy(1, ["cat", "dog"], weights, weights))
    assert float(model.vector_nll(ASKS[:1], [vectors])[0].sum()) == pytest.approx(
        model.nll(ASKS, SENTENCES)[0], abs=2e-3
    )


@pytest.mark.parametrize("kind", KINDS)
def test_gradients_match_finite_differences(lm, hub, kind):
    model = load(kind, lm, hub)
    model.network.double()
    vectors, noise = model.embed(SENTENCES[0]), torch.Generator().manual_seed(0)
    point = (vectors.values + 0.05 * torch.randn(vectors.values.shape, generator=noise)).requires_grad_()

    def loss(values):
        return model.vector_nll(ASKS[:1], [replace(vectors, values=values)])[0].sum()

    (gradient,) = torch.autograd.grad(loss(point), point)
    for _ in range(3):
        step = 3e-4 * torch.randn(point.shape, generator=noise, dtype=torch.double)
        measured = (loss(point + step) - loss(point - step)).item() / 2
        assert float((gradient * step).sum()) == pytest.approx(measured, rel=0.02, abs=3e-5)


def test_proposals_are_whole_words_with_their_true_probability(model):
    (words,) = model.next_words(ASKS[:1], [Gap(SENTENCES[0], 1, 5, ["dog"])])
    assert len(words) >= 5 and all(word == "," or word.isalnum() for word in words)
    losses = model.vector_nll(ASKS[:1], [model.embed(SENTENCES[0])])[0]
    assert -words["dog"] == pytest.approx(float(losses[model.encode(SENTENCES[0]).word_ids.index(1)]), abs=1e-3)


def test_special_tokens_typed_as_text_stay_text(model):
    ids = model.encode(Sentence("The <s> and </s> or <pad>.")).ids
    assert model.end not in ids and (0 not in ids) and (3 not in ids or not hasattr(model, "subwords"))


def test_unknown_words_pay_for_each_character(lm):
    model = load("lstm", lm, None)
    short, long = (Sentence(f"The {word} sees a cat.") for word in ("dgo", "dgoooo"))
    assert model.encode(short).ids == model.encode(long).ids and UNKNOWN in model.encode(short).ids
    known, one, other = model.nll([""] * 3, [SENTENCES[0], short, long])
    assert known < one < other


def test_the_backward_model_reads_from_the_right(backward_lm):
    (words,) = ModelLoader().backward_model(backward_lm).next_words([""], [Gap(Sentence("A dog in York."), 3, 1)])
    assert list(words) == ["New"]


@pytest.mark.parametrize("texts", [("The dog sees a cat",), ("A tiger", "The dog sees a cat")])
def test_classifier_agrees_with_transformers(hub, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub["bert"])
    network = transformers.AutoModelForSequenceClassification.from_pretrained(hub["bert"])
    expected = network(**tokenizer(*texts, return_tensors="pt")).logits.log_softmax(-1)
    model = ModelLoader().classifier(hub["bert"])
    padded_beside = [model.embed(SENTENCES[1]).values] * len(texts)
    found = model.log_probs([padded_beside, [model.embed(Sentence(text)).values for text in texts]])
    assert torch.allclose(found[1], expected[0], atol=1e-4)


def test_the_tokenizer_file_opens_in_the_tokenizers_library(lm):
    from tokenizers import Tokenizer

    assert Tokenizer.from_file(f"{lm}/tokenizer.json").encode("the dog zzz").tokens == ["the", "dog", "<unknown word>"]
    assert json.loads(Path(lm, "config.json").read_text())["format_version"] == 1
