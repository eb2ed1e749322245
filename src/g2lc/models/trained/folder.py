"""A trained model on disk: `config.json`, `tokenizer.json` and `model.safetensors`. Nothing is unpickled."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g2lc.errors import ModelError, first_line
from g2lc.models.vocabulary import Vocabulary
from g2lc.support.files import replacing, sha256

if TYPE_CHECKING:  # choosing a recipe reads a config, and must not wait for PyTorch
    from torch import Tensor

FORMAT_VERSION = 1
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"


@dataclass(frozen=True)
class SavedModel:
    """What a model folder holds."""

    kind: str
    config: Mapping[str, Any]
    vocabulary: Vocabulary
    weights: Mapping[str, "Tensor"]


def save_model(folder: Path, model: SavedModel) -> None:
    """Write a model folder.

    All three files are written before any is renamed into place, and `config.json`, which makes it a model, last.
    """
    from safetensors.torch import save

    with (
        replacing(folder / CONFIG) as config,
        replacing(folder / TOKENIZER) as tokens,
        replacing(folder / WEIGHTS) as weights,
    ):
        model.vocabulary.save(tokens)
        weights.write_bytes(save({name: weight.cpu().contiguous() for name, weight in model.weights.items()}))
        digests = {TOKENIZER: sha256(tokens), WEIGHTS: sha256(weights)}
        header = {"format": "g2lc", "format_version": FORMAT_VERSION, "kind": model.kind, "sha256": digests}
        config.write_text(json.dumps({**header, **model.config}, indent=2) + "\n", encoding="utf-8")


def read_config(folder: Path) -> dict[str, Any]:
    """The `config.json` of one of our models or of a Hugging Face model."""
    try:
        config = json.loads((folder / CONFIG).read_bytes())
    except FileNotFoundError:
        unfinished = "; its training has not ended, so run that again" if any(folder.glob("*.ckpt")) else ""
        raise ModelError(f"{folder} is not a model: it has no {CONFIG}{unfinished}") from None
    except (OSError, ValueError) as error:
        raise ModelError(f"{folder / CONFIG} is damaged: {first_line(error)}") from None
    if not isinstance(config, dict):
        raise ModelError(f"{folder / CONFIG} is damaged: it is not a JSON object")
    return config


def trained_kind(folder: Path) -> str | None:
    """What kind of model was trained here, or None for a Hugging Face model."""
    config = read_config(folder)
    return str(config.get("kind")) if config.get("format") == "g2lc" else None


def load_model(folder: Path) -> SavedModel:
    """Read a model folder, and check its version and checksums."""
    from safetensors.torch import load_file

    config = read_config(folder)
    version = config.get("format_version")
    if version != FORMAT_VERSION:
        raise ModelError(f"{folder} has format version {version}; this g2lc reads {FORMAT_VERSION}: upgrade it")
    for name in (TOKENIZER, WEIGHTS):
        if not (folder / name).is_file():
            raise ModelError(f"{folder} is damaged: {name} is missing")
        if sha256(folder / name) != config.get("sha256", {}).get(name):
            raise ModelError(f"{folder / name} is damaged: it does not match its checksum in {CONFIG}")
    vocabulary = Vocabulary.load(folder / TOKENIZER)
    return SavedModel(config.get("kind", ""), config, vocabulary, load_file(folder / WEIGHTS))
