"""Everything but the rows that decides a file run's results."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from g2lc.constraints.own_rule import OwnRule
from g2lc.data.io.layouts import RESULTS, VERDICTS, Layout
from g2lc.engine.engine import Engine
from g2lc.engine.verifier import Verifier
from g2lc.objectives.terms.outside import OutsideTerm
from g2lc.recipe import Options
from g2lc.searchers.outside import OutsideMethod
from g2lc.support.plugins import source_of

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
        """Return a SHA-256 of some settings, with the flags and the code of the user's own terms, rules and method."""
        text = json.dumps([values, {**self.defaults, **more_flags}, self.trace], sort_keys=True, default=repr)
        digest = hashlib.sha256(text.encode())
        for kind in self._classes():
            digest.update(source_of(kind))
        return digest.hexdigest()

    def _classes(self) -> list[type]:
        """Return the classes of the terms, of the user's rules, and of the method if it is the user's."""
        engine = self.engine
        classes: list[type] = []
        if isinstance(engine, Engine) and engine.is_loaded:  # it is, if there are any terms of the user's
            terms = [part.term for part in engine.objective.terms]
            classes += [type(term.own if isinstance(term, OutsideTerm) else term) for term in terms]
        classes += [OwnRule.of(name, own).kind for name, own in engine.recipe.constraints.items() if own is not None]
        if isinstance(engine, Engine) and isinstance(engine.searcher, OutsideMethod):
            classes.append(type(engine.searcher.searcher))
        return classes
