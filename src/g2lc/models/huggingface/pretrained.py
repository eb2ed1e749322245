"""Loads a Hugging Face model in the arithmetic that is asked for, and never runs code from it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor

from g2lc.errors import G2LCError, ModelError, first_line
from g2lc.models.batch_cache import Recent
from g2lc.models.frozen_linear import prepare, widen_activations
from g2lc.models.hardware import Precision
from g2lc.models.huggingface.hub import architecture, locate
from g2lc.models.huggingface.tokenizer_file import TokenizerFile
from g2lc.models.int8.cache import ModelCache
from g2lc.models.int8.checkpoint import Checkpoint
from g2lc.models.int8.conversion import convert_in_place, widen_attention
from g2lc.models.int8.deberta import DebertaShape, Int8Deberta, convert_deberta
from g2lc.models.int8.llama import Int8Llama
from g2lc.models.int8.llama_weights import LlamaShape, convert_llama
from g2lc.models.tokens import TokenModel
from g2lc.models.trained.folder import read_config
from g2lc.models.weight_files import weight_files

_SMALLEST_BYTES = 5 * 10**7  # a smaller model is no faster in 8 bits
_FIRST_TOKENS = 32  # the most special tokens whose pass as a first token is stored
_PROMPT_BYTES, _ENTRY_BYTES = 16 * 10**7, 10**4  # of all the prompts that are kept, so a batch's; and for keeping one
_LOADED_AS = {8: "auto", 16: "bfloat16", 32: "float32", "auto": "float32"}  # by precision; there "auto" is as stored
_LOADERS = {
    "causal": "AutoModelForCausalLM",
    "seq2seq": "AutoModelForSeq2SeqLM",
    "classifier": "AutoModelForSequenceClassification",
    "masked": "AutoModelForMaskedLM",
    "other": "AutoModel",
}


@dataclass(frozen=True)
class Pretrained:
    """A frozen Hugging Face network with its tokenizer. One that runs in 8 bits has a `cache`."""

    name: str
    network: Any
    tokenizer: Any
    cache: ModelCache | None = None
    _prompts: Recent[Any, list[Tensor]] = field(default_factory=Recent)

    def read_once(
        self, role: TokenModel, prompts: Sequence[str], read: Callable[[list[str]], Sequence[list[Tensor]]]
    ) -> list[list[Tensor]]:
        """What `read` makes of each prompt. The latest are kept, within one limit for all roles and tasks."""
        return self._prompts.get(
            [(role, prompt) for prompt in prompts],
            lambda keys: read([prompt for _, prompt in keys]),
            _PROMPT_BYTES * role.scale,
            lambda key, tensors: _ENTRY_BYTES + sum(tensor.nbytes for tensor in tensors),
        )


def load_pretrained(name: str, precision: Precision = 32) -> Pretrained:
    """The model that a name stands for, on the CPU.

    "auto" is 8 bits for a model that is large enough to gain, and whose results then do not depend on the batch.
    """
    folder = locate(name)
    files = weight_files(folder) if folder.is_dir() else []
    if precision == "auto" and sum(file.stat().st_size for file in files) < _SMALLEST_BYTES:
        precision = 32
    if folder.is_file() and precision == 8:
        raise ModelError(f"{name} is a GGUF file, which is widened when it is loaded: leave out --precision 8")
    try:
        loaded = _own_network(name, folder) if precision in (8, "auto") else None
        loaded = loaded or _from_transformers(name, folder, precision)
    except G2LCError:
        raise
    except Exception as error:  # transformers, tokenizers and safetensors each raise their own kinds
        raise ModelError(f"cannot load {name}: {first_line(error)}") from None
    if len(loaded.tokenizer) <= len(loaded.tokenizer.all_special_ids) + 1:
        raise ModelError(f"{name} is damaged: it has no tokenizer")
    loaded.network.eval().requires_grad_(False)
    return loaded


def _own_network(name: str, folder: Path) -> Pretrained | None:
    """The model in 8 bits, if its architecture is one that is implemented here."""
    config = read_config(folder)
    shape = LlamaShape.of(config) or DebertaShape.of(config)
    if shape is None or not all((folder / file).exists() for file in ("tokenizer.json", "tokenizer_config.json")):
        return None
    tokenizer, cache = TokenizerFile(folder), ModelCache(name, folder)
    if isinstance(shape, DebertaShape):
        tensors = cache.weights(lambda: convert_deberta(Checkpoint(name, folder), shape))
        return Pretrained(name, Int8Deberta(tensors, shape), tokenizer, cache)
    firsts = sorted(tokenizer.all_special_ids)[:_FIRST_TOKENS] or [0]
    tensors = cache.weights(lambda: convert_llama(Checkpoint(name, folder), shape, firsts))
    return Pretrained(name, Int8Llama(tensors, shape), tokenizer, cache)


def _from_transformers(name: str, folder: Path, precision: Precision) -> Pretrained:
    import transformers

    kind = architecture(folder)
    options: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
    place, options = (folder.parent, options | {"gguf_file": folder.name}) if folder.is_file() else (folder, options)
    weights: dict[str, Any] = {} if folder.is_file() else {"use_safetensors": True}
    with _quietly(transformers.logging):
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, **options)
        network, report = getattr(transformers, _LOADERS[kind]).from_pretrained(
            place, dtype=_LOADED_AS[precision], output_loading_info=True, **weights, **options
        )
    if report["missing_keys"]:
        raise ModelError(f"{name} is damaged: the weight {min(report['missing_keys'])} is missing")
    # Other causal models have attention sinks too, whose rounding only our own Llama makes up for.
    widened = (precision == 8 or (precision == "auto" and kind != "causal")) and widen_attention(network)
    if widened or precision == 8:
        convert_in_place(network, cache := ModelCache(name, folder))
        return Pretrained(name, network, tokenizer, cache)
    # In 32 bits, 16-bit weights were widened at loading: to widen them in each product doubles a small step's time.
    prepare(network)
    if precision == 16:
        widen_activations(network)
    return Pretrained(name, network, tokenizer)


@contextmanager
def _quietly(logging: Any) -> Iterator[None]:
    """Only for a while: the next download needs its progress bar, and the user's program its own settings."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
