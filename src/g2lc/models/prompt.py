"""What a pretrained generator is told before it writes."""

import string
from dataclasses import dataclass

from g2lc.errors import ConfigError


@dataclass(frozen=True)
class Example:
    answer: str
    keywords: str = ""
    source: str = ""


@dataclass(frozen=True)
class Prompt:
    """`ask` and `alone` may hold `{keywords}` and `{source}`."""

    ask: str
    alone: str = ""  # in place of all the rest, for a sequence-to-sequence model; by default `ask`
    instruction: str = ""
    examples: tuple[Example, ...] = ()
    cue: str = "Sentence:"  # introduces each answer, where the prompt is not a chat
    chat: bool = True  # use the model's chat template, if it has one

    def __post_init__(self) -> None:
        try:
            names = {name for _, name, _, _ in string.Formatter().parse(self.ask + self.alone) if name is not None}
        except ValueError as error:
            raise ConfigError(f"the prompt is malformed: {error}") from None
        if unknown := names - {"keywords", "source"}:
            raise ConfigError(f"the prompt has {{{min(unknown)}}}; it takes {{keywords}} and {{source}}")

    def asking(self, keywords: str, source: str) -> str:
        return self.ask.format(keywords=keywords, source=source)
