"""The term of `generate`: a text's likelihood as the generator's answer to a brief."""

from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.objectives.terms.likelihood import CopyPenalties, Generator
from g2lc.request import Request

_FOR_COPYING = 1.0  # nats for each run of three tokens from the source


class Answer(Generator):
    """The negative log-likelihood for each token, so that a longer answer is not the worse for it."""

    def __init__(self, library: ModelLoader, model: str, prompt: Prompt | None = None) -> None:
        super().__init__(library, model, prompt or Prompt("{source}"), mean=True)

    def copy_penalties(self, request: Request) -> CopyPenalties:
        """Return a reward for copying in a summary, since facts that a writer rewords are often joined wrongly."""
        return CopyPenalties(trigram=-_FOR_COPYING) if request.summarises else CopyPenalties()

    def _ask(self, request: Request) -> str:
        """A model that does not chat gets the brief alone, as it was trained."""
        if self.model.chats:
            return super()._ask(request)
        parts = [text.strip() for text in (request.instruction, request.source) if text.strip()]
        return " ".join(parts) if self.model.takes_orders else parts[-1]
