"""The fingerprint that release 2 stored with a run (format version 2), computed as it was then.

It covers what the user chose. Its digest of the whole recipe is not read, since the shipped recipes have changed.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import permutations
from pathlib import Path
from typing import Any

from g2lc.errors import ModelError
from g2lc.models.huggingface.hub import cached
from g2lc.runs.job import Job
from g2lc.support.files import sha256

_OPTIONS = ("method", "steps", "seed", "precision", "budget", "classifier")


def differences(job: Job, stored: Mapping[str, str]) -> list[str]:
    """Which of "settings" and "model weights" differ between this command and the one with the `stored` digests."""
    with_flag = replace(job, defaults={**job.defaults, "use_columns": True})  # release 2 had `--use-columns`
    same = {
        "settings": stored.get("settings") in (job.digest(_chosen(job)), with_flag.digest(_chosen(job))),
        "model weights": _has_weights(job, stored.get("model weights")),
    }
    return [name for name, is_same in same.items() if not is_same]


def _chosen(job: Job) -> dict[str, Any]:
    stated = job.options.stated()
    given = [role for role, name in asdict(job.options.models).items() if name]
    roles = sorted(given or stated.get("models") or ())
    chosen = {key: getattr(job.options, key, None) for key in _OPTIONS}
    chosen |= {"task": job.engine.recipe.task, "config": stated | {"models": roles, "batch": None}}
    return {key: value for key, value in chosen.items() if value is not None}


def _has_weights(job: Job, stored: str | None) -> bool:
    """Whether the user's own models have the `stored` digest.

    Release 2 hashed those that its recipe loaded, in that order. Today's may load others, so each choice is tried.
    """
    local = {name for name in job.engine.library.networks if Path(name).expanduser().exists()}
    digests = [_digest_files(name) for name in job.options.named() | local]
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
