"""The folder that a training writes to: whether it may, and whether an unfinished run there is to be resumed."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import torch

from g2lc.data.training.datamodule import DataSettings
from g2lc.errors import ConfigError, ModelError, first_line
from g2lc.models.trained.folder import CONFIG, TOKENIZER, WEIGHTS, trained_kind
from g2lc.research.training.recipes import TrainingRecipe
from g2lc.support.files import exclusive, expanded, replacing

CHECKPOINT = "last.ckpt"
RUN = "run.json"
_WRITTEN = (CONFIG, TOKENIZER, WEIGHTS, CHECKPOINT, RUN)
_OTHER_WEIGHTS = ("*.safetensors", "pytorch_model*.bin", "*.gguf", "*.onnx", "*.h5")  # ours would pass for their config
_PATH_KEYS = ("data.source", "domain", "start", "reward")


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keep a second training out of the folder. A folder that was made for nothing is removed."""
    existed = out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with exclusive(out / WEIGHTS):
            yield
    finally:
        with suppress(OSError):
            if not existed:
                out.rmdir()


def start_run(out: Path, run_id: str, recipe: TrainingRecipe) -> None:
    """Record a new run in the folder, in place of any unfinished one."""
    (out / CHECKPOINT).unlink(missing_ok=True)
    identity = _identity(recipe)
    values = _flattened(identity)
    paths = {key: str(expanded(values[key]).resolve()) for key in _PATH_KEYS if values.get(key)}
    with replacing(out / RUN) as draft:
        draft.write_text(json.dumps({"id": run_id, "recipe": identity, "paths": paths}), encoding="utf-8")


def end_run(out: Path) -> None:
    """Remove what only resuming needs."""
    for name in (CHECKPOINT, RUN):
        (out / name).unlink(missing_ok=True)


def particulars(recipe: TrainingRecipe) -> dict[str, Any]:
    """Return the settings of this kind of model alone, such as its shape."""
    common = {field.name for field in fields(TrainingRecipe)}
    return {name: value for name, value in asdict(recipe).items() if name not in common}


def resumable_run(out: Path, recipe: TrainingRecipe, overwrite: bool) -> str | None:
    """Return the id of the unfinished run of this recipe in `out`, or None if a new run may start there.

    Raises a `ConfigError` if a new run would replace anything, unless `overwrite`.
    """
    run = _read_run(out)
    if run and (out / CHECKPOINT).exists():
        obstacle = _damage(out / CHECKPOINT) or _difference(out, run, recipe)
        if obstacle is None:
            return str(run["id"])
    else:
        obstacle = _occupant(out, has_run=run is not None)
    if obstacle and not overwrite:
        raise ConfigError(f"{obstacle}; pass another OUT, or --overwrite to replace it")
    return None


def _read_run(out: Path) -> dict[str, Any] | None:
    """Return the record of the unfinished run, or None if there is none that g2lc wrote."""
    try:
        run = json.loads((out / RUN).read_bytes())
    except (OSError, ValueError):
        return None
    is_ours = isinstance(run, dict) and "id" in run and isinstance(run.get("recipe"), dict) and "data" in run["recipe"]
    return run if is_ours else None


def _occupant(out: Path, has_run: bool) -> str | None:
    """Return what a new run would replace or be mixed with, in words, or None."""
    with suppress(ModelError):
        if trained_kind(out):
            return f"{out} already holds a model"
    names = {name for name in _WRITTEN if (out / name).exists() or (out / name).is_symlink()}
    names.update(path.name for pattern in _OTHER_WEIGHTS for path in out.glob(pattern))
    if has_run:  # it ended before its first checkpoint, or another rank has just started it
        names.discard(RUN)
    if names:
        return f"{out} already holds {', '.join(sorted(names))}, which is another program's work or is damaged"
    return None


def _damage(checkpoint: Path) -> str | None:
    """Return what is wrong with a checkpoint, in words, or None."""
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            if archive.testzip():
                raise ValueError("it does not match its checksums")
        torch.load(checkpoint, map_location="cpu", weights_only=True)
    except Exception as error:  # torch.load raises many kinds
        return f"{checkpoint} is damaged ({first_line(error)})"
    return None


def _identity(recipe: TrainingRecipe) -> dict[str, Any]:
    """Return what must stay the same for a checkpoint to be resumed. The budget and the devices may change."""
    return json.loads(json.dumps({"data": asdict(recipe.data), "seed": recipe.seed, **particulars(recipe)}))


def _flattened(identity: dict[str, Any]) -> dict[str, Any]:
    """Return the values of a recipe's sections under keys such as `data.source`."""
    values = {}
    for key, value in identity.items():
        if isinstance(value, dict):
            values.update({f"{key}.{inner}": own for inner, own in value.items()})
        else:
            values[key] = value
    return values


def _difference(out: Path, run: dict[str, Any], recipe: TrainingRecipe) -> str | None:
    """Return the first setting in which the unfinished run differs from the recipe, in words, or None."""
    defaults = _identity(type(recipe)(DataSettings(recipe.data.source), recipe.schedule))
    before = _flattened(defaults) | _flattened(run["recipe"])  # an older run lacks the keys that came later
    now = _flattened(_identity(recipe))
    for key in before | now:
        old, new = before.get(key), now.get(key)
        if old == new:
            continue
        if key in _PATH_KEYS and old and new and _is_same_path(old, run.get("paths", {}).get(key), new):
            continue
        return f"{out} holds an unfinished run of another recipe, whose {key} is {old!r} and not {new!r}"
    return None


def _is_same_path(old: str, old_resolved: str | None, new: str) -> bool:
    """Return True if `new` is another spelling of the path that the unfinished run was given as `old`.

    The run may have started in another working directory, or have been moved together with its data.
    """
    new_path = expanded(new)
    for spelling in filter(None, (old_resolved, old)):
        with suppress(OSError):
            return new_path.samefile(expanded(spelling))
    # The old path leads nowhere from here, so only its end can be compared. The checkpoint checks the vocabulary.
    ending = tuple(part for part in Path(old).parts if part != "..")
    return bool(ending) and new_path.resolve().parts[-len(ending) :] == ending
