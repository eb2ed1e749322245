"""`g2lc.train`: from a recipe and data to a model folder."""

import json
import sys
import time
import uuid
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer, seed_everything
from pytorch_lightning.callbacks import ModelCheckpoint, TQDMProgressBar

from g2lc.errors import DataError, first_line
from g2lc.lightning_modules.launch import interruptible, make_trainer
from g2lc.models.trained.folder import SavedModel, save_model
from g2lc.research.tracking import logged_run
from g2lc.research.training.out_folder import CHECKPOINT, claimed, end_run, particulars, resumable_run, start_run
from g2lc.research.training.recipes import RECIPES, TrainingRecipe
from g2lc.support import settings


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
        with claimed(out) if trainer.is_global_zero else nullcontext():
            return _fit(kind, recipe, trainer, out, resumable_run(out, recipe, overwrite), began)
    except OSError as error:
        raise DataError(f"cannot write to {out}: {first_line(error)}; the same command resumes") from None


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
    data = recipe.data_module()
    if trainer.is_global_zero:
        for line in data.report:
            print(line, file=sys.stderr)
    run_id = resumed or uuid.uuid4().hex[:12]
    seed_everything(recipe.seed, verbose=False)
    module = recipe.module(len(data.vocabulary))
    module.began = began
    with logged_run(out, run_id) as logger:
        trainer.logger = logger
        if trainer.is_global_zero and not resumed:
            start_run(out, run_id, recipe)
        logger.log_hyperparams(json.loads(json.dumps(asdict(recipe))))  # the keys of `data.labels` become text
        torch.set_flush_denormal(True)  # Adam's moments for rare words decay into denormals, which are slow
        try:
            with interruptible(trainer):
                trainer.fit(module, data, ckpt_path=out / CHECKPOINT if resumed else None, weights_only=True)
        finally:
            torch.set_flush_denormal(False)
        if not trainer.is_global_zero:
            return {}
        scores = {name: float(v) for name, v in trainer.callback_metrics.items() if name.startswith("valid/")}
        training = {"recipe": asdict(recipe), "steps": trainer.global_step, **scores}
        config = {**particulars(recipe), "training": training}
        save_model(out, SavedModel(kind, config, data.vocabulary, module.network.state_dict()))
        end_run(out)
    return scores
