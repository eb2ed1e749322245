"""Weights & Biases: online for a user who is logged in and reaches the server, and offline for anyone else."""

import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pytorch_lightning.loggers import CSVLogger, Logger, WandbLogger

from g2lc.errors import first_line

T = TypeVar("T")
Options = dict[str, Any]  # for `wandb.init`
# By default wandb also takes the terminal's output, and an account may have it take the repository's diff.
_PRIVATE = {"console": "off", "save_code": False, "disable_git": True}
_FAILED = 1
_INTERRUPTED = 255  # the exit code that wandb itself gives to Ctrl-C


def _is_online() -> bool:
    """wandb itself knows where `wandb login` and `wandb offline` leave their word. Raises if the server refuses."""
    import wandb

    return wandb.setup().settings.mode in ("online", "shared") and wandb.login(prompt=False, verify=True)


def with_wandb(log: Callable[[Options], T]) -> T | None:
    """Call `log` online if that works, and else offline. Gives None where wandb is not installed."""
    if importlib.util.find_spec("wandb") is None:
        return None
    import wandb

    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    project, mode = os.environ.get("WANDB_PROJECT", "g2lc"), os.environ.get("WANDB_MODE")
    if mode not in ("offline", "dryrun", "disabled"):
        try:
            if _is_online():
                return log({"project": project, "mode": "online", "settings": dict(_PRIVATE)})
            mode = wandb.setup().settings.mode
        except Exception as error:  # wandb, its transport and wandb-workspaces each raise their own kinds
            print(f"g2lc: W&B failed ({first_line(error)}), so this is logged offline", file=sys.stderr)
    mode = mode if mode == "disabled" else "offline"
    return log({"project": project, "mode": mode, "settings": _PRIVATE | {"silent": True}})


def _make_logger(folder: Path, run_id: str) -> Logger:
    """A W&B logger that carries on with the run `run_id`, or a CSV logger where wandb is not installed."""

    def started(options: Options) -> Logger:
        # An offline run cannot be resumed, so each attempt is a run of its own, in one group.
        resuming: Options = {"id": run_id, "resume": "allow"} if options["mode"] == "online" else {"resume": None}
        logger = WandbLogger(name=folder.name, save_dir=folder, group=run_id, **options, **resuming)
        logger.log_hyperparams({})  # starts the run
        return logger

    return with_wandb(started) or CSVLogger(folder, name="logs")


@contextmanager
def logged_run(folder: Path, run_id: str) -> Iterator[Logger]:
    """Yield the logger of a training, and end its W&B run with an exit code that says how the block ended.

    A run that was left open would also take the logs of the next training in this process.
    """
    logger = _make_logger(folder, run_id)
    exit_code = _FAILED
    try:
        yield logger
        exit_code = 0
    except KeyboardInterrupt:
        exit_code = _INTERRUPTED
        raise
    finally:
        if isinstance(logger, WandbLogger):
            import wandb

            wandb.finish(exit_code=exit_code)
