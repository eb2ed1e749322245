"""The term of `generate`: a text's likelihood as the generator's answer to a brief."""

import math

from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.objectives.terms.likelihood import Generator

_CHARACTERS_IN_A_WORD = 6.5


def _rules_in_words(request: Request) -> list[str]:
    """What a chat model is told of the constraints. It cannot count characters, so it is told words."""
    keywords = ", ".join(f'"{keyword.forms[0]}"' for keyword in Matcher(request).keywords.items)
    most = min(
        request.max_words or math.inf,
        max(1, (request.max_chars or math.inf) // _CHARACTERS_IN_A_WORD) if request.max_chars else math.inf,
    )
    least = max(request.min_words, round(request.min_chars / (_CHARACTERS_IN_A_WORD - 0.7)))
    rules = [f"Use the words {keywords}."] if keywords else []
    rules += (
        [f"Write about {least + (most > least + 2) * 2} words."]
        if least
        else [f"Use at most {most:.0f} words."]
        if most < math.inf
        else []
    )
    count = request.max_sentences
    return rules + (["Write one sentence." if count == 1 else f"Write at most {count} sentences."] if count else [])


class Answer(Generator):
    """The negative log-likelihood for each token, so that a longer answer is not the worse for it."""

    def __init__(self, library: ModelLoader, model: str, prompt: Prompt | None = None) -> None:
        super().__init__(library, model, prompt, mean=True)

    def plain_prompt(self, request: Request) -> str:
        """The brief alone, with no word of the constraints."""
        parts = [text.strip() for text in (request.instruction, request.source) if text.strip()]
        if not self.model.takes_orders:
            return parts[-1]
        return self.model.format_prompt("", ("\n\n" if self.model.chats else " ").join(parts))

    def _ask(self, request: Request) -> str:
        rules = _rules_in_words(request) if self.model.chats else []
        return "\n\n".join(filter(None, [self.plain_prompt(request), " ".join(rules)]))
