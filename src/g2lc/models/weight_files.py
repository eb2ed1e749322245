"""Finds the files that hold a model's weights."""

import json
from pathlib import Path

from g2lc.errors import ModelError

WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"  # it lists the shards of a large model


def weight_files(place: Path) -> list[Path]:
    """Return the files that transformers would take a model's weights from, and none if one of them is missing."""
    if place.is_file():
        return [place]
    if (place / WEIGHTS).exists():
        return [place / WEIGHTS]
    try:
        index = json.loads((place / INDEX).read_bytes())
        files = [place / name for name in sorted(set(index["weight_map"].values()))]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ModelError(f"{place / INDEX} is damaged") from None
    return files if all(file.exists() for file in files) else []
