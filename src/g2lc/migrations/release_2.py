"""The fingerprint that release 2 stored with a run (format version 2), computed as it was then.

It covers what the user chose. Its digest of the whole recipe is not read, since the shipped recipes have changed.
"""

import hashlib
from collections.abc import Callable, Mapping
from itertools import permutations
from typing import Any

from g2lc.engine.engine import Engine
from g2lc.errors import ModelError
from g2lc.models.huggingface.hub import cached
from g2lc.recipe import Options
from g2lc.support.files import expanded, sha256

_OPTIONS = ("method", "steps", "seed", "precision", "budget", "classifier")


def differences(options: Options, engine: Engine, digest: Callable[..., str], stored: Mapping[str, str]) -> list[str]:
    """Return which of "settings" and "model weights" differ between this command and the one that was `stored`.

    `digest` hashes settings together with the command's flags.
    """
    chosen = _chosen(options, engine.recipe.task)
    possible = (digest(chosen), digest(chosen, use_columns=True))  # release 2 had `--use-columns`
    same = {
        "settings": stored.get("settings") in possible,
        "model weights": _has_weights(options, engine, stored.get("model weights")),
    }
    return [name for name, is_same in same.items() if not is_same]


def _chosen(options: Options, task: str) -> dict[str, Any]:
    """Return the user's choices, as release 2 hashed them."""
    stated = options.stated()
    roles = sorted(options.models.by_role() or stated.get("models") or ())
    chosen = {key: getattr(options, key) for key in _OPTIONS}
    chosen["task"] = task
    chosen["config"] = stated | {"models": roles, "batch": None}
    return {key: value for key, value in chosen.items() if value is not None}


def _has_weights(options: Options, engine: Engine, stored: str | None) -> bool:
    """Whether the user's own models have the `stored` digest.

    Release 2 hashed those that its recipe loaded, in that order. Today's may load others, so each choice is tried.
    """
    local = {name for name in engine.library.networks if expanded(name).exists()}
    digests = [_digest_files(name) for name in options.named() | local]
    choices = (choice for count in range(len(digests) + 1) for choice in permutations(digests, count))
    return any(hashlib.sha256("".join(choice).encode()).hexdigest() == stored for choice in choices)


def _digest_files(name: str) -> str:
    """The digests of a model's weight files. One that is not on this machine was never loaded, and has none."""
    try:
        place = cached(name)
    except ModelError:
        return ""
    if place is None:
        return ""
    return "".join(map(sha256, [place] if place.is_file() else sorted(place.glob("model*.safetensors"))))
