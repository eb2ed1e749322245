"""The fingerprint that release 1 stored with a run (format version 1), computed as it was then.

That release hashed its whole recipe. So this module keeps a copy of how it layered recipes, and `release_1.json` a
copy of those that it shipped. Neither may ever change.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import torch

from g2lc import settings
from g2lc.models.trained.folder import trained_kind
from g2lc.recipe import Options, model_names
from g2lc.runs.job import Job

_BLANK = {"models": {}, "method": "g2lc", "methods": {}, "beam": {}, "keep": [], "precision": 32, "seed": 0}
_ROLES = ("lm", "backward_lm", "generator", "recognizer")


def digests(job: Job) -> tuple[dict[str, str], bool]:
    """The digests that release 1 would have stored for this command, and whether today's recipe is another.

    The weights are left out where the command now loads other models, or rounds them: they were release 1's
    defaults then, and are not worth a download.
    """
    today = asdict(job.engine.recipe)
    if set(today["unrounded"]) >= model_names(today):
        today["precision"] = 32
    try:
        then = _recipe(job.options, job.engine.recipe.task)
    except KeyError:  # a task that it did not have
        return {"settings": ""}, True
    found = {"settings": job.digest(_hashed(then))}
    same_models = model_names(then) == model_names(today) and then["precision"] == today["precision"]
    if same_models:
        found["model weights"] = _digest_weights(job)
    return found, not same_models or job.digest(_hashed(today)) != found["settings"]


def _recipe(options: Options, task: str) -> dict[str, Any]:
    shipped = json.loads((resources.files("g2lc.runs") / "release_1.json").read_bytes())
    own = options.configured(shipped)
    choices = (asdict(options.models), own.pop("models", None) or {})
    named = next((models for models in choices if any(models.values())), {})
    values = settings.read(shipped[_tuned_for(task, named)], "search", shipped)
    if named:
        values["terms"] = {name: term for name, term in values["terms"].items() if "model" not in (term or {})}
    if named or "terms" in own or options.steps is not None:
        for key in ("enough", "one_writer"):
            values["methods"]["g2lc"].pop(key, None)
    values = _BLANK | settings.merge(values, own) | ({"models": named} if named else {})
    values |= {key: value for key in ("method", "seed", "precision") if (value := getattr(options, key)) is not None}
    if options.steps is not None:
        values = settings.merge(values, {"methods": {values["method"]: {"steps": options.steps}}})
    return values | ({"budget": asdict(options.budget)} if options.budget else {})


def _tuned_for(task: str, named: Mapping[str, Any]) -> str:
    if not named:
        return task
    if not (generator := named.get("generator")):
        return "paraphrase-recognizer" if task == "paraphrase" and named.get("recognizer") else f"{task}-lm"
    if task == "paraphrase" and (folder := Path(generator).expanduser()).is_dir() and trained_kind(folder):
        return "paraphrase-generator"
    return "keywords-generator" if task == "keywords" and not named.get("lm") else task


def _hashed(recipe: Mapping[str, Any]) -> dict[str, Any]:
    evaluations, seconds = (recipe.get("budget", {}).get(key) for key in ("evaluations", "seconds"))
    return {
        **{key: recipe[key] for key in ("task", "terms", *_BLANK)},
        "models": [bool(recipe["models"].get(role)) for role in _ROLES],
        "budget": {"evaluations": evaluations, "seconds": seconds and float(seconds)},
        "batch": None,
    }


def _digest_weights(job: Job) -> str:
    digest = hashlib.sha256()
    for network in job.engine.library.networks.values():
        for weight in network.parameters():
            digest.update(weight.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
