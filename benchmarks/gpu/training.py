"""Trains a model briefly, at the size of its GPU recipe."""

import time
from typing import Any

from g2lc.support import settings
from gpu.run import Measurement, Run

_STEPS = 300
_WARM_UP_STEPS = 3  # not timed: the workers start, and cuDNN picks its kernels
_SECONDS_TO_FINISH = 8  # for the validation, and for saving the model
_SMALL_DATA = {"vocabulary": 200, "vocabulary_sentences": 500, "batch": 8, "window": 2, "workers": 0}
_SMALL_SHAPES = {
    "lm": {"width": 16, "bands": [50, 100]},
    "recognizer": {"word_width": 8, "hidden": 8, "attention": 4},
    "generator": {"width": 16},
}


def _config(kind: str, run: Run) -> dict[str, Any]:
    config: dict[str, Any] = {"base": f"{kind}-gpu", "schedule": {"warmup_steps": 30}, "data": {"valid_sentences": 500}}
    if run.shrink:
        config["shape"] = _SMALL_SHAPES[kind]
        config["data"] = {**_SMALL_DATA, "valid_sentences": 16}
    return config


def train(kind: str, run: Run) -> None:
    """Train into the scratch folder, and record the rate of the steps alone."""
    from torch.optim.optimizer import register_optimizer_step_post_hook

    import g2lc.research.training.fit  # so that the imports are not taken from the budget below

    config = _config(kind, run)
    step_times: list[float] = []
    with register_optimizer_step_post_hook(lambda *given: step_times.append(time.perf_counter())):
        scores = g2lc.train(
            kind,
            run.data / ("news" if kind == "lm" else "quora"),
            run.scratch / kind,
            steps=2 * _WARM_UP_STEPS if run.shrink else _STEPS,
            minutes=max(1, run.seconds_left() - _SECONDS_TO_FINISH) / 60,
            config=config,
            accelerator=run.accelerator,
            devices=1,
        )
    timed = step_times[_WARM_UP_STEPS - 1 :]
    steps = len(timed) - 1
    batch = settings.read(config, "train")["data"]["batch"]
    shown_scores = ", ".join(f"{name} {score:.4g}" for name, score in scores.items())
    run.record(
        Measurement(
            f"train {kind}",
            steps * batch,
            "sentences" if kind == "lm" else "pairs",
            timed[-1] - timed[0],
            f"{steps} steps; {shown_scores}",
        )
    )
