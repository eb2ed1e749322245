"""What decides a file run's results. A run may resume only if all of it is unchanged."""

import hashlib
import inspect
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from g2lc.data.rows import Row
from g2lc.engine import Engine


def digest_rows(rows: Iterable[Row]) -> tuple[str, int]:
    """The digest of the rows as read, so the same however the file was saved, and their number."""
    digest, count = hashlib.sha256(), 0
    for row in rows:
        digest.update(json.dumps([row.fields, bool(row.error)]).encode())
        count += 1
    return digest.hexdigest(), count


def digest_settings(engine: Engine, defaults: Mapping[str, Any], trace: bool) -> str:
    """The models' names and the batch size are left out: the weights count, and the batch changes nothing."""
    recipe = asdict(engine.recipe)
    recipe |= {"models": [bool(name) for name in recipe["models"].values()], "batch": None}
    digest = hashlib.sha256(json.dumps([recipe, defaults, trace], sort_keys=True, default=repr).encode())
    for part in engine.objective.terms:
        if not type(part.term).__module__.startswith("g2lc.") and (source := inspect.getsourcefile(type(part.term))):
            digest.update(Path(source).read_bytes())
    return digest.hexdigest()


def digest_weights(engine: Engine) -> str:
    digest = hashlib.sha256()
    for network in engine.library.networks.values():
        for weight in network.parameters():
            digest.update(weight.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
