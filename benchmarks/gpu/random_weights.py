"""Fills the Hugging Face cache with random models that have the names and the shapes of the default ones."""

import gzip
import time
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from g2lc.support import settings
from gpu.run import Measurement, Run

# The sizes of SmolLM3-3B, and of DeBERTa-v3-base as an entailment model.
WRITER = {
    "vocab_size": 128_256,
    "hidden_size": 2048,
    "intermediate_size": 11_008,
    "num_hidden_layers": 36,
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
    "tie_word_embeddings": True,
}
ENTAILMENT = {
    "vocab_size": 128_100,
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "relative_attention": True,
    "position_buckets": 256,
    "position_biased_input": False,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "id2label": {0: "entailment", 1: "neutral", 2: "contradiction"},
}
_SMALL = {"vocab_size": 1500, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 1}
_SPECIAL_TOKENS = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}
_SPECIAL_IDS = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
_CHAT_TEMPLATE = "{% for message in messages %}<s>{{ message.role }}\n{{ message.content }}</s>\n{% endfor %}"
_TOKENIZER_LINES = 50_000
_COMMIT = "0" * 40


def _train_tokenizer(run: Run, size: int) -> Tokenizer:
    """Learn byte pairs from the news, so that a text has about as many tokens as under the real tokenizers."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=list(_SPECIAL_TOKENS.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    file = min((run.data / "news").glob("train*"))
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
        tokenizer.train_from_iterator(islice(lines, 500 if run.shrink else _TOKENIZER_LINES), trainer)
    return tokenizer


def _save(name: str, network: Any, tokenizer: Tokenizer, cache: Path, chat_template: str | None = None) -> None:
    repository = cache / f"models--{name.replace('/', '--')}"
    snapshot = repository / "snapshots" / _COMMIT
    network.save_pretrained(snapshot)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **_SPECIAL_TOKENS)
    wrapped.chat_template = chat_template
    wrapped.save_pretrained(snapshot)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(_COMMIT, encoding="utf-8")


def write(run: Run) -> None:
    """Make the writer and the entailment model in the cache, where the default recipes find them."""
    began = time.perf_counter()
    smaller = _SMALL if run.shrink else {}
    writer_config = transformers.SmolLM3Config(**(WRITER | smaller), **_SPECIAL_IDS)
    entailment_config = transformers.DebertaV2Config(
        **(ENTAILMENT | smaller | ({"num_attention_heads": 4} if run.shrink else {})), **_SPECIAL_IDS
    )
    torch.manual_seed(0)
    with torch.device("cpu" if run.shrink else "cuda"):  # a CPU takes a minute to draw three billion numbers
        writer = transformers.AutoModelForCausalLM.from_config(writer_config, dtype=torch.bfloat16)
        entailment = transformers.AutoModelForSequenceClassification.from_config(entailment_config, dtype=torch.float16)
    entailment.classifier.bias.data[0] += 100  # it passes every draft, so that rows end with a text
    tokenizer = _train_tokenizer(run, entailment_config.vocab_size)
    names = settings.read("paraphrase", "search")["models"]
    unfinished = run.scratch / "hub.part"
    _save(names["generator"], writer, tokenizer, unfinished, _CHAT_TEMPLATE)
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", pair="<s> $A </s> $B </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    _save(names["recognizer"], entailment, tokenizer, unfinished)
    unfinished.rename(run.scratch / "hub")
    count = writer.num_parameters() + entailment.num_parameters()
    run.record(Measurement("write random weights", count, "weights", time.perf_counter() - began))
