"""Everything but the rows that decides a file run's results."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from g2lc.constraints.own_rule import OwnRule
from g2lc.data.io.layouts import RESULTS, VERDICTS, Layout
from g2lc.engine.engine import Engine
from g2lc.engine.verifier import Verifier
from g2lc.recipe import Options

E = TypeVar("E", bound=Engine | Verifier)


@dataclass(frozen=True)
class Job(Generic[E]):
    """The user's options, the engine or verifier that was built from them, and the request fields given as flags."""

    options: Options
    engine: E
    defaults: Mapping[str, Any]
    trace: bool

    @property
    def layout(self) -> Layout:
        """The kind of rows that it gives."""
        return VERDICTS if isinstance(self.engine, Verifier) else RESULTS

    def digest(self, values: object, **more_flags: Any) -> str:
        """Return a SHA-256 of some settings, with the flags and the source code of the user's own terms and rules."""
        text = json.dumps([values, {**self.defaults, **more_flags}, self.trace], sort_keys=True, default=repr)
        digest = hashlib.sha256(text.encode())
        rules = (OwnRule.of(name, own).kind for name, own in self.engine.recipe.constraints.items() if own is not None)
        terms = []
        if isinstance(self.engine, Engine) and self.engine.is_loaded:  # it is, if there are any of the user's
            terms = [type(part.term) for part in self.engine.objective.terms]
        for kind in (*terms, *rules):
            if not kind.__module__.startswith("g2lc.") and (source := inspect.getsourcefile(kind)):
                digest.update(Path(source).read_bytes())
        return digest.hexdigest()
