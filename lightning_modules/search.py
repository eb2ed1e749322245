"""The search as a LightningModule, so that `Trainer.predict` spreads it over devices and nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from pytorch_lightning import LightningModule

from g2lc.data.rows import Row
from g2lc.engine import Engine
from g2lc.result import Result


class SearchModule(LightningModule):
    """Holds the frozen models. The only parameters that move are the word vectors inside `predict_step`.

    Those need gradients, so the Trainer must have `inference_mode=False`.
    """

    def __init__(self, engine: Engine, defaults: Mapping[str, Any] | None = None, trace: bool = False) -> None:
        super().__init__()
        self.engine, self.defaults, self.trace = engine, defaults or {}, trace
        self.networks = torch.nn.ModuleList(engine.library.networks.values())

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # text: each model makes its own tensors

    def predict_step(self, batch: Mapping[int, Row], batch_idx: int = 0) -> Sequence[Result]:
        """The batch maps each row's index in the input to the row."""
        with torch.enable_grad():
            return self.engine.answer_rows(list(batch.values()), self.defaults, self.trace)
