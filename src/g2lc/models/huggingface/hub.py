"""Loads Hugging Face models by name or from a folder, and never runs code from them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from g2lc.errors import ModelError, first_line
from g2lc.models.huggingface.linear import prepare
from g2lc.models.trained.folder import read_config

_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors"]


@dataclass(frozen=True)
class Pretrained:
    """A loaded Hugging Face network with its tokenizer."""

    name: str
    network: Any
    tokenizer: Any


def locate(name: str) -> Path:
    """The model's folder. A model that is already in the cache needs no network."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.exists() or path.is_absolute() or name.startswith(".") or (path.parent.name and path.parent.is_dir()):
        raise ModelError(f"there is no model folder at {name}")
    from huggingface_hub import snapshot_download

    files: dict[str, Any] = {"allow_patterns": _FILES, "ignore_patterns": ["*/*"]}
    try:
        if _is_whole(cached := Path(snapshot_download(name, local_files_only=True, **files))):
            return cached
    except (OSError, ValueError):
        pass
    try:
        return Path(snapshot_download(name, **files))
    except Exception as error:  # the hub's client raises its own kinds and its HTTP library's
        raise ModelError(
            f"{name} is not a folder, and cannot be downloaded from huggingface.co: check the name and "
            f"the network ({first_line(error)})"
        ) from None


def _is_whole(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    weights = set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else {"model.safetensors"}
    has_tokenizer = any(folder.glob("tokenizer.*")) or any(folder.glob("vocab.*")) or any(folder.glob("*.model"))
    return has_tokenizer and all((folder / file).exists() for file in ("config.json", *weights))


def architecture(name: str) -> str:
    """One of "causal", "seq2seq", "classifier" and "other"."""
    config = read_config(locate(name))
    classes = " ".join(map(str, config.get("architectures") or ()))
    if "SequenceClassification" in classes:
        return "classifier"
    if config.get("is_encoder_decoder"):
        return "seq2seq"
    return "causal" if "CausalLM" in classes or "LMHeadModel" in classes else "other"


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


def load_pretrained(name: str, device: str) -> Pretrained:
    """The frozen network and the tokenizer that a name stands for."""
    folder = locate(name)
    import transformers

    loader = {
        "causal": transformers.AutoModelForCausalLM,
        "seq2seq": transformers.AutoModelForSeq2SeqLM,
        "classifier": transformers.AutoModelForSequenceClassification,
        "other": transformers.AutoModel,
    }[architecture(name)]
    safely = {"trust_remote_code": False, "local_files_only": True}
    try:
        with _quietly(transformers.logging):
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            network, report = loader.from_pretrained(
                folder, use_safetensors=True, dtype="float32", output_loading_info=True, **safely
            )
    except Exception as error:  # transformers, tokenizers and safetensors each raise their own kinds
        raise ModelError(f"cannot load {name}: {first_line(error)}") from None
    if report["missing_keys"]:
        raise ModelError(f"{name} is damaged: the weight {min(report['missing_keys'])} is missing")
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ModelError(f"{name} is damaged: it has no tokenizer")
    prepare(network)
    return Pretrained(name, network.eval().requires_grad_(False).to(device), tokenizer)
