"""The method `g2lc`, which is one of three searches, according to the model that writes."""

import warnings
from dataclasses import dataclass, field, fields, replace

from g2lc.errors import ConfigError
from g2lc.objectives.objective import Objective
from g2lc.searchers.ask_and_repair import AskAndRepair
from g2lc.searchers.core.method import Method
from g2lc.searchers.draft_and_verify import DraftAndVerify
from g2lc.searchers.gradient_edit import GradientEditor


@dataclass(frozen=True)
class DefaultMethod(GradientEditor):
    """The settings of `g2lc`. A chat model drafts and verifies, unless `word_edits` asks for the gradient editor."""

    word_edits: bool = False
    asking: AskAndRepair = field(default_factory=AskAndRepair)  # the search under a writer that gives only text

    def for_objective(self, objective: Objective) -> Method:
        """Return the search that suits the objective's writer. It does not stop early if a term steers."""
        steered = any(term.steers for term in objective.terms)
        method = replace(self, enough=None) if steered else self
        if objective.chat_writer:
            if self.word_edits:
                raise ConfigError(f"word_edits needs logits, and {objective.chat_writer.model.name} gives only text")
            asking = self.asking if self.steps is None else replace(self.asking, steps=self.steps)
            return replace(asking, enough=None) if steered else asking
        if self.word_edits or not objective.proposal_term.model.chats:
            return method
        shared = {setting.name: getattr(method, setting.name) for setting in fields(DraftAndVerify)}
        unused = [setting for setting in fields(GradientEditor) if setting.name not in shared]
        changed = [setting.name for setting in unused if getattr(self, setting.name) not in (0, setting.default)]
        if changed:
            message = f"methods.g2lc: with a chat model, {', '.join(changed)} has no effect without `word_edits: true`"
            warnings.warn(message, stacklevel=1)
        return DraftAndVerify(**shared)
