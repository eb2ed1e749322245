"""`g2lc generate`: the model's own beam search, under any rule, on any architecture."""

import re
import shutil

import pytest
import torch
import transformers as t
from checker import faults
from conftest import QUICK
from manual_pages import file_shown

import g2lc
from g2lc.constraints.matcher import Matcher
from g2lc.models.huggingface.hub import locate
from g2lc.models.huggingface.prompt_layout import PromptLayout
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Example, Prompt
from g2lc.request import Request
from g2lc.searchers.registry import GENERAL
from g2lc.text.sentence import Sentence

FEW = {**QUICK, "methods": {**QUICK["methods"], "g2lc": {"steps": 1}}}


@pytest.fixture(scope="module")
def terse(hub, tmp_path_factory):
    """The untrained encoder-decoders, made to end after a few tokens. BART has its forced first token."""
    folders = {}
    for name in ("t5", "bart"):
        folders[name] = shutil.copytree(hub[name], tmp_path_factory.mktemp("terse") / name)
        torch.manual_seed(0)
        network, tokenizer = (
            t.AutoModelForSeq2SeqLM.from_pretrained(hub[name]),
            t.AutoTokenizer.from_pretrained(hub[name]),
        )
        texts = ["The dog sees a cat.", "My tiger likes the river in New York.", "A cat buys coffee."]
        inputs, labels = (
            tokenizer(side, padding=True, return_tensors="pt") for side in ([f"say {x}" for x in texts], texts)
        )
        targets = labels.input_ids.masked_fill(labels.attention_mask == 0, -100)
        targets = torch.nn.functional.pad(targets, (1, 0), value=3) if name == "bart" else targets
        optimizer = torch.optim.Adam(network.parameters(), 0.01)
        for _ in range(40):
            network(inputs.input_ids, inputs.attention_mask, labels=targets).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        network.generation_config.update(num_beams=3, **({"forced_bos_token_id": 3} if name == "bart" else {}))
        network.save_pretrained(folders[name])
    return folders


@pytest.mark.filterwarnings("ignore:.*slower path")
@pytest.mark.parametrize("name", ["t5", "bart"])
def test_with_no_constraint_it_writes_what_transformers_does(terse, name):
    network, tokenizer = (
        t.AutoModelForSeq2SeqLM.from_pretrained(terse[name]),
        t.AutoTokenizer.from_pretrained(terse[name]),
    )
    editor = g2lc.load(generator=terse[name], config={"task": "generate"})
    for source in ("The dog sees a cat.", "My tiger buys coffee.", "A river."):
        ids = network.generate(torch.tensor([tokenizer.encode(f"say {source}")]), max_new_tokens=60)
        expected = tokenizer.decode(ids[0], skip_special_tokens=True).strip()
        free = editor.generate("say", source=source)
        met = editor.generate("say", source=source, keywords=expected.split()[1], max_chars=200)
        assert (free.output, free.evaluations) == (met.output, met.evaluations) and free.output == expected


@pytest.mark.parametrize("method", GENERAL)
def test_constraints_and_a_glossary_hold(terse, method):
    rows = [
        {"keywords": ["Zyloprax", "naïve"], "avoid": ["dog", ","], "max_chars": 60},
        {"prefix": "Now", "suffix": "at last!", "min_words": 5},
        {"glossary": {"dog": ["Hund", "Köter"], "tiger": "Tiger"}, "max_sentences": 1},
        {"min_chars": 30, "max_chars": 45},
    ]
    editor = g2lc.load(generator=terse["t5"], method=method, config=FEW | {"task": "generate"})
    texts = [
        r.output or pytest.fail(r.error)
        for r in editor.run("generate", rows, max_words=14, instruction="say", source="The dog sees a cat.")
    ]
    assert not [fault for row, text in zip(rows, texts, strict=True) for fault in faults(row, text)]
    assert len(texts[0]) <= 60 and "," not in texts[0] and 30 <= len(texts[3]) <= 45
    assert re.search("Hund|Köter", texts[2]) and "Tiger" not in texts[2]


def test_the_slow_path_is_announced(terse):
    with pytest.warns(UserWarning, match="slower path"):
        g2lc.load(generator=terse["bart"], config={"task": "generate"}).generate("say")


def test_a_source_that_is_too_long_is_refused(terse):
    with pytest.raises(g2lc.RequestError, match="tokens too long"):
        g2lc.load(generator=terse["bart"], config={"task": "generate"}).generate(source="qzqzqz " * 400)


