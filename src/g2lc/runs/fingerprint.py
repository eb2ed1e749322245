"""A file run's fingerprint: digests of its input, settings and models. A stored run resumes only if they match.

What the user chose must be unchanged. What g2lc ships may be newer, so an upgrade does not strand a run.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.migrations import release_1, release_2
from g2lc.migrations.rows import as_then_read
from g2lc.models.huggingface.hub import locate, weight_files
from g2lc.runs.job import Job
from g2lc.support.files import sha256

_EARLIER = {1: release_1.differences, 2: release_2.differences}  # by format version


def digest_rows(rows: Iterable[Row]) -> tuple[str, int]:
    """The digest of the rows as read, so the same however the file was saved, and their number."""
    digest, count = hashlib.sha256(), 0
    for row in rows:
        digest.update(json.dumps([row.fields, bool(row.error)]).encode())
        count += 1
    return digest.hexdigest(), count


class Match(NamedTuple):
    """How a stored run compares with this one."""

    differences: list[str]  # what the user has changed: the input, the settings or the model weights
    outdated: bool  # whether it was begun on other shipped defaults


@dataclass(frozen=True)
class Fingerprint:
    """The fingerprint of a job on a `file`, whose rows have the digest `rows`."""

    job: Job
    file: RowFile
    rows: str

    @cached_property
    def digests(self) -> dict[str, str]:
        """As they are stored. `settings` covers the user's choices, and `recipe` all that follows from them."""
        job, options = self.job, self.job.options
        stated, named = options.stated(), options.named()
        given = {role: name for role, name in asdict(options.models).items() if name}
        loaded = job.engine.library.networks
        own = [name for name in loaded if name in named or Path(name).expanduser().exists()]
        # A model counts by its weights and not its name, and the batch size changes no result.
        roles = sorted(given or stated.get("models") or ())
        chosen = {
            key: getattr(options, key) for key in ("method", "steps", "seed", "precision", "budget", "classifier")
        }
        chosen |= {"task": job.engine.recipe.task, "config": stated | {"models": roles, "batch": None}}
        recipe = asdict(job.engine.recipe)
        del recipe["fixed_batch"]
        recipe |= {
            "models": [role for role, name in recipe["models"].items() if name],
            "batch": None,
            "unrounded": None,
        }
        weights = "".join(sha256(file) for name in own for file in weight_files(locate(name)))
        return {
            "input": self.rows,
            "settings": job.digest({key: value for key, value in chosen.items() if value is not None}),
            "model weights": hashlib.sha256(weights.encode()).hexdigest(),
            "recipe": job.digest([recipe, [(name, locate(name).name) for name in loaded if name not in own]]),
        }

    def match(self, stamp: Mapping[str, Any]) -> Match:
        """Compare with the fingerprint in a journal's or an output's stamp, of any format version."""
        stored = stamp.get("fingerprint") or {}
        if stamp.get("format_version") in _EARLIER:
            rows, _ = digest_rows(as_then_read(self.file))
            others = _EARLIER[stamp["format_version"]](self.job, stored)
            return Match(others if stored.get("input") == rows else ["input", *others], outdated=True)
        outdated = self.digests["recipe"] != stored.get("recipe")
        # Where the recipe is the same, other settings are another way to say the same, such as `--seed 0`.
        compared = ("input", "settings", "model weights") if outdated else ("input", "model weights")
        return Match([key for key in compared if stored.get(key) != self.digests[key]], outdated)
