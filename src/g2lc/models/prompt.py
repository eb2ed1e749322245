"""What a pretrained generator is told before it writes."""

import string
from dataclasses import dataclass

from g2lc.errors import ConfigError
from g2lc.models.chat.writer import Message
from g2lc.text.sentence import closing


@dataclass(frozen=True)
class Example:
    """One example of a few-shot prompt."""

    answer: str
    keywords: str = ""
    source: str = ""
    instruction: str = ""
    rules: str = ""


@dataclass(frozen=True)
class Prompt:
    """The `prompt` of a generator's term.

    `ask`, `alone` and `question` may hold `{keywords}` and `{source}`.
    """

    ask: str
    alone: str = ""  # in place of all the rest, for a sequence-to-sequence model; by default `ask`
    question: str = ""  # in place of `alone`, where the source is a question
    instruction: str = ""
    examples: tuple[Example, ...] = ()
    cue: str = "Sentence:"  # introduces each answer, where the prompt is not a chat
    chat: bool = True  # use the model's chat template, if it has one

    def __post_init__(self) -> None:
        try:
            fields = string.Formatter().parse(self.ask + self.alone + self.question)
            names = {name for _, name, _, _ in fields if name is not None}
        except ValueError as error:
            raise ConfigError(f"the prompt is malformed: {error}") from None
        if unknown := names - {"keywords", "source"}:
            raise ConfigError(f"the prompt has {{{min(unknown)}}}; it takes {{keywords}} and {{source}}")

    def format_prompt(self, keywords: str, source: str, instruction: str = "", rules: str = "") -> str:
        """`ask` filled in, between a request's instruction and its rules in words. With nothing to fill, it goes."""
        asked = self.ask.format(keywords=keywords, source=source)
        blank = instruction and asked == self.ask.format(keywords="", source="") != self.ask
        return "\n".join(filter(None, [instruction, "" if blank else asked, rules]))

    def messages(self, question: str) -> list[Message]:
        """Return a chat that has the instruction, the examples as earlier turns, and then the question."""
        messages = [{"role": "system", "content": self.instruction}] if self.instruction else []
        for example in self.examples:
            asked = self.format_prompt(example.keywords, example.source, example.instruction, example.rules)
            messages.append({"role": "user", "content": asked})
            messages.append({"role": "assistant", "content": example.answer})
        return [*messages, {"role": "user", "content": question}]

    def format_alone(self, keywords: str, source: str) -> str:
        template = self.question if "?" in closing(source) else ""
        return (template or self.alone or self.ask).format(keywords=keywords, source=source)
