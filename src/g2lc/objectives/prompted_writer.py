"""A writer that gives only text, under the prompt of a task's recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from g2lc.errors import ConfigError
from g2lc.models.chat.writer import ChatWriter, Message
from g2lc.models.prompt import Prompt
from g2lc.models.roles import role_of
from g2lc.objectives.orders import question_for
from g2lc.request import Request
from g2lc.support import settings

_AGAIN = "Write it again, and reply with just the text."


@dataclass(frozen=True)
class PromptedWriter:
    """A server's model or a user's function, with what it is told before each request."""

    model: ChatWriter
    prompt: Prompt
    novelty: settings.Share | None = None  # what it is told where a request names none

    @classmethod
    def of(cls, model: ChatWriter, terms: Mapping[str, Any]) -> "PromptedWriter":
        """Return the writer under the prompt of the first of a recipe's terms that writes."""
        for name, term in terms.items():
            if role_of(name, term) == "generator" and "prompt" in term:
                values = {key: term[key] for key in ("prompt", "novelty") if key in term}
                return settings.build(cls, values, f"terms.{name}", model=model)
        raise ConfigError(f"the recipe has no generator's term with a `prompt` for {model.name}")

    def messages(self, request: Request, advice: str = "", earlier: str = "") -> list[Message]:
        """Return the chat that asks for a request's text, with its rules and any advice.

        With an `earlier` text, the advice is a further turn, which answers that text.
        """
        if request.novelty is None:
            request = replace(request, novelty=self.novelty)
        lines = [question_for(request, self.prompt)]
        if request.prefix:  # a local model is given its prefix as its first tokens
            lines.append(f'Start with "{request.prefix}"')
        if not earlier:
            return self.prompt.messages("\n".join([*lines, advice]).strip())
        chat = self.prompt.messages("\n".join(lines))
        return [
            *chat,
            {"role": "assistant", "content": earlier},
            {"role": "user", "content": f"{advice} {_AGAIN}".strip()},
        ]
