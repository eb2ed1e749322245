"""A file run's fingerprint: digests of its input, settings and models. A stored run resumes only if they match.

What the user chose must be unchanged. What g2lc ships may be newer, so an upgrade does not strand a run.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.migrations import release_1, release_2
from g2lc.migrations.comparisons import as_then_stored
from g2lc.migrations.glossaries import as_then_hashed
from g2lc.migrations.rows import as_then_read
from g2lc.models.huggingface.hub import locate
from g2lc.models.huggingface.revisions import PINNED
from g2lc.models.weight_files import weight_files
from g2lc.recipe import model_names
from g2lc.runs.job import Job
from g2lc.support.files import expanded, sha256

_Differences = Callable[..., list[str]]
_EARLIER: dict[Any, _Differences] = {1: release_1.differences, 2: release_2.differences}  # by format version
_OPTIONS = ("method", "steps", "seed", "precision", "budget", "classifier")


def digest_rows(rows: Iterable[Row]) -> tuple[str, int]:
    """The digest of the rows as read, so the same however the file was saved, and their number."""
    digest, count = hashlib.sha256(), 0
    for row in rows:
        digest.update(json.dumps([row.fields, bool(row.error)]).encode())
        count += 1
    return digest.hexdigest(), count


class Match(NamedTuple):
    """How a stored run compares with this one."""

    differences: list[str]  # what the user has changed: the input, the settings, the model weights or the writer
    outdated: bool  # whether it was begun on other shipped defaults


@dataclass(frozen=True)
class Fingerprint:
    """The fingerprint of a job on a `file`, whose rows have the digest `rows`."""

    job: Job
    file: RowFile
    rows: str

    @cached_property
    def digests(self) -> dict[str, str]:
        """The digests as they are stored. `settings` covers the user's choices, and `recipe` all that follows."""
        digests = {
            "input": self.rows,
            "settings": self.job.digest(_choices(self.job)),
            "model weights": _digest_own_weights(self.job),
            "recipe": self.job.digest(_whole_recipe(self.job)),
        }
        writer = self.job.options.writer
        if writer:
            digests["writer"] = hashlib.sha256(writer.identity.encode(errors="replace")).hexdigest()
        return digests

    def match(self, stamp: Mapping[str, Any]) -> Match:
        """Compare with the fingerprint in a journal's or an output's stamp, of any format version."""
        stored = stamp.get("fingerprint") or {}
        version = stamp.get("format_version")
        if stored.get("writer") != self.digests.get("writer"):
            return Match(["writer"], outdated=False)
        if version in _EARLIER:
            return Match(self._differences_from_earlier(_EARLIER[version], stored), outdated=True)
        outdated = self.digests["recipe"] != stored.get("recipe")
        same = {key: stored.get(key) == self.digests[key] for key in ("input", "settings", "model weights")}
        if not outdated:
            same["settings"] = True  # other settings are then another way to say the same, such as `--seed 0`
        elif not same["settings"]:
            same["settings"] = any(job.digest(_choices(job)) == stored.get("settings") for job in self._as_stored())
        return Match([key for key, is_same in same.items() if not is_same], outdated)

    def _as_stored(self) -> list[Job]:
        """Return the job in each form that an earlier release may have stored."""
        forms = product(as_then_stored(self.job.options), as_then_hashed(self.job.defaults))
        return [replace(self.job, options=options, defaults=defaults) for options, defaults in forms]

    def _differences_from_earlier(self, differences: _Differences, stored: Mapping[str, str]) -> list[str]:
        """Return what differs from a fingerprint of an earlier format version, which `differences` can read."""
        found = min((differences(job.options, job.engine, job.digest, stored) for job in self._as_stored()), key=len)
        rows, _ = digest_rows(as_then_read(self.file))
        return found if stored.get("input") == rows else ["input", *found]


def _choices(job: Job) -> dict[str, Any]:
    """Return what the user chose. A model counts by its weights and not its name, and the batch size not at all."""
    stated = job.options.stated()
    roles = sorted(job.options.models.by_role() or stated.get("models") or ())
    choices = {key: getattr(job.options, key) for key in _OPTIONS}
    choices["task"] = job.engine.recipe.task
    choices["config"] = stated | {"models": roles, "batch": None}
    return {key: value for key, value in choices.items() if value is not None}


def _is_own(name: str, job: Job) -> bool:
    """Return whether a model is the user's, and not a shipped default."""
    return name in job.options.named() or expanded(name).exists()


def _digest_own_weights(job: Job) -> str:
    """Return a digest of the weight files of the user's own models. Those are loaded before a run starts."""
    own = [name for name in job.engine.library.networks if _is_own(name, job)]
    digests = [sha256(file) for name in own for file in weight_files(locate(name))]
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _whole_recipe(job: Job) -> list[Any]:
    """Return the recipe less what changes no result, and the default models. Those need not be loaded yet."""
    recipe = asdict(job.engine.recipe)
    defaults = sorted(name for name in model_names(recipe) if not _is_own(name, job))
    recipe["models"] = list(job.engine.recipe.models.by_role())
    for key in ("batch", "fixed_batch", "unrounded"):
        del recipe[key]
    return [recipe, [(name, PINNED.get(name)) for name in defaults]]
