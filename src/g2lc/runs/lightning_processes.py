"""Runs a file's rows through `Trainer.predict`, on a GPU or on several devices."""

from contextlib import AbstractContextManager

from pytorch_lightning import Callback, LightningModule, Trainer

from g2lc.lightning_modules.launch import interruptible, make_trainer
from g2lc.lightning_modules.search import SearchModule
from g2lc.models.hardware import Hardware
from g2lc.runs.processes import Share


class LightningProcesses(Callback):
    """The `Processes` that a Trainer launches, one for each device."""

    def __init__(self, hardware: Hardware) -> None:
        self._trainer = make_trainer(
            hardware,
            inference_mode=False,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            callbacks=[self],
        )

    @property
    def rank(self) -> int:
        return self._trainer.global_rank

    @property
    def count(self) -> int:
        return self._trainer.world_size

    def barrier(self) -> None:
        self._trainer.strategy.barrier()

    def failing_together(self) -> AbstractContextManager[None]:
        return interruptible(self._trainer)

    def run(self, share: Share) -> None:
        self._share = share
        module = SearchModule(share.job.engine, share.job.defaults, share.job.trace)
        one_batch = iter([share.stream()])  # Lightning does not shard an iterator
        self._trainer.predict(module, one_batch, return_predictions=False)

    def on_predict_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._share.job.engine.library.move_to(str(pl_module.device))
        self._share.start()

    def on_predict_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._share.end()
