"""`g2lc.train`: from a recipe and data to a model folder."""

import json
import sys
import time
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import asdict, fields
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer, seed_everything
from pytorch_lightning.callbacks import ModelCheckpoint, TQDMProgressBar

from g2lc import settings
from g2lc.errors import ConfigError, DataError, first_line
from g2lc.files import exclusive, replacing
from g2lc.lightning_modules.launch import interruptible, make_trainer
from g2lc.models.trained.folder import CONFIG, WEIGHTS, SavedModel, save_model
from g2lc.tracking import close_logger, make_logger
from g2lc.training.recipes import RECIPES, TrainingRecipe

CHECKPOINT, RUN = "last.ckpt", "run.json"


class _Progress(TQDMProgressBar):
    """Lightning's bars, on standard error."""

    def init_train_tqdm(self) -> Any:
        return self._moved(super().init_train_tqdm)

    def init_validation_tqdm(self) -> Any:
        return self._moved(super().init_validation_tqdm)

    @staticmethod
    def _moved(make: Any) -> Any:
        with redirect_stdout(sys.stderr):
            return make()


def train_model(kind: str, values: dict[str, Any], out: Path, overwrite: bool) -> dict[str, float]:
    """Train a model of this kind into `out`, or resume it there. Returns the validation scores."""
    began, recipe = time.monotonic(), settings.build(RECIPES[kind], values)
    trainer = _trainer(recipe, out)
    try:
        with _claimed(out) if trainer.is_global_zero else nullcontext():
            return _fit(kind, recipe, trainer, out, _resumable_run(out, recipe, overwrite), began)
    except OSError as error:
        raise DataError(f"cannot write to {out}: {first_line(error)}; the same command resumes") from None


@contextmanager
def _claimed(out: Path) -> Iterator[None]:
    """Keeps a second training out of the folder. One that was made for nothing is removed."""
    existed = out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with exclusive(out / WEIGHTS):
            yield
    finally:
        with suppress(OSError):
            if not existed:
                out.rmdir()


def _trainer(recipe: TrainingRecipe, out: Path) -> Trainer:
    fastest = "bf16-mixed" if recipe.hardware.has_bfloat16() else "32-true"
    interval = timedelta(seconds=recipe.checkpoint_seconds)
    return make_trainer(
        recipe.hardware,
        precision=fastest if recipe.precision == "auto" else recipe.precision,
        gradient_clip_val=recipe.clip,
        max_epochs=-1,
        val_check_interval=recipe.validate_steps,
        check_val_every_n_epoch=None,
        num_sanity_val_steps=0,
        logger=False,
        callbacks=[
            ModelCheckpoint(out, "last", train_time_interval=interval, enable_version_counter=False),
            _Progress(refresh_rate=20),
        ],
    )


def _fit(
    kind: str, recipe: TrainingRecipe, trainer: Trainer, out: Path, resumed: str | None, began: float
) -> dict[str, float]:
    data, run_id = recipe.data_module(), resumed or uuid.uuid4().hex[:12]
    seed_everything(recipe.seed, verbose=False)
    module = recipe.module(len(data.vocabulary))
    module.began = began
    trainer.logger = logger = make_logger(out, run_id)
    try:
        torch.set_flush_denormal(True)  # Adam's moments for rare words decay into denormals, which are slow
        if trainer.is_global_zero and not resumed:
            (out / CHECKPOINT).unlink(missing_ok=True)
            with replacing(out / RUN) as draft:
                draft.write_text(json.dumps({"id": run_id, "recipe": _identity(recipe)}), encoding="utf-8")
        logger.log_hyperparams(asdict(recipe))
        with interruptible(trainer):
            trainer.fit(module, data, ckpt_path=out / CHECKPOINT if resumed else None, weights_only=True)
    finally:
        torch.set_flush_denormal(False)
        close_logger(logger)
    if not trainer.is_global_zero:
        return {}
    scores = {name: float(v) for name, v in trainer.callback_metrics.items() if name.startswith("valid/")}
    config = {**_particulars(recipe), "training": {"recipe": asdict(recipe), "steps": trainer.global_step, **scores}}
    save_model(out, SavedModel(kind, config, data.vocabulary, module.network.state_dict()))
    for name in (CHECKPOINT, RUN):
        (out / name).unlink(missing_ok=True)
    return scores


def _particulars(recipe: TrainingRecipe) -> dict[str, Any]:
    """The settings of this kind of model alone, such as its shape."""
    common = {field.name for field in fields(TrainingRecipe)}
    return {name: value for name, value in asdict(recipe).items() if name not in common}


def _identity(recipe: TrainingRecipe) -> dict[str, Any]:
    """What must stay the same for a checkpoint to be resumed. The budget and the devices may change."""
    return json.loads(json.dumps({"data": asdict(recipe.data), "seed": recipe.seed, **_particulars(recipe)}))


def _resumable_run(out: Path, recipe: TrainingRecipe, overwrite: bool) -> str | None:
    """The id of the unfinished run in `out`, if there is one to go on with."""
    obstacle = f"{out} already holds a model" if (out / CONFIG).exists() else None
    if (out / CHECKPOINT).exists():
        try:
            run = json.loads((out / RUN).read_bytes())
            with zipfile.ZipFile(out / CHECKPOINT) as archive:
                if archive.testzip():
                    raise ValueError("it does not match its checksums")
            torch.load(out / CHECKPOINT, map_location="cpu", weights_only=True)
            defaults = _identity(type(recipe)(recipe.data, recipe.schedule))  # of the keys that an older run lacks
            if defaults | run["recipe"] | {"shape": defaults["shape"] | run["recipe"]["shape"]} == _identity(recipe):
                return str(run["id"])
            obstacle = f"{out} holds an unfinished run of another recipe"
        except Exception as error:  # torch.load raises many kinds
            obstacle = f"{out / CHECKPOINT} is damaged ({first_line(error)})"
    if obstacle and not overwrite:
        raise ConfigError(f"{obstacle}; pass --overwrite or another OUT")
    return None
