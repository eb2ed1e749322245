"""The fingerprint that release 1 stored with a run (format version 1), computed as it was then.

That release hashed its whole recipe. So this module keeps a copy of how it layered recipes, and `release_1.json` a
copy of those that it shipped. What they compute may never change.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from importlib import resources
from itertools import permutations
from typing import Any

import torch

from g2lc.engine.engine import Engine
from g2lc.models.trained.folder import trained_kind
from g2lc.recipe import Options
from g2lc.support import settings
from g2lc.support.files import expanded

_BLANK = {"models": {}, "method": "g2lc", "methods": {}, "beam": {}, "keep": [], "precision": 32, "seed": 0}
_ROLES = ("lm", "backward_lm", "generator", "recognizer")


def differences(options: Options, engine: Engine, digest: Callable[..., str], stored: Mapping[str, str]) -> list[str]:
    """Return which of "settings" and "model weights" differ between this command and the one that was `stored`.

    `digest` hashes settings together with the command's flags.
    """
    try:
        then = _recipe(options, engine.recipe.task)
    except KeyError:  # a task that it did not have
        return ["settings"]
    same = {
        "settings": stored.get("settings") == digest(_hashed(then)),
        "model weights": _has_weights(engine, then, stored.get("model weights")),
    }
    return [name for name, is_same in same.items() if not is_same]


def _has_weights(engine: Engine, recipe: Mapping[str, Any], stored: str | None) -> bool:
    """Whether the engine's networks have the `stored` digest, in whichever order release 1 loaded them.

    Models that the command no longer loads, or now rounds, are taken on trust: they were release 1's defaults, and
    are not worth a download.
    """
    terms = [term for term in recipe["terms"].values() if isinstance(term, Mapping)]
    names = {name for name in (*recipe["models"].values(), *(term.get("model") for term in terms)) if name}
    loaded = engine.library.networks
    if any(name not in loaded or engine.recipe.precision_of(name) != recipe["precision"] for name in names):
        return True
    networks = [network for name, network in loaded.items() if name in names]
    return any(_digest_weights(order) == stored for order in permutations(networks))


def _recipe(options: Options, task: str) -> dict[str, Any]:
    shipped = json.loads((resources.files("g2lc.migrations") / "release_1.json").read_bytes())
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
    chosen = {"method": options.method, "seed": options.seed, "precision": options.precision}
    values |= {key: value for key, value in chosen.items() if value is not None}
    if options.steps is not None:
        values = settings.merge(values, {"methods": {values["method"]: {"steps": options.steps}}})
    return values | ({"budget": asdict(options.budget)} if options.budget else {})


def _tuned_for(task: str, named: Mapping[str, Any]) -> str:
    if not named:
        return task
    generator = named.get("generator")
    if not generator:
        return "paraphrase-recognizer" if task == "paraphrase" and named.get("recognizer") else f"{task}-lm"
    folder = expanded(generator)
    if task == "paraphrase" and folder.is_dir() and trained_kind(folder):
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


def _digest_weights(networks: Iterable[torch.nn.Module]) -> str:
    digest = hashlib.sha256()
    for network in networks:
        for weight in network.parameters():
            digest.update(weight.detach().cpu().contiguous().flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
