"""Makes the Trainers of training and of search alike."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.strategies import DDPStrategy

from g2lc.hardware import Hardware

# Advice about choices that are made on purpose here.
_ADVICE = (
    r".*(does not have many workers|exists and is not empty|before the epoch ended|LeafSpec|but not used|Detected Keyb)"
)


def make_trainer(hardware: Hardware, **options: Any) -> Trainer:
    """A quiet Lightning Trainer on this hardware."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", _ADVICE)
    alone = hardware.devices == 1 and hardware.nodes == 1
    return Trainer(
        # A rank of a search may end its rows days before another does.
        strategy="auto" if alone else DDPStrategy(timeout=timedelta(days=14)),
        **hardware.trainer_options(),
        use_distributed_sampler=False,  # our data modules shard by themselves
        enable_model_summary=False,
        **options,
    )


@contextmanager
def interruptible(trainer: Trainer) -> Iterator[None]:
    """Lightning answers Ctrl-C by ending the process. Raise KeyboardInterrupt, as Python does."""
    try:
        yield
    except SystemExit:
        if trainer.interrupted:
            raise KeyboardInterrupt from None
        raise
