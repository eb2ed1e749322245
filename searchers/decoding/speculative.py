"""Prompt-lookup speculative decoding: a generator's greedy answer, where that is mostly a copy of a known text.

A step of a large network takes about as long for a few tokens as for one. So the known text's next tokens are read
along as guesses, and all that the network would itself have chosen are taken at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

from g2lc.models.huggingface.packed_decoder import TreeAttentionDecoder
from g2lc.models.language_model import LanguageModel
from g2lc.models.tree_decoder import ROOT

_NODES, _GUESSES = 48, (2, 15)  # that a step is filled up to with guesses; the fewest and most for a row
_SHIFTS = (0, 1, -1, 2, -2, 3, -3, 4, 5, 6)  # where the answer's last token is looked for in the known text


@dataclass
class _Answer:
    prompt: str
    known: Sequence[int]
    room: int  # tokens that may still be written
    last: int  # the token that has not been read yet
    parent: int = ROOT
    at: int = 0  # how far the answer has come in the known text
    parts: list[str] = field(default_factory=list)

    def write(self, model: LanguageModel, parent: int, token: int) -> None:
        text = "" if token == model.end else model.text(self.prompt, token)
        self.parts.append(text.partition("\n")[0])
        self.room = self.room - 1 if text and "\n" not in text else 0
        self.parent, self.last = parent, token
        near = (self.at + shift for shift in _SHIFTS if 0 <= self.at + shift < len(self.known))
        self.at = next((place for place in near if self.known[place] == token), self.at) + 1


@dataclass(frozen=True)
class PromptLookupDecoder:
    """A greedy decoder that takes its guesses from a known text."""

    model: LanguageModel
    defer = True

    @torch.no_grad()
    def __call__(self, items: Sequence[tuple[str, Sequence[int], int]]) -> list[str]:
        """For each prompt, known text and most tokens: the first line of the answer."""
        model = self.model
        answers = [_Answer(prompt, known, longest, model.start(prompt)) for prompt, known, longest in items]
        decoder, first = model.decoder([answer.prompt for answer in answers]), 0
        while live := {row: answer for row, answer in enumerate(answers) if answer.room}:
            guesses = (
                min(max(_NODES // len(live), _GUESSES[0]), _GUESSES[1])
                if isinstance(decoder, TreeAttentionDecoder)
                else 0
            )
            rows, parents, tokens = list[int](), list[int](), list[int]()
            for row, answer in live.items():
                for depth, token in enumerate(
                    [answer.last, *answer.known[answer.at :][: min(guesses, answer.room - 1)]]
                ):
                    parents.append(first + len(rows) - 1 if depth else answer.parent)
                    rows.append(row)
                    tokens.append(token)
            best = model.log_probs(decoder.extend(rows, parents, model.embedding(model.tensor(tokens)))).argmax(1)
            for node, (row, parent, token, chosen) in enumerate(zip(rows, parents, tokens, best.tolist(), strict=True)):
                if (answer := live[row]).room and (parent, token) == (answer.parent, answer.last):
                    answer.write(model, first + node, chosen)
            first += len(rows)
        return ["".join(answer.parts).strip() for answer in answers]
