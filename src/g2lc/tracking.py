"""Weights & Biases: online for a user who is logged in, offline for anyone else."""

import importlib.util
import netrc
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from pytorch_lightning.loggers import CSVLogger, Logger, WandbLogger


def logged_in() -> bool:
    if os.environ.get("WANDB_API_KEY"):
        return True
    host = urlparse(os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")).netloc
    try:
        return host in netrc.netrc(os.environ.get("NETRC")).hosts
    except (OSError, netrc.NetrcParseError):
        return False


def wandb_options() -> dict[str, Any] | None:
    """The project and the mode of a new run, or None where wandb is not installed."""
    if importlib.util.find_spec("wandb") is None:
        return None
    mode = os.environ.get("WANDB_MODE", "online" if logged_in() else "offline")
    if mode != "online":
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        os.environ.setdefault("WANDB_SILENT", "true")
    return {"project": os.environ.get("WANDB_PROJECT", "g2lc"), "mode": mode}


def make_logger(folder: Path, run_id: str) -> Logger:
    """A W&B logger that carries on with the run `run_id`, or a CSV logger where wandb is not installed."""
    if (options := wandb_options()) is None:
        return CSVLogger(folder, name="logs")
    # An offline run cannot be resumed, so each attempt is a run of its own, in one group.
    options |= {"id": run_id, "resume": "allow"} if options["mode"] == "online" else {"resume": None}
    return WandbLogger(name=folder.name, save_dir=folder, group=run_id, **options)


def close_logger(logger: Logger) -> None:
    """End the W&B run, or the next one of this process would be logged into it."""
    if isinstance(logger, WandbLogger):
        import wandb

        wandb.finish()
