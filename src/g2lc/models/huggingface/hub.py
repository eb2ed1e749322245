"""Finds a Hugging Face model's folder, by its name or its path, and says what kind of model it is."""

import json
import sys
from pathlib import Path
from typing import Any

from g2lc.errors import ModelError, first_line
from g2lc.models.trained.folder import read_config

_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.jinja", "model*.safetensors"]


def locate(name: str) -> Path:
    """The model's folder, or its GGUF file. A model that is already in the cache needs no network.

    A name on the hub may end in `@revision`, and names a GGUF file as `owner/repository/file.gguf`.
    """
    path = Path(name).expanduser()
    if path.is_dir() or (path.is_file() and path.suffix == ".gguf"):
        return path
    place, _, revision = name.partition("@")
    repository, _, gguf = place.rpartition("/") if place.endswith(".gguf") else (place, "", "")
    if path.exists() or path.is_absolute() or name.startswith((".", "~", "runs/")) or repository.count("/") > 1:
        raise ModelError(f"there is no model folder at {name}")
    from huggingface_hub import snapshot_download

    files: dict[str, Any] = {"allow_patterns": [gguf] if gguf else _FILES, "ignore_patterns": ["*/*"]}
    files["revision"] = revision or None
    try:
        cached = Path(snapshot_download(repository, local_files_only=True, **files))
        if (cached / gguf).exists() if gguf else _is_whole(cached):
            return cached / gguf
    except (OSError, ValueError):
        pass
    try:
        size = sum(
            file.file_size for file in snapshot_download(repository, dry_run=True, **files) if file.will_download
        )
        print(f"g2lc: downloading {name} ({size / 1e9:.1f} GB), once", file=sys.stderr)
        return Path(snapshot_download(repository, **files)) / gguf
    except Exception as error:  # the hub's client raises its own kinds and its HTTP library's
        raise ModelError(_not_downloaded(name, error)) from None


def _not_downloaded(name: str, error: BaseException) -> str:
    from huggingface_hub.errors import GatedRepoError

    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        return f"{name} is gated: accept its licence on huggingface.co, and log in with `hf auth login`"
    folder = (
        f"there is no model folder at {name}"
        if Path(name).parent.name and Path(name).parent.is_dir()
        else f"{name} is not a folder"
    )
    advice = f"check the name and the network ({first_line(error)})"
    return f"{folder}, and it cannot be downloaded from huggingface.co: {advice}"


def _is_whole(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    weights = set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else {"model.safetensors"}
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in ("tokenizer.*", "vocab.*", "*.model"))
    return has_tokenizer and all((folder / file).exists() for file in ("config.json", *weights))


def architecture(folder: Path) -> str:
    """One of "causal", "seq2seq", "classifier", "masked" and "other"."""
    if folder.is_file():
        return "causal"
    config = read_config(folder)
    classes = " ".join(map(str, config.get("architectures") or ()))
    if "SequenceClassification" in classes:
        return "classifier"
    if config.get("is_encoder_decoder"):
        return "seq2seq"
    if "CausalLM" in classes or "LMHeadModel" in classes:
        return "causal"
    if "MaskedLM" in classes:
        return "masked"
    if "ForConditionalGeneration" in classes:  # a model that also takes pictures, such as Gemma 3
        from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

        return "causal" if config.get("model_type") in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES else "other"
    return "other"


def weight_files(place: Path) -> list[Path]:
    """The files that hold the weights of the model that `locate` found."""
    return [place] if place.is_file() else sorted(place.glob("model*.safetensors"))
