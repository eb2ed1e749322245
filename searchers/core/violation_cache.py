"""One row's violations: all that bars a draft short of the critics, found once for each draft."""

from collections.abc import Sequence

from g2lc.constraints.constraint import Violation
from g2lc.objectives.objective import Objective
from g2lc.searchers.core.batching import ask
from g2lc.tasks.plan import Segment
from g2lc.text.sentence import Sentence


class ViolationCache:
    """The violations of each draft that has been checked."""

    def __init__(self, segment: Segment, objective: Objective) -> None:
        self._segment = segment
        self._objective = objective
        self.found: dict[Sentence, list[Violation]] = {}

    def unchecked(self, drafts: Sequence[Sentence]) -> list[Sentence]:
        """Return the different drafts that have not been checked."""
        return [draft for draft in dict.fromkeys(drafts) if draft not in self.found]

    async def check(self, drafts: Sequence[Sentence]) -> None:
        """Check the drafts against the rules, the task's exact checks, and the request's label."""
        rules = self._segment.rules
        request = rules.request
        found = [rules.violations(draft) for draft in drafts]
        if self._objective.is_checked:
            for violations, draft in zip(found, drafts, strict=True):
                violations.extend(self._segment.flaws(request, rules.finish(draft)))
        if request.toward:
            verdicts = await ask(self._objective.label.verdicts, [(request, rules.finish(draft)) for draft in drafts])
            for violations, (loss, has_label) in zip(found, verdicts, strict=True):
                if not has_label:
                    violations.append(Violation("toward", f"it is not {request.toward}", amount=loss))
        self.found.update(zip(drafts, found, strict=True))

    def messages(self, draft: Sentence) -> tuple[str, ...]:
        """Return the message of each of a draft's violations, or none if it has not been checked."""
        return tuple(violation.message for violation in self.found.get(draft, ()))