@pytest.fixture
def rules(tmp_path, monkeypatch):
    """The rules that the docs show."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text(file_shown("docs/guides/generate.md", "rules.py"))
    return {"positions": {"kind": "rules.py:Positions"}, "short": {"kind": "rules.py:ShortWords"}}


@pytest.mark.parametrize("method", GENERAL)
@pytest.mark.parametrize("task", ["keywords", "revise", "generate"])
def test_a_users_rule_holds_or_the_row_has_an_error(lm, terse, rules, task, method):
    models = {"generator": terse["t5"]} if task == "generate" else {"lm": lm}
    editor = g2lc.load(**models, method=method, config=FEW | {"task": task, "constraints": rules})
    row = {"source": "The tiger sees a cat.", "keywords": ["cat"]}
    placed, short, unreadable = editor.run(
        task, [row | {"positions": {"2": "dog"}}, row | {"max_word_chars": "4"}, row | {"positions": 3}]
    )
    assert re.findall(r"[\w'-]+", placed.output)[1] == "dog" if placed.output else "positions" in placed.error
    assert max(map(len, re.findall(r"\w+", short.output))) <= 4 if short.output else "short" in short.error
    assert "cannot read this row" in unreadable.error
    assert method != "g2lc" or (short.output and (placed.output or task != "generate"))


SIZE = {"vocab_size": 400, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
SIZE |= {
    "num_key_value_heads": 2,
    "head_dim": 8,
    "pad_token_id": 0,
    "eos_token_id": 1,
    "bos_token_id": 3,
    "initializer_range": 0.2,
}
EYES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 28}
ARCHITECTURES = {
    "gemma2": lambda: t.Gemma2ForCausalLM(t.Gemma2Config(**SIZE, attn_logit_softcapping=0.5)),
    "gemma3": lambda: t.Gemma3ForConditionalGeneration(
        t.Gemma3Config(text_config=SIZE, vision_config=EYES, mm_tokens_per_image=4)
    ),
    "t5gemma": lambda: t.T5GemmaForConditionalGeneration(t.T5GemmaConfig(encoder=SIZE, decoder=SIZE, vocab_size=400)),
    "marian": lambda: t.MarianMTModel(
        t.MarianConfig(
            vocab_size=400, d_model=32, encoder_layers=1, decoder_layers=1, pad_token_id=0, decoder_start_token_id=0
        )
    ),
}


@pytest.mark.filterwarnings("ignore:.*slower path")
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_other_architectures_score_as_in_transformers(hub, tmp_path, name):
    torch.manual_seed(0)
    network, tokenizer = ARCHITECTURES[name]().eval(), t.AutoTokenizer.from_pretrained(hub["gpt2"])
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model, sentence = ModelLoader().generator(str(tmp_path), Prompt("{source}")), Sentence('He said "the dog."')
    answer = torch.tensor([[*tokenizer.encode(" " * (name[0] == "g") + sentence.text), model.end]])
    if name[0] == "g":
        ids = torch.cat([torch.tensor([tokenizer.encode("<s>say\nSentence:")]), answer], 1)
        logits = network(input_ids=ids).logits[0, -answer.shape[1] - 1 : -1]
    else:
        logits = network(input_ids=torch.tensor([tokenizer.encode("say")]), labels=answer).logits[0]
    expected = torch.nn.functional.cross_entropy(logits, answer[0], reduction="sum").item()
    assert model.nll(["say"], [sentence]) == pytest.approx([expected], abs=5e-3)


def test_a_model_that_reads_vectors_unlike_words_is_refused(hub, monkeypatch):
    forward = t.BloomForCausalLM.forward
    monkeypatch.setattr(
        t.BloomForCausalLM,
        "forward",
        lambda self, inputs_embeds=None, **given: forward(
            self, inputs_embeds=None if inputs_embeds is None else inputs_embeds.flip(2), **given
        ),
    )
    with pytest.raises(g2lc.ModelError, match="scores word vectors unlike"):
        ModelLoader().language_model(hub["bloom"])


def test_a_chat_template_with_no_system_role_gets_the_instruction_in_its_first_turn(hub):
    tokenizer = t.AutoTokenizer.from_pretrained(hub["llama"])
    tokenizer.chat_template = "{{ raise_exception('no') if messages[0].role == 'system' }}" + tokenizer.chat_template
    layout = PromptLayout(tokenizer, Prompt("{source}", instruction="Be brief.", examples=(Example("A.", source="Q"),)))
    assert tokenizer.decode(layout.head + layout.tail("R")).startswith("<s>user\nBe brief.\n\nQ</s>")


def test_a_folder_does_not_hide_a_name_on_the_hub_and_a_revision_can_be_named(offline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "google").mkdir()
    assert (
        locate("google/flan-t5-base") == locate("google/flan-t5-base@main") == locate(f"google/flan-t5-base@{'0' * 40}")
    )


def test_a_gated_model_says_how_to_get_it(monkeypatch):
    import httpx
    from huggingface_hub.errors import GatedRepoError

    def refuse(*given, **more):
        raise GatedRepoError("no", response=httpx.Response(403, request=httpx.Request("GET", "http://hub.invalid")))

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(g2lc.ModelError, match="accept its licence"):
        locate("owner/model")


INSTRUCTIONS = [
    "Announce the launch in March.",
    "Write to Susan.",
    "Translate into French.",
    "Summarise this.",
    "",
]


@pytest.mark.parametrize("instruction", INSTRUCTIONS)
def test_no_instruction_lifts_a_term_or_a_placeholder(script, instruction):
    right = "We work with {name}."
    wrong = ["We have synergy with {name}.", "We go to war with {name}.", "We work."]
    glossary = {"synergy": None, "war": "conflict"}
    editor = script.editor([*wrong, right], [*wrong, right])
    result = editor.generate(instruction, source="We toil with {name}.", glossary=glossary, n_best=4)
    texts = {one.output for one in result.alternatives}
    assert right in texts
    assert texts.isdisjoint(wrong)


@pytest.mark.parametrize(
    ("rules", "wrong", "right"),
    [
        ({}, "One Datei of {name}.", "A Datei of {name} and a Datei of {name}."),
        ({"max_words": 4}, "One Datei.", "One Datei of {name}."),
        ({"max_words": 4, "avoid": ["{name}"]}, "One Datei of {name}.", "One Datei."),
    ],
)
def test_only_a_field_lets_a_summary_leave_out_a_term_or_a_placeholder(script, rules, wrong, right):
    editor = script.editor([wrong, right], [wrong, right])
    source = "A file of {name}, and then a file of {name}."
    assert editor.generate("Summarise it.", source=source, glossary={"file": "Datei"}, **rules).output == right


@pytest.mark.parametrize("rules", [{"glossary": {"user": "Kunde"}}, {"glossary": {"user": None}}, {"avoid": ["user"]}])
def test_no_rule_reaches_into_a_placeholder_of_the_source(script, rules):
    answers = ["Hallo {user}, lieber user.", "Hallo {user}, lieber Kunde."]
    result = script.editor(answers, answers).generate("Translate.", source="Hello {user}, dear user.", **rules)
    assert result.output == answers[1]


def test_a_beam_may_go_on_inside_a_placeholder_that_holds_a_banned_word():
    matcher = Matcher(Request("Hello {user_name}.", avoid=("user",), writes_freely=True))
    assert not matcher.rules_out("Hallo {user_")
    assert matcher.rules_out("Hallo user ")


def test_a_keyword_asks_for_a_translation_and_bans_nothing(script):
    answers = ["Es war Krieg."]
    result = script.editor(answers, answers).generate("Translate.", source="There was war.", keywords=["Krieg"])
    assert result.output == answers[0]


def test_a_summary_in_another_language_never_gives_way_to_english_sentences(script):
    source = "The dog sees a cat. The doctor buys coffee at night. An artist likes the old river."
    editor = script.checked_editor(["Chien regarde soudain plusieurs chats."], ["The dog sees a cat."])
    with pytest.raises(g2lc.RejectedError):
        editor.generate("Summarise this in French.", source=source)


@pytest.mark.filterwarnings("ignore:.*slower path")
@pytest.mark.parametrize("name", ["Marian", "M2M100"])
def test_the_usual_translation_networks_score_a_text_as_transformers_does(hub, tmp_path, name):
    torch.manual_seed(0)
    sizes = t.AutoConfig.from_pretrained(hub["bart"]).to_diff_dict()
    sizes = {key: sizes[key] for key in sizes if key.startswith(("vocab", "d_", "encoder_", "decoder_", "pad", "eos"))}
    network = t.AutoModelForSeq2SeqLM.from_config(
        getattr(t, f"{name}Config")(**sizes, scale_embedding=True, init_std=0.2)
    ).eval()
    network.save_pretrained(tmp_path)
    (tokenizer := t.AutoTokenizer.from_pretrained(hub["bart"])).save_pretrained(tmp_path)
    model, text = ModelLoader().generator(str(tmp_path), Prompt("{source}")), Sentence("The dog sees a cat.")
    source, labels = torch.tensor([tokenizer.encode("A cat.")]), torch.tensor([[*model.encode(text).ids, model.end]])
    expected = network(source, labels=labels).loss.item() * labels.shape[1]
    assert model.nll(["A cat."], [text]) == pytest.approx([expected], abs=2e-3)


def test_a_term_that_the_writer_insists_on_is_replaced(script):
    editor = script.editor(["An employee helps the customers."], ["A guide helps the guests."])
    result = editor.generate("Write.", glossary={"employee": "guide", "customer": "guest"}, inflect=True)
    assert (result.output, result.caveat) == ("A guide helps the guests.", None)


def test_a_text_with_no_word_is_no_result(script):
    with pytest.raises(g2lc.RequestError, match=r"no text was found that obeys|wrote nothing"):
        script.editor([], [], config={"methods": {"g2lc": {"start": "suggestion"}}}).generate("Write.")
