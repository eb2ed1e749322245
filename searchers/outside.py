"""Runs a user's own search method, and holds it to the guarantee: a result obeys, or is an error that names it."""

import copy
import inspect
import reprlib
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from typing import Any

from g2lc.errors import ConfigError, G2LCError, RequestError, StoppedError
from g2lc.searchers import interface
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.view import Draft, ModelCall, ProblemView
from g2lc.support import settings
from g2lc.support.pausing import pause_point
from g2lc.support.plugins import described, imported
from g2lc.support.validation import checked_arguments
from g2lc.text.sentence import Sentence

Kind = type[interface.Searcher] | interface.Searcher


def kind_of(name: str, given: Any) -> Kind:
    """Return the class or the instance that a recipe names as a method. Raises `ConfigError` if it is no searcher."""
    kind = imported(given, "method") if isinstance(given, str) else given
    owner = kind if isinstance(kind, type) else type(kind)
    if not issubclass(owner, interface.Searcher) or inspect.isabstract(owner):
        raise ConfigError(f"the method {name} is not a subclass of g2lc.Searcher with a `search` method")
    if not inspect.iscoroutinefunction(inspect.unwrap(owner.search)):
        raise ConfigError(f"the method {name} must define `async def search(self, problem)`, which returns a draft")
    return kind


@dataclass(frozen=True)
class _Common:
    """The setting that every outside method has, whether or not its constructor takes it."""

    steps: Steps | None = None


@dataclass(frozen=True)
class OutsideSettings:
    """A user's class with its checked arguments, or a user's instance. Nothing has been constructed yet."""

    name: str
    kind: Kind
    arguments: Mapping[str, Any]
    steps: int | None

    @classmethod
    def of(cls, name: str, kind: Kind, values: Mapping[str, Any]) -> "OutsideSettings":
        """Check a recipe's values against the constructor's signature."""
        where = f"methods.{name}"
        if not isinstance(kind, type) or not inspect.signature(kind).parameters:
            return cls(name, kind, {}, settings.build(_Common, values, where).steps)
        steps = settings.build(_Common, {"steps": values.get("steps")}, where).steps
        if "steps" not in inspect.signature(kind).parameters:
            values = {key: value for key, value in values.items() if key != "steps"}
        return cls(name, kind, checked_arguments(kind, values, where, ()), steps)

    def make(self) -> "OutsideMethod":
        """Construct the user's searcher."""
        try:
            searcher = self.kind(**self.arguments) if isinstance(self.kind, type) else self.kind
        except Exception as error:  # a user's code may raise anything
            raise ConfigError(f"the method {self.name} cannot be made: {described(error)}") from error
        return OutsideMethod(self.name, searcher, self.steps)


@dataclass(frozen=True)
class OutsideMethod(Method):
    """A user's searcher as the engine meets it. It is the one user of the view's private members."""

    name: str
    searcher: interface.Searcher
    steps: int | None

    async def search(self, problem: Problem) -> Sentence:
        view = ProblemView(problem, self.steps)
        await view._record(problem.start, view.start._origin)
        search = self._users_search(view)
        try:
            returned = await self._run(search, view, problem)
        finally:
            search.close()
        draft = self._checked(returned, problem)
        if draft.text not in (step.sentence for step in problem.trace):
            await view._record(draft._sentence, draft._origin)
        return draft._sentence

    async def _users_search(self, view: ProblemView) -> object:
        returned = await copy.copy(self.searcher).search(view)
        return view.draft(returned) if isinstance(returned, str) else returned

    async def _run(self, search: Coroutine[Any, Any, object], view: ProblemView, problem: Problem) -> object:
        """Run the user's coroutine, and answer each of its calls. Return what it returns.

        The calls are awaited here, so a search can neither catch the error that stops its row, nor hand the
        scheduler anything else. One that does not count its steps is ended here when the budget runs out, with the
        best draft that it has scored.
        """
        answer: object = None
        while True:
            try:
                call = search.throw(answer) if isinstance(answer, Exception) else search.send(answer)
            except StopIteration as done:
                return done.value
            except StoppedError:
                raise
            except Exception as error:  # a user's code may raise anything
                raise self._named(error, is_ours=error is answer) from error
            if not isinstance(call, ModelCall):
                raise RequestError(f"the method {self.name} awaited something other than a call of its problem")
            if view._steps_taken is None and problem.spent() >= 1:
                return view._best()
            pause_point()
            try:
                answer = await call.run()
            except StoppedError:
                raise
            except G2LCError as error:
                answer = error

    def _named(self, error: Exception, is_ours: bool) -> G2LCError:
        """Return the error with which a row ends. One of a model's call keeps its class."""
        if is_ours and isinstance(error, G2LCError):
            error.args = (f"under the method {self.name}, {error}",)
            return error
        return RequestError(f"the method {self.name} failed: {described(error)}")

    def _checked(self, returned: object, problem: Problem) -> Draft:
        """Return what a search returned, if that is its start or a draft that obeys. Raises `RequestError` if not."""
        if not isinstance(returned, Draft):
            raise RequestError(f"the method {self.name} returned {reprlib.repr(returned)}, and not a draft or a text")
        if returned._sentence == problem.start:
            return returned
        broken = problem.rules.violations(returned._sentence)
        if broken or not returned._sentence.wording:
            reason = broken[0].message if broken else "it has no words"
            raise RequestError(f"the method {self.name} returned {returned.text!r}, which breaks a rule: {reason}")
        return returned
