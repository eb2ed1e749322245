"""What the training modules share: the optimiser, and a learning rate that follows a budget of time or steps."""

import time
from dataclasses import dataclass
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torchmetrics import MeanMetric, Metric

from g2lc.errors import ConfigError, ModelError
from g2lc.support.settings import Amount, Positive, Size

CHECKPOINT_VERSION = 1
_DECAY_SHARE = 0.7  # the last share of the budget, over which the rate falls
_CLOCK_EVERY = 10  # steps between looks at the clock, which cost the ranks a broadcast


@dataclass(frozen=True)
class Schedule:
    """A training run's budget and learning rates.

    Training ends with whichever of `minutes` and `steps` runs out first, its rate by then at zero.
    """

    minutes: Positive | None = None
    steps: Size | None = None
    learning_rate: Positive = 0.003
    embedding_rate: Positive = 0.005  # for the word table, biases and norms
    weight_decay: Amount = 0.0
    warmup_steps: Size = 50

    def __post_init__(self) -> None:
        if self.minutes is None and self.steps is None:
            raise ConfigError("the schedule needs `minutes` or `steps`")


class WordPerplexity(MeanMetric):
    """Perplexity, from each word's loss. torchmetrics' `Perplexity` would need the whole softmax."""

    def compute(self) -> torch.Tensor:
        return super().compute().exp()


class Trainable(LightningModule):
    """The base class of the modules that train a network.

    A subclass sets `network`, and updates its `scores` in validation.
    """

    network: Any

    def __init__(self, schedule: Schedule, **scores: Metric) -> None:
        super().__init__()
        self.scores: Any = torch.nn.ModuleDict(scores)
        self.schedule = schedule
        self.began = time.monotonic()  # the budget counts from here
        self._seconds = 0.0

    def configure_optimizers(self) -> torch.optim.Optimizer:
        matrices, others = list[torch.Tensor](), list[torch.Tensor]()
        for name, parameter in self.network.named_parameters():
            (matrices if parameter.dim() == 2 and "embedding" not in name else others).append(parameter)
        groups = [{"params": matrices}, {"params": others}]
        # Lightning cannot clip gradients for a fused optimiser under mixed precision. False would rule out the
        # next fastest kernels too, those of `foreach`.
        fused = True if self.trainer.precision == "32-true" else None
        return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=fused)

    def progress(self) -> float:
        by_time = self._seconds / (60 * self.schedule.minutes) if self.schedule.minutes else 0.0
        return max(by_time, self.global_step / self.schedule.steps if self.schedule.steps else 0.0)

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        warm = (self.global_step + 1) / self.schedule.warmup_steps
        cool = (1 - self.progress()) / _DECAY_SHARE
        # Set from the schedule, and not kept with the optimiser, so that a resumed run takes a changed one.
        own = (self.schedule.learning_rate, self.schedule.weight_decay), (self.schedule.embedding_rate, 0.0)
        for group, (peak, decay) in zip(self.trainer.optimizers[0].param_groups, own, strict=True):
            group.update(lr=peak * max(0.0, min(1.0, warm, cool)), weight_decay=decay)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        if self.global_step % _CLOCK_EVERY == 0:
            self._seconds = self.trainer.strategy.broadcast(time.monotonic() - self.began)
            if not outputs["loss"].isfinite():
                raise ModelError(f"the loss is not finite at step {self.global_step}; lower the learning rate")
        self.log("budget_used", min(1.0, self.progress()), prog_bar=True)
        self.log("learning_rate", self.trainer.optimizers[0].param_groups[0]["lr"])
        if self.progress() >= 1:
            self.trainer.should_stop = True

    def on_validation_epoch_end(self) -> None:
        for name, metric in self.scores.items():
            self.log(f"valid/{name}", metric.compute(), prog_bar=True, sync_dist=True)
            metric.reset()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["g2lc"] = {"format_version": CHECKPOINT_VERSION, "seconds": self._seconds}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        version = checkpoint["g2lc"]["format_version"]
        if version > CHECKPOINT_VERSION:
            raise ModelError(f"the checkpoint has format version {version}: upgrade g2lc to resume it")
        if data := getattr(self.trainer, "datamodule", None):  # changed data is to show before the weights fail to fit
            data.load_state_dict(checkpoint[type(data).__qualname__])
        self._seconds = checkpoint["g2lc"]["seconds"]
        self.began = time.monotonic() - self._seconds
