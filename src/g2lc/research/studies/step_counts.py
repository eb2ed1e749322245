"""Counts of what one method's steps did, over all its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from g2lc.research.studies.courses import Steps
from g2lc.research.studies.glossary import DRAFTS


@dataclass
class StepCounts:
    """The editing steps of a method. Writing a whole draft is not one."""

    actions: set[str] = field(default_factory=set)  # all that its traces name, drafts too
    steps: int = 0
    changes: int = 0  # the steps that took an edit, or several
    edits_by_row: list[int] = field(default_factory=list)  # the edits that were taken, in each row that was searched
    taken: Counter[str] = field(default_factory=Counter)  # those edits, by action
    tried: Counter[str] = field(default_factory=Counter)  # the steps by action, where a step puts one edit to the test
    refusals: Counter[str] = field(default_factory=Counter)  # the steps that took none, by the reason that they give

    def add(self, method: str | None, searches: Sequence[Steps]) -> None:
        """Count one row's searches."""
        if not searches:
            return
        edits = 0
        for step in (step for steps in searches for step in steps):
            actions = step["action"].split("+")
            self.actions.update(actions)
            if not step["step"] or step["action"] in DRAFTS:
                continue
            self.steps += 1
            # A step of g2lc scores many edits of several actions, and its trace names only the best.
            if method != "g2lc" and step["action"] != "none":
                self.tried.update(actions)
            if step["accepted"]:
                self.changes += 1
                self.taken.update(actions)
                edits += len(actions)
            elif step.get("refusal"):
                self.refusals[step["refusal"]] += 1
        self.edits_by_row.append(edits)

    @property
    def rows(self) -> int:
        """The number of rows that were searched."""
        return len(self.edits_by_row)

    @property
    def edits(self) -> dict[str, float]:
        """The mean number of edits that were taken for a row, by action."""
        return {action: count / self.rows for action, count in sorted(self.taken.items())}

    @property
    def acceptance(self) -> dict[str, float]:
        """The % of the steps with each action that took their edit."""
        return {action: 100 * self.taken[action] / count for action, count in sorted(self.tried.items())}
