"""The search as a LightningModule, so that `Trainer.predict` spreads it over devices and nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from pytorch_lightning import LightningModule

from g2lc.data.io.requests import as_row
from g2lc.engine import Engine
from g2lc.errors import ConfigError, RequestError
from g2lc.models.loader import ModelLoader
from g2lc.recipe import Options
from g2lc.settings import Config


class SearchModule(LightningModule):
    """A LightningModule that searches in `predict_step`. Its models are frozen: only word vectors get gradients.

    Those need gradients, so the Trainer must have `inference_mode=False`.
    """

    def __init__(self, engine: Engine, defaults: Mapping[str, Any] | None = None, trace: bool = False) -> None:
        super().__init__()
        self.engine, self.defaults, self.trace = engine, defaults or {}, trace
        self.networks = torch.nn.ModuleList(engine.library.networks.values())

    @classmethod
    def load(cls, task: str, config: Config | None = None, trace: bool = False) -> "SearchModule":
        """For a Trainer of your own. `config` is laid over the task's recipe, and may name `models` and a `method`."""
        return cls(Engine(Options(config=config).recipe(task), ModelLoader()), trace=trace)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # text: each model makes its own tensors

    def predict_step(self, batch: Sequence[Any], batch_idx: int = 0) -> list[dict[str, Any]]:
        """The output row for each of a list of rows."""
        if torch.is_inference_mode_enabled():
            raise ConfigError("the search needs gradients: make the Trainer with inference_mode=False")
        if isinstance(batch, str | Mapping):
            raise RequestError("a batch must be a list of rows: give the DataLoader collate_fn=list")
        rows = [as_row(row, self.engine.task.main_field) for row in batch]
        with torch.enable_grad():
            return [result.to_row() for result in self.engine.answer_rows(rows, self.defaults, self.trace)]
