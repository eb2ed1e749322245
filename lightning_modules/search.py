"""The search as a LightningModule, so that `Trainer.predict` spreads it over devices and nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from pytorch_lightning import LightningModule

from g2lc.constraints.columns import Columns
from g2lc.data.io.row import as_row
from g2lc.engine.engine import Engine
from g2lc.engine.row_stream import RowStream
from g2lc.engine.verifier import Verifier
from g2lc.errors import ConfigError, RequestError
from g2lc.models.hardware import Hardware
from g2lc.models.loader import ModelLoader
from g2lc.recipe import Options
from g2lc.support.settings import Config


class SearchModule(LightningModule):
    """A LightningModule that searches in `predict_step`. Its models are frozen: only word vectors get gradients.

    Those need gradients, so the Trainer must have `inference_mode=False`.

    The networks are no submodules, or DDP would overwrite each rank's with those of rank 0, which may have
    loaded them in another precision.
    """

    def __init__(
        self, engine: Engine | Verifier, defaults: Mapping[str, Any] | None = None, trace: bool = False
    ) -> None:
        super().__init__()
        self.engine, self.defaults, self.trace = engine, defaults or {}, trace

    @classmethod
    def load(cls, task: str, config: Config | None = None, trace: bool = False) -> "SearchModule":
        """Return the search of a task, for a Trainer of your own.

        `config` is laid over the task's recipe. It may name `models`, and a `method`, which may be your own class.
        """
        return cls(Engine(Options(config=config).recipe(task), ModelLoader(hardware=Hardware())), trace=trace)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # text: each model makes its own tensors

    def on_predict_end(self) -> None:
        self.engine.library.move_to("cpu")  # as Lightning does with submodules: the next run may need the room

    def predict_step(self, batch: Sequence[Any] | RowStream, batch_idx: int = 0) -> list[dict[str, Any]]:
        """The output row for each of a list of rows."""
        if torch.is_inference_mode_enabled():
            raise ConfigError("the search needs gradients: make the Trainer with inference_mode=False")
        if isinstance(batch, str | Mapping):
            raise RequestError("a batch must be a list of rows: give the DataLoader collate_fn=list")
        self.engine.library.move_to(str(self.device))
        with torch.enable_grad():
            if isinstance(batch, RowStream):
                batch.answer(self.engine, self.defaults, self.trace)
                return []
            main_field = "source" if isinstance(self.engine, Verifier) else self.engine.task.main_field
            rows = (as_row(row, main_field, Columns()) for row in batch)
            return [result.to_row() for result in self.engine.in_order(rows, self.defaults, self.trace)]
